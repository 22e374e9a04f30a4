#include "compiler/analysis/verdicts/partials.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/closures/item_columns.h"
#include "compiler/analysis/families.h"

namespace hfc {
namespace {

bool reads_partial(const Terms& terms, TermId term, const std::vector<Combiner>& columns) {
  return llvm::any_of(columns_read(terms, term),
                      [&](uint32_t column) { return columns[column] != Combiner::Keep; });
}

// Whether each operand is a partial result of its own kind, or else may as well come more often.
bool only_combines(const Terms& terms, const Accumulation& part, const std::vector<Combiner>& row) {
  const auto fits = [&](const Operand& operand) {
    if (reads_partial(terms, operand.guard, row)) return false;
    if (!reads_partial(terms, operand.value, row)) return part.idempotent();
    const std::optional<ParameterPart> value = as_parameter_part(terms, operand.value);
    return value && value->columns.size() == 1 && row[value->columns[0]] == part.combiner;
  };
  return !part.nested && llvm::all_of(part.operands, fits) &&
         llvm::all_of(part.fields,
                      [&](const Accumulation& field) { return only_combines(terms, field, row); });
}

bool is_zero(const Term& term) {
  return term.kind == TermKind::Literal &&
         (term.literal == Literal(int64_t{0}) || term.literal == Literal(0.0));
}

// Adds a combiner for each column of `part`, if its value over all rows follows from its values
// over stretches of them. `initial` is none for a reduce or an aggregate.
bool add_combiners(Terms& terms, const Accumulation& part, TermId initial,
                   std::vector<Combiner>& columns) {
  using enum Combiner;
  for (uint32_t i = 0; i < part.fields.size(); ++i) {
    if (!add_combiners(terms, part.fields[i], initial ? terms.field(initial, i) : initial, columns))
      return false;
  }
  if (part.combiner == Fields) return true;
  const Types& types = terms.program().types;
  if (part.combiner == Keep) {
    columns.insert(columns.end(), column_count(types, part.type), Keep);
    return true;
  }
  columns.push_back(part.combiner);
  if (part.nested || !is_primitive(types.kind(part.type))) return false;
  if (part.combiner == Sum) return !initial || is_zero(terms[initial]);
  return llvm::is_contained(std::array{Min, Max, And, Or}, part.combiner);
}

}  // namespace

Partials::Partials(const Program& program, const Graph& graph, const RowKeys& keys)
    : program_(program), combiners_(program), combined_(program.nodes.size()) {
  std::optional<ExaminedFloats> examined;
  for (const Component& component : graph.components()) {
    const NodeId id = component.nodes[0];
    const Node& node = program.nodes[id];
    if (component.is_cycle || node.outputs.empty()) continue;
    if (!is_reduction(node.op)) {
      combiners_[{id, 0}] = passed_by(node);
      continue;
    }
    if (is_merge(node.op)) continue;
    combined_[id] = on(node.inputs[0].from) && combines(node);
    Combiners given = given_by(node);
    // Each partial sum of floats is rounded on its own.
    if (llvm::is_contained(given, Combiner::Sum) &&
        holds_float(program.types, node.outputs[0].type)) {
      if (!examined) examined.emplace(program, graph, keys);
      const auto is_examined_sum = [&](uint32_t column) {
        return given[column] == Combiner::Sum && (*examined)[{id, 0}][column];
      };
      if (llvm::any_of(column_range(0, given.size()), is_examined_sum)) continue;
    }
    combiners_[{id, 0}] = std::move(given);
  }
}

Partials::Combiners Partials::given_by(const Node& node) const {
  const Types& types = program_.types;
  Combiners columns(is_keyed(node.op) ? field_columns(types, node.outputs[0].type, 0).size() : 0,
                    Combiner::Keep);
  Terms terms(program_);
  if (node.aggregation) {
    const std::vector<Accumulation> calls = call_accumulations(terms, *node.aggregation);
    Terms formula(program_);
    for (const TermId column :
         split_columns(formula, evaluate(formula, node.aggregation->finish))) {
      const Term& term = formula[column];
      if (term.kind != TermKind::Parameter || !add_combiners(terms, calls[term.index], {}, columns))
        return {};
    }
  } else {
    const std::optional<Accumulation> found = find_accumulation(terms, node);
    const TermId initial =
        node.functions.size() == 2 ? evaluate(terms, node.functions[0]) : TermId();
    if (!found || !add_combiners(terms, *found, initial, columns)) return {};
  }
  return llvm::count(columns, Combiner::Keep) == std::ssize(columns) ? Combiners() : columns;
}

Partials::Combiners Partials::passed_by(const Node& node) const {
  Combiners given;
  for (const Input& input : node.inputs) {
    if (!input.from || !on(input.from)) continue;
    if (!given.empty() && given != combiners_[input.from]) return {};
    given = combiners_[input.from];
  }
  if (given.empty()) return {};
  if (node.op != Op::Map && node.op != Op::Filter) {
    constexpr std::array kPassAll = {Op::Identity, Op::Tee,     Op::Inspect, Op::Union,
                                     Op::Chain,    Op::Persist, Op::Seal};
    return llvm::is_contained(kPassAll, node.op) ? given : Combiners();
  }
  Terms terms(program_);
  const TermId result = evaluate(terms, node.functions[0]);
  if (node.op == Op::Filter) return reads_partial(terms, result, given) ? Combiners() : given;
  Combiners mapped;
  for (const TermId column : split_columns(terms, result)) {
    const std::optional<ParameterPart> copied = as_parameter_part(terms, column);
    if (!copied && reads_partial(terms, column, given)) return {};
    mapped.push_back(copied ? given[copied->columns[0]] : Combiner::Keep);
  }
  return llvm::count(mapped, Combiner::Keep) == std::ssize(mapped) ? Combiners() : mapped;
}

bool Partials::combines(const Node& node) const {
  Combiners row = combiners_[node.inputs[0].from];
  if (is_keyed(node.op)) {
    const auto key = std::ssize(field_columns(program_.types, node.outputs[0].type, 0));
    if (std::count(row.begin(), row.begin() + key, Combiner::Keep) != key) return false;
    row.erase(row.begin(), row.begin() + key);
  }
  Terms terms(program_);
  if (!node.aggregation) {
    const std::optional<Accumulation> found = find_accumulation(terms, node);
    return found && only_combines(terms, *found, row);
  }
  return llvm::all_of(call_accumulations(terms, *node.aggregation), [&](const Accumulation& call) {
    return call.combiner != Combiner::Derived && only_combines(terms, call, row);
  });
}

}  // namespace hfc
