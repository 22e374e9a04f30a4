// The stages of sema, in order: load, declare, wire, infer, lower.
#include "compiler/sema/sema.h"

#include <algorithm>
#include <array>

#include "compiler/sema/draft.h"
#include "compiler/sema/lower.h"

namespace hfc::sema {
namespace {

// What is checked whether or not the graph uses it.
struct Definitions {
  std::vector<const GlobalValue*> globals;
  std::vector<const Routine*> functions;
};

Definitions check_definitions(const std::deque<Module>& modules, Context& context) {
  const Module& main = context.main;
  Definitions checked;
  for (const ast::TypeDecl& decl : main.file.types) context.types.check_declaration({&decl, &main});
  for (const Module& module : modules) {
    for (const ast::Constant& constant : module.file.constants) {
      if (&module == &main || constant.is_param)
        checked.globals.push_back(context.checker.global({&constant, &module}));
    }
  }
  for (const ast::Function& function : main.file.functions) {
    const Routine* const routine = context.checker.standalone({&function, &main});
    if (routine == nullptr) continue;
    checked.functions.push_back(routine);
    context.reporter.mark_used(function.name.range);
  }
  for (const ast::Flow& flow : main.file.flows) {
    std::vector<ast::Name> names;
    for (const ast::Slot& param : flow.params) names.push_back(param.name);
    require_distinct(context.reporter, names);
  }
  return checked;
}

// Sizes that are written as literals need not wait for a run to be refused.
void check_sizes(const Node& node, const Program& program, Reporter& reporter) {
  const OpInfo& entry = info(node.op);
  const bool is_window = entry.has(kDefaultPorts);
  for (size_t i = 0; i < node.functions.size(); ++i) {
    const Expr& value = program.functions[node.functions[i]].body;
    if (entry.arguments[i].kind != ArgumentKind::Constant || value.kind != ExprKind::Literal)
      continue;
    const bool is_lateness = is_window && entry.arguments[i + 1].kind != ArgumentKind::Constant;
    if (std::get<int64_t>(value.literal) >= (is_lateness ? 0 : 1)) continue;
    reporter.report(diag::kBadArgument, value.range,
                    is_lateness ? "lateness cannot be negative" : "this must be greater than zero");
  }
}

// demux has been given an output for each mention; in the IR it has one for each variant.
void lower_demux(Node& node, const DraftNode& draft, Context& context, Lowering& lowering) {
  Ty choice = draft.inputs[0].type;
  const Nominal& nominal = *Solver::resolve(choice)->nominal;
  std::set<std::string> read;
  for (const DraftPort& output : draft.outputs) read.insert(output.variant.text);
  std::vector<std::string> unread;
  for (size_t i = 0; i < nominal.members.size(); ++i) {
    node.outputs.push_back({lowering.type(context.solver.member(choice, i), node.range)});
    if (!read.contains(nominal.labels[i])) unread.push_back(nominal.labels[i]);
  }
  if (unread.empty() || read.empty() || node.range.file != kMainFile ||
      std::ranges::count(node.allowed, diag::kUnreadStream.name) != 0) {
    return;
  }
  context.reporter
      .report(diag::kUnreadStream, node.range,
              fmt::format("nothing reads {} of `demux`", list_of(unread, "[", "]")))
      .help("send each port to an output, or to `null()` to drop it");
}

void lower_node(NodeId id, Context& context, Lowering& lowering) {
  Node& node = context.program.nodes[id];
  const DraftNode& draft = context.draft.nodes[id];
  const auto site = context.reporter.within(draft.site);
  for (Input& input : node.inputs) {
    if (!input.from || context.program.nodes[input.from.node].op != Op::Demux) continue;
    const DraftNode& demux = context.draft.nodes[input.from.node];
    input.from.port = Solver::resolve(demux.inputs[0].type)
                          ->nominal->index.at(demux.outputs[input.from.port].variant.text);
  }
  if (node.op == Op::Demux) {
    lower_demux(node, draft, context, lowering);
  } else {
    for (const DraftPort& output : draft.outputs)
      node.outputs.push_back({lowering.type(output.type, node.range)});
  }
  for (const Routine* routine : draft.routines)
    node.functions.push_back(lowering.function(*routine));
  std::vector<FunctionId> all = node.functions;
  if (draft.aggregation != nullptr) {
    node.aggregation = lowering.aggregation(*draft.aggregation);
    all.push_back(node.aggregation->finish);
    for (const AggregateCall& call : node.aggregation->calls) all.push_back(call.argument);
  }
  check_sizes(node, context.program, context.reporter);
  if (draft.time == nullptr) return;
  for (Output& output : node.outputs) output.time = lowering.type(draft.time, node.range);
  for (const FunctionId function : all) {
    if (!function || !lowering.is_impure(function)) continue;
    context.reporter
        .report(diag::kNotOnTimeline, context.program.functions[function].range,
                "an impure closure cannot stand on a timeline")
        .help("move it after `changes()`");
  }
}

// A used file may have a constant of the same name as another file's. The main file's keeps it.
void make_global_names_unique(Program& program, const Module& main) {
  std::set<std::string> taken;
  for (Global& global : program.globals) {
    if (program.functions[global.value].range.file == kMainFile) continue;
    const std::string written = global.name;
    for (size_t number = 2;
         main.constants.contains(global.name) || !taken.insert(global.name).second; ++number) {
      global.name = fmt::format("{}_{}", written, number);
    }
  }
}

void lower_program(const Definitions& definitions, Context& context) {
  Program& program = context.program;
  Lowering lowering(program, context.solver, context.reporter);
  for (size_t i = 0; i < program.inputs.size(); ++i) {
    program.inputs[i].type = lowering.type(context.draft.input_types[i], program.inputs[i].range);
  }
  for (const GlobalValue* global : definitions.globals) lowering.global(*global);
  for (const NodeId id : program.nodes.ids()) lower_node(id, context, lowering);
  for (size_t i = 0; i < program.outputs.size(); ++i) {
    program.outputs[i].type =
        lowering.type(context.draft.output_types[i], program.outputs[i].range);
  }
  // Functions that nothing calls are lowered only for the errors that this finds.
  const size_t used_functions = program.functions.size();
  const size_t used_globals = program.globals.size();
  for (const Routine* function : definitions.functions) lowering.function(*function);
  Store<Function> used;
  for (size_t i = 0; i < used_functions; ++i) used.add(std::move(program.functions[FunctionId(i)]));
  program.functions = std::move(used);
  program.globals.resize(used_globals);
  make_global_names_unique(program, context.main);
}

// Pipelines that use each flow and untyped function that the program does not. `panic!()` has any
// type.
std::string trial_uses(const Module& main, const Reporter& reporter) {
  const auto call = [](const ast::Name& name, size_t count) {
    std::string text = "r#" + name.text + "(";
    for (size_t i = 0; i < count; ++i) text += "panic!(), ";
    return text + ")";
  };
  std::string text;
  for (const ast::Flow& flow : main.file.flows) {
    if (reporter.is_used(flow.name.range)) continue;
    const std::string name = fmt::format("trial_use_of_{}", flow.name.text);
    text += fmt::format("{} = {};", name, call(flow.name, flow.params.size()));
    for (size_t i = 0; i < flow.inputs.size(); ++i)
      text += fmt::format("source_iter([]) -> [{}]{};", i, name);
  }
  for (const ast::Function& function : main.file.functions) {
    if (reporter.is_used(function.name.range)) continue;
    text += fmt::format("source_iter([]) -> aggregate(|_| {});",
                        call(function.name, function.params.size()));
  }
  return text;
}

// Gives the trial uses of what the program leaves unused.
std::string check_program(SourceFile main, const SemaOptions& options, Program& program,
                          Diagnostics& diagnostics) {
  Reporter reporter(diagnostics, options.index);
  const std::deque<Module> modules =
      load_modules(std::move(main), options.stdlib_dir, program.sources, diagnostics, reporter);
  if (diagnostics.has_errors()) return "";

  Solver solver(reporter);
  TypeNames types(solver, reporter);
  Checker checker(solver, types, reporter);
  Context context{program, reporter, solver, types, checker, modules.front()};
  declare_streams(context);
  declare_parts(context);
  const Definitions definitions = check_definitions(modules, context);
  wire_graph(context);
  find_timelines(context);
  type_graph(context);
  solver.finish();
  if (!reporter.failed()) lower_program(definitions, context);
  return trial_uses(context.main, reporter);
}

std::string try_program(SourceFile main, const SemaOptions& options, Program& program,
                        Diagnostics& diagnostics) {
  try {
    return check_program(std::move(main), options, program, diagnostics);
  } catch (const Abandoned&) {
    assert(diagnostics.has_errors());
    return "";
  }
}

// Flows and untyped functions are checked where they are used. For those that are not, the program
// is checked again with trial uses, keeping the errors that no choice of arguments would mend.
void check_unused(const SourceFile& main, const std::string& uses, const SemaOptions& options,
                  Diagnostics& diagnostics) {
  constexpr std::array kCertain = {
      diag::kUnknownName,  diag::kUnknownType,   diag::kUnknownOperator,    diag::kUnknownPort,
      diag::kOpenPort,     diag::kDuplicateName, diag::kArgumentCount,      diag::kBadLifetime,
      diag::kBadAttribute, diag::kMisplacedJump, diag::kRecursiveDefinition};
  const auto last_line = static_cast<uint32_t>(std::ranges::count(main.text, '\n') + 1);
  const auto is_trial = [&](SourceRange range) {
    return range.file == kMainFile && range.line > last_line;
  };
  Program scratch;
  Diagnostics found;
  try_program({main.path, main.text + "\n" + uses}, {options.stdlib_dir}, scratch, found);
  for (Diagnostic each : found.all()) {
    if (is_trial(each.range) ||
        std::ranges::count(kCertain, each.kind.name, &DiagnosticKind::name) == 0)
      continue;
    std::erase_if(each.notes, [&](const Diagnostic::Note& note) { return is_trial(note.range); });
    diagnostics.report(each.kind, each.range, "") = each;
  }
}

}  // namespace
}  // namespace hfc::sema

namespace hfc {

Program build_program(SourceFile main, const SemaOptions& options, Diagnostics& diagnostics) {
  Program program;
  Diagnostics found;
  const std::string uses = sema::try_program(std::move(main), options, program, found);
  if (!uses.empty() && !found.has_errors()) {
    sema::check_unused(program.sources[sema::kMainFile], uses, options, found);
  }
  // They are found stage by stage, but read from the top of the file.
  std::vector<Diagnostic> sorted(found.all().begin(), found.all().end());
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const Diagnostic& a, const Diagnostic& b) { return a.range < b.range; });
  for (const Diagnostic& each : sorted) diagnostics.report(each.kind, each.range, "") = each;
  return program;
}

}  // namespace hfc
