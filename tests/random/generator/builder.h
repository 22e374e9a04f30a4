// Grows a Case one step at a time. Each step reads some of the streams made so far.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "tests/random/generator/closures.h"
#include "tests/random/generator/generate.h"

namespace hfc::random {

// (key, (time, value))
inline Ty event() { return tuple({integer(), integer_pair()}); }

struct Stream {
  std::string name;
  Ty type;
  Order order = Order::None;

  bool ordered() const { return order == Order::Total; }
};

class Builder {
 public:
  Builder(uint64_t seed, const GeneratorOptions& options);
  Case build() &&;

 private:
  using Wires = std::vector<Case::Wire>;
  using Rule = Stream (Builder::*)(Stream);
  struct Weighted {
    int weight;
    Rule rule;
  };

  // builder.cpp: the plumbing, and what each profile is made of.
  Stream declare(Stream stream);
  Stream stage(std::string op, Wires inputs, Ty type, Order order);
  Stream then(const Stream& in, std::string op, Ty type, Order order);
  Stream keeping(const Stream& in, std::string op);  // Of the same type and order.
  Stream fork(const Stream& whole, const std::vector<std::pair<std::string, Ty>>& ports);
  void feed(const Stream& stream, const Stream& into_union);
  Stream pick();
  Stream mapped(const Stream& in, const Ty& type);
  Stream as(const Stream& in, const Ty& type);
  Stream keyed(const Stream& in, const Ty& key);  // To (key, anything small).
  Stream in_order(const Stream& in);
  std::string closure(const Ty& item, std::string_view text);
  std::string lifetimes(int ports);
  Stream step(const std::vector<Weighted>& rules, const Stream& in);
  std::vector<Weighted> rules() const;
  void finish(Stream stream);

  // inputs.cpp: sources, each with its share of the script.
  Stream source();
  Stream input(const Ty& type, const std::function<interp::Items(size_t tick)>& arrivals);
  Stream plain_input(const Ty& type);
  Stream edit_input(const Ty& type);
  Stream constant();
  Stream event_input();
  Stream timeline_input();
  Stream retime(Stream in);
  Stream frontier_input();
  interp::Value value(const Ty& type);
  interp::Value time_from(const interp::Value& earliest);
  int burst(size_t tick);

  // operators.cpp: sections 4 to 6 of the language.
  Stream stateless(Stream in);
  Stream guard(Stream in);
  Stream impure(Stream in);
  Stream route(Stream in);
  Stream unite(Stream in);
  Stream persist(Stream in);
  Stream unpersist(Stream in);
  Stream unique(Stream in);
  Stream join(Stream in);
  Stream query(Stream in);
  Stream join_chain(Stream in);
  Stream negate(Stream in);
  Stream fold(Stream in);
  Stream sequence(Stream in);
  Stream defer(Stream in);
  Stream seal(Stream in);
  Stream changes(Stream in);
  Stream maintain(Stream in);
  Stream merge(Stream in);
  Stream grow(Stream in);
  Stream morphism(Stream in);

  // analytics.cpp: section 7.
  std::pair<std::string, Ty> aggregation(const Ty& row, bool ordered);
  Stream aggregate(Stream in);
  Stream rolling(Stream in);
  Stream window(Stream in);
  Stream align(Stream in);
  Stream asof_join(Stream in);

  // relational.cpp.
  Stream wide_join(Stream in);
  Stream band_join(Stream in);
  Stream threshold(Stream in);
  Stream recent(Stream in);
  Stream first_places(Stream in);
  Stream restricted_cycle(Stream seed);
  Stream twice(Stream in);

  // skewed.cpp.
  Stream busy_input();
  Stream table(const Ty& type);
  Stream look_up(Stream in);
  Stream look_up_two(Stream in);
  Stream look_up_by_time(Stream in);
  Stream busy_window(Stream in);
  Stream busy_deletions(Stream in);
  Stream recent_events(const Stream& in);

  // datalog.cpp.
  class Datalog;
  Stream datalog(Stream in);

  // cycles.cpp.
  Stream cycle(Stream seed);
  Stream counting_cycle(Stream seed);
  Stream lattice_cycle(Stream seed);
  Stream mixed_cycle(Stream seed);
  Stream tick_loop(Stream seed);
  Stream open_union(const Stream& seed);
  Stream follow_edges(const Stream& from, const Ty& type);
  Stream cycle_step(const Stream& in, const std::vector<Stream>& members);
  Stream lattice_step(const Stream& in, const Stream& head);

  Dice dice_;  // For the program.
  Dice data_;  // For its script.
  GeneratorOptions options_;
  Case case_;
  std::vector<Stream> pool_;  // The streams that later steps may read.
  std::set<std::string> read_;
  std::vector<bool> idle_;  // For each tick of the script.
  int static_percent_ = 0;
  bool on_timeline_ = false;

  // In the timeline profile.
  Ty time_;
  bool has_frontier_ = false;
  Stream frontier_;
  std::vector<interp::Items> capabilities_;  // Those held as each tick starts.
};

}  // namespace hfc::random
