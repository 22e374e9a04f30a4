#include "compiler/codegen/lane_emitter.h"

#include "compiler/analysis/lanes.h"

namespace hfc {

void write_lanes(const Program& program, const Plan& plan, const NodeMap<NodeCode>& codes,
                 Writer& out) {
  const auto end_at = [&](Port port) -> const LaneEnd& {
    return codes[port.node].lane_ends[port.index];
  };
  const std::vector<Lane> lanes = find_lanes(
      program, plan.graph(), [&](Port port) { return !end_at(port).adopt.text().empty(); });
  if (lanes.empty()) return;

  Writer has, run, adopt;
  for (const Lane& lane : lanes) {
    const NodeId source = lane.passing[0];
    std::string condition = fmt::format("input == {}", program.nodes[source].stream);
    for (Writer* body : {&run, &adopt}) body->open("if ({})", condition);
    run.lines(codes[source].turn.text());
    for (const NodeId id : lane.passing) {
      adopt.line("items_[{0}] += std::exchange(lane.items_[{0}], 0);", id.index);
    }
    for (const Port port : lane.ends) {
      const LaneEnd& end = end_at(port);
      run.lines(end.settle.text());
      adopt.lines(end.adopt.text());
      if (!end.condition.empty()) condition += " && " + end.condition;
    }
    for (Writer* body : {&run, &adopt}) body->close();
    has.line("if ({}) return true;", condition);
  }

  out.blank();
  out.line("// For --threads: copies of this flow each take a stretch of an input.");
  out.open("bool has_lane(size_t input) const override");
  out.lines(has.text());
  out.line("return false;");
  out.close();
  out.open("void run_lane(size_t input) override");
  out.lines(run.text());
  out.close();
  out.open("size_t adopt_lane(size_t input, hf::Flow& copy) override");
  out.line("Flow& lane = static_cast<Flow&>(copy);");
  out.line("size_t groups = 0;");
  out.lines(adopt.text());
  out.line("return groups;");
  out.close();
}

}  // namespace hfc
