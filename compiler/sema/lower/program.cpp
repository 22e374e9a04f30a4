#include "compiler/sema/lower/program.h"

#include <algorithm>

#include "compiler/ir/own_lattices.h"
#include "compiler/sema/lower/lowering.h"

namespace hfc::sema {
namespace {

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

void check_volatile(const Node& node, const DraftNode& draft, Reporter& reporter) {
  const Family kind = family(node.op);
  const bool is_counter = node.op == Op::Enumerate && remembers(node);
  if (!node.is_volatile ||
      !(is_counter || draft.time != nullptr || kind == Family::Window || kind == Family::Expire ||
        kind == Family::Delta || kind == Family::Align || kind == Family::AsOf))
    return;
  reporter
      .report(diag::kBadAttribute, node.range,
              fmt::format("`{}` cannot be #[volatile]", name_of(node)))
      .help(
          "tables, persist(), upsert(), integrate(), defer_tick() and other 'static operators can");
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
      allows(node, diag::kUnreadStream.name)) {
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
  if (draft.aggregation != nullptr) node.aggregation = lowering.aggregation(*draft.aggregation);
  check_sizes(node, context.program, context.reporter);
  check_volatile(node, draft, context.reporter);
  if (draft.time == nullptr) return;
  for (Output& output : node.outputs) output.time = lowering.type(draft.time, node.range);
  for (const FunctionId function : functions_of(node)) {
    if (!lowering.is_impure(function)) continue;
    context.reporter
        .report(diag::kNotOnTimeline, context.program.functions[function].range,
                "an impure closure cannot stand on a timeline")
        .help("move it after `changes()`");
  }
}

// Stores merge wherever and as often as they need to, and replicas must agree.
void lower_merge(const Routine& merge, Context& context, Lowering& lowering) {
  const Program& program = context.program;
  const FunctionId id = lowering.function(merge);
  const auto is_param = [&](uint32_t global) { return program.globals[global].is_param; };
  if (!lowering.is_impure(id) && std::ranges::none_of(globals_read_by(program, id), is_param))
    return;
  context.reporter
      .report(diag::kNotALattice, merge.range, "a merge must depend on its two values alone")
      .help("it may not read a param, nor call now(), random(), println! or an extern function");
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

}  // namespace

void lower_program(const Definitions& definitions, Context& context) {
  Program& program = context.program;
  Lowering lowering(program, context.solver, context.reporter);
  for (size_t i = 0; i < program.inputs.size(); ++i) {
    program.inputs[i].type = lowering.type(context.draft.input_types[i], program.inputs[i].range);
  }
  for (const GlobalValue* global : definitions.globals) lowering.global(*global);
  for (const GlobalValue* global : context.draft.params) lowering.global(*global);
  for (const Routine* merge : definitions.merges) lower_merge(*merge, context, lowering);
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

}  // namespace hfc::sema
