#include "compiler/codegen/flow_emitter.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/codegen/lane_emitter.h"
#include "compiler/codegen/operators/operators.h"

namespace hfc {
namespace {

constexpr size_t kLargeProgram = 200;  // In operators.

class FlowEmitter {
 public:
  FlowEmitter(const Program& program, const ValueEmitter& values)
      : program_(program), values_(values), plan_(program) {
    for (const NodeId id : program.nodes.ids()) {
      NodeEmitter emitter(program, plan_, values, id);
      emit_operator(emitter);
      codes_.add(std::move(emitter.code));
    }
  }

  FlowCode emit() && {
    FlowCode flow;
    for (const NodeCode& code : codes_) {
      out_.lines(code.types.text());
      flow.headers.insert(code.headers.begin(), code.headers.end());
    }
    out_.open("struct Flow final : hf::Flow, Functions");
    out_.line("explicit Flow(hf::Host& host) : Functions(host) {{}}");
    out_.blank();
    write_members();
    for (const NodeId id : program_.nodes.ids()) write_operator(id);
    for (const Component& component : plan_.graph().components()) {
      if (component.is_cycle) write_cycle(component);
    }
    write_tick();
    write_lanes(program_, plan_, codes_, out_);
    write_reports();
    write_checkpoints();
    out_.close(";");
    flow.text = out_.text();
    return flow;
  }

 private:
  void write_all(Writer NodeCode::*section) {
    for (const NodeCode& code : codes_) out_.lines((code.*section).text());
  }
  void write_all(Writer NodeCode::*section, const Component& component) {
    for (const NodeId id : component.nodes) out_.lines((codes_[id].*section).text());
  }
  size_t operator_count() const { return std::max<size_t>(program_.nodes.size(), 1); }

  void write_members() {
    write_all(&NodeCode::members);
    out_.line("hf::Profile profile_{{host, {}}};", program_.nodes.size());
    out_.line("hf::u64 items_[{}] = {{}};  // How many each operator has given.", operator_count());
  }

  void write_operator(NodeId id) {
    const Node& node = program_.nodes[id];
    if (node.outputs.empty()) return;
    out_.blank();
    out_.line("// {}(), line {}", info(node.op).name, node.range.line);
    out_.lines(codes_[id].methods.text());
    for (uint32_t port = 0; port < node.outputs.size(); ++port) write_edge({id, port});
  }

  void write_edge(Edge edge) {
    const Output& output = program_[edge];
    const std::string weight =
        has_weight(output) ? fmt::format(", {} weight", weight_type(program_, output)) : "";
    // A stateful operator gives items from several places. Inlining at each makes a large program
    // slow to build, and saves only a call.
    const bool out_of_line =
        program_.nodes.size() > kLargeProgram && !codes_[edge.node].sized.empty();
    out_.open("{}void {}(const {}& item{})", out_of_line ? "[[gnu::noinline]] " : "",
              edge_function(program_, plan_, edge), values_.type(output.type), weight);
    out_.line("++items_[{}];", edge.node.index);
    for (const Port reader : plan_.graph().readers(edge)) {
      out_.lines(codes_[reader.node].on_item[reader.index].text());
    }
    out_.close();
  }

  std::string cycle_function(const Component& cycle) const {
    return plan_.name(cycle.nodes[0]) + "_cycle";
  }

  // Semi-naive: in each round, every operator takes only what has reached it since its last.
  void write_cycle(const Component& cycle) {
    const Node& first = program_.nodes[cycle.nodes[0]];
    const bool timed = static_cast<bool>(first.outputs[0].time);
    const bool phased = first.outputs[0].ranked && !timed;
    std::vector<std::string> pending;
    for (const NodeId id : cycle.nodes) {
      pending.insert(pending.end(), codes_[id].pending.begin(), codes_[id].pending.end());
    }
    if (pending.empty() && !timed) pending.emplace_back("false");

    out_.blank();
    out_.open("void {}()", cycle_function(cycle));
    if (phased) {
      out_.open("for (const hf::Phase phase : hf::kPhases)");
      out_.open("if (phase == hf::Phase::Insert)");
      write_all(&NodeCode::restore, cycle);
      out_.close();
      for (const NodeId id : cycle.nodes) {
        for (const Input& input : program_.nodes[id].inputs) {
          const NodeId feeder = input.from.node;
          if (program_.nodes[feeder].op == Op::Enter) out_.lines(codes_[feeder].release.text());
        }
      }
      write_all(&NodeCode::release, cycle);
    }
    out_.line("hf::{}Rounds rounds(host, {});", timed ? "Timed" : "",
              cpp_literal(place(program_.sources, first.range)));
    out_.open("do");
    write_all(&NodeCode::turn, cycle);
    out_.close(timed ? fmt::format(" while (rounds.again({{{}}}));", fmt::join(pending, ", "))
                     : fmt::format(" while (rounds.again({}));", fmt::join(pending, " || ")));
    if (phased) out_.close();
    out_.close();
  }

