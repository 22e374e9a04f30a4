// A table in PostgreSQL that is kept equal to a view.
//
// It remembers where each row lies, so a deletion needs neither a key nor an index. Whenever that
// may be wrong, as on a new connection, it writes the table anew.
#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "hf/formats/columns.h"
#include "hf/formats/current_rows.h"
#include "hf/host/flow.h"
#include "postgres/catalog.h"

namespace hf::postgres {

class KeptTable {
 public:
  KeptTable(const Definition::Stream& view, std::string name);

  const io::ChangeType& type() const { return type_; }
  void apply(io::Change change);

  // For each new connection. Makes the table if there is none. Throws hf::Error if it does not fit.
  void bind(Session& session);
  // Inside a transaction.
  void write(Session& session);

 private:
  struct Copies {
    int64_t wanted = 0;
    std::vector<std::string> places;  // Their ctids.
  };
  using Entry = std::pair<const std::string, Copies>;

  bool delete_surplus(Session& session);
  void insert(Session& session, const std::vector<Entry*>& rows);

  const std::string view_, name_;
  const io::ChangeType type_;
  std::vector<io::Column> columns_;
  std::unordered_map<std::string, Copies> rows_;
  std::unordered_set<Entry*> changed_;
  Table table_;
  std::string insertion_;
  std::string file_;  // That holds the table, if the places are right.
};

}  // namespace hf::postgres
