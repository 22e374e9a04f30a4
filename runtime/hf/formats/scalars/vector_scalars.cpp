#include "hf/formats/scalars/vector_scalars.h"

#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace hf::io::vectors {

#ifdef __x86_64__
namespace {

#define HF_AVX2 [[gnu::target("avx2"), gnu::always_inline]] inline

// Four lanes of 64 bits, one for each cell. The compiler's vector operators work lane by lane.
using Vector256 = __m256i;

long long word_at(const void* bytes) {
  long long word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

HF_AVX2 Vector256 each(long long word) { return _mm256_set1_epi64x(word); }
HF_AVX2 Vector256 each_byte(char byte) { return _mm256_set1_epi8(byte); }
HF_AVX2 bool none(Vector256 lanes) { return _mm256_testz_si256(lanes, lanes); }
HF_AVX2 Vector256 is_zero(Vector256 lanes) { return _mm256_cmpeq_epi64(lanes, each(0)); }
HF_AVX2 Vector256 right(Vector256 lanes, int bits) { return _mm256_srli_epi64(lanes, bits); }
HF_AVX2 Vector256 left(Vector256 lanes, int bits) { return _mm256_slli_epi64(lanes, bits); }
HF_AVX2 Vector256 above(Vector256 bytes, Vector256 limits) {
  return _mm256_subs_epu8(bytes, limits);
}
HF_AVX2 Vector256 times(Vector256 lanes, uint32_t factor) {
  return _mm256_mul_epu32(lanes, each(factor));
}
HF_AVX2 void store(uint64_t* out, Vector256 lanes) {
  _mm256_storeu_si256(reinterpret_cast<Vector256*>(out), lanes);
}

// Broadcasts and blends, which keep the shuffle unit free.
HF_AVX2 Vector256 gather(const void* a, const void* b, const void* c, const void* d) {
  return _mm256_blend_epi32(_mm256_blend_epi32(each(word_at(a)), each(word_at(b)), 0x0c),
                            _mm256_blend_epi32(each(word_at(c)), each(word_at(d)), 0xc0), 0xf0);
}

HF_AVX2 Vector256 sizes(const uint32_t* bounds, size_t stride) {
  const Vector256 pairs = gather(bounds, bounds + stride, bounds + 2 * stride, bounds + 3 * stride);
  return _mm256_add_epi32(right(pairs, 32), _mm256_andnot_si256(pairs, each(0xffffffff)));
}

// Of eight digits, the first in the lowest byte.
HF_AVX2 Vector256 value_of(Vector256 digits) {
  const Vector256 pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(10 | 1 << 8));
  const Vector256 fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(100 | 1 << 16));
  return times(fours, 10000) + right(fours, 32);
}

struct Numerals {
  Vector256 digits;    // The characters less '0', ending in the top byte; the sign is removed.
  Vector256 used;      // The bytes that hold them.
  Vector256 negative;  // All ones or none.
  Vector256 faults;    // Not zero if there are none, or too many.
};

HF_AVX2 Numerals load_numerals(const char* text, const uint32_t* bounds, size_t stride) {
  text -= 8;
  const Vector256 word = gather(text + bounds[1], text + bounds[stride + 1],
                                text + bounds[2 * stride + 1], text + bounds[3 * stride + 1]);
  const Vector256 unused_bits = each(64) - left(sizes(bounds, stride), 3);
  const Vector256 minus =
      _mm256_cmpeq_epi8(word, each_byte('-')) & _mm256_sllv_epi64(each(0xff), unused_bits);
  const Vector256 used = _mm256_sllv_epi64(each(-1), unused_bits) ^ minus;
  // An empty or overlong cell shifts everything out, and a lone sign leaves nothing.
  return {(word ^ each_byte('0')) & used, used, ~is_zero(minus), is_zero(used)};
}

