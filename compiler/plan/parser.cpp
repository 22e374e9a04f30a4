// Reads a plan's text: declarations as the IR has them, and from the line "plan N" on, the rest.
#include "compiler/ir/parser.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <map>

#include "compiler/ir/text/expr_parser.h"
#include "compiler/ir/text/expr_printer.h"
#include "compiler/plan/signature.h"
#include "compiler/plan/text.h"
#include "compiler/plan/words.h"

namespace hfc::plan {
namespace {

using ir_text::LabelTable;
using ir_text::Reader;
using ir_text::SyntaxError;
using ir_text::Token;

// The phrases that any part of a plan may have.
class PlanReader : public Reader {
 public:
  explicit PlanReader(Program& program) : Reader(program) {
    const ir_text::Labels labels(program);
    for (const FunctionId id : program.functions.ids()) functions_[labels.functions[id]] = id;
  }

  template <class Enum, size_t N>
  Enum word(const std::array<std::string_view, N>& list) {
    return static_cast<Enum>(choice(list));
  }

  FunctionId function() {
    expect("&");
    const auto found = functions_.find("&" + std::string(peek().raw));
    if (found == functions_.end()) fail("a function");
    take();
    return found->second;
  }

  SourceRange place() {
    if (accept("nowhere")) return {};
    SourceRange range;
    range.line = number();
    expect(":");
    range.column = number();
    range.file = FileId(accept("/") ? number() : 0);
    return range;
  }

  Columns numbers() {
    Columns all;
    expect("(");
    list(")", [&] { all.push_back(number()); });
    return all;
  }

  Weight weight() {
    if (!accept("Δ±")) return {};
    const TypeId time = accept("at") ? type() : TypeId();
    return {true, accept("ranked"), time};
  }

 private:
  std::map<std::string, FunctionId> functions_;
};

class DataflowParser {
 public:
  DataflowParser(PlanReader& in, const Types& types, Dataflow& flow)
      : in_(in), types_(types), flow_(flow) {}

  void parse() {
    if (in_.accept("in")) {
      in_.expect("part");
      flow_.part = Id<Part>(in_.number());
    }
    flow_.sharded = in_.accept("sharded");
    flow_.teamed = !flow_.sharded && in_.accept("teamed");
    declare_names();
    while (in_.accept("operator")) origin();
    while (in_.accept("endpoint")) endpoint();
    while (in_.accept("store")) store();
    while (in_.accept("path")) path();
    in_.expect("schedule");
    while (in_.at("stratum") || in_.at("cycle")) stratum();
  }

 private:
  // Endpoints, stores and paths may be named before they are defined, at the start of a line.
  void declare_names() {
    size_t endpoints = 0, stores = 0, paths = 0;
    for (size_t at = 0; in_.peek(at).kind != Token::End; ++at) {
      if (in_.peek(at).range.column != 1) continue;
      if (in_.at("schedule", at)) return;
      if (in_.at("endpoint", at)) endpoints_.define(in_.peek(at + 2), endpoints++);
      if (in_.at("store", at)) stores_.define(in_.peek(at + 2), stores++);
      if (in_.at("path", at)) paths_.define(in_.peek(at + 2), paths++);
    }
  }

  const Token& marked(std::string_view sigil) {
    in_.expect(sigil);
    return in_.name();
  }
  EndpointId endpoint_name() { return EndpointId(endpoints_.find(marked("@"))); }
  StoreId store_name() { return StoreId(stores_.find(marked("$"))); }
  PathId path_name() { return PathId(paths_.find(marked("%"))); }
  OriginId served() { return OriginId(origins_.find(marked("for"))); }
  std::vector<PathId> path_names() {
    std::vector<PathId> all;
    while (in_.at("%")) all.push_back(path_name());
    return all;
  }

  void origin() {
    const Token& name = in_.name();
    origins_.define(name, flow_.origins.size());
    Origin origin = {name.text, marked(":").text};
    in_.expect("at");
    origin.range = in_.place();
    if (in_.accept("because")) origin.reason = in_.string();
    if (in_.accept("not_shared")) origin.why_not_shared = in_.string();
    flow_.origins.add(std::move(origin));
  }

  void endpoint() {
    Endpoint endpoint = {marked("@").text};
    in_.expect(":");
    endpoint.kind = in_.word<EndpointKind>(kEndpointKinds);
    in_.at("&") ? void(endpoint.interval = in_.function()) : void(endpoint.index = in_.number());
    endpoint.row = in_.type();
    endpoint.weight = in_.weight();
    if (in_.accept("by")) {
      endpoint.key = in_.numbers();
      in_.expect("as");
      endpoint.key_type = in_.type();
    }
    if (in_.accept("unread")) endpoint.unread = in_.numbers();
    endpoint.dealt = in_.accept("dealt");
    while (in_.accept("after")) {
      in_.at("@") ? endpoint.sources.push_back(endpoint_name())
                  : endpoint.deferrals.push_back(store_name());
    }
    endpoint.origin = served();
    flow_.endpoints.add(std::move(endpoint));
  }

