// A flow that Python feeds and reads: the embedding API, for types that are known only at run time.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>

#include "arrow_data/column_type.h"
#include "hf/formats/current_rows.h"
#include "hf/program/held_host.h"

namespace hf::python {

// All batches of an Arrow stream.
struct Frame {
  explicit Frame(ArrowArrayStream& stream);

  arrow_data::ColumnType type;
  std::deque<arrow_data::Owned<ArrowArray>> batches;
};

struct Rows {
  Shape shape;
  host::HeldItems items;
};

// All throw hf::Error. A call that fails changes nothing, unless it is a tick.
class Session {
 public:
  Session(const std::string& library, const std::vector<std::string>& params);

  void add(const std::string& input, const Frame& frame, bool removes);
  void add(const std::string& input, std::string_view json_lines, bool removes);
  void tick(int64_t now);
  // Ends the inputs, and runs the ticks that are left.
  void finish(int64_t now);

  // An empty name stands for the last output.
  Rows view(const std::string& name) const;
  Rows changes(const std::string& name) const;

  void save(const std::string& folder);
  // Before any tick.
  void load(const std::string& folder);

 private:
  struct View {
    explicit View(const Shape& change) : type(change), rows(type) {}

    io::ChangeType type;
    io::CurrentRows rows;
  };

  size_t open_input(const std::string& name, bool removes) const;
  size_t find_output(const std::string& name) const;
  void run_tick(int64_t now);

  const Definition definition_;
  host::HeldHost host_;
  std::map<size_t, View> views_;
  std::vector<host::HeldItems> written_;  // By the last call of tick() or finish().
  std::string failure_;
};

}  // namespace hf::python
