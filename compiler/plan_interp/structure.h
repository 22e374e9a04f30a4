// What stands behind a store, or behind all the sides of a join, and what it sees of the path whose
// step it runs. Every row has a difference here, which is 1 where the plan has none.
#pragma once

#include <memory>
#include <optional>

#include "compiler/interp/evaluator.h"
#include "compiler/plan_interp/plan_interp.h"
#include "compiler/plan_interp/rows.h"
#include "hf/state/weights.h"

namespace hfc::plan_interp {

using plan::StepKind;
using plan::StoreId;
using plan::StoreKind;

// What all parts of one run share.
struct Context {
  const Program& program;
  const plan::Dataflow& flow;
  hf::Host& host;
  uint64_t steps_left;
  interp::Evaluator evaluator = {program, host};
  std::vector<std::string> sites = {};  // These two are by origin.
  std::vector<uint64_t> items = {};

  hf::Site site(plan::OriginId origin) const { return sites[origin.index].c_str(); }
  void spend(uint64_t steps) {
    if (steps > steps_left) throw OutOfSteps();
    steps_left -= steps;
  }
  // For the end of a run. Gives whether it has warned.
  bool warn_if_negative(const plan::Store& store, const Value& row, int64_t sum) const;
};

// One step of a path, with the row that has come to it.
class Turn {
 public:
  const plan::Step& step;
  const plan::Path& path;
  const int64_t weight;
  const std::optional<hf::Phase> phase;  // If the schedule has released the path.

  // The step's operands: their columns, or one of the values that its signature lists.
  virtual Row columns() const = 0;
  virtual Value taken(size_t index) const = 0;

  // A queued path gets its row from the store.
  virtual void set_row(llvm::ArrayRef<Value> columns) = 0;
  // Runs the rest of the path, with the values that the step gives.
  virtual void go_on(llvm::ArrayRef<Value> given, int64_t difference = 1) = 0;
  virtual void send(plan::PathId to, llvm::ArrayRef<Value> columns, int64_t difference) = 0;

 protected:
  Turn(const plan::Step& step, const plan::Path& path, int64_t weight,
       std::optional<hf::Phase> phase)
      : step(step), path(path), weight(weight), phase(phase) {}
  ~Turn() = default;
};

class Structure {
 public:
  Structure(Context& context, StoreId id)
      : context_(context),
        types_(context.program.types),
        id_(id),
        store_(context.flow.stores[id]),
        site_(context.site(store_.origin)),
        keying_(types_, store_) {}
  Structure(const Structure&) = delete;
  virtual ~Structure() = default;

  // Makes a row wait for the path that is queued in a store. Gives whether a block is ready.
  virtual bool push(StoreId /*queue*/, llvm::ArrayRef<Value> /*row*/, int64_t /*weight*/) {
    return false;
  }
  virtual void run(Turn& turn) = 0;
  virtual bool pending() const { return false; }  // Whether a cycle needs another round.
  virtual bool holds() const { return false; }    // Whether it has rows for the next tick.
  virtual llvm::ArrayRef<Value> rows() const { return {}; }  // Of a Buffer.

  virtual void start_tick() {}
  virtual void end_tick() {
    if (store_.lifetime == plan::Lifetime::Tick) clear();
  }
  virtual void finish() {}
  virtual size_t bytes() const { return 0; }

 protected:
  virtual void clear() {}

  Value item(llvm::ArrayRef<Value> row) const { return value_of(types_, store_.row, row); }
  Row columns(const Value& item) const { return columns_of(types_, store_.row, item); }

  Context& context_;
  const Types& types_;
  const StoreId id_;
  const plan::Store& store_;
  const hf::Site site_;
  const Keying keying_;
};

// Each is in a file of its own, and makes the structure for some kinds of store.
std::unique_ptr<Structure> make_join(Context& context, StoreId first_side);
std::unique_ptr<Structure> make_sieve(Context& context, StoreId first_side);
std::unique_ptr<Structure> make_intersection(Context& context, StoreId first_side);
std::unique_ptr<Structure> make_multiset(Context& context, StoreId id);
std::unique_ptr<Structure> make_reduction(Context& context, StoreId id);
std::unique_ptr<Structure> make_sequence(Context& context, StoreId id);
std::unique_ptr<Structure> make_event_time(Context& context, StoreId id);
// One stands for all stores of Tuples.
std::unique_ptr<Structure> make_rules(Context& context, StoreId first);

}  // namespace hfc::plan_interp