  void schema(Store& store) {
    if (in_.accept("of")) {
      store.row = in_.type();
      store.weight = in_.weight();
    }
    if (in_.accept("by")) {
      store.key = in_.numbers();
      in_.expect("as");
      store.key_type = in_.type();
      in_.expect("->");
      store.value_type = in_.type();
    }
    if (in_.accept("columns")) {
      store.key = in_.numbers();
      in_.expect("variables");
      store.variables = in_.numbers();
    }
    while (in_.accept("tests")) store.tests.push_back({in_.function(), in_.numbers()});
    if (in_.accept("layout")) store.layout = in_.numbers();
    if (in_.accept("time")) store.time = in_.type();
    if (in_.accept("frontiers")) store.frontiers = in_.number();
  }

  void reducer(Store& store) {
    if (in_.accept("reducer")) store.reducer = in_.word<Reducer>(kReducers);
    while (in_.at("&")) store.functions.push_back(in_.function());
    if (in_.at("{")) {
      store.aggregation = ir_text::parse_aggregation(in_, [&] { return in_.function(); });
      for (AggregateCall& call : store.aggregation->calls) {
        call.range = in_.accept("in") ? in_.place() : SourceRange();
      }
    }
    if (in_.accept("gives")) store.result = in_.type();
    if (in_.accept("reports")) store.report = in_.word<Report>(kReports);
  }

  void store() {
    Store store = {marked("$").text};
    in_.expect(":");
    store.lifetime = in_.word<Lifetime>(kLifetimes);
    store.kind = in_.word<StoreKind>(kStoreKinds);
    schema(store);
    reducer(store);
    for (const auto& [word, flag] : kStoreFlags) store.*flag = in_.accept(word);
    if (in_.accept("low")) store.low = in_.function();
    if (in_.accept("high")) store.high = in_.function();
    if (in_.accept("beside")) store.beside = store_name();
    if (in_.accept("on")) store.region = store_name();
    if (in_.accept("warns")) store.warns = OriginId(origins_.find(in_.name()));
    if (in_.accept("identity")) store.identity = in_.string();
    store.origin = served();
    while (in_.accept("rule")) store.rules.push_back(rule());
    flow_.stores.add(std::move(store));
  }

  Rule rule() {
    Rule rule = {.head = in_.numbers()};
    in_.expect("from");
    while (in_.at("$") || in_.at("not")) {
      const bool negated = in_.accept("not");
      rule.body.push_back({store_name(), in_.numbers(), negated});
    }
    while (in_.at("&")) {
      Call& call = rule.calls.emplace_back(Call{in_.function(), in_.word<Call::Kind>(kCallKinds)});
      const auto columns = [&](Columns& listed, Columns& variables) {
        listed = in_.numbers();
        in_.expect("as");
        variables = in_.numbers();
      };
      columns(call.takes, call.arguments);
      if (in_.accept("->")) columns(call.gives, call.results);
    }
    rule.origin = served();
    return rule;
  }

  Variable variable() {
    llvm::StringRef name = in_.peek().raw;
    uint32_t index = 0;
    if (!name.consume_front("v") || name.getAsInteger(10, index)) in_.fail("a variable");
    in_.take();
    return Variable(index);
  }
  Variables variables() {
    Variables all;
    if (in_.accept("(")) in_.list(")", [&] { all.push_back(variable()); });
    return all;
  }

  void step(Path& path) {
    Step step = {in_.word<StepKind>(kStepKinds)};
    if (in_.at("&")) step.function = in_.function();
    while (in_.at("$")) step.stores.push_back(store_name());
    if (in_.accept("[")) {
      step.side = in_.number();
      in_.expect("]");
    }
    while (in_.at("@")) step.endpoints.push_back(endpoint_name());
    step.paths = path_names();
    step.in = variables();
    if (in_.accept("->")) {
      in_.expect("(");
      in_.list(")", [&] {
        if (!in_.at(fmt::format("v{}", path.variables.size()))) in_.fail("the next new variable");
        step.out.push_back(variable());
        in_.expect(":");
        path.variables.add(in_.type());
      });
    }
    const bool reweighs = in_.accept("plain") || in_.at("Δ±");
    step.weight = reweighs ? in_.weight() : weight_before(path, path.steps.size());
    if (in_.accept("costs")) step.cost = in_.word<Cost>(kCosts);
    step.origin = in_.at("for")        ? served()
                  : path.steps.empty() ? path.origin
                                       : path.steps.back().origin;
    in_.expect(";");
    path.steps.push_back(std::move(step));
  }

