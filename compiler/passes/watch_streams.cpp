#include "compiler/passes/watch_streams.h"

#include "compiler/analysis/naming.h"
#include "compiler/analysis/replaying.h"
#include "compiler/passes/spell_term.h"

namespace hfc {
namespace {

// The closure that prints an item, or else a change: (item, difference) or (item, time,
// difference).
FunctionId printer(Program& program, TypeId type, bool is_change, const std::string& label,
                   SourceRange at) {
  const TypeId string = program.types.get(TypeKind::String);
  const TypeId number = program.types.get(TypeKind::I64);
  const TypeId unit = program.types.unit();
  program.types.get(TypeKind::Bool);
  Terms terms(program);
  const auto text = [&](const std::string& literal) { return terms.literal(string, literal); };
  const auto json = [&](TermId value) { return terms.apply(Builtin::Debug, string, {value}); };
  const TermId given = terms.parameter(0, type);
  std::vector<TermId> line = {text("tick "), json(terms.apply(Builtin::CurrentTick, number, {})),
                              text(": " + label + " ")};
  if (is_change) {
    const auto last = static_cast<uint32_t>(program.types[type].parts.size() - 1);
    const TermId difference = terms.field(given, last);
    const TermId adds = terms.test(Builtin::Gt, {difference, terms.literal(number, int64_t{0})});
    line.insert(line.end(), {terms.choose(adds, text("+"), text("")), json(difference), text(" "),
                             json(terms.field(given, 0))});
    if (last == 2) line.insert(line.end(), {text(" at "), json(terms.field(given, 1))});
  } else {
    line.push_back(json(given));
  }
  const TermId whole = terms.apply(Builtin::Concat, string, line);
  return spell_term(program, terms, {given}, terms.apply(Builtin::PrintError, unit, {whole}), at);
}

void watch_edge(Program& program, Edge edge, bool is_state, const std::string& label) {
  // Changes have no order, and a sort() would have to go over the whole state for them.
  while (is_state && family(program.nodes[edge.node].op) == Family::Sort &&
         !persists(program.nodes[edge.node], 0))
    edge = program.nodes[edge.node].inputs[0].from;
  const Output watched = program[edge];
  Node step = {.range = written_at(program.nodes[edge.node]),
               .inputs = {{edge}},
               .part = program.nodes[edge.node].part};
  TypeId shown = watched.type;
  if (is_state) {
    std::vector<TypeId> fields = {watched.type, program.types.get(TypeKind::I64)};
    if (watched.time) fields.insert(fields.begin() + 1, watched.time);
    shown = program.types.tuple(fields);
    Node changes = step;
    changes.op = Op::Changes;
    changes.outputs = {{shown}};
    step.inputs = {{{program.nodes.add(changes), 0}}};
  }
  step.op = Op::ForEach;
  step.functions = {printer(program, shown, is_state, label, step.range)};
  program.nodes.add(step);
}

}  // namespace

void watch_stream(Program& program, NodeId node, const std::string& name) {
  const EdgeMap<Replaying> replaying = replaying_edges(program, Graph(program));
  const auto watch = [&](Edge edge, const std::string& label) {
    watch_edge(program, edge, replaying[edge].stored_by || program[edge].time, label);
  };
  const size_t outputs = program.nodes[node].outputs.size();
  if (outputs == 0) watch(program.nodes[node].inputs[0].from, name);
  for (uint32_t port = 0; port < outputs; ++port)
    watch({node, port}, name + output_label(program, {node, port}));
}

}  // namespace hfc
