#include "hf/values/string.h"

#include <algorithm>
#include <new>

#include "hf/values/text.h"

namespace hf {

u64 String::new_block(std::string_view text, size_t capacity) {
  if (capacity > kMaxLength) fail_too_long();
  void* memory = reallocate(nullptr, sizeof(Block) + capacity);
  Block* block = new (memory) Block{{}, static_cast<u32>(capacity)};
  std::copy(text.begin(), text.end(), block->text());
  return __builtin_bit_cast(u64, block);
}

void String::release(Block* block) noexcept {
  if (block->refs.release()) std::free(block);
}

void String::append(std::string_view text) {
  const size_t before = size();
  const size_t after = before + text.size();
  if (after <= kMaxShort) {
    std::copy(text.begin(), text.end(), reinterpret_cast<char*>(words_) + before);
    words_[1] += u64{text.size()} << 56;
    return;
  }
  if (text.empty()) return;
  const bool owned = is_long() && block()->refs.unique();
  if (owned && after <= block()->capacity) {
    std::copy(text.begin(), text.end(), block()->text() + before);
    words_[1] = kLong | after;
    return;
  }
  // Spare room only for a string that is being built up; most are joined once and then kept.
  const size_t capacity = std::max(after, owned ? std::min(2 * before, kMaxLength) : 0);
  String joined;
  joined.words_[0] = new_block(view(), capacity);
  joined.words_[1] = kLong | after;
  std::copy(text.begin(), text.end(), joined.block()->text() + before);
  *this = std::move(joined);
}

u64 String::hash_long(const char* text, size_t size) noexcept {
  u64 even = 0;  // Two chains, which the processor runs side by side.
  u64 odd = 1;
  const auto absorb = [&](const char* pair) {
    even = mix(even, load<u64>(pair));
    odd = mix(odd, load<u64>(pair + 8));
  };
  for (size_t at = 0; at + 16 < size; at += 16) absorb(text + at);
  absorb(text + size - 16);
  return mix(mix(even, 0), odd);
}

void String::check_utf8(std::string_view text) {
  if (!text::is_utf8(text)) fail_decoding("text is not UTF-8");
}

}  // namespace hf
