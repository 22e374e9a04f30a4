// Memory on huge pages. Page walks are much of what a random access costs, and faults on small
// pages much of what growing does, above all when threads take them together.
#pragma once

#include <cstddef>

namespace hf::pages {

inline constexpr size_t kHugePage = size_t{2} << 20;
// Pieces of this size and more share huge pages, and smaller ones are left to malloc.
inline constexpr size_t kLeastPiece = kHugePage / 32;

// `bytes` is a power of two, and at least kLeastPiece. Whole pages come zeroed.
char* allocate(size_t bytes);
void release(char* start, size_t bytes);
// Moves the contents to the start of a larger allocation, and releases `from`.
void move(char* from, size_t bytes, char* to, size_t to_bytes);

}  // namespace hf::pages
