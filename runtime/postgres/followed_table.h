// A table here that follows one in PostgreSQL: turns that one's rows and changes into this one's.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hf/formats/block.h"
#include "hf/formats/current_rows.h"
#include "hf/host/flow.h"
#include "postgres/catalog.h"

namespace hf::postgres {

// A row as logical replication gives it.
struct Tuple {
  Row values;
  std::vector<bool> is_unchanged;  // Then its value is left out.
};

// All may throw hf::Error.
class FollowedTable {
 public:
  FollowedTable(const Definition::Stream& stream, std::string source);

  // Looks the table up, and checks that it can be followed.
  void bind(Session& session);
  const Table& source() const { return source_; }
  // The rows that an earlier run has left it with. Unless they are whole, some changes are errors.
  io::CurrentRows& rows() { return rows_; }
  bool knows_rows = true;

  // Reads all rows, and notes how they differ from those that it has.
  void take_snapshot(Session& session, bool is_first);
  // Of the tuples that follow.
  void set_columns(const std::vector<std::string>& names);
  void insert(const Tuple& row);
  void update(const std::optional<Tuple>& before, const Tuple& after);
  void remove(const Tuple& row);
  void truncate();

  // Those since the last call.
  io::Block take_changes() { return std::exchange(changes_, {}); }

 private:
  void check_identity() const;
  std::string encode(const Tuple& tuple, bool only_key,
                     const std::optional<Tuple>& before = std::nullopt) const;
  void apply(io::Change change);
  void replace_rows(const io::CurrentRows& wanted);
  [[noreturn]] void fail(const std::string& cause) const;
  std::string alter(const std::string& how) const {
    return "\n  ALTER TABLE " + source_.sql_name + " " + how + ";";
  }

  const Definition::Stream stream_;
  const std::string source_name_;
  const io::ChangeType type_;
  io::CurrentRows rows_;
  Table source_;
  std::vector<Column> columns_;  // For each field.
  std::vector<size_t> places_;   // For each field, in a tuple.
  io::Block changes_;
};

}  // namespace hf::postgres
