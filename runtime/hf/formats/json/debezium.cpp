#include "hf/formats/json/debezium.h"

#include <optional>
#include <string>
#include <vector>

#include "hf/formats/current_rows.h"
#include "hf/formats/json/json_parser.h"
#include "hf/formats/table_rows.h"
#include "hf/values/text.h"

namespace hf::io {
namespace {

class DebeziumEvent {
 public:
  DebeziumEvent(std::string_view line, const Shape& table, Conventions& conventions)
      : line_(line), type_(table), conventions_(conventions) {
    JsonParser parser(line, conventions);
    read_envelope(parser);
    parser.finish();
  }

  void add_to(Block& block) const {
    if (is_tombstone_) return;
    const bool adds = operation_ == "c" || operation_ == "r" || operation_ == "u";
    const bool removes = operation_ == "d" || operation_ == "u";
    if (operation_ == "t") fail(line_, "a truncation does not say which rows it removes");
    if (!adds && !removes) fail(line_, "expected a change event, whose `op` is c, r, u or d");
    if (removes && type_.only_grows())
      fail(line_,
           "this event removes a row, but the table only grows; declare it #[key(...)] or "
           "#[deletions]");
    const std::string after = adds ? row(after_, "after", /*is_removed=*/false) : "";
    if (removes && !(adds && type_.is_keyed() && is_null(before_))) {
      type_.append(block.bytes, {row(before_, "before", /*is_removed=*/true), -1});
      block.end_item();
    }
    if (!adds) return;
    type_.append(block.bytes, {after, 1});
    block.end_item();
  }

 private:
  static bool is_null(std::string_view json) { return json.empty() || json == "null"; }

  [[noreturn]] void fail(std::string_view at, const std::string& cause) const {
    throw JsonError(at.empty() ? 0 : at.data() - line_.data(), cause);
  }

  void read_envelope(JsonParser& parser) {
    if ((is_tombstone_ = parser.peek() == 'n')) return void(parser.skip());
    parser.object([&](std::string_view key) {
      if (key == "payload") return read_envelope(parser);
      if (key == "op") return void(operation_ = parser.string());
      std::string_view* const kept = key == "before"  ? &before_
                                     : key == "after" ? &after_
                                                      : nullptr;
      const std::string_view value = parser.skip();
      if (kept != nullptr) *kept = value;
    });
  }

  std::string row(std::string_view json, const std::string& name, bool is_removed) const {
    const std::string advice =
        is_removed ? "; declare the table's #[key(...)], or have the database log whole rows" : "";
    if (is_null(json)) fail(json, "the event has no `" + name + "`" + advice);
    const Shape& shape = type_.row();
    std::vector<std::string_view> values(shape.parts.size() + 1);
    within(json, [&](JsonParser& parser) {
      parser.object([&](std::string_view key) {
        const size_t field = field_for_key(shape, key);
        values[field] = parser.skip();
      });
    });
    std::string encoded;
    for (size_t i = 0; i < shape.parts.size(); ++i) {
      if (is_removed && is_beside_key(type_.change(), i)) {
        put_filler(shape.parts[i], encoded);
      } else if (!is_null(values[i]) || shape.parts[i].kind == Kind::Option) {
        add_value(shape.parts[i], values[i], encoded);
      } else {
        fail(json, "`" + name + "` has no value for the field " + shape.labels[i] + advice);
      }
    }
    return encoded;
  }

  void add_value(const Shape& shape, std::string_view json, std::string& out) const {
    if (shape.kind == Kind::Option) {
      put_bits(out, !is_null(json), 1);
      if (!is_null(json)) add_value(shape.parts[0], json, out);
      return;
    }
    if (json == "\"__debezium_unavailable_value\"")
      fail(json, "the database left out a long value that had not changed; have it log whole rows");
    constexpr int64_t kMostDays = 2'932'896;  // To the end of the year 9999.
    const std::optional<int64_t> days =
        shape.kind == Kind::Date ? text::parse_signed(json) : std::nullopt;
    if (days && *days >= -719'162 && *days <= kMostDays) return put_bits(out, *days, 4);
    within(json, [&](JsonParser& parser) { parser.value(shape, out); });
  }

  template <class Parse>
  void within(std::string_view json, const Parse& parse) const try {
    JsonParser parser(json, conventions_);
    parse(parser);
  } catch (const JsonError& error) {
    fail(json.substr(error.offset), error.what());
  }

  std::string_view line_, before_, after_;
  ChangeType type_;
  Conventions& conventions_;
  std::string operation_;
  bool is_tombstone_ = false;
};

}  // namespace

void read_debezium_event(std::string_view line, const Shape& table, Conventions& conventions,
                         Block& block) {
  DebeziumEvent(line, table, conventions).add_to(block);
}

}  // namespace hf::io
