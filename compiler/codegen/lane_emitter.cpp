#include "compiler/codegen/lane_emitter.h"

#include <llvm/ADT/SetVector.h>

namespace hfc::codegen {
namespace {

// The operators whose items the copy counts.
std::set<plan::OriginId> counted_in(const plan::Dataflow& flow, const plan::Lane& lane) {
  std::set<plan::OriginId> counted;
  llvm::SetVector<const plan::Path*> reached;
  reached.insert(&flow.paths[lane.source]);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const plan::Step& step : reached[next]->steps) {
      if (step.kind == StepKind::Count) counted.insert(step.origin);
      for (const PathId target : step.paths) {
        if (!flow.paths[target].queue) reached.insert(&flow.paths[target]);
      }
    }
  }
  return counted;
}

// Rows that still wait here came before the lane's.
void adopt_groups(const Spelling& s, PathId end, Writer& out) {
  const StoreId id = s.flow.paths[end].queue;
  const plan::Store& groups = s.flow.stores[id];
  out.line("{}();", s.method(end));
  out.open("lane.{}.for_each([&](const auto& key, auto& partial)", s.member(id));
  out.line(
      "{}.adopt(key, partial, [](auto& state, const auto& later) {{ hf::{}(state, later); }}{});",
      s.member(id), groups.reducer == plan::Reducer::Merge ? "merge_into" : "agg::merge",
      groups.report == plan::Report::Nothing ? "" : ", " + s.helper("before", id) + "()");
  out.line("++groups;");
  out.close(");");
  out.line("lane.{}.clear();", s.member(id));
}

}  // namespace

void write_lanes(const Spelling& s, Writer& out) {
  const plan::Dataflow& flow = s.flow;
  if (flow.lanes.empty()) return;
  Writer has, run, adopt;
  for (const plan::Lane& lane : flow.lanes) {
    const plan::EndpointId input = flow.paths[lane.source].steps[0].endpoints[0];
    std::string condition = fmt::format("input == {}", flow.endpoints[input].index);
    for (Writer* body : {&run, &adopt}) body->open("if ({})", condition);
    run.line("{}();", s.method(lane.source));
    for (const plan::OriginId id : counted_in(flow, lane)) {
      adopt.line("items_[{0}] += std::exchange(lane.items_[{0}], 0);", id.index);
    }
    for (const PathId end : lane.ends) {
      const plan::Path& path = flow.paths[end];
      if (flow.stores[path.queue].kind == StoreKind::Groups) {
        run.line("{}();", s.method(end));
        adopt_groups(s, end, adopt);
        continue;
      }
      adopt.line("if ({0}.adopt<{1}>(lane.{0}){2}) {3}();", s.member(path.queue),
                 side_of(flow, path.queue),
                 path.pace == plan::Pace::Opened ? " && " + s.open_flag(end) : "", s.method(end));
      condition += fmt::format(" && {}.suits_lanes()", s.member(path.queue));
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

}  // namespace hfc::codegen
