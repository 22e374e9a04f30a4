#include "hf/formats/csv/csv_scan.h"

#include <bit>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace hf::io {
namespace {

// A bit for each of 64 bytes.
struct ByteMasks {
  uint64_t separators = 0, line_feeds = 0;
  bool dressed = false;
};

struct PortableVectors {
  static uint64_t equal(const char* bytes, char c) {
    uint64_t mask = 0;
    for (int i = 0; i < 64; ++i) mask |= uint64_t{bytes[i] == c} << i;
    return mask;
  }
  static ByteMasks classify(const char* bytes, char separator) {
    return {equal(bytes, separator), equal(bytes, '\n'), true};
  }
};

#ifdef __x86_64__
struct Sse2Vectors {
  static __m128i load(const char* bytes) {
    return _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes));
  }
  static __m128i match(const char* bytes, char c) {
    return _mm_cmpeq_epi8(load(bytes), _mm_set1_epi8(c));
  }
  static uint64_t equal(const char* bytes, char c) {
    uint64_t mask = 0;
    for (int i = 0; i < 64; i += 16)
      mask |= static_cast<uint64_t>(_mm_movemask_epi8(match(bytes + i, c))) << i;
    return mask;
  }
  static ByteMasks classify(const char* bytes, char separator) {
    __m128i odd = _mm_setzero_si128();
    for (int i = 0; i < 64; i += 16)
      odd |= load(bytes + i) | match(bytes + i, '"') | match(bytes + i, '\r');
    return {equal(bytes, separator), equal(bytes, '\n'), _mm_movemask_epi8(odd) != 0};
  }
};

struct Avx2Vectors {
  [[gnu::target("avx2")]] static __m256i load(const char* bytes) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes));
  }
  [[gnu::target("avx2")]] static __m256i match(const char* bytes, char c) {
    return _mm256_cmpeq_epi8(load(bytes), _mm256_set1_epi8(c));
  }
  [[gnu::target("avx2")]] static uint64_t equal(const char* bytes, char c) {
    const uint64_t low = static_cast<uint32_t>(_mm256_movemask_epi8(match(bytes, c)));
    const uint64_t high = static_cast<uint32_t>(_mm256_movemask_epi8(match(bytes + 32, c)));
    return low | high << 32;
  }
  [[gnu::target("avx2")]] static ByteMasks classify(const char* bytes, char separator) {
    const __m256i odd = load(bytes) | match(bytes, '"') | match(bytes, '\r') | load(bytes + 32) |
                        match(bytes + 32, '"') | match(bytes + 32, '\r');
    return {equal(bytes, separator), equal(bytes, '\n'), _mm256_movemask_epi8(odd) != 0};
  }
};
#endif

// What carries over from one 64 bytes to the next.
struct Quoting {
  uint64_t inside = 0;    // All ones or none.
  uint64_t may_open = 1;  // Whether the last byte was a delimiter.
  uint64_t closed = 0;    // Whether it was a closing quote.

  // Removes quoted separators from `masks`, and gives the bytes at which the scan must stop.
  uint64_t apply(uint64_t quotes, uint64_t returns, ByteMasks& masks, bool& escapes) {
    uint64_t quoted = quotes;
    for (int shift = 1; shift < 64; shift *= 2) quoted ^= quoted << shift;
    quoted ^= inside;
    masks.separators &= ~quoted;
    const uint64_t delimiters = masks.separators | masks.line_feeds;
    const uint64_t opening = quotes & quoted, closing = quotes & ~quoted;
    const uint64_t after_closing = closing << 1 | closed;
    const uint64_t irregular = (opening & ~(delimiters << 1 | after_closing | may_open)) |
                               (after_closing & ~(delimiters | opening | returns)) |
                               (masks.line_feeds & quoted);
    escapes |= (opening & after_closing) != 0;
    inside = -(quoted >> 63);
    closed = closing >> 63;
    return irregular;
  }
};

// Writes in fixed groups, past the last bit, since a loop over the bits is hard to predict.
template <int kGroup>
[[gnu::always_inline]] inline void write_offsets(uint64_t& mask, uint32_t base, uint32_t* out) {
#pragma GCC unroll 8
  for (int i = 0; i < kGroup; ++i) {
    uint32_t offset = base + std::countr_zero(mask);
    asm("" : "+r"(offset));  // Gathering these into a vector is slower than storing each.
    out[i] = offset;
    mask &= mask - 1;
  }
}

template <class Vectors>
[[gnu::always_inline]] inline CsvScan scan_with(std::string_view text, char separator,
                                                size_t wanted, uint32_t* offsets) {
  CsvScan scan;
  Quoting quoting;
  for (size_t at = 0; at < text.size() && scan.delimiters < wanted; at += 64) {
    const char* bytes = text.data() + at;
    ByteMasks masks = Vectors::classify(bytes, separator);
    uint64_t stop = text.size() - at < 64 ? uint64_t{1} << (text.size() - at) : 0;
    if (masks.dressed || (quoting.inside | quoting.closed)) [[unlikely]] {
      scan.dressed = true;
      quoting.may_open = at == 0 || bytes[-1] == separator || bytes[-1] == '\n';
      stop |= quoting.apply(Vectors::equal(bytes, '"'), Vectors::equal(bytes, '\r'), masks,
                            scan.escapes);
    }
    const uint64_t before_stop = (stop - 1) & ~stop;
    uint64_t delimiters = (masks.separators | masks.line_feeds) & before_stop;
    uint32_t* out = offsets + scan.delimiters;
    scan.delimiters += std::popcount(delimiters);
    scan.lines += std::popcount(masks.line_feeds & before_stop);
    write_offsets<8>(delimiters, at, out);
    for (out += 8; delimiters; out += 4) write_offsets<4>(delimiters, at, out);
    if (stop) break;
  }
  return scan;
}

#ifdef __x86_64__
[[gnu::target("avx2,bmi,popcnt"), gnu::flatten]] CsvScan scan_with_avx2(std::string_view text,
                                                                        char separator,
                                                                        size_t wanted,
                                                                        uint32_t* offsets) {
  return scan_with<Avx2Vectors>(text, separator, wanted, offsets);
}
#endif

}  // namespace

CsvScan scan_csv(std::string_view text, char separator, size_t wanted, uint32_t* offsets,
                 [[maybe_unused]] Instructions instructions) {
#ifdef __x86_64__
  if (instructions == Instructions::Best && __builtin_cpu_supports("avx2") &&
      __builtin_cpu_supports("bmi")) {
    return scan_with_avx2(text, separator, wanted, offsets);
  }
  if (instructions != Instructions::Portable)
    return scan_with<Sse2Vectors>(text, separator, wanted, offsets);
#endif
  return scan_with<PortableVectors>(text, separator, wanted, offsets);
}

}  // namespace hf::io
