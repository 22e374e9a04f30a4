#include "compiler/plan/printer.h"

#include <fmt/format.h>

#include "compiler/ir/printer.h"
#include "compiler/ir/text/spelling.h"
#include "compiler/plan/signature.h"
#include "compiler/plan/words.h"

namespace hfc::plan {
namespace {

using ir_text::quote;

std::string print_place(SourceRange range) {
  if (!range.file) return "nowhere";
  const std::string file = range.file.index == 0 ? "" : fmt::format("/{}", range.file.index);
  return fmt::format("{}:{}{}", range.line, range.column, file);
}

std::string print_numbers(const Columns& columns) {
  return fmt::format("({})", fmt::join(columns, ", "));
}

std::string print_sources(const Program& program, Detail detail) {
  std::string text;
  for (const SourceFile& source : program.sources) text += "source " + quote(source.path) + "\n";
  if (detail == Detail::Readable) return text;
  const ir_text::Labels labels(program);
  for (const FunctionId id : program.functions.ids()) {
    std::vector<std::string> places;
    for_each_place(program.functions[id],
                   [&](SourceRange range) { places.push_back(print_place(range)); });
    text += fmt::format("places {} ({})\n", labels.functions[id], fmt::join(places, ", "));
  }
  return text;
}

std::string print_traits(const Plan& plan, Detail detail) {
  std::string text = detail == Detail::Whole ? "digest " + quote(plan.digest) + "\n" : "";
  for (size_t input = 0; input < plan.batch_inputs.size(); ++input) {
    if (plan.batch_inputs[input]) text += fmt::format("batch_input {}\n", input);
  }
  if (plan.waits_for_end) text += "waits_for_end\n";
  if (plan.for_cluster) text += "for_cluster\n";
  for (const Channel& channel : plan.channels) {
    text += fmt::format("channel {} -> {} {} {}{} {} {}\n", channel.from, channel.to,
                        word_for(kRoutes, channel.route), word_for(kMetadata, channel.metadata),
                        channel.sealed ? " sealed" : "", quote(channel.producer),
                        quote(channel.consumer));
  }
  return text;
}

}  // namespace

DataflowPrinter::DataflowPrinter(const Plan& plan, const Dataflow& flow, Detail detail)
    : program_(plan.declarations), flow_(flow), labels_(program_), detail_(detail) {}

std::string DataflowPrinter::type(TypeId id) const {
  return ir_text::spell_type(program_.types, id);
}

std::string DataflowPrinter::weight(Weight weight) const {
  if (!weight.counted) return "";
  return fmt::format(" Δ±{}{}", weight.time ? " at " + type(weight.time) : "",
                     weight.ranked ? " ranked" : "");
}

std::string DataflowPrinter::origin(const Origin& origin) const {
  return fmt::format(
      "operator {}: {} at {}{}{}\n", origin.name, origin.op, print_place(origin.range),
      origin.reason.empty() ? "" : "  because " + quote(origin.reason),
      origin.why_not_shared.empty() ? "" : "  not_shared " + quote(origin.why_not_shared));
}

std::string DataflowPrinter::endpoint(const Endpoint& endpoint) const {
  std::string text = fmt::format(
      "endpoint @{}: {} {} {}{}", endpoint.name, word_for(kEndpointKinds, endpoint.kind),
      endpoint.interval ? labels_.functions[endpoint.interval] : std::to_string(endpoint.index),
      type(endpoint.row), weight(endpoint.weight));
  if (endpoint.key_type) {
    text += fmt::format("  by {} as {}", print_numbers(endpoint.key), type(endpoint.key_type));
  }
  if (!endpoint.unread.empty()) text += "  unread " + print_numbers(endpoint.unread);
  if (endpoint.dealt) text += "  dealt";
  for (const EndpointId id : endpoint.sources) text += "  after @" + flow_.endpoints[id].name;
  for (const StoreId id : endpoint.deferrals) text += "  after $" + flow_.stores[id].name;
  return text + serves(endpoint.origin) + "\n";
}

std::string DataflowPrinter::reducer(const Store& store) const {
  std::string text;
  if (store.reducer != Reducer::None) {
    text += fmt::format("  reducer {}", word_for(kReducers, store.reducer));
  }
  for (const FunctionId function : store.functions) text += " " + labels_.functions[function];
  if (store.aggregation) {
    text += " " + ir_text::print_aggregation(*store.aggregation, program_.types, labels_);
    if (detail_ == Detail::Whole) {
      for (const AggregateCall& call : store.aggregation->calls) {
        text += " in " + print_place(call.range);
      }
    }
  }
  if (store.result) text += "  gives " + type(store.result);
  if (store.report != Report::Nothing) {
    text += fmt::format("  reports {}", word_for(kReports, store.report));
  }
  return text;
}

std::string DataflowPrinter::store(const Store& store) const {
  std::string text =
      fmt::format("{} {}", word_for(kLifetimes, store.lifetime), word_for(kStoreKinds, store.kind));
  if (store.row) text += " of " + type(store.row) + weight(store.weight);
  if (store.key_type) {
    text += fmt::format("  by {} as {} -> {}", print_numbers(store.key), type(store.key_type),
                        type(store.value_type));
  }
  if (!store.variables.empty()) {
    text += fmt::format("  columns {} variables {}", print_numbers(store.key),
                        print_numbers(store.variables));
  }
  for (const Test& test : store.tests) {
    text +=
        fmt::format("  tests {} {}", labels_.functions[test.function], print_numbers(test.columns));
  }
  if (!store.layout.empty()) text += "  layout " + print_numbers(store.layout);
  if (store.time) text += "  time " + type(store.time);
  if (store.frontiers != 0) text += fmt::format("  frontiers {}", store.frontiers);
  text += reducer(store);
  for (const auto& [word, flag] : kStoreFlags) {
    if (store.*flag) text += fmt::format("  {}", word);
  }
  if (store.low) text += "  low " + labels_.functions[store.low];
  if (store.high) text += "  high " + labels_.functions[store.high];
  if (store.beside) text += "  beside $" + flow_.stores[store.beside].name;
  if (store.region) text += "  on $" + flow_.stores[store.region].name;
  if (store.warns) text += "  warns " + flow_.origins[store.warns].name;
  if (detail_ == Detail::Whole) text += "  identity " + quote(store.identity);
  return text;
}

std::string DataflowPrinter::rule(const Rule& rule) const {
  std::string text = fmt::format("rule {} from", print_numbers(rule.head));
  for (const Atom& atom : rule.body) {
    text += fmt::format("  {}${} {}", atom.negated ? "not " : "", flow_.stores[atom.store].name,
                        print_numbers(atom.variables));
  }
  for (const Call& call : rule.calls) {
    text += fmt::format("  {} {} {} as {}", labels_.functions[call.function],
                        word_for(kCallKinds, call.kind), print_numbers(call.takes),
                        print_numbers(call.arguments));
    if (call.gives.empty()) continue;
    text += fmt::format(" -> {} as {}", print_numbers(call.gives), print_numbers(call.results));
  }
  return text;
}

std::string DataflowPrinter::variables(const Path& path, const Variables& variables,
                                       bool typed) const {
  std::vector<std::string> names;
  for (const Variable variable : variables) {
    names.push_back(
        fmt::format("v{}{}", variable.index, typed ? ": " + type(path.variables[variable]) : ""));
  }
  return fmt::format("({})", fmt::join(names, ", "));
}

std::string DataflowPrinter::paths(const std::vector<PathId>& ids) const {
  std::string text;
  for (const PathId id : ids) text += " %" + flow_.paths[id].name;
  return text;
}

std::string DataflowPrinter::step(const Path& path, size_t position) const {
  const Step& step = path.steps[position];
  std::string text(word_for(kStepKinds, step.kind));
  if (step.function) text += " " + labels_.functions[step.function];
  for (const StoreId id : step.stores) text += " $" + flow_.stores[id].name;
  if (step.side != 0) text += fmt::format("[{}]", step.side);
  for (const EndpointId id : step.endpoints) text += " @" + flow_.endpoints[id].name;
  text += paths(step.paths);
  if (!step.in.empty()) text += " " + variables(path, step.in, false);
  if (!step.out.empty()) text += " -> " + variables(path, step.out, true);
  if (step.weight != weight_before(path, position)) {
    text += step.weight.counted ? weight(step.weight) : " plain";
  }
  if (step.cost != Cost::Constant) text += fmt::format("  costs {}", word_for(kCosts, step.cost));
  return text;
}

std::string DataflowPrinter::path(const Path& path) const {
  std::string text = "path %" + path.name;
  if (path.row) {
    const Variables columns = first_variables(column_count(program_.types, path.row));
    text += fmt::format(" {}: {}{}", variables(path, columns, false), type(path.row),
                        weight(path.weight));
  }
  if (path.queue) {
    text += fmt::format("  queued in ${} {}", flow_.stores[path.queue].name,
                        word_for(kPaces, path.pace));
  }
  if (path.on_all_workers) text += "  on_all_workers";
  text += (path.phased ? "  phased" : "") + serves(path.origin) + " {\n";
  OriginId origin = path.origin;
  for (size_t position = 0; position < path.steps.size(); ++position) {
    const Step& each = path.steps[position];
    if (each.kind == StepKind::Count && detail_ == Detail::Readable) continue;
    text += "  " + step(path, position);
    if (std::exchange(origin, each.origin) != each.origin) text += serves(origin);
    text += ";\n";
  }
  return text + "}\n";
}

std::string DataflowPrinter::stratum(const Stratum& stratum) const {
  std::string text = stratum.is_cycle ? "  cycle" : "  stratum";
  if (stratum.timed) text += " timed";
  if (stratum.phased) text += " phased";
  if (!stratum.releases.empty()) text += "  release" + paths(stratum.releases);
  if (!stratum.runs.empty()) text += "  run" + paths(stratum.runs);
  if (!stratum.opens.empty()) text += "  open" + paths(stratum.opens);
  return text + (stratum.origin ? serves(stratum.origin) : "") + "\n";
}

std::string DataflowPrinter::whole() const {
  std::string text = "dataflow";
  if (flow_.part) text += fmt::format(" in part {}", flow_.part.index);
  text += flow_.sharded ? " sharded\n" : flow_.teamed ? " teamed\n" : "\n";
  for (const Origin& each : flow_.origins) text += origin(each);
  text += "\n";
  for (const Endpoint& each : flow_.endpoints) text += endpoint(each);
  for (const Store& each : flow_.stores) {
    text += fmt::format("store ${}: {}{}\n", each.name, store(each), serves(each.origin));
    for (const Rule& its : each.rules) text += "  " + rule(its) + serves(its.origin) + "\n";
  }
  for (const Path& each : flow_.paths) text += "\n" + path(each);
  text += "\nschedule\n";
  for (const Stratum& each : flow_.schedule) text += stratum(each);
  return text;
}

std::string print_plan(const Plan& plan, Detail detail) {
  std::string text = print_ir(plan.declarations);
  text += fmt::format("\nplan {}\n", kTextVersion);
  text += print_sources(plan.declarations, detail) + print_traits(plan, detail);
  for (const Dataflow& flow : plan.dataflows) {
    text += "\n" + DataflowPrinter(plan, flow, detail).whole();
  }
  return text;
}

}  // namespace hfc::plan
