// A type described at run time, and the one binary encoding of values.
//
// Typed code only encodes and decodes. Prebuilt code, led by a Shape, turns the encoding into CSV
// or JSON and back. The encoding, little-endian and without padding:
//
//   bool, integers, f64     their own width; char 4 bytes; Timestamp and Duration i64 nanoseconds
//   Date                    i32 days since 1970
//   Decimal                 its digits as an i64, or as an i128 if there may be more than 18
//   String                  u32 length, then UTF-8
//   Json                    as a String, without blanks; null is the empty one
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
    Bool, Char, String, I8, I16, I32, I64, U8, U16, U32, U64, F64, Timestamp, Duration, Date,
    Decimal, Json,
    Tuple, Struct, Enum, Option, Vec, Set, Map,
  };
  // clang-format on

  // Of the struct that a table's input has; see hf/formats/table_rows.h.
  enum class Table : uint8_t { None, Grows, Changes };

  Kind kind = Kind::Tuple;
  std::vector<Shape> parts = {};         // Fields, type arguments, or one payload per variant.
  std::string name = {};                 // Of a struct or enum.
  std::vector<std::string> labels = {};  // Names of the fields or variants.
  uint8_t precision = 0, scale = 0;      // Of a Decimal.
  Table table = Table::None;
  std::vector<uint32_t> key = {};  // The fields that a keyed table goes by.
  // Empty, unless #[json] changes how a struct or enum is spelled. Then it has an enum's tag or "",
  // and for each member a digit and its name; see hf/formats/json/json_style.h.
  std::vector<std::string> json = {};
};

}  // namespace hf
