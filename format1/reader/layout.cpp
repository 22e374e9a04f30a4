#include "format1/reader/layout.h"

#include <algorithm>
#include <map>
#include <utility>

#include "hf/io/bytes.h"
#include "hf/values/error.h"

namespace hf::format1 {
namespace {

using Kind = Layout::Kind;

Spelling take_spelling(std::string_view& text) {
  Spelling spelling{text.substr(0, text.find_first_of("<,>"))};
  text.remove_prefix(spelling.name.size());
  if (text.starts_with("<>")) text.remove_prefix(2);
  if (!text.starts_with('<')) return spelling;
  while (text.starts_with('<') || text.starts_with(',')) {
    text.remove_prefix(1);
    spelling.arguments.push_back(take_spelling(text));
  }
  text = text.substr(1);
  return spelling;
}

// The bytes of a scalar type, or 0 for any other.
size_t width_of(std::string_view name) {
  static const std::map<std::string_view, size_t> kWidths = {
      {"bool", 1}, {"i8", 1},  {"u8", 1},  {"i16", 2}, {"u16", 2},       {"char", 4},    {"i32", 4},
      {"u32", 4},  {"i64", 8}, {"u64", 8}, {"f64", 8}, {"Timestamp", 8}, {"Duration", 8}};
  const auto found = kWidths.find(name);
  return found == kWidths.end() ? 0 : found->second;
}

size_t rounded_up(size_t size, size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

Layout empty_type(std::string_view name) {
  return {.plain = true, .size = 1, .empty = true, .leading_empties = {name}};
}

bool is_unit(const Layout& layout) { return layout.empty && layout.leading_empties[0] == "Tuple"; }

// A tag, and then side by side the payloads that are not ().
Layout enumeration(std::vector<Layout> payloads) {
  std::vector<Layout> members = {scalar(4)};
  std::ranges::remove_copy_if(payloads, std::back_inserter(members), is_unit);
  Layout layout = record(std::move(members));
  const std::vector<size_t> of_members = std::exchange(layout.offsets, {});
  size_t member = 0;
  for (const Layout& payload : payloads)
    layout.offsets.push_back(is_unit(payload) ? 0 : of_members[++member]);
  layout.kind = Kind::Enum;
  layout.parts = std::move(payloads);
  return layout;
}

Layout gathering(std::vector<Layout> fields) { return {Kind::Gathering, std::move(fields)}; }
Layout kept(Layout item) { return {Kind::Kept, {std::move(item)}}; }

// Runs of values with their counts, each run after its least value; then the number of values.
std::vector<Layout> multiset(const Layout& item) {
  return {sequence(record({item, sequence(kept(record({item, scalar(8)})))})), scalar(8)};
}

Layout accumulator(std::string_view name, const std::vector<Layout>& arguments) {
  Layout word = scalar(8), wide = record({word, word});
  const Layout exact = record({wide, sequence(scalar(4)), scalar(4), scalar(4)});
  Layout exact_sum = record({exact, word, word});
  if (name == "Count" || name == "RealSum") return word;
  if (name == "WideSum") return wide;
  if (name == "ExactSum") return exact_sum;
  if (name == "Variance") return record({word, word, word});
  if (name == "ExactVariance") return record({exact_sum, exact, word});
  if (name == "Median") return gathering(std::vector(3, sequence(kept(word))));
  if (name == "MovingMedian") return gathering({record(multiset(word)), word, word, word});

  const Layout& item = arguments.at(0);
  if (name == "Mean") return record({item, word});
  if (name == "Best") return option(item);
  if (name == "Collect") return sequence(item);
  if (name == "ByArrival") return option(pair(word, item));
  if (name == "CollectByArrival") return sequence(pair(word, item));
  if (name == "BestFew") return record({sequence(item), word});
  if (name == "CountDistinct") return gathering({sequence(option(kept(item)))});
  if (name == "Values") return gathering(multiset(item));
  if (name == "SlidingBest" || name == "SlidingRows") return deque(item);
  throw Error("format 1 has no type " + std::string(name));
}

const Layout* find_kept(const Layout& layout) {
  if (layout.kind == Kind::Kept) return &layout;
  for (const Layout& part : layout.parts) {
    if (const Layout* found = find_kept(part)) return found;
  }
  return nullptr;
}

template <class Type>
std::string outline_parts(const Type& type, std::string_view after_each = "") {
  std::string text;
  for (const Type& part : type.parts) text.append(outline(part)).append(after_each);
  return text;
}

}  // namespace

Spelling parse_spelling(std::string_view text) { return take_spelling(text); }

Layout scalar(size_t bytes) {
  return {.kind = Kind::Scalar, .plain = true, .size = bytes, .alignment = bytes};
}

Layout record(std::vector<Layout> fields) {
  if (fields.empty()) return empty_type("Record");
  Layout layout{.plain = true, .leading_empties = fields[0].leading_empties};
  for (const Layout& field : fields) {
    layout.plain &= field.plain;
    layout.alignment = std::max(layout.alignment, field.alignment);
    layout.offsets.push_back(rounded_up(layout.size, field.alignment));
    layout.size = layout.offsets.back() + field.size;
  }
  layout.size = rounded_up(layout.size, layout.alignment);
  layout.parts = std::move(fields);
  return layout;
}

// If just one half is empty, it is [[no_unique_address]].
Layout pair(Layout first, Layout second) {
  Layout layout = record({std::move(first), std::move(second)});
  if (layout.parts[0].empty == layout.parts[1].empty) return layout;
  const Layout& other = layout.parts[layout.parts[0].empty ? 1 : 0];
  const std::string_view empty = layout.parts[layout.parts[0].empty ? 0 : 1].leading_empties[0];
  if (std::ranges::count(other.leading_empties, empty) != 0) return layout;
  layout.size = other.size;
  layout.offsets = {0, 0};
  layout.leading_empties = other.leading_empties;
  layout.leading_empties.push_back(empty);
  return layout;
}

Layout option(Layout item) {
  Layout layout = record({std::move(item), scalar(1)});
  layout.kind = Kind::Option;
  layout.parts.pop_back();
  return layout;
}

Layout sequence(Layout item) { return {Kind::Sequence, {std::move(item)}}; }
Layout array(Layout item) { return {Kind::Array, {std::move(item)}}; }
Layout deque(Layout item) { return record({sequence(std::move(item)), scalar(8)}); }

Layout layout_of(const Spelling& type) {
  const std::string_view name = type.name;
  if (const size_t width = width_of(name)) return scalar(width);
  if (name == "String") return {Kind::String};
  std::vector<Layout> parts;
  for (const Spelling& argument : type.arguments) parts.push_back(layout_of(argument));
  if (name == "Tuple" && parts.size() == 2) return pair(std::move(parts[0]), std::move(parts[1]));
  if (name == "Tuple" || name.starts_with("Struct"))
    return parts.empty() ? empty_type(name) : record(std::move(parts));
  if (name == "Enum") return enumeration(std::move(parts));
  if (name == "Option" || name == "Conflict") return option(std::move(parts.at(0)));
  if (name == "UnionFind") return sequence(record({parts.at(0), parts.at(0)}));
  for (const std::string_view plain : {"Record", "Point", "Max", "Min", "DomPair"}) {
    if (name == plain) return record(std::move(parts));
  }
  for (const std::string_view collection : {"Vec", "Set", "Map", "SetUnion", "MapUnion"}) {
    if (name == collection) return sequence(record(std::move(parts)));
  }
  return accumulator(name, parts);
}

std::string outline(const Layout& layout) {
  switch (layout.kind) {
    case Kind::Scalar:
      return std::to_string(layout.size);
    case Kind::String:
      return "s";
    case Kind::Record:
    case Kind::Kept:
      return outline_parts(layout);
    case Kind::Option:
      return "(" + outline_parts(layout) + ")";
    case Kind::Enum:
      return "{" + outline_parts(layout, "|") + "}";
    case Kind::Sequence:
    case Kind::Array:
      return "[" + outline_parts(layout) + "]";
    case Kind::Gathering:
      return "[" + outline(*find_kept(layout)) + "]";
  }
  return "";
}

std::string outline(const Shape& shape) {
  using enum Shape::Kind;
  if (shape.kind == String) return "s";
  if (io::is_scalar(shape.kind)) return std::to_string(io::width_of(shape.kind));
  if (io::is_record(shape.kind)) return outline_parts(shape);
  if (shape.kind == Option) return "(" + outline_parts(shape) + ")";
  if (shape.kind == Enum) return "{" + outline_parts(shape, "|") + "}";
  return "[" + outline_parts(shape) + "]";
}

}  // namespace hf::format1
