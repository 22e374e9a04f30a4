#include "hf/formats/json/json_cells.h"

#include <algorithm>

#include "hf/formats/json/json_parser.h"
#include "hf/formats/table_rows.h"
#include "hf/io/cells.h"

namespace hf::io {
namespace {

// No token holds the line feed, so none of these passes it.

const char* after_blanks(const char* at) {
  while (*at == ' ' || *at == '\t' || *at == '\r') ++at;
  return at;
}

const char* after_word(const char* at, std::string_view word) {
  return std::memcmp(at, word.data(), word.size()) == 0 ? at + word.size() : nullptr;
}

// One digit at least.
const char* after_digits(const char* at) {
  for (const char* const start = at;; at += 8) {
    const uint64_t word = plain::load(at) ^ (plain::kOnes * '0');
    const uint64_t others = ((word + plain::kOnes * 0x76) | word) & (plain::kOnes * 0x80);
    if (others == 0) continue;
    at += std::countr_zero(others) / 8;
    return at == start ? nullptr : at;
  }
}

const char* after_number(const char* at) {
  at += *at == '-';
  at = *at == '0' ? at + 1 : after_digits(at);
  if (at && *at == '.') at = after_digits(at + 1);
  if (at && (*at | 0x20) == 'e') at = after_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
  return at;
}

// For a string without escapes.
const char* after_string(const char* quote) {
  using plain::kOnes;
  if (*quote != '"') return nullptr;
  uint64_t all = 0;
  for (const char* at = quote + 1;; at += 8) {
    const uint64_t word = plain::load(at);
    // The lowest high bit marks the first quote, backslash or control character.
    const uint64_t stops =
        (((word ^ kOnes * '"') - kOnes) | ((word ^ kOnes * '\\') - kOnes) | (word - kOnes * ' ')) &
        ~word & (kOnes * 0x80);
    all |= word;
    if (stops == 0) continue;
    at += std::countr_zero(stops) / 8;
    const bool valid = (all & kOnes * 0x80) == 0 || text::is_utf8({quote, at});
    return *at == '"' && valid ? at + 1 : nullptr;
  }
}

// Calls element(at, position) on each in brackets or braces.
template <class Element>
const char* after_list(const char* at, char opener, char closer, const Element& element) {
  if (*at != opener) return nullptr;
  at = after_blanks(at + 1);
  if (*at == closer) return at + 1;
  for (size_t position = 0;; ++position) {
    at = element(at, position);
    if (!at) return nullptr;
    at = after_blanks(at);
    if (*at != ',') return *at == closer ? at + 1 : nullptr;
    at = after_blanks(at + 1);
  }
}

const char* after_colon(const char* at) {
  if (!at) return nullptr;
  at = after_blanks(at);
  return *at == ':' ? after_blanks(at + 1) : nullptr;
}

const char* after_any_value(const char* start, size_t depth_left) {
  const auto element = [&](const char* at, size_t) {
    if (*start == '{') at = after_colon(after_string(at));
    return at && depth_left > 0 ? after_any_value(at, depth_left - 1) : nullptr;
  };
  switch (*start) {
    case '"':
      return after_string(start);
    case '[':
      return after_list(start, '[', ']', element);
    case '{':
      return after_list(start, '{', '}', element);
    case 't':
      return after_word(start, "true");
    case 'f':
      return after_word(start, "false");
    case 'n':
      return after_word(start, "null");
    default:
      return after_number(start);
  }
}

}  // namespace

JsonCells::JsonCells(const Shape& shape, const Conventions& conventions)
    : conventions_(conventions), root_([&] {
        size_t next_cell = 0;
        return plan(shape, next_cell);
      }()) {}

JsonCells::Part JsonCells::plan(const Shape& declared, size_t& next_cell) {
  const bool optional = declared.kind == Kind::Option;
  const Shape& shape = optional ? declared.parts[0] : declared;
  next_cell += optional * kCellRows;
  Part part{&shape, optional, next_cell};
  if (shape.kind < Kind::Tuple) next_cell += (shape.kind == Kind::String ? 2 : 1) * kCellRows;
  for (const Shape& inner : shape.parts) part.parts.push_back(plan(inner, next_cell));
  return part;
}

bool JsonCells::read(std::string_view line, uint64_t* cells) {
  cells_ = cells;
  const char* const at = value(root_, after_blanks(line.begin()));
  return at && after_blanks(at) == line.end();
}

const char* JsonCells::value(Part& part, const char* at) {
  if (part.shape->kind == Kind::Struct) return object(part, at);
  if (part.shape->kind == Kind::Tuple) return array(part, at);
  if (part.optional) {
    cells_[part.cell - kCellRows] = *at != 'n';
    if (*at == 'n') return after_word(at, "null");
  }
  return *at == '"' ? quoted(part, at) : bare(part, at);
}

const char* JsonCells::array(Part& part, const char* start) {
  size_t count = 0;
  const char* const end = after_list(start, '[', ']', [&](const char* at, size_t) {
    return count < part.parts.size() ? value(part.parts[count++], at) : nullptr;
  });
  return count == part.parts.size() ? end : nullptr;
}

const char* JsonCells::object(Part& part, const char* start) {
  constexpr size_t kMostFields = 64, kDeepestSkipped = 16;
  const size_t count = part.parts.size();
  if (count > kMostFields) return nullptr;
  uint64_t seen = 0;
  const auto member = [&](const char* at, size_t position) -> const char* {
    size_t field = 0;
    at = after_colon(key(part, position, at, field));
    if (!at) return nullptr;
    if (field >= count) return after_any_value(at, kDeepestSkipped);
    if (seen >> field & 1) return nullptr;
    seen |= uint64_t{1} << field;
    return value(part.parts[field], at);
  };
  const char* const end = after_list(start, '{', '}', member);
  for (size_t field = std::countr_one(seen); field < count; ++field) {
    if (seen >> field & 1) continue;
    if (!part.parts[field].optional) return nullptr;
    cells_[part.parts[field].cell - kCellRows] = 0;
  }
  return end;
}

const char* JsonCells::key(Part& part, size_t position, const char* at, size_t& field) {
  std::vector<Key>& keys = part.keys;
  const char* const end = after_string(at);
  if (!end) return nullptr;
  const std::string_view name(at + 1, end - 1);
  if (position < keys.size() && keys[position].name == name) [[likely]] {
    field = keys[position].field;
    return end;
  }
  auto known = std::ranges::find(keys, name, &Key::name);
  if (known == keys.end()) {
    if (name == kDiff && part.shape->table == Shape::Table::Grows) return nullptr;
    constexpr size_t kMostKeys = 256;
    if (keys.size() == kMostKeys) keys.clear();
    known = keys.insert(keys.end(), {std::string(name), field_for_key(*part.shape, name)});
  }
  field = known->field;
  if (position < keys.size()) std::swap(*known, keys[position]);
  return end;
}

const char* JsonCells::quoted(Part& part, const char* at) {
  const char* const end = after_string(at);
  if (!end) return nullptr;
  const std::string_view text(at + 1, end - 1);
  switch (part.shape->kind) {
    case Kind::String:
      cells_[part.cell] = reinterpret_cast<uintptr_t>(text.data());
      cells_[part.cell + kCellRows] = text.size();
      return end;
    case Kind::Timestamp:
      if (!conventions_.zone && part.timestamps(text, cells_[part.cell])) return end;
      [[fallthrough]];
    case Kind::Char:
    case Kind::Duration:
    case Kind::Date:
      return read_slowly(part, text) ? end : nullptr;
    default:
      return nullptr;
  }
}

const char* JsonCells::bare(const Part& part, const char* at) {
  const Kind kind = part.shape->kind;
  uint64_t& cell = cells_[part.cell];
  if (kind == Kind::Bool) {
    cell = *at == 't';
    return after_word(at, cell ? "true" : "false");
  }
  const char* const end = after_number(at);
  if (!end) return nullptr;
  const std::string_view text(at, end);
  const bool fits = is_integer(kind)    ? plain::Integers(kind)(text, cell)
                    : kind == Kind::F64 ? plain::Floats(Decimal::Point)(text, cell)
                                        : (kind == Kind::Timestamp || kind == Kind::Decimal) &&
                                              read_slowly(part, text);
  return fits ? end : nullptr;
}

bool JsonCells::read_slowly(const Part& part, std::string_view text) {
  Conventions learned = conventions_;
  return read_word(*part.shape, text, learned, cells_[part.cell]) == Fit::Yes &&
         learned == conventions_;
}

}  // namespace hf::io
