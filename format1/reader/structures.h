// Turns each structure that format 1 saved into the sections that format 2 has for it.
//
// The structure's bytes are indexed at once, and its rows are written only as they are asked for.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "format1/reader/stored.h"

namespace hf::format1 {

// Collects encoded rows. A column is an Item or a number.
struct RowWriter {
  Bytes bytes;
  size_t count = 0;

  void operator()(const auto&... columns) {
    (write(columns), ...);
    ++count;
  }

 private:
  void write(const Item& column) { column.write(bytes); }
  void write(std::integral auto column) { bytes.put(column); }
};

struct Section {
  std::string_view part;
  std::string outline;  // Of a row.
  // Writes some more rows, perhaps none. Gives false if it has come to the end instead.
  std::function<bool(RowWriter&)> advance;
  std::vector<std::vector<u32>> hints = {};  // See Stores::hint().
};

using Sections = std::vector<Section>;

// A row for each byte.
Section of_bytes(std::string_view bytes);

// Gives the sections of each store that the structure stands for: of a join, sieve or multi-way
// join, one for each input; of a region, its failures and then each frontier; else just one.
std::vector<Sections> read_structure(const Spelling& type, Reader& in);

}  // namespace hf::format1