  void write_tick() {
    out_.blank();
    out_.open("void run_tick() override");
    write_all(&NodeCode::start);
    for (const Step step : plan_.steps()) {
      const Graph& graph = plan_.graph();
      if (step.kind == Step::Kind::Gate) {
        out_.lines(codes_[step.node].gate.text());
      } else if (graph.in_cycle(step.node)) {
        out_.line("{}();", cycle_function(graph.components()[graph.component_index(step.node)]));
      } else {
        out_.lines(codes_[step.node].turn.text());
      }
    }
    write_all(&NodeCode::check);
    write_all(&NodeCode::end);
    out_.close();

    std::vector<std::string_view> holds;
    for (const NodeCode& code : codes_) {
      if (!code.holds.empty()) holds.push_back(code.holds);
    }
    if (holds.empty()) holds.emplace_back("false");
    out_.line("bool has_deferred() const override {{ return {}; }}", fmt::join(holds, " || "));
  }

  void write_reports() {
    if (std::any_of(codes_.begin(), codes_.end(),
                    [](const NodeCode& code) { return !code.finish.text().empty(); })) {
      out_.open("[[gnu::cold]] void finish() override");
      write_all(&NodeCode::finish);
      out_.close();
    }
    if (program_.nodes.size() == 0) return;
    out_.blank();
    out_.open("[[gnu::cold]] std::vector<hf::OperatorStats> stats() const override");
    out_.open("static constexpr hf::Profile::Operator kOperators[] =");
    for (const NodeId id : program_.nodes.ids()) {
      const Node& node = program_.nodes[id];
      const NodeId counted = node.outputs.empty() ? node.inputs[0].from.node : id;
      out_.line("{{{}, \"{}\", {}}},", cpp_literal(place(program_.sources, node.range)),
                info(node.op).name, counted.index);
    }
    out_.close(";");
    out_.line("hf::u64 bytes[{}] = {{}};", operator_count());
    for (const NodeId id : program_.nodes.ids()) {
      const std::vector<std::string>& sized = codes_[id].sized;
      if (!sized.empty())
        out_.line("bytes[{}] = {}.bytes();", id.index, fmt::join(sized, ".bytes() + "));
    }
    out_.line("return profile_.report(kOperators, items_, bytes);");
    out_.close();
  }

  void write_checkpoints() {
    out_.blank();
    out_.open("[[gnu::cold]] void checkpoint(hf::Stores& stores) override");
    for (const NodeId id : program_.nodes.ids()) {
      for (const std::string& member : codes_[id].saved) write_stores(id, member);
    }
    out_.close();
  }

  // Each side of a join is a store of its own, as is the frontier of each timeline in a region.
  void write_stores(NodeId id, const std::string& member) {
    const Node& node = program_.nodes[id];
    const std::string name = member.substr(0, member.size() - 1);
    const bool joins = family(node.op) == Family::Join || family(node.op) == Family::Sieve;
    if (!joins) out_.line("stores.add(\"{0}\", \"{0}\", {1});", name, member);
    const bool frontiers = name.ends_with("_region") && node.inputs[1].from;
    const size_t sides = joins ? node.inputs.size() : frontiers ? plan_.timelines(id).size() : 0;
    for (size_t side = 0; side < sides; ++side) {
      out_.line("stores.add<{0}>(\"{1}_{0}\", \"{1}_{0}\", {2}{3});", side, name, member,
                node.op == Op::MultiJoin ? fmt::format(", {}_rules()", name) : "");
    }
  }

  const Program& program_;
  const ValueEmitter& values_;
  const Plan plan_;
  NodeMap<NodeCode> codes_;
  Writer out_;
};

}  // namespace

FlowCode emit_flow(const Program& program, const ValueEmitter& values) {
  return FlowEmitter(program, values).emit();
}

}  // namespace hfc
