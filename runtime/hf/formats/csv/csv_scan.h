// Finds the separators and line ends of CSV, 64 bytes at a time, with the widest vector
// instructions that the processor has.
#pragma once

#include <cstdint>
#include <string_view>

namespace hf::io {

struct CsvScan {
  size_t delimiters = 0;
  size_t lines = 0;      // How many of the delimiters are line feeds.
  bool dressed = false;  // Whether quotes, carriage returns or non-ASCII bytes may be among them.
  bool escapes = false;  // Whether a doubled quote may be.
};

constexpr size_t kScanSlack = 128;

enum class Instructions { Portable, Baseline, Best };

// Writes the offsets of delimiters outside quotes, until it has `wanted` and so at most
// wanted + kScanSlack. It stops short of irregular quoting and of line ends inside quotes. The
// text must start a row, and 64 bytes past its end must be readable.
CsvScan scan_csv(std::string_view text, char separator, size_t wanted, uint32_t* offsets,
                 Instructions instructions = Instructions::Best);

}  // namespace hf::io
