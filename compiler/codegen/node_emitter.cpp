#include "compiler/codegen/node_emitter.h"

#include <algorithm>

namespace hfc {
namespace {

std::string member_name(const Plan& plan, NodeId id, std::string_view role) {
  return fmt::format("{}_{}{}", plan.name(id), role, role.empty() ? "" : "_");
}

}  // namespace

NodeEmitter::NodeEmitter(const Program& program, const Plan& plan, const ValueEmitter& values,
                         NodeId id)
    : program(program), plan(plan), values(values), id(id), node(program.nodes[id]) {
  code.on_item.resize(node.inputs.size());
  code.lane_ends.resize(node.inputs.size());
}

std::string NodeEmitter::site() const { return cpp_literal(place(program.sources, node.range)); }

Keep NodeEmitter::keep_for(size_t port) const {
  return node.inputs[port].lifetime == Lifetime::Tick ? Keep::Tick : Keep::Forever;
}

std::string NodeEmitter::state(std::string_view type, Keep keep, std::string_view arguments,
                               std::string_view role) {
  std::string name = member_name(plan, id, role);
  code.members.line("{} {}{};", type, name,
                    arguments.empty() ? "" : fmt::format("{{{}}}", arguments));
  code.sized.push_back(name);
  if (keep == Keep::Tick) code.end.line("{}.clear();", name);
  if (keep == Keep::Forever) code.saved.push_back(name);
  return name;
}

std::string NodeEmitter::sharded_state(bool suits, std::string_view type, Keep keep,
                                       std::string_view arguments) {
  if (!suits || !plan.may_shard(id)) return state(type, keep, arguments);
  sharded_ = state(fmt::format("hf::Sharded<{}>", type), keep,
                   fmt::format("host.threads(){}{}", arguments.empty() ? "" : ", ", arguments));
  return sharded_;
}

std::string NodeEmitter::variable(std::string_view type, Keep keep, std::string_view role) {
  std::string name = member_name(plan, id, role);
  code.members.line("{} {}{{}};", type, name);
  if (keep == Keep::Tick) code.end.line("{} = {{}};", name);
  if (keep == Keep::Forever) code.saved.push_back(name);
  return name;
}

std::string NodeEmitter::method(std::string_view role, std::string_view body,
                                std::string_view parameters, std::string_view result) {
  std::string name = fmt::format("{}_{}", plan.name(id), role);
  code.methods.open("{} {}({})", result, name, parameters);
  code.methods.lines(body);
  code.methods.close();
  return name;
}

std::string NodeEmitter::step(std::string_view role, std::string_view body) {
  const std::string timed =
      fmt::format("const hf::Profile::Scope timed(profile_, {});\n{}", id.index, body);
  return method(role, timed, "", "[[gnu::noinline]] void") + "();";
}

std::string NodeEmitter::send(std::string_view item, std::string_view weight, size_t port) const {
  const std::string callee = edge_function(program, plan, {id, static_cast<uint32_t>(port)});
  if (has_weight(out(port))) return fmt::format("{}({}, {});", callee, item, weight);
  return fmt::format("{}({});", callee, item);
}

std::string NodeEmitter::sender() const {
  const std::string weight =
      has_weight(out()) ? fmt::format(", {} weight", weight_type(program, out())) : "";
  return fmt::format("[&](const auto& item{}) {{ {} }}", weight, send("item"));
}

void NodeEmitter::feed(size_t port, std::string_view push, std::string_view run) {
  if (from_own_cycle(port)) {
    code.on_item[port].line("{};", push);
  } else {
    code.on_item[port].line("if ({}) {}", push, run);
  }
}

void NodeEmitter::end_lanes(size_t port, std::string_view run, std::string_view ready) {
  if (sharded_.empty()) return;
  LaneEnd& end = code.lane_ends[port];
  end.adopt.line("if ({0}.adopt<{1}>(lane.{0}){2}{3}) {4}", sharded_, port,
                 ready.empty() ? "" : " && ", ready, run);
  end.condition = fmt::format("{}.suits_lanes()", sharded_);
}

std::string NodeEmitter::ended(size_t port) const {
  std::string all;
  for (const NodeId decider : plan.deciders_of_end({id, static_cast<uint32_t>(port)})) {
    const std::string member = member_name(plan, decider, "");
    all += all.empty() ? "" : " && ";
    all += defers(program.nodes[decider].op) ? "!" + member + ".holds()" : member + ".ended()";
  }
  return all.empty() ? "true" : all;
}

std::string weight_type(const Program& program, const Output& edge) {
  if (!has_weight(edge)) return "hf::One";
  if (!edge.time) return edge.ranked ? "hf::Ranked" : "hf::i64";
  return fmt::format("hf::Timed<{}>", coordinates(program, edge.time) + (edge.ranked ? 1 : 0));
}

size_t coordinates(const Program& program, TypeId time) {
  return std::max<size_t>(program.types[time].parts.size(), 1);
}

std::string edge_function(const Program& program, const Plan& plan, Edge edge) {
  const bool several = program.nodes[edge.node].outputs.size() > 1;
  return fmt::format("from_{}{}", plan.name(edge.node),
                     several ? fmt::format("_port{}", edge.port) : "");
}

}  // namespace hfc
