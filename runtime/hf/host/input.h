// An input as generated code sees it.
//
// All parsing is prebuilt. Items made of scalars arrive as cells (hf/io/cells.h), from which an
// item is a few loads, and a field that the program never reads costs nothing here.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "hf/host/blame.h"
#include "hf/host/flow.h"
#include "hf/io/cells.h"
#include "hf/values/option.h"
#include "hf/values/string.h"
#include "hf/values/tuple.h"

namespace hf {
namespace cells {

template <class T>
constexpr bool kIsWord = std::is_arithmetic_v<T> || TimeValue<T> || requires {
  requires T::kIsWord;
};
template <class T>
constexpr bool kIsScalar = kIsWord<T> || std::is_same_v<T, String>;
template <class T>
inline constexpr bool kIsOptionalScalar = false;
template <class T>
inline constexpr bool kIsOptionalScalar<Option<T>> = kIsScalar<T>;

template <class T>
constexpr bool is_flat();

constexpr bool all_of(std::initializer_list<bool> truths) {
  for (const bool truth : truths) {  // NOLINT: <algorithm> is slow to compile.
    if (!truth) return false;
  }
  return true;
}

struct AllFlat {
  template <class... Fields>
  auto operator()(Fields&...) const {
    return std::bool_constant<all_of({is_flat<Fields>()...})>();
  }
};

template <class T>
constexpr bool is_flat() {
  // An enum has fields too, but an encoding of its own.
  if constexpr (
      requires(T & value) { value.fields(AllFlat()); } && !requires { &T::decode; }) {
    return decltype(std::declval<T&>().fields(AllFlat()))::value;
  } else {
    return kIsScalar<T> || kIsOptionalScalar<T>;
  }
}

template <class T>
[[gnu::always_inline]] inline void load(T& value, const u64*& at, u64& unread);

struct LoadFields {
  const u64*& at;
  u64& unread;
  template <class... Fields>
  [[gnu::always_inline]] void operator()(Fields&... fields) const {
    HF_FOR_EACH(cells::load(fields, at, unread));
  }
};

// `value` is as newly made. The lowest bit of `unread` is for its first column.
template <class T>
[[gnu::always_inline]] inline void load(T& value, const u64*& at, u64& unread) {
  if constexpr (kIsWord<T>) {
    __builtin_memcpy(&value, at, sizeof value);
    at += io::kCellRows;
    unread >>= 1;
  } else if constexpr (std::is_same_v<T, String>) {
    if (unread % 2 == 0)
      value = String::from_padded(__builtin_bit_cast(const char*, at[0]), at[io::kCellRows]);
    at += 2 * io::kCellRows;
    unread >>= 1;
  } else if constexpr (kIsOptionalScalar<T>) {
    using Inner = std::remove_reference_t<decltype(*value)>;
    if (const u64* inner_at = at + io::kCellRows; unread % 2 == 0 && *at) {
      Inner inner{};
      u64 none = 0;
      cells::load(inner, inner_at, none);
      value = T(std::move(inner));
    }
    at += (kIsWord<Inner> ? 2 : 3) * io::kCellRows;
    unread >>= 1;
  } else {
    value.fields(LoadFields{at, unread});
  }
}

// Gives a source's items as cells, whichever form the source has them in.
class Supply {
 public:
  Supply(Source& source, Shape (*shape)());
  ~Supply();
  // At most kCellRows items.
  Source::Chunk next();
  [[noreturn, gnu::cold]] void fail_on(const ProgramError& error, const u64* row) const;

 private:
  Source& source_;
  Shape (*shape_)();
  std::string layout_, encoded_;
  std::string_view rest_;
  size_t left_ = 0;
  std::vector<u64> cells_;
};

// The same place in an Input whose items have no such form.
struct NoSupply {
  NoSupply(Source&, Shape (*)()) {}
};

}  // namespace cells

// kUnread has a bit for each text column that may be left empty.
template <class T, u64 kUnread = 0>
class Input {
  static constexpr bool kFlat = cells::is_flat<T>() && !std::is_empty_v<T>;

 public:
  Input(Host& host, size_t index) : source_(host.input(index)), supply_(source_, &shape_of<T>) {}

  // Calls take(T&&) for each item of this tick.
  template <class Take>
  void read(Take&& take) {
    read(take, [] {});
  }

  // The same, and calls after_chunk() after every few hundred items and after the last.
  template <class Take, class AfterChunk>
  void read(Take&& take, AfterChunk&& after_chunk) {
    if constexpr (kFlat) {
      for (Source::Chunk chunk; (chunk = supply_.next()).count > 0; after_chunk()) {
        for (const u64 *row = chunk.cells, *end = row + chunk.count; row != end; ++row) {
          T item{};
          const u64* at = row;
          u64 unread = kUnread;
          cells::load(item, at, unread);
          try {
            take(std::move(item));
          } catch (const ErrorInInputRow& error) {
            supply_.fail_on(error, row);
          }
        }
      }
    } else {
      for (Source::Chunk chunk; (chunk = source_.next()).count > 0; after_chunk()) {
        Reader in(chunk.bytes);
        for (size_t i = 0; i < chunk.count; ++i) {
          const std::string_view row = in.rest();
          try {
            take(decoded<T>(in));
          } catch (const ErrorInInputRow& error) {
            fail_on_encoded(error, shape_of<T>(), row);
          }
        }
      }
    }
  }

  // Only after read().
  bool ended() { return source_.ended(); }

 private:
  Source& source_;
  std::conditional_t<kFlat, cells::Supply, cells::NoSupply> supply_;
};

}  // namespace hf