HF_AVX2 __m256d to_doubles(Vector256 small) {
  const __m256d magic = _mm256_set1_pd(0x1p52);
  return _mm256_castsi256_pd(small | _mm256_castpd_si256(magic)) - magic;
}

[[gnu::target("avx2")]] size_t integers(CellRun cells, size_t row, size_t end, uint64_t* out,
                                        uint64_t most, bool is_signed) {
  const Vector256 limit = each(most > INT64_MAX ? INT64_MAX : static_cast<long long>(most));
  const Vector256 unsigned_type = each(is_signed ? 0 : -1);
  for (const uint32_t* bounds = cells.bounds + row * cells.stride; row + 4 <= end;
       row += 4, bounds += 4 * cells.stride) {
    const Numerals n = load_numerals(cells.text, bounds, cells.stride);
    const Vector256 value = value_of(n.digits);
    if (!none(n.faults | above(n.digits, each_byte(9)) | _mm256_cmpgt_epi64(value, limit) |
              (n.negative & unsigned_type)))
      break;
    store(out + row, (value ^ n.negative) - n.negative);
  }
  return row;
}

[[gnu::target("avx2")]] size_t floats(CellRun cells, size_t row, size_t end, uint64_t* out,
                                      char mark) {
  for (const uint32_t* bounds = cells.bounds + row * cells.stride; row + 4 <= end;
       row += 4, bounds += 4 * cells.stride) {
    const Numerals n = load_numerals(cells.text, bounds, cells.stride);
    const Vector256 marks = _mm256_cmpeq_epi8(n.digits, each_byte(static_cast<char>(mark ^ '0')));
    const Vector256 first_mark =
        marks &
        _mm256_sub_epi64(each(0), marks);  // Its lowest bit: the digit 1 in the mark's place.
    const Vector256 unmarked = is_zero(marks);
    const Vector256 before = _mm256_andnot_si256(unmarked, first_mark - each(1));
    const Vector256 through = left(before, 8) | _mm256_andnot_si256(unmarked, each(0xff));
    const Vector256 digits = left(n.digits & before, 8) | _mm256_andnot_si256(through, n.digits);
    if (!none(n.faults | above(digits, each_byte(9)) | _mm256_cmpeq_epi64(marks, n.used))) break;
    const __m256d quotient =
        to_doubles(value_of(digits)) / to_doubles(value_of(first_mark) - unmarked);
    const __m256d with_sign =
        _mm256_castsi256_pd(_mm256_castpd_si256(quotient) | left(n.negative, 63));
    store(out + row, _mm256_castpd_si256(with_sign + _mm256_setzero_pd()));  // -0 becomes 0.
  }
  return row;
}

HF_AVX2 Vector256 load_halves(const char* low, const char* high) {
  return _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(high),
                             reinterpret_cast<const __m128i*>(low));
}

