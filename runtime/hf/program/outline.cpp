// The text has a line for each thing: a word, and its fields after tabs.
#include "hf/program/outline.h"

#include <algorithm>
#include <type_traits>

#include "hf/values/text.h"

namespace hf::host {
namespace {

// Each calls `field` on all of a thing's fields, in the order of the text.
auto each_field(auto& op, const auto& field) -> decltype(void(op.title)) {
  field(op.title), field(op.pipeline), field(op.place), field(op.line), field(op.feeders);
  field(op.params), field(op.input), field(op.takes_deletions), field(op.text);
}
auto each_field(auto& store, const auto& field) -> decltype(void(store.owner)) {
  field(store.identity), field(store.owner), field(store.derives);
}
auto each_field(auto& output, const auto& field) -> decltype(void(output.sink)) {
  field(output.identity), field(output.verdict), field(output.sink), field(output.derives);
}
auto each_field(auto& numbers, const auto& field) -> decltype(void(numbers.size())) {
  field(numbers);
}

void each_list(auto& outline, const auto& visit) {
  visit("operator", outline.operators);
  visit("store", outline.stores);
  visit("output", outline.outputs);
  visit("unread", outline.unread_fields);
}

std::string_view take_until(std::string_view& text, char end) {
  const std::string_view before = text.substr(0, text.find(end));
  text.remove_prefix(std::min(before.size() + 1, text.size()));
  return before;
}

template <class T>
void read_field(std::string_view text, T& field) {
  if constexpr (std::is_same_v<T, std::string>) {
    field = text;
  } else if constexpr (std::is_scalar_v<T>) {
    field = static_cast<T>(text::parse_unsigned(text).value_or(Outline::kNone));
  } else {
    while (!text.empty()) read_field(take_until(text, ' '), field.emplace_back());
  }
}

template <class T>
void write_field(std::string& out, const T& field) {
  if constexpr (std::is_same_v<T, std::string>) {
    for (const char c : field) out += c == '\t' || c == '\n' || c == '\0' ? ' ' : c;
  } else if constexpr (std::is_scalar_v<T>) {
    if (static_cast<uint32_t>(field) != Outline::kNone)
      out += std::to_string(static_cast<uint32_t>(field));
  } else {
    for (const uint32_t& number : field)
      write_field(out.append(&number != field.data(), ' '), number);
  }
}

}  // namespace

Outline Outline::parse(std::string_view text) {
  Outline outline;
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    const std::string_view kind = take_until(line, '\t');
    each_list(outline, [&](std::string_view word, auto& list) {
      if (word == kind)
        each_field(list.emplace_back(),
                   [&](auto& field) { read_field(take_until(line, '\t'), field); });
    });
  }
  return outline;
}

std::string Outline::text() const {
  std::string out;
  each_list(*this, [&](std::string_view word, const auto& list) {
    for (const auto& thing : list) {
      out += word;
      each_field(thing, [&](const auto& field) { write_field(out += '\t', field); });
      out += '\n';
    }
  });
  return out;
}

}  // namespace hf::host
