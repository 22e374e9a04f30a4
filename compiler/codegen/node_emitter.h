// What the code for one operator is written with. Each file in operators/ fills in a NodeCode
// through a NodeEmitter, and flow_emitter.cpp puts all of them together as one class.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "compiler/codegen/plan.h"
#include "compiler/codegen/value_emitter.h"

namespace hfc {

// How a port can end a lane (analysis/lanes.h). It cannot if `adopt` is empty.
struct LaneEnd {
  Writer settle;          // In the copy of the flow, once it has been given items.
  Writer adopt;           // Takes over what that copy, `lane`, holds, and counts its `groups`.
  std::string condition;  // If not empty, it must hold at run time.
};

// An operator's share of the flow. Each Writer holds statements, unless it says otherwise.
struct NodeCode {
  Writer types;                 // Declarations of types that its members need.
  Writer members;               // Declarations of data members.
  Writer methods;               // Definitions of member functions.
  Writer start;                 // Before anything else in a tick.
  std::vector<Writer> on_item;  // Per port, with `item` in scope, and `weight` if the edge has one.
  Writer gate;                  // When its gate port is complete; see Plan::gate.
  Writer turn;                  // When all ports are complete. In a cycle: once per round.
  Writer release;               // In a cycle with ranks: at the start of each `phase`.
  Writer restore;               // In a cycle with ranks: between the phases.
  Writer check;  // Once every operator has had its turn: last errors, before any output is flushed.
  Writer end;    // After everything else in a tick.
  Writer finish;                     // After the last tick.
  std::vector<LaneEnd> lane_ends;    // Per port.
  std::vector<std::string> pending;  // Conditions under which its cycle needs another round.
  std::vector<std::string> saved;    // Members that a checkpoint holds.
  std::vector<std::string> sized;    // Members whose bytes() count for --stats.
  std::string holds;                 // Condition under which another tick must run.
  std::set<std::string> headers;     // Runtime headers that it needs beyond hf/runtime.h.
};

enum class Keep : uint8_t {
  Tick,     // Cleared at the end of each tick.
  Forever,  // Saved in checkpoints.
  Never,    // Empties itself within a tick.
};

class NodeEmitter {
 public:
  NodeEmitter(const Program& program, const Plan& plan, const ValueEmitter& values, NodeId id);

  const Program& program;
  const Plan& plan;
  const ValueEmitter& values;
  const NodeId id;
  const Node& node;
  NodeCode code;

  const Output& in(size_t port = 0) const { return program[node.inputs[port].from]; }
  const Output& out(size_t port = 0) const { return node.outputs[port]; }
  std::string type(TypeId type_id) const { return values.type(type_id); }
  std::string part(TypeId record, size_t index) const {
    return type(program.types.part(record, index));
  }
  std::string function(size_t index) const { return values.function(node.functions[index]); }
  std::string result_type(size_t function_index) const {
    return type(program.functions[node.functions[function_index]].result);
  }
  std::string site() const;  // The operator's place, as a C++ literal.
  bool in_cycle() const { return plan.graph().in_cycle(id); }
  bool from_own_cycle(size_t port) const {
    return plan.graph().same_cycle(id, node.inputs[port].from.node);
  }
  // Keep::Tick for a 'tick port, else Keep::Forever.
  Keep keep_for(size_t port) const;

  // Declares a runtime structure, which has bytes(), and clear() or archive() as `keep` needs.
  // Gives the member's name. An operator's first is the one without a role.
  std::string state(std::string_view type, Keep keep, std::string_view arguments = "",
                    std::string_view role = "");
  // The same for one that hf::Sharded can split among threads, if `suits` and the plan agree.
  std::string sharded_state(bool suits, std::string_view type, Keep keep,
                            std::string_view arguments = "");
  // Declares a plain member that starts as its default, and with Keep::Tick returns to it.
  std::string variable(std::string_view type, Keep keep, std::string_view role);
  // Defines a member function, and gives its name.
  std::string method(std::string_view role, std::string_view body, std::string_view parameters = "",
                     std::string_view result = "void");
  // Defines a function without parameters whose time counts for --stats, and gives a call of it.
  std::string step(std::string_view role, std::string_view body);

  // A statement that passes an item on. `weight` is used only if that output has one.
  std::string send(std::string_view item, std::string_view weight = "weight",
                   size_t port = 0) const;
  // A lambda `(item[, weight])` that does so.
  std::string sender() const;
  // Pushes into an inbox with `push`, which says when a block is ready; then `run` takes the block.
  // On a port that the node's own cycle feeds, rows wait for the next round instead.
  void feed(size_t port, std::string_view push, std::string_view run);
  // If its state is sharded, lets a lane sort rows for a port. `run` takes them, if `ready` is
  // empty or holds.
  void end_lanes(size_t port, std::string_view run, std::string_view ready = "");
  // A condition: whether everything upstream of the port has ended. For use in its turn.
  std::string ended(size_t port) const;

 private:
  std::string sharded_;  // The member, if sharded_state() has split one.
};

// The C++ type of an edge's weights: "hf::One" if it has none.
std::string weight_type(const Program& program, const Output& edge);
size_t coordinates(const Program& program, TypeId time);
inline bool has_weight(const Output& edge) { return edge.delivery == Delivery::Signed; }

// The member function that is called with each item of an edge.
std::string edge_function(const Program& program, const Plan& plan, Edge edge);

}  // namespace hfc
