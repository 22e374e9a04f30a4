// Runs a program, and reduces what each output and for_each() got to the things that verdicts
// make promises about.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/analysis/verdicts/properties.h"
#include "compiler/interp/evaluator.h"
#include "compiler/interp/script.h"

namespace hfc::simulation {

// Takes floats that differ only by rounding as the first of them that was seen.
class Rounding {
 public:
  interp::Value operator()(const interp::Value& value);

 private:
  std::set<double> seen_;
};

// Merges the lattices of `more` into those of `item`, looking through records.
void merge_lattices(interp::Evaluator& evaluator, TypeId type, interp::Value& item,
                    const interp::Value& more);

// What "the state that it reports on" is for a sink.
enum class State : uint8_t { None, LastTick, SumOfChanges, BeforeUnpersist };

struct Observation {
  std::vector<interp::Items> ticks;  // Each sorted.
  interp::Items everything;          // As a set, with lattices merged.
  std::vector<interp::Items> state;  // One for each edge that shows it.
  bool complete = false;             // False if the run was cut off while this was still changing.
};

// Where a run is given up.
struct Limits {
  size_t extra_ticks = 100;  // For which defer_tick() may keep it going after its input.
  uint64_t rounds = 2000;    // Of a cycle.
  size_t items = 2'000'000;  // On an edge.
};

class Observer {
 public:
  struct Sink {
    NodeId node;
    Verdict verdict;
    TypeId type;
    State state = State::None;
    size_t probe = 0;  // The output of the probed program that shows its items.
    std::vector<size_t> state_probes = {};  // And those that show its state.
  };
  struct Run {
    std::vector<Observation> sinks;
    std::optional<std::string> error;  // Verdicts say nothing of such a run.
    bool cut_off = false;              // While a defer_tick() still had new work for it.
  };

  Observer(const Properties& properties, Limits limits, interp::Params params = {});
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;

  const std::vector<Sink>& sinks() const { return sinks_; }
  const interp::Params& params() const { return params_; }
  TypeId probe_type(size_t probe) const { return probed_.outputs[probe].type; }
  Run run(interp::Script script);
  // For calls outside any run. It is made when first asked for, since a constant may fail.
  interp::Evaluator& evaluator() const;
  // Some of the items that have reached an operator with an #[assume], or a merge of a lattice of
  // the program's own, in all runs so far.
  interp::Items samples(NodeId node) const;

 private:
  size_t add_probe(Input input);
  void find_state(const Properties& properties, Sink& sink, bool replays);
  Observation observe(const Sink& sink, const interp::Trace& trace) const;
  interp::Items merged(size_t probe, const interp::Items& items) const;

  Program probed_;
  hf::Definition definition_;
  Limits limits_;
  interp::Params params_;
  std::vector<Sink> sinks_;
  std::map<Edge, size_t> probes_;
  std::map<NodeId, size_t> sample_probes_;
  std::vector<size_t> deferred_probes_;
  std::map<size_t, std::set<interp::Value>> samples_;
  bool has_floats_ = false;
  Rounding rounding_;
  mutable std::unique_ptr<hf::Host> idle_host_;
  mutable std::unique_ptr<interp::Evaluator> evaluator_;
};

// How two runs of one workload break a sink's promise. For an inconsistent sink: whether they
// break every promise that it might have been given.
enum class Breach : uint8_t { None, Ticks, Everything, State };
Breach compare(const Observer::Sink& sink, const Observation& a, const Observation& b);

}  // namespace hfc::simulation
