#include "postgres/catalog.h"

#include <algorithm>
#include <map>

#include "hf/formats/text/unicode.h"
#include "hf/io/bytes.h"
#include "hf/values/decimal.h"
#include "hf/values/text.h"

namespace hf::postgres {
namespace {

using io::Kind;

Shape shape_for(const std::string& type, int64_t modifier) {
  static const std::map<std::string, Kind> kinds = {{"bool", Kind::Bool},
                                                    {"int2", Kind::I16},
                                                    {"int4", Kind::I32},
                                                    {"int8", Kind::I64},
                                                    {"oid", Kind::U32},
                                                    {"float4", Kind::F64},
                                                    {"float8", Kind::F64},
                                                    {"date", Kind::Date},
                                                    {"timestamp", Kind::Timestamp},
                                                    {"timestamptz", Kind::Timestamp},
                                                    {"interval", Kind::Duration},
                                                    {"time", Kind::Duration},
                                                    {"json", Kind::Json},
                                                    {"jsonb", Kind::Json}};
  if (type != "numeric") return {kinds.contains(type) ? kinds.at(type) : Kind::String};
  const int precision = static_cast<int>((modifier - 4) >> 16),
            scale = static_cast<int>((modifier - 4) & 0xffff);
  const bool is_held = modifier >= 4 && precision <= decimal::kMostDigits && scale <= precision;
  return is_held ? decimal::shape(precision, scale) : decimal::shape(decimal::kMostDigits, 10);
}

void add_columns(Session& session, Table& table) {
  const std::string sql =
      "SELECT a.attname, format_type(a.atttypid, -1), coalesce(e.typname, b.typname), "
      "greatest(a.atttypmod, t.typtypmod), "
      "a.attnotnull, a.attgenerated <> '', e.oid IS NOT NULL FROM pg_attribute a JOIN pg_type t ON "
      "t.oid = a.atttypid "
      "JOIN pg_type b ON b.oid = coalesce(nullif(t.typbasetype, 0), t.oid) LEFT JOIN pg_type e ON "
      "e.typarray = b.oid "
      "WHERE a.attrelid = $1 AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum";
  for (const TextRow& row : session.query(sql, {table.oid})) {
    Shape shape = shape_for(row[2], text::parse_signed(row[3]).value_or(-1));
    if (row[6] == "t") shape = Shape{Kind::Vec, {shape}};
    if (row[4] != "t") shape = Shape{Kind::Option, {shape}};
    table.columns.push_back({row[0], row[1], shape, row[5] == "t", row[6] == "t"});
  }
}

void add_keys(Session& session, Table& table) {
  const std::string sql =
      "SELECT i.indexrelid, a.attname, i.indisreplident OR (i.indisprimary AND c.relreplident = "
      "'d') FROM pg_index i "
      "JOIN pg_class c ON c.oid = i.indrelid JOIN pg_attribute a ON a.attrelid = c.oid AND "
      "a.attnum = ANY ((i.indkey::int2[])[0:i.indnkeyatts - 1]) "
      "WHERE c.oid = $1 AND i.indisunique AND i.indimmediate AND i.indisvalid AND i.indpred IS "
      "NULL AND i.indexprs IS NULL "
      "ORDER BY i.indisprimary DESC, 1";
  std::string index;
  for (const TextRow& row : session.query(sql, {table.oid})) {
    if (std::exchange(index, row[0]) != row[0]) table.unique_keys.emplace_back();
    table.unique_keys.back().insert(row[1]);
    if (row[2] == "t") table.identity.insert(row[1]);
  }
}

}  // namespace

std::optional<Table> Table::find(Session& session, const std::string& name) {
  const std::string sql =
      "SELECT c.oid, format('%I.%I', n.nspname, c.relname), c.relname, c.relkind, c.relreplident = "
      "'f', "
      "EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid) FROM pg_class c JOIN pg_namespace "
      "n ON n.oid = c.relnamespace "
      "WHERE (c.relname::text IN ($1::text, lower($1::text)) AND pg_table_is_visible(c.oid)) OR "
      "n.nspname || '.' || c.relname::text IN ($1::text, lower($1::text)) "
      "OR $1::text IN (format('%I.%I', n.nspname, c.relname), c.oid::regclass::text) ORDER BY "
      "c.relname = $1 DESC LIMIT 1";
  const std::vector<TextRow> rows = session.query(sql, {name});
  if (rows.empty()) return std::nullopt;
  const TextRow& row = rows[0];
  Table table = {row[0], row[1], row[2], row[3][0], row[4] == "t", row[5] == "t"};
  add_columns(session, table);
  add_keys(session, table);
  return table;
}

const Column* Table::column_for(const std::string& field) const {
  auto found = std::ranges::find(columns, field, &Column::name);
  const auto folded = [](const Column& column) { return io::fold_name(column.name); };
  if (found == columns.end() && std::ranges::count(columns, io::fold_name(field), folded) == 1)
    found = std::ranges::find(columns, io::fold_name(field), folded);
  return found == columns.end() ? nullptr : &*found;
}

std::vector<std::string> all_table_names(Session& session) {
  std::vector<std::string> names;
  for (const TextRow& row : session.query("SELECT oid::regclass::text FROM pg_class WHERE relkind "
                                          "IN ('r', 'p') AND NOT relispartition "
                                          "AND pg_table_is_visible(oid) AND relnamespace <> "
                                          "'pg_catalog'::regnamespace ORDER BY 1"))
    names.push_back(row[0]);
  return names;
}

std::string sql_type_for(const Shape& shape) {
  static constexpr const char* kTypes[] = {
      "boolean",     "text",     "text",    "smallint", "smallint",    "integer",
      "bigint",      "smallint", "integer", "bigint",   "numeric(20)", "double precision",
      "timestamptz", "interval", "date"};
  if (io::is_scalar(shape.kind)) return kTypes[static_cast<size_t>(shape.kind)];
  if (shape.kind == Kind::Decimal)
    return "numeric(" + std::to_string(shape.precision) + ", " + std::to_string(shape.scale) + ")";
  return shape.kind == Kind::Option ? sql_type_for(shape.parts[0])
         : shape.kind == Kind::Enum ? "text"
                                    : "jsonb";
}

}  // namespace hf::postgres
