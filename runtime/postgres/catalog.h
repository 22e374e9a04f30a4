// What PostgreSQL's catalog says of a table.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "hf/values/shape.h"
#include "postgres/session.h"

namespace hf::postgres {

struct Column {
  std::string name;
  std::string type;  // Without a length or precision.
  Shape shape;       // The nearest here.
  bool is_generated = false, is_array = false;
};

struct Table {
  // `name` is exact, or as SQL would take it. None if there is no such relation.
  static std::optional<Table> find(Session& session, const std::string& name);

  // That for a field, if need be in another case or spacing.
  const Column* column_for(const std::string& field) const;

  std::string oid, sql_name, plain_name;
  char kind = 'r';  // As pg_class.relkind.
  bool logs_whole_rows = false, has_heirs = false;
  std::vector<Column> columns = {};
  std::set<std::string> identity = {};  // What else a change says of the old row.
  std::vector<std::set<std::string>> unique_keys = {};
};

// For find().
std::vector<std::string> all_table_names(Session& session);
// Of a column that holds any value of that type.
std::string sql_type_for(const Shape& shape);

}  // namespace hf::postgres
