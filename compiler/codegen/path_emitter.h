// The C++ of one path: a member function in which each step encloses those after it. A step that
// runs a runtime structure hands it the rest as a lambda.
//
// path_emitter.cpp has the steps that need no store, and store_steps.cpp the others.
#pragma once

#include "compiler/codegen/bindings.h"
#include "compiler/codegen/store_emitter.h"
#include "compiler/plan/signature.h"

namespace hfc::codegen {

// What a path adds to the class, and how the schedule uses it.
struct PathCode {
  Writer methods;
  bool takes_round = false;  // Whether it is run for one round of a timeline's cycle.
  std::string restore = {};  // A statement for between the phases of a cycle with ranks.
};

class PathEmitter {
 public:
  PathEmitter(const plan::Plan& plan, Spelling& spelling, const StoreEmitter& stores, PathId id);
  PathCode emit(bool out_of_line) &&;
  // A statement that gives the path the rows of `parcel`, which come from other workers. Any
  // clock that comes with them goes to its own path.
  Writer emit_arrivals(StoreId transit, PathId clock) &&;

 private:
  using Values = std::vector<std::string>;

  // A step that is being written.
  struct Current {
    size_t position;
    const plan::Step& step;
    plan::Signature signature;
  };

  // Writes the steps from this one on.
  void write(Writer& out, size_t position);
  void write_rest(Writer& out, const Current& at) { write(out, at.position + 1); }
  // The values that a step takes.
  Values arguments(const Current& at) const;
  // Binds what a step gives to these values.
  void give(const Current& at, const Values& values);
  // Declares what a step gives, which is one value, and writes the rest.
  void give_value(Writer& out, const Current& at, std::string_view value);
  // The parameters of a lambda that is called with what a step gives, and with its weight.
  std::string parameters(const Current& at);
  std::string parameter(TypeId type, const std::string& name) const;
  std::string weight_parameter(plan::Weight weight);
  // Writes "HEAD {", the rest, and "}TAIL".
  void enclose(Writer& out, const Current& at, std::string_view head, std::string_view tail = "");
  // Calls a structure's member with the arguments, and the rest as a lambda.
  void call_with_rest(Writer& out, const Current& at, std::string_view call);
  std::string fresh(char letter) { return letter + std::to_string(++locals_); }

  void evaluate(Writer& out, const Current& at);
  // In blame.cpp: the call of an Evaluate step, so that an error shows the item.
  std::string blaming(const Current& at, const std::string& call) const;
  void each(Writer& out, const Current& at);
  void branch_on_number(Writer& out, const Current& at);
  void branch_on_variant(Writer& out, const Current& at);
  void weigh(Writer& out, const Current& at);
  void read(Writer& out, const Current& at);
  void exchange(Writer& out, const Current& at);
  // `statement`, which throws; on a timeline, its failure is counted instead.
  std::string failure(const Current& at, std::string_view statement) const;
  // Gives a row to a path, with the weight that is current.
  void send(Writer& out, PathId to, const plan::Variables& row);
  // The same for a whole value.
  void send(Writer& out, PathId to, const std::string& row);
  std::string with_weight() const { return weight_.empty() ? "" : ", " + weight_; }

  // In store_steps.cpp.
  const plan::Store& store(const Current& at) const { return s_.flow.stores[at.step.stores[0]]; }
  std::string member(const Current& at) const { return s_.member(at.step.stores[0]); }
  std::string push(StoreId queue, const plan::Variables& row) const;
  std::string row_parameters();
  void drain_queue(Writer& out);
  void join(Writer& out);
  void insert(Writer& out, const Current& at);
  void append(Writer& out, const Current& at);
  void intersect(Writer& out, const Current& at);
  void write_rules(const Current& at);
  void accumulate(Writer& out, const Current& at);
  void accumulate_in_groups(Writer& out, const Current& at);
  void close_windows(Writer& out, const Current& at, std::string_view call);
  void advance(Writer& out, const Current& at);
  void flush(Writer& out, const Current& at);
  void flush_tuples(Writer& out, const Current& at);
  void flush_groups(Writer& out, const Current& at);
  void flush_timed_groups(Writer& out, const Current& at);
  void scan(Writer& out, const Current& at);

  const plan::Plan& plan_;
  Spelling& s_;
  const StoreEmitter& stores_;
  const PathId id_;
  const plan::Path& path_;
  const plan::Variables row_;
  Bindings bindings_;
  std::string weight_;  // Empty if rows have none.
  size_t locals_ = 0;
  size_t spare_variable_;
  PathCode code_;
};

}  // namespace hfc::codegen
