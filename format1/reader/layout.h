// How the values of a type lay in the memory of a program that release 83a3462 compiled.
//
// That is the C++ compiler's doing, and follows the Itanium ABI on a 64-bit machine.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hf/values/shape.h"

namespace hf::format1 {

// A type as frozen/state/layouts.h spells it: a name, and perhaps `<` arguments `>`.
struct Spelling {
  std::string_view name;
  std::vector<Spelling> arguments = {};

  const Spelling& operator[](size_t i) const { return arguments.at(i); }
};

Spelling parse_spelling(std::string_view text);

struct Layout {
  enum class Kind : uint8_t {
    Scalar,
    String,
    Record,
    Option,
    Enum,
    Sequence,  // A Vec, Set or Map.
    Array,     // Part of a structure, and never of a value.
    // A record of which format 2 holds only a Vec of the parts that are marked Kept, however deep.
    Gathering,
    Kept,
  };

  Kind kind = Kind::Record;
  std::vector<Layout> parts = {};

  // Whether it owns no other memory. Only then does the rest apply.
  bool plain = false;
  size_t size = 0, alignment = 1;
  std::vector<size_t> offsets = {};  // Of the parts; for an Option, then of its flag.
  bool empty = false;                // As std::is_empty.
  // The empty types of which it has an object at offset 0. Two of one type cannot share a place.
  std::vector<std::string_view> leading_empties = {};
};

Layout scalar(size_t bytes);
Layout record(std::vector<Layout> fields);
Layout pair(Layout first, Layout second);
Layout option(Layout item);
Layout sequence(Layout item);
Layout array(Layout item);
Layout deque(Layout item);  // A Vec, and how many of its first items have left.

// Of a value or an accumulator.
Layout layout_of(const Spelling& type);

// A text that is the same for two types if their encodings are alike, however they are nested.
std::string outline(const Layout& layout);
std::string outline(const Shape& shape);

}  // namespace hf::format1
