#include "compiler/report/plan_formats.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "compiler/plan/printer.h"
#include "compiler/plan/words.h"
#include "compiler/report/drawing.h"
#include "compiler/report/plan_summary.h"

namespace hfc {
namespace {

using PlanJson = nlohmann::ordered_json;

template <class Things, class Ids>
PlanJson names_of(const Things& things, const Ids& ids) {
  PlanJson names = PlanJson::array();
  for (const auto id : ids) names.push_back(things[id].name);
  return names;
}

class DataflowJson {
 public:
  DataflowJson(const plan::Plan& plan, const plan::Dataflow& flow)
      : program_(plan.declarations), flow_(flow), printer_(plan, flow, plan::Detail::Readable) {}

  PlanJson whole() const {
    PlanJson json;
    if (flow_.part) json["part"] = program_.parts[flow_.part].name;
    for (const char* key : {"stores", "paths", "schedule"}) json[key] = PlanJson::array();
    for (const plan::Store& each : flow_.stores) json["stores"].push_back(store(each));
    for (const plan::Path& each : flow_.paths) json["paths"].push_back(path(each));
    for (const plan::Stratum& each : flow_.schedule) {
      json["schedule"].push_back({{"cycle", each.is_cycle},
                                  {"phased", each.phased},
                                  {"releases", names_of(flow_.paths, each.releases)},
                                  {"runs", names_of(flow_.paths, each.runs)},
                                  {"opens", names_of(flow_.paths, each.opens)}});
    }
    return json;
  }

 private:
  PlanJson serving(plan::OriginId id, PlanJson json) const {
    const plan::Origin& origin = flow_.origins[id];
    json["operator"] = origin.op;
    json["file"] = program_.sources[origin.range.file].path;
    json["line"] = origin.range.line;
    return json;
  }

  PlanJson store(const plan::Store& store) const {
    PlanJson columns = PlanJson::array();
    for (const TypeId type :
         store.row ? column_types(program_.types, store.row) : std::vector<TypeId>()) {
      columns.push_back(program_.types.spell(type));
    }
    PlanJson json = serving(store.origin, {{"name", store.name},
                                           {"identity", store.identity},
                                           {"kind", word_for(plan::kStoreKinds, store.kind)},
                                           {"lifetime", word_for(plan::kLifetimes, store.lifetime)},
                                           {"columns", columns},
                                           {"key", store.key},
                                           {"text", printer_.store(store)}});
    for (const plan::Rule& rule : store.rules) json["rules"].push_back(printer_.rule(rule));
    return json;
  }

  PlanJson path(const plan::Path& path) const {
    PlanJson json = {{"name", path.name}, {"steps", PlanJson::array()}};
    if (path.queue) json["queue"] = flow_.stores[path.queue].name;
    for (size_t position = 0; position < path.steps.size(); ++position) {
      const plan::Step& step = path.steps[position];
      if (step.kind == plan::StepKind::Count) continue;
      json["steps"].push_back(serving(step.origin, {{"kind", word_for(plan::kStepKinds, step.kind)},
                                                    {"cost", word_for(plan::kCosts, step.cost)},
                                                    {"stores", names_of(flow_.stores, step.stores)},
                                                    {"paths", names_of(flow_.paths, step.paths)},
                                                    {"text", printer_.step(path, position)}}));
    }
    return json;
  }

  const Program& program_;
  const plan::Dataflow& flow_;
  const plan::DataflowPrinter printer_;
};

// Stores are yellow, and paths with a step that goes over all of a store are red.
std::string dataflow_to_dot(const plan::Plan& plan, size_t index) {
  const plan::Dataflow& flow = plan.dataflows[index];
  const plan::DataflowPrinter printer(plan, flow, plan::Detail::Readable);
  const auto titled = [&](const auto& thing) {
    return fmt::format("{}  (line {})", thing.name, flow.origins[thing.origin].range.line);
  };
  std::string text;
  for (const plan::StoreId id : flow.stores.ids()) {
    const plan::Store& store = flow.stores[id];
    const std::string kept = describe(store);
    text += fmt::format(
        "  s{}_{} [label={}, shape=cylinder, fillcolor=\"#fef3c7\"];\n", index, id.index,
        dot_label({titled(store),
                   kept.empty() ? std::string(word_for(plan::kStoreKinds, store.kind)) : kept}));
  }
  for (const plan::PathId id : flow.paths.ids()) {
    const plan::Path& path = flow.paths[id];
    const std::string from = fmt::format("p{}_{}", index, id.index);
    std::vector<std::string> lines = {titled(path)};
    std::string arrows;
    bool replays = false;
    for (size_t position = 0; position < path.steps.size(); ++position) {
      const plan::Step& step = path.steps[position];
      if (step.kind != plan::StepKind::Count) lines.push_back(printer.step(path, position));
      replays |= step.cost == plan::Cost::All;
      for (const plan::PathId to : step.paths)
        arrows += fmt::format("  {} -> p{}_{};\n", from, index, to.index);
      for (const plan::StoreId store : step.stores) {
        arrows += fmt::format("  {} -> s{}_{} [style=dashed, dir=none, label=\" {}\"];\n", from,
                              index, store.index, word_for(plan::kStepKinds, step.kind));
      }
    }
    text += fmt::format("  {} [label={}, fillcolor=\"{}\"];\n{}", from, dot_label(lines),
                        replays ? "#fecaca" : "#ffffff", arrows);
  }
  return text;
}

}  // namespace

std::string plan_to_json(const plan::Plan& plan) {
  PlanJson json = {
      {"version", plan::kTextVersion}, {"digest", plan.digest}, {"dataflows", PlanJson::array()}};
  for (const plan::Dataflow& flow : plan.dataflows)
    json["dataflows"].push_back(DataflowJson(plan, flow).whole());
  return json.dump(2, ' ', false, PlanJson::error_handler_t::replace) + "\n";
}

std::string plan_to_dot(const plan::Plan& plan) {
  std::string text = fmt::format("digraph plan {{\n{}", kDotStyle);
  for (size_t index = 0; index < plan.dataflows.size(); ++index)
    text += dataflow_to_dot(plan, index);
  return text + "}\n";
}

}  // namespace hfc
