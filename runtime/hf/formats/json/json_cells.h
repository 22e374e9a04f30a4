// Reads a JSON value made of scalars, tuples and structs straight into cells (hf/io/cells.h).
//
// It expects each object to have its keys in the order of the one before, whatever that is. It
// declines escapes, rare spellings and every fault; where it accepts, it agrees with JsonParser.
#pragma once

#include <string>
#include <vector>

#include "hf/formats/scalars/plain_scalars.h"

namespace hf::io {

class JsonCells {
 public:
  // The shape must have a cell layout. The references are kept.
  JsonCells(const Shape& shape, const Conventions& conventions);

  // `line` is padded as in a TextBuffer, and followed by its line feed. `cells` points at the
  // item's word in the first slot.
  bool read(std::string_view line, uint64_t* cells);

 private:
  struct Key {
    std::string name;
    size_t field;  // Beyond the fields if it names none.
  };
  struct Part {
    const Shape* shape;  // Inside the Option, if there is one.
    bool optional;
    size_t cell;  // Of the value, which follows that of its Option.
    std::vector<Part> parts = {};
    std::vector<Key> keys = {};  // As they were last seen.
    plain::Timestamps timestamps = {};
  };
  static Part plan(const Shape& declared, size_t& next_cell);

  // Each gives where what it read ends, or null.
  const char* value(Part& part, const char* at);
  const char* array(Part& part, const char* at);
  const char* object(Part& part, const char* at);
  static const char* key(Part& part, size_t position, const char* at, size_t& field);
  const char* quoted(Part& part, const char* at);
  const char* bare(const Part& part, const char* at);
  bool read_slowly(const Part& part, std::string_view text);

  const Conventions& conventions_;
  Part root_;
  uint64_t* cells_ = nullptr;
};

}  // namespace hf::io
