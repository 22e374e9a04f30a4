#include "postgres/followed_table.h"

#include <algorithm>
#include <numeric>

#include "hf/formats/table_rows.h"
#include "hf/formats/text/unicode.h"
#include "postgres/values.h"

namespace hf::postgres {

FollowedTable::FollowedTable(const Definition::Stream& stream, std::string source)
    : knows_rows(!stream.no_history),
      stream_(stream),
      source_name_(std::move(source)),
      type_(stream.shape),
      rows_(type_) {}

void FollowedTable::fail(const std::string& cause) const {
  throw Error("error: the table " + stream_.name + " cannot follow PostgreSQL's " +
              io::printable(source_name_) + ": " + cause);
}

void FollowedTable::bind(Session& session) {
  const std::optional<Table> found = Table::find(session, source_name_);
  if (!found) fail("there is no such table");
  source_ = *found;
  if ((source_.kind != 'r' || source_.has_heirs) && source_.kind != 'p')
    fail("only an ordinary or a partitioned table can be followed");
  columns_.clear();
  const Shape& row = type_.row();
  for (size_t i = 0; i < row.parts.size(); ++i) {
    const Column* const column = source_.column_for(row.labels[i]);
    const std::string type = sql_type_for(row.parts[i]);
    if (column == nullptr)
      fail("it has no column " + row.labels[i] + "; remove the field, or run" +
           alter("ADD COLUMN " + quoted_name(row.labels[i]) + " " + type));
    if (column->is_generated)
      fail("the column " + column->name +
           " is generated, and so is not replicated; remove the field, or run" +
           alter("ALTER COLUMN " + quoted_name(column->name) + " DROP EXPRESSION"));
    if (!may_fit(*column, row.parts[i])) {
      fail("the column " + column->name + " is " + column->type + ", and not " +
           io::spell(row.parts[i]) + "; declare the field as " + io::spell(column->shape) +
           ", or run" +
           alter("ALTER COLUMN " + quoted_name(column->name) + " TYPE " + type + " USING " +
                 quoted_name(column->name) + "::text::" + type));
    }
    columns_.push_back(*column);
  }
  check_identity();
}

// Publishing a table that has no identity would make its owner's own updates fail.
void FollowedTable::check_identity() const {
  const std::string full = alter("REPLICA IDENTITY FULL");
  std::set<std::string> key;
  std::string listed;
  for (const uint32_t field : stream_.shape.key) {
    key.insert(columns_[field].name);
    listed += (listed.empty() ? "" : ", ") + quoted_name(columns_[field].name);
  }
  const auto is_within_key = [&](const std::set<std::string>& unique) {
    return std::ranges::includes(key, unique);
  };
  if (type_.is_keyed() && std::ranges::none_of(source_.unique_keys, is_within_key))
    fail("its key is not unique there; declare the table #[deletions] instead, or run" +
         alter("ADD PRIMARY KEY (" + listed + ")"));
  if (source_.logs_whole_rows) return;
  if (source_.identity.empty()) fail("it has no replica identity; run" + full);
  if (type_.is_keyed() ? key != source_.identity : !type_.only_grows())
    fail(
        "its replica identity does not say which row a change removes; declare its primary key as "
        "the table's #[key(...)], or run" +
        full);
}

std::string FollowedTable::encode(const Tuple& tuple, bool only_key,
                                  const std::optional<Tuple>& before) const {
  const Shape& row = type_.row();
  std::string encoded;
  for (size_t i = 0; i < row.parts.size(); ++i) {
    if (only_key && io::is_beside_key(stream_.shape, i)) {
      io::put_filler(row.parts[i], encoded);
      continue;
    }
    std::optional<std::string_view> value = tuple.values.at(places_[i]);
    if (!tuple.is_unchanged.empty() && tuple.is_unchanged[places_[i]]) {
      value = before ? before->values.at(places_[i]) : std::nullopt;
      if (!value) {
        const std::string key = only_key ? "" : encode(before.value_or(tuple), /*only_key=*/true);
        const io::Change old = rows_.find(key);
        if (old.count == 0)
          fail("an update leaves out the long value of " + row.labels[i] + "; run" +
               alter("REPLICA IDENTITY FULL"));
        encoded += io::field_of(row, old.row, i);
        continue;
      }
    }
    if (encode_value(columns_[i], value, row.parts[i], encoded)) continue;
    if (value)
      fail("the column " + columns_[i].name + " has " + io::excerpt(*value) + ", which is no " +
           io::spell(row.parts[i]));
    fail("the column " + columns_[i].name + " has a NULL; declare the field as an Option, or run" +
         alter("ALTER COLUMN " + quoted_name(columns_[i].name) + " SET NOT NULL"));
  }
  return encoded;
}

void FollowedTable::apply(io::Change change) {
  if (change.count == 0) return;
  if (change.count < 0 && type_.only_grows())
    fail(
        "a row has changed or gone there, but this table only grows; declare it #[key(...)] or "
        "#[deletions]");
  const size_t start = changes_.bytes.size();
  changes_.end_items(start, type_.append(changes_.bytes, change));
  if (knows_rows) rows_.apply(change);
}

void FollowedTable::replace_rows(const io::CurrentRows& wanted) {
  if (!knows_rows)
    fail(
        "it must be read anew, but its earlier rows are not known; remove the state to start "
        "again");
  std::vector<std::pair<std::string, int64_t>> changes;
  rows_.each([&](io::Change old) {
    if (wanted.find(old.row).count == 0) changes.emplace_back(old.row, -old.count);
  });
  for (const auto& [row, count] : changes) apply({row, count});
  wanted.each([&](io::Change row) {
    const io::Change old = rows_.find(row.row);
    apply({row.row, old.row == row.row ? row.count - old.count : row.count});
  });
}

void FollowedTable::take_snapshot(Session& session, bool is_first) {
  std::string names;
  for (const Column& column : columns_)
    names += (names.empty() ? "" : ", ") + quoted_name(column.name);
  places_.resize(columns_.size());
  std::iota(places_.begin(), places_.end(), 0);
  const bool only_adds = knows_rows ? rows_.distinct() == 0 : is_first;
  io::CurrentRows found(type_);
  session.each_row("SELECT " + names + " FROM " + source_.sql_name, {}, [&](const Row& values) {
    const std::string row = encode({values, {}}, /*only_key=*/false);
    only_adds ? apply({row, 1}) : found.apply({row, 1});
  });
  if (!only_adds) replace_rows(found);
}

void FollowedTable::set_columns(const std::vector<std::string>& names) {
  places_.clear();
  for (const Column& column : columns_) {
    places_.push_back(std::ranges::find(names, column.name) - names.begin());
    if (places_.back() == names.size()) fail("it has lost the column " + column.name);
  }
}

void FollowedTable::insert(const Tuple& row) { apply({encode(row, /*only_key=*/false), 1}); }

void FollowedTable::update(const std::optional<Tuple>& before, const Tuple& after) {
  if (type_.only_grows()) apply({"", -1});
  if (!before && !type_.is_keyed())
    fail("an update does not say which row it replaces; run" + alter("REPLICA IDENTITY FULL"));
  const std::string row = encode(after, /*only_key=*/false, before);
  const std::string old = before ? encode(*before, /*only_key=*/true) : row;
  const bool keeps_key = type_.key_of(old) == type_.key_of(row);
  if (keeps_key && (!type_.is_keyed() || (rows_.find(row).count > 0 && rows_.find(row).row == row)))
    return;
  if (!keeps_key) apply({old, -1});
  apply({row, 1});
}

void FollowedTable::remove(const Tuple& row) {
  apply({type_.only_grows() ? "" : encode(row, /*only_key=*/true), -1});
}

void FollowedTable::truncate() { replace_rows(io::CurrentRows(type_)); }

}  // namespace hf::postgres
