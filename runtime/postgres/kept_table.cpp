#include "postgres/kept_table.h"

#include "hf/formats/text/unicode.h"
#include "hf/values/text.h"
#include "postgres/values.h"

namespace hf::postgres {
namespace {

void append_item(std::string& list, const std::string& item) {
  list += (list.empty() ? "" : ", ") + item;
}

}  // namespace

KeptTable::KeptTable(const Definition::Stream& view, std::string name)
    : view_(view.name),
      name_(std::move(name)),
      type_(view.shape),
      columns_(io::columns_of(type_.row())) {
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i].name.empty()) columns_[i].name = "column" + std::to_string(i + 1);
  }
}

void KeptTable::apply(io::Change change) {
  Entry& entry = *rows_.try_emplace(std::string(change.row)).first;
  entry.second.wanted += change.count;
  changed_.insert(&entry);
}

void KeptTable::bind(Session& session) {
  const std::string lead =
      "error: the view " + view_ + " cannot be kept in PostgreSQL's " + io::printable(name_) + ": ";
  if (!Table::find(session, name_)) {
    std::string path, columns;
    for (const std::string_view part : text::split(name_, "."))
      path += (path.empty() ? "" : ".") + quoted_name(part);
    for (const io::Column& column : columns_)
      append_item(columns, quoted_name(column.name) + " " + sql_type_for(*column.value) +
                               (column.optional() ? "" : " NOT NULL"));
    session.query("CREATE TABLE " + path + " (" + columns + ")");
  }
  table_ = Table::find(session, name_).value_or(Table{"", "", "", 0});
  if (table_.kind != 'r' || table_.has_heirs) throw Error(lead + "it is not an ordinary table");
  std::string names, values, arrays, aliases;
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Column* const column = table_.column_for(columns_[i].name);
    if (column == nullptr) {
      throw Error(lead + "it has no column " + columns_[i].name + "; run\n  ALTER TABLE " +
                  table_.sql_name + " ADD COLUMN " + quoted_name(columns_[i].name) + " " +
                  sql_type_for(*columns_[i].value) + ";");
    }
    const std::string number = std::to_string(i + 1);
    append_item(names, quoted_name(column->name));
    append_item(values, "c" + number + "::" + column->type);
    append_item(arrays, "$" + number + "::text[]");
    append_item(aliases, "c" + number);
  }
  insertion_ = "INSERT INTO " + table_.sql_name + " (" + names + ") SELECT " + values +
               " FROM unnest(" + arrays + ") AS given(" + aliases + ") RETURNING ctid";
  file_.clear();
}

// False if someone else has changed those rows.
bool KeptTable::delete_surplus(Session& session) {
  std::string places;
  size_t count = 0;
  for (Entry* const entry : changed_) {
    for (Copies& copies = entry->second;
         std::ssize(copies.places) > std::max<int64_t>(copies.wanted, 0);
         copies.places.pop_back(), ++count)
      append_item(places, "\"" + copies.places.back() + "\"");
  }
  return count == 0 || session.query("DELETE FROM " + table_.sql_name +
                                         " WHERE ctid = ANY ($1::tid[]) RETURNING 1",
                                     {"{" + places + "}"})
                               .size() == count;
}

void KeptTable::insert(Session& session, const std::vector<Entry*>& rows) {
  if (rows.empty()) return;
  std::vector<std::string> arrays(columns_.size());
  for (const Entry* const entry : rows) {
    io::ByteReader in(entry->first);
    for (size_t i = 0; i < columns_.size(); ++i)
      append_element(arrays[i] += arrays[i].empty() ? '{' : ',', columns_[i], in);
  }
  for (std::string& array : arrays) array += '}';
  const std::vector<TextRow> places = session.query(insertion_, arrays);
  if (places.size() != rows.size())
    throw Error("error: a trigger or a rule keeps rows of the view " + view_ + " out of " +
                table_.sql_name);
  for (size_t i = 0; i < rows.size(); ++i) rows[i]->second.places.push_back(places[i][0]);
}

void KeptTable::write(Session& session) {
  constexpr size_t kBatchBytes = 1 << 20;
  if (changed_.empty() && !file_.empty()) return;
  // VACUUM FULL moves the rows, to a new file.
  const std::string file =
      session
          .query("LOCK " + table_.sql_name +
                 " IN ROW EXCLUSIVE MODE; SELECT pg_relation_filenode(" + table_.oid + ")")
          .at(0)
          .at(0);
  if (std::exchange(file_, file) != file || !delete_surplus(session)) {
    session.query("DELETE FROM " + table_.sql_name);
    for (Entry& entry : rows_) {
      entry.second.places.clear();
      changed_.insert(&entry);
    }
  }
  std::vector<Entry*> batch;
  size_t bytes = 0;
  for (Entry* const entry : changed_) {
    for (int64_t missing = entry->second.wanted - std::ssize(entry->second.places); missing > 0;
         --missing) {
      batch.push_back(entry);
      if ((bytes += entry->first.size() + 16) < kBatchBytes) continue;
      insert(session, std::exchange(batch, {}));
      bytes = 0;
    }
  }
  insert(session, batch);
  for (const Entry* const entry : std::exchange(changed_, {})) {
    if (entry->second.wanted == 0) rows_.erase(rows_.find(entry->first));
  }
}

}  // namespace hf::postgres
