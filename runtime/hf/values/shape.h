// A type described at run time, and the one binary encoding of values.
//
// Typed code only encodes and decodes. Prebuilt code, led by a Shape, turns the encoding into CSV
// or JSON and back. The encoding, little-endian and without padding:
//
//   bool, integers, f64     their own width; char 4 bytes; Timestamp and Duration i64 nanoseconds
//   String                  u32 length, then UTF-8
//   tuple, struct           the fields in order
//   Option                  u8 0; or u8 1, then the value
//   enum                    u32 variant, then its payload
//   Vec, Set, Map           u32 count, then the items, or keys and values in turn
//
// A lattice is encoded as what it reveals, and has that Shape. Sets and maps are written in order;
// a decoder accepts any order and repeats (a key's last value wins).
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hf {

struct Shape {
  // clang-format off
  enum class Kind : uint8_t {
    Bool, Char, String, I8, I16, I32, I64, U8, U16, U32, U64, F64, Timestamp, Duration,
    Tuple, Struct, Enum, Option, Vec, Set, Map,
  };
  // clang-format on

  Kind kind = Kind::Tuple;
  std::vector<Shape> parts = {};         // Fields, type arguments, or one payload per variant.
  std::string name = {};                 // Of a struct or enum.
  std::vector<std::string> labels = {};  // Names of the fields or variants.
};

}  // namespace hf
