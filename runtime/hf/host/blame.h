// How generated code shows the item on which a closure has failed, or goes on without it.
#pragma once

#include <initializer_list>
#include <string_view>

#include "hf/values/values.h"

// Gives the result of a call. If that fails, the error shows `shown`: the arguments of a Blame.
#define HF_BLAMING(shown, ...)                 \
  [&]() __attribute__((always_inline)) {       \
    try {                                      \
      return __VA_ARGS__;                      \
    } catch (const hf::ProgramError& error_) { \
      hf::Blame{error_} shown;                 \
    }                                          \
  }                                            \
  ()

namespace hf {

// The Input that is reading catches it, and shows its row.
class ErrorInInputRow : public ProgramError {
 public:
  using ProgramError::ProgramError;
};

struct Blame {
  struct Column {
    Shape (*shape)();
    void (*encode)(Bytes&, const void*);
    const void* value;
  };

  // For an item that comes straight from an input's row.
  [[noreturn, gnu::cold]] void operator()() const;
  // `pattern` is the item's JSON, with % for each of the columns.
  template <class... Ts>
  [[noreturn, gnu::cold, gnu::noinline]] void operator()(const char* pattern,
                                                         const Ts&... columns) const {
    show(pattern, {Column{&shape_of<Ts>, &encode_column<Ts>, &columns}...});
  }
  [[noreturn]] void show(std::string_view pattern, std::initializer_list<Column> columns) const;

  template <class T>
  [[gnu::cold]] static void encode_column(Bytes& out, const void* value) {
    hf::encode(out, *static_cast<const T*>(value));
  }

  const ProgramError& error;
};

// Only the copy needs an address, so the original can stay in registers.
template <class T>
T copy_of(const T& value) {
  return value;
}

[[noreturn, gnu::cold]] void fail_on_encoded(const ProgramError& error, const Shape& shape,
                                             std::string_view item);

// The builtin.
template <class T, class Closure>
auto attempt(const T& item, const Closure& closure)
    -> Pair<Option<decltype(closure(item))>, String> try {
  return {Option<decltype(closure(item))>(closure(item)), {}};
} catch (const ProgramError& error) {
  return {{}, String(std::string_view(error.what()))};
}

}  // namespace hf
