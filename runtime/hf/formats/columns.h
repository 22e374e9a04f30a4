// A type as the columns of a table: nested tuples and structs flatten, and the rest is a cell each.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hf/formats/scalars/scalars.h"
#include "hf/io/bytes.h"

namespace hf::io {

struct Column {
  const Shape* declared;
  const Shape* value;  // Inside the Option, if there is one.
  std::string name;    // Like "address.city"; empty outside any struct.

  bool optional() const { return declared != value; }
  bool textual() const { return value->kind == Kind::String || value->kind == Kind::Char; }
};

// Never empty. The columns point into `shape`.
std::vector<Column> columns_of(const Shape& shape);
bool all_named(const std::vector<Column>& columns);
// See hf/io/cells.h. Empty if the type has no such form.
std::string cell_layout(const std::vector<Column>& columns);

struct Cell {
  std::string_view text;
  bool quoted = false;
};

// Whether a cell of an optional column stands for None. Quotes make text stand for itself.
bool is_none(const Column& column, Cell cell);

// Appends a cell's encoding. If it does not fit, `cause` may say why, where explain() cannot.
Fit read_cell(const Column& column, Cell cell, Conventions& conventions, std::string& out,
              std::string& cause);

// Takes one column's value from `in` and appends it without quoting. False, and nothing, for None.
bool append_cell(std::string& out, const Column& column, ByteReader& in);

}  // namespace hf::io
