// String: UTF-8 text in two words.
//
// Up to 15 bytes lie in the words themselves, padded with zeros, with their count in the last byte;
// so short strings are equal exactly when their words are. Longer text is in a shared block: the
// first word is its address, and the second its length with the top bit set.
#pragma once

#include <string>
#include <string_view>

#include "hf/values/generic.h"
#include "hf/values/heap.h"

namespace hf {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(void*) == 8);

class String {
 public:
  static constexpr size_t kMaxShort = 15;

  String() = default;
  String(std::string_view text) {
    if (text.size() <= kMaxShort) {
      set_short(text.data(), text.size());
    } else {
      words_[0] = new_block(text, text.size());
      words_[1] = kLong | text.size();
    }
  }
  String(const char* text) : String(std::string_view(text)) {}
  String(const std::string& text) : String(std::string_view(text)) {}
  String(const String& other) : words_{other.words_[0], other.words_[1]} {
    if (is_long()) block()->refs.retain();
  }
  String(String&& other) noexcept : words_{other.words_[0], other.words_[1]} {
    other.words_[0] = other.words_[1] = 0;
  }
  String& operator=(String other) noexcept {
    std::swap(words_[0], other.words_[0]);
    std::swap(words_[1], other.words_[1]);
    return *this;
  }
  ~String() {
    if (is_long()) release(block());
  }

  // For text that has been read, which may share its block with an equal one (string_pool.cpp).
  // 16 bytes at `text` must be readable.
  static String from_padded(const char* text, size_t size) {
    if (size > kMaxShort) return from_bytes({text, size});
    const u64 mask = (u64{1} << 8 * (size & 7)) - 1;
    String result;
    result.words_[0] = load<u64>(text) & (size < 8 ? mask : ~u64{0});
    result.words_[1] = (load<u64>(text + 8) & (size < 8 ? 0 : mask)) | u64{size} << 56;
    return result;
  }

  size_t size() const { return is_long() ? words_[1] - kLong : words_[1] >> 56; }
  bool empty() const { return words_[1] == 0; }
  const char* data() const {
    return is_long() ? block()->text() : reinterpret_cast<const char*>(words_);
  }
  // Lasts while this String is neither changed nor moved.
  std::string_view view() const { return {data(), size()}; }
  operator std::string_view() const { return view(); }
  std::string str() const { return std::string(view()); }

  // In amortised time that follows the length of `text`, unless another String shares this one.
  void append(std::string_view text);

  bool equals(const String& other) const {
    if (words_[1] != other.words_[1]) return false;
    return words_[0] == other.words_[0] ||
           (is_long() && std::memcmp(block()->text(), other.block()->text(), size()) == 0);
  }
  bool operator==(const char* literal) const { return view() == literal; }
  int compare(const String& other) const {
    if (is_long() || other.is_long()) return view().compare(other.view());
    const size_t word = words_[0] == other.words_[0];
    return hf::compare(__builtin_bswap64(words_[word]), __builtin_bswap64(other.words_[word]));
  }
  u64 hash_onto(u64 seed) const {
    return mix(mix(seed, is_long() ? hash_long(block()->text(), size()) : words_[0]), words_[1]);
  }
  void encode(Bytes& out) const {
    out.put(static_cast<u32>(size()));
    out.append(view());
  }
  void decode(Reader& in) {
    const size_t size = in.get<u32>();
    const bool padded = in.left() > kMaxShort;
    const std::string_view text = in.take(size);
    *this = padded ? from_padded(text.data(), size) : from_bytes(text);
    if ((words_[0] | words_[1]) & 0x8080808080808080) check_utf8(text);
  }
  static Shape shape() { return make_shape(Shape::Kind::String); }

 private:
  static constexpr u64 kLong = u64{1} << 63;

  class Pool;

  struct Block {
    RefCount refs;
    u32 capacity;
    char* text() { return reinterpret_cast<char*>(this + 1); }
  };

  template <class Word>
  static Word load(const char* bytes) {
    Word word;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }
  // Reads nothing beyond the text: the last load overlaps the one before.
  void set_short(const char* text, size_t size) {
    if (size >= 8) {
      words_[0] = load<u64>(text);
      words_[1] = load<u64>(text + size - 8) >> 8 >> 8 * (15 - size);
    } else if (size >= 4) {
      words_[0] = load<u32>(text) | u64{load<u32>(text + size - 4)} << 8 * (size - 4);
    } else {
      for (size_t at = 0; at < size; ++at) words_[0] |= u64{load<u8>(text + at)} << 8 * at;
    }
    words_[1] |= u64{size} << 56;
  }

  bool is_long() const { return __builtin_expect(words_[1] >= kLong, false); }
  Block* block() const { return __builtin_bit_cast(Block*, words_[0]); }

  // None of these takes `this`, so that a short String can stay in registers.
  static String from_bytes(std::string_view text);
  static u64 new_block(std::string_view text, size_t capacity);
  static void release(Block* block) noexcept;
  [[gnu::pure]] static u64 hash_long(const char* text, size_t size) noexcept;
  static void check_utf8(std::string_view text);

  u64 words_[2] = {};
};

}  // namespace hf