  void path() {
    Path path = {marked("%").text};
    if (in_.at("(")) {
      variables();
      in_.expect(":");
      path.row = in_.type();
      path.weight = in_.weight();
      for (const TypeId column : hfc::column_types(types_, path.row)) path.variables.add(column);
    }
    if (in_.accept("queued")) {
      in_.expect("in");
      path.queue = store_name();
      path.pace = in_.word<Pace>(kPaces);
    }
    path.on_all_workers = in_.accept("on_all_workers");
    path.phased = in_.accept("phased");
    path.origin = served();
    in_.expect("{");
    while (!in_.accept("}")) step(path);
    flow_.paths.add(std::move(path));
  }

  void stratum() {
    Stratum stratum = {.is_cycle = in_.take().raw == "cycle"};
    stratum.timed = in_.accept("timed");
    stratum.phased = in_.accept("phased");
    if (in_.accept("release")) stratum.releases = path_names();
    if (in_.accept("run")) stratum.runs = path_names();
    if (in_.accept("open")) stratum.opens = path_names();
    if (in_.at("for")) stratum.origin = served();
    flow_.schedule.push_back(std::move(stratum));
  }

  PlanReader& in_;
  const Types& types_;
  Dataflow& flow_;
  LabelTable origins_{"operator"};
  LabelTable endpoints_{"endpoint"};
  LabelTable stores_{"store"};
  LabelTable paths_{"path"};
};

void parse_places(PlanReader& in, Function& function) {
  in.expect("(");
  for_each_place(function, [&](SourceRange& range) {
    range = in.place();
    in.accept(",");
  });
  in.expect(")");
}

Channel parse_channel(PlanReader& in) {
  Channel channel;
  channel.from = in.number();
  in.expect("->");
  channel.to = in.number();
  channel.route = in.word<Route>(kRoutes);
  channel.metadata = in.word<Metadata>(kMetadata);
  channel.sealed = in.accept("sealed");
  channel.producer = in.string();
  channel.consumer = in.string();
  return channel;
}

// Gives the program's sources, whose place the plan's own text takes while it is read.
Sources parse_rest(Plan& plan) {
  Program& program = plan.declarations;
  PlanReader in(program);
  in.expect("plan");
  if (const uint32_t version = in.number(); version != kTextVersion) {
    throw PlanError(fmt::format("the plan has version {}, and this compiler reads version {}",
                                version, kTextVersion));
  }
  Sources sources;
  while (in.accept("source")) sources.add({in.string(), ""});
  for (Function& function : program.functions) {
    for_each_place(function, [](SourceRange& range) { range = {FileId(0)}; });
  }
  while (in.accept("places")) parse_places(in, program.functions[in.function()]);
  if (in.accept("digest")) plan.digest = in.string();
  plan.batch_inputs.resize(program.inputs.size());
  while (in.accept("batch_input")) {
    const uint32_t input = in.number();
    if (input >= plan.batch_inputs.size()) throw PlanError("batch_input names no input");
    plan.batch_inputs[input] = true;
  }
  plan.waits_for_end = in.accept("waits_for_end");
  plan.for_cluster = in.accept("for_cluster");
  while (in.accept("channel")) plan.channels.push_back(parse_channel(in));
  while (in.peek().kind != Token::End) {
    in.expect("dataflow");
    DataflowParser(in, program.types, plan.dataflows.emplace_back()).parse();
  }
  return sources;
}

[[noreturn]] void fail_at(SourceRange range, std::string_view message) {
  throw PlanError(fmt::format("line {} of the plan: {}", range.line, message));
}

}  // namespace

Plan parse_plan(std::string_view text) {
  // No line of the declarations starts so, since strings have their line breaks escaped.
  const size_t rest = text.find("\nplan ");
  if (rest == text.npos) throw PlanError("the text has no line that starts with 'plan'");
  const std::string declarations(text.substr(0, rest));
  Diagnostics diagnostics;
  Plan plan;
  plan.declarations = parse_ir({"plan", declarations}, diagnostics);
  for (const Diagnostic& fault : diagnostics.all()) fail_at(fault.range, fault.message);

  // Blank lines stand for the declarations, so that lines keep their numbers.
  plan.declarations.sources[FileId(0)].text =
      std::string(std::ranges::count(declarations, '\n'), '\n').append(text.substr(rest));
  try {
    Sources sources = parse_rest(plan);
    plan.declarations.sources = std::move(sources);
  } catch (const SyntaxError& error) {
    fail_at(error.range, error.message);
  }
  return plan;
}

}  // namespace hfc::plan
