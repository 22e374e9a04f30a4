#include "hf/formats/columns.h"

#include <algorithm>
#include <set>

#include "hf/formats/json/json_parser.h"
#include "hf/formats/json/json_style.h"
#include "hf/formats/text/unicode.h"
#include "hf/io/cells.h"
#include "hf/io/json.h"

namespace hf::io {
namespace {

// With `numbered`, structs in an outer tuple have their position before their fields' names.
void flatten(const Shape& shape, const std::string& path, bool named, bool numbered,
             std::vector<Column>& columns) {
  if (!is_record(shape.kind)) {
    const Shape& value = shape.kind == Kind::Option ? shape.parts[0] : shape;
    columns.push_back({&shape, &value, named ? path : ""});
    return;
  }
  const bool labelled = shape.kind == Kind::Struct;
  for (size_t i = 0; i < shape.parts.size(); ++i) {
    std::string inner = path;
    if (labelled || named || numbered) {
      inner.append(path.empty() ? "" : ".").append(labelled ? shape.labels[i] : std::to_string(i));
    }
    flatten(shape.parts[i], inner, named || labelled, numbered, columns);
  }
}

Fit read_json_cell(const Shape& shape, std::string_view text, Conventions& conventions,
                   std::string& out, std::string& cause) {
  if (shape.kind == Kind::Enum) {
    const size_t variant = find_json_name(shape, trim(text));
    if (variant < shape.parts.size() && is_unit(shape.parts[variant])) {
      put_bits(out, variant, 4);
      return Fit::Yes;
    }
    if (text.find_first_of("{\"") == text.npos) return Fit::No;
  }
  try {
    JsonParser parser(text, conventions);
    parser.value(shape, out);
    parser.finish();
    return Fit::Yes;
  } catch (const JsonError& error) {
    cause = excerpt(text) + " is not a valid " + spell(shape) + ": " + error.what();
    return Fit::No;
  }
}

}  // namespace

std::vector<Column> columns_of(const Shape& shape) {
  std::vector<Column> columns;
  flatten(shape, "", false, false, columns);
  if (columns.empty()) return {{&shape, &shape, ""}};
  std::set<std::string> names;
  for (const Column& column : columns) names.insert(column.name);
  if (names.size() < columns.size() && all_named(columns)) {
    columns.clear();
    flatten(shape, "", false, true, columns);
  }
  return columns;
}

bool all_named(const std::vector<Column>& columns) {
  return std::none_of(columns.begin(), columns.end(), [](auto& c) { return c.name.empty(); });
}

std::string cell_layout(const std::vector<Column>& columns) {
  std::string layout;
  for (const Column& column : columns) {
    const Kind kind = column.value->kind;
    const size_t width = kind == Kind::Decimal ? decimal_width(*column.value) : width_of(kind);
    if (kind != Kind::String && (width == 0 || width > sizeof(uint64_t))) return {};
    if (column.optional()) layout += kOptionalField;
    layout += kind == Kind::String ? kTextField : static_cast<char>(width);
  }
  return layout;
}

bool is_none(const Column& column, Cell cell) {
  const bool literal = column.textual() || column.value->kind == Kind::Enum;
  if (literal && cell.quoted) return cell.text.empty() && column.value->kind != Kind::String;
  return means_none(cell.text) && (!column.textual() || trim(cell.text) == cell.text);
}

Fit read_cell(const Column& column, Cell cell, Conventions& conventions, std::string& out,
              std::string& cause) {
  if (column.optional()) {
    const bool none = is_none(column, cell);
    put_bits(out, !none, 1);
    if (none) return Fit::Yes;
  }
  const Kind kind = column.value->kind;
  if (kind == Kind::Decimal) return read_decimal(*column.value, cell.text, conventions, out);
  if (!is_scalar(kind)) return read_json_cell(*column.value, cell.text, conventions, out, cause);
  if (kind == Kind::String) {
    put_text(out, cell.text);
    return Fit::Yes;
  }
  uint64_t bits = 0;
  const Fit fit = read_scalar(kind, cell.text, conventions, bits);
  put_bits(out, bits, width_of(kind));
  return fit;
}

bool append_cell(std::string& out, const Column& column, ByteReader& in) {
  if (column.optional() && !in.bits(1)) return false;
  const Shape& shape = *column.value;
  if (shape.kind == Kind::String) {
    out += in.text();
  } else if (is_scalar(shape.kind)) {
    append_scalar(out, shape.kind, in.bits(width_of(shape.kind)));
  } else {
    const size_t start = out.size();
    append_json(out, shape, in);
    if (shape.kind == Kind::Enum && out[start] == '"') out.erase(start, 1).pop_back();
  }
  return true;
}

}  // namespace hf::io
