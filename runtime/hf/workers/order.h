// What the leader asks of the workers.
#pragma once

#include <exception>
#include <string>

#include "hf/values/bytes.h"

namespace hf {

struct Order {
  enum class Kind : u8 {
    // All workers carry these out together.
    Run,   // A stage, with its argument.
    Deal,  // The same over stretches of the input that the argument names.
    // Each answers these on its own.
    Least,
    Dealt,  // How many items its latest stretch of an input had.
    Save,   // Its share of a store.
    Load,
    Stats,
    Finish,  // Gives its last warnings.
    OfHost,  // For whatever runs a worker in a process of its own.
  };

  Kind kind;
  u32 number = 0;
  i64 argument = 0;
};

// An exception as bytes, for another process to throw again.
void put_failure(Bytes& out, const std::exception_ptr& failure);
std::exception_ptr take_failure(Reader& in);

inline void put_sized(Bytes& out, std::string_view bytes) {
  out.put<u64>(bytes.size());
  out.append(bytes);
}
inline std::string_view take_sized(Reader& in) { return in.take(in.get<u64>()); }

}  // namespace hf
