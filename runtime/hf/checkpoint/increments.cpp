#include "hf/checkpoint/increments.h"

#include <unordered_map>

#include "hf/checkpoint/schema.h"

namespace hf::checkpoint {
namespace {

// Calls visit(bytes) for each value in the blocks.
template <class Visit>
void each_value(const std::vector<Block>& blocks, const Shape& shape, const Visit& visit) {
  for (const Block block : blocks) {
    Reader in(block.bytes);
    for (size_t i = 0; i < block.rows; ++i) visit(take_value(shape, in));
    if (!in.done()) fail_decoding("a block is longer than its rows");
  }
}

// Rows that lie side by side become one block.
void append_row(std::vector<Block>& blocks, std::string_view row) {
  if (blocks.empty() || blocks.back().bytes.end() != row.begin()) return blocks.push_back({1, row});
  Block& last = blocks.back();
  last = {last.rows + 1, {last.bytes.data(), last.bytes.size() + row.size()}};
}

std::vector<Block> apply_increment(const std::vector<Block>& before, const Section& increment,
                                   const Shape& row_shape) {
  if (increment.key_columns > row_shape.parts.size()) fail_decoding("a key has too many columns");
  Shape key_shape = row_shape;
  key_shape.parts.resize(increment.key_columns);
  const auto key_of = [&](std::string_view row) {
    Reader in(row);
    return take_value(key_shape, in);
  };

  struct Change {
    std::vector<std::string_view> rows;
    bool placed = false;
  };
  std::unordered_map<std::string_view, Change> changes;
  each_value(increment.changed_keys, key_shape, [&](std::string_view key) { changes[key]; });
  const auto change_of = [&](std::string_view row) {
    const auto found = changes.find(key_of(row));
    return found == changes.end() ? nullptr : &found->second;
  };
  each_value(increment.rows, row_shape, [&](std::string_view row) {
    if (Change* change = change_of(row)) change->rows.push_back(row);
  });

  std::vector<Block> after;
  each_value(before, row_shape, [&](std::string_view row) {
    Change* const change = change_of(row);
    if (!change) return append_row(after, row);
    if (std::exchange(change->placed, true)) return;
    for (const std::string_view replacement : change->rows) append_row(after, replacement);
  });
  each_value(increment.rows, row_shape, [&](std::string_view row) {
    const Change* const change = change_of(row);
    if (!change || !change->placed) append_row(after, row);
  });
  return after;
}

}  // namespace

std::vector<Block> current_rows(std::span<const Section> sections, const Shape& row) {
  std::vector<Block> rows;
  for (const Section& section : sections) {
    if (section.changed_keys.empty()) {
      rows.insert(rows.end(), section.rows.begin(), section.rows.end());
    } else {
      rows = apply_increment(rows, section, row);
    }
  }
  return rows;
}

}  // namespace hf::checkpoint