template <bool kZone>
[[gnu::target("avx2")]] size_t timestamps(CellRun cells, size_t row, size_t end, uint64_t* out,
                                          const char* date, uint64_t midnight) {
  const Vector256 year_and_month = each(word_at(date)),
                  day = each(word_at(date + 3) >> 40 & 0xffffff);
  const size_t stride = cells.stride;
  for (const uint32_t* bounds = cells.bounds + row * stride; row + 4 <= end;
       row += 4, bounds += 4 * stride) {
    const char *a = cells.text + (bounds[0] + 1), *b = cells.text + (bounds[stride] + 1),
               *c = cells.text + (bounds[2 * stride] + 1),
               *d = cells.text + (bounds[3 * stride] + 1);
    // "2019-05-" "01 09:30" ":00.1234" "56789"
    const Vector256 ac = load_halves(a, c), bd = load_halves(b, d);
    const Vector256 ac_rest = load_halves(a + 16, c + 16), bd_rest = load_halves(b + 16, d + 16);
    const Vector256 w0 = _mm256_unpacklo_epi64(ac, bd), w1 = _mm256_unpackhi_epi64(ac, bd);
    const Vector256 w2 = _mm256_unpacklo_epi64(ac_rest, bd_rest),
                    w3 = _mm256_unpackhi_epi64(ac_rest, bd_rest);
    const Vector256 time = (right(w1, 24) | left(w2, 40)) ^ each(word_at("00:00:00"));
    Vector256 faults = (w0 ^ year_and_month) | ((w1 & each(0xffffff)) ^ day) |
                       above(time, each(0x0905000905000902));
    if (kZone) {
      const char* last = cells.text - 1;
      if ((last[bounds[1]] ^ 'Z') | (last[bounds[stride + 1]] ^ 'Z') |
          (last[bounds[2 * stride + 1]] ^ 'Z') | (last[bounds[3 * stride + 1]] ^ 'Z'))
        break;
    }

    // -1 without a fraction; else from 1 to 9, after a point.
    const Vector256 decimals = sizes(bounds, stride) - each(20 + kZone);
    const Vector256 whole = _mm256_cmpeq_epi64(decimals, each(-1));
    const Vector256 kept =
        _mm256_andnot_si256(_mm256_sllv_epi64(each(-1), left(decimals, 3)) | whole, each(-1));
    const Vector256 eight = ((right(w2, 32) | left(w3, 32)) ^ each_byte('0')) & kept;
    const Vector256 ninth =
        (right(w3, 32) ^ each('0')) & each(0xff) & _mm256_cmpeq_epi64(decimals, each(9));
    const Vector256 bad_fraction = ((w2 ^ each('.' << 24)) & each(0xff000000)) |
                                   _mm256_cmpgt_epi64(each(1), decimals) |
                                   _mm256_cmpgt_epi64(decimals, each(9));
    faults |= _mm256_andnot_si256(whole, bad_fraction) | above(eight, each_byte(9)) |
              above(ninth, each_byte(9));

    // In 16-bit parts: hours; tens of minutes; minutes; seconds.
    const Vector256 parts = _mm256_maddubs_epi16(time, each(0x010a00010a00010a));
    const Vector256 sums = _mm256_madd_epi16(parts, each(0x0001003c003c0e10));
    const Vector256 seconds = _mm256_add_epi32(sums, right(sums, 32)) & each(0xffffffff);
    if (!none(faults | _mm256_cmpgt_epi64(seconds, each(86399)))) break;
    store(out + row,
          _mm256_add_epi64(each(static_cast<long long>(midnight)),
                           times(seconds, 1'000'000'000) + times(value_of(eight), 10) + ninth));
  }
  return row;
}

#undef HF_AVX2

}  // namespace

size_t read_integers(CellRun cells, size_t row, size_t end, uint64_t* out, uint64_t most,
                     bool is_signed) {
  return __builtin_cpu_supports("avx2") ? integers(cells, row, end, out, most, is_signed) : row;
}

size_t read_floats(CellRun cells, size_t row, size_t end, uint64_t* out, char mark) {
  return __builtin_cpu_supports("avx2") ? floats(cells, row, end, out, mark) : row;
}

size_t read_timestamps(CellRun cells, size_t row, size_t end, uint64_t* out, const char* date,
                       uint64_t midnight) {
  if (!__builtin_cpu_supports("avx2") || row == end) return row;
  const bool zone = (cells.text - 1)[cells.bounds[row * cells.stride + 1]] == 'Z';
  return (zone ? timestamps<true> : timestamps<false>)(cells, row, end, out, date, midnight);
}

#else

size_t read_integers(CellRun, size_t row, size_t, uint64_t*, uint64_t, bool) { return row; }
size_t read_floats(CellRun, size_t row, size_t, uint64_t*, char) { return row; }
size_t read_timestamps(CellRun, size_t row, size_t, uint64_t*, const char*, uint64_t) {
  return row;
}

#endif

}  // namespace hf::io::vectors
