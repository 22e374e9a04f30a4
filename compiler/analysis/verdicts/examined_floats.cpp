#include "compiler/analysis/verdicts/examined_floats.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

#include "compiler/analysis/closures/accumulation.h"
#include "compiler/analysis/closures/item_columns.h"
#include "compiler/analysis/families.h"
#include "compiler/analysis/fixpoint.h"

namespace hfc {
namespace {

using llvm::BitVector;

BitVector no_columns(const Types& types, TypeId row) {
  return BitVector(static_cast<unsigned>(column_count(types, row)));
}

// Bits first, first + 1, …
BitVector slice(const BitVector& bits, size_t first, size_t count) {
  BitVector some(static_cast<unsigned>(count));
  for (unsigned i = 0; i < count; ++i) some[i] = bits[static_cast<unsigned>(first + i)];
  return some;
}

BitVector concatenated(BitVector first, const BitVector& second) {
  for (unsigned i = 0; i < second.size(); ++i) first.push_back(second[i]);
  return first;
}

// Collects the columns of each parameter that some terms examine.
class Examiner {
 public:
  explicit Examiner(const Program& program) : terms_(program) {}

  Terms& terms() { return terms_; }

  // `examined` says whether the term's own value is.
  void visit(TermId id, bool examined) {
    if (const std::optional<ParameterPart> part = as_parameter_part(terms_, id)) {
      if (examined) llvm::append_range(found_[part->parameter], part->columns);
      return;
    }
    const Term& term = terms_[id];
    for (const TermId arg : term.args) visit(arg, examined || !is_smooth(term));
  }
  void visit_columns(TermId id, const BitVector& examined) {
    const std::vector<TermId> columns = split_columns(terms_, id);
    for (unsigned i = 0; i < columns.size(); ++i) visit(columns[i], examined[i]);
  }

  BitVector found(uint32_t parameter, TypeId type) {
    BitVector bits = no_columns(terms_.program().types, type);
    for (const uint32_t column : found_[parameter]) bits.set(column);
    return bits;
  }

 private:
  // Whether a small change to a float in an argument makes only a small change to the result.
  bool is_smooth(const Term& term) const {
    using enum Builtin;
    if (term.kind != TermKind::Builtin) return term.kind < TermKind::Builtin;
    constexpr std::array kMoves = {Unwrap, UnwrapOr, Len, IsEmpty, Panic, Reversed, Unreversed};
    constexpr std::array kArithmetic = {Add, Sub, Mul, Div, Neg,  Abs, Sqrt,
                                        Ln,  Exp, Pow, Min, Cast, Max, Sum};
    const bool gives_float = term.type && terms_.program().types.kind(term.type) == TypeKind::F64;
    return llvm::is_contained(kMoves, term.builtin) ||
           (gives_float && llvm::is_contained(kArithmetic, term.builtin));
  }

  Terms terms_;
  std::map<uint32_t, Columns> found_;
};

bool examines_its_rows(const Program& program, const AggregateCall& call) {
  using enum AggregateKind;
  const bool ranks = call.kind == Min || call.kind == Max;
  return call.kind == CountDistinct || call.kind == Top || call.kind == Bottom ||
         (ranks && program.types.kind(call.result) != TypeKind::F64);
}

bool rounds(const Types& types, const Accumulation& part) {
  if (part.combiner == Combiner::Sum || part.combiner == Combiner::Product)
    return holds_float(types, part.type);
  return llvm::any_of(part.fields, [&](const Accumulation& field) { return rounds(types, field); });
}

// Whether a field, such as `sum > limit`, is decided from the others.
bool decides_a_field(const Types& types, const Accumulation& part) {
  if (part.combiner == Combiner::Derived) return types.kind(part.type) != TypeKind::F64;
  return llvm::any_of(part.fields,
                      [&](const Accumulation& field) { return decides_a_field(types, field); });
}

void visit_operands(Examiner& examiner, const Accumulation& part, bool examined) {
  const bool smooth = examiner.terms().program().types.kind(part.type) == TypeKind::F64;
  for (const Operand& operand : part.operands) {
    examiner.visit(operand.guard, false);
    examiner.visit(operand.value, examined || !smooth);
  }
  for (const Accumulation& field : part.fields) visit_operands(examiner, field, examined);
}

bool has_nested_field(const Accumulation& part) {
  return part.nested || llvm::any_of(part.fields, has_nested_field);
}

}  // namespace

bool holds_float(const Types& types, TypeId type) {
  return types.kind(type) == TypeKind::F64 ||
         llvm::any_of(types[type].parts, [&](TypeId part) { return holds_float(types, part); });
}

ExaminedFloats::ExaminedFloats(const Program& program, const Graph& graph, const RowKeys& keys)
    : program_(program), keys_(keys), columns_(program) {
  for (const NodeId id : program.nodes.ids()) {
    for (uint32_t port = 0; port < program.nodes[id].outputs.size(); ++port)
      columns_[{id, port}] = no_columns(program.types, program[{id, port}].type);
  }
  iterate(program, graph, Direction::Backward, [&](NodeId id) {
    bool grew = false;
    for (size_t port = 0; port < program.nodes[id].inputs.size(); ++port) {
      const Edge from = program.nodes[id].inputs[port].from;
      if (!from || !holds_float(program.types, program[from].type)) continue;
      BitVector examined = at_port(id, port);
      examined &= floats_of(program[from].type);
      grew |= examined.test(columns_[from]);
      columns_[from] |= examined;
    }
    return grew;
  });
}

std::vector<bool> ExaminedFloats::calls(NodeId id) const {
  const Aggregation& aggregation = *program_.nodes[id].aggregation;
  Examiner examiner(program_);
  examiner.visit_columns(evaluate(examiner.terms(), aggregation.finish),
                         in_result(id, program_.functions[aggregation.finish].result));
  std::vector<bool> examined;
  for (uint32_t i = 0; i < aggregation.calls.size(); ++i)
    examined.push_back(examiner.found(i, aggregation.calls[i].result).any());
  return examined;
}

bool ExaminedFloats::is_examined_fold(NodeId id) const {
  const Node& node = program_.nodes[id];
  if (!is_reduction(node.op) || node.functions.empty() ||
      !holds_float(program_.types, node.outputs[0].type))
    return false;
  Terms terms(program_);
  const std::optional<Accumulation> found = find_accumulation(terms, node);
  return found && rounds(program_.types, *found) &&
         (in_result(id, found->type).any() || decides_a_field(program_.types, *found));
}

BitVector ExaminedFloats::at_port(NodeId id, size_t port) const {
  const Node& node = program_.nodes[id];
  const TypeId item = program_[node.inputs[port].from].type;
  BitVector all = no_columns(program_.types, item).flip();
  switch (family(node.op)) {
    case Family::Sink:
      return all.reset();
    case Family::Stateless:
      return at_stateless(id);
    case Family::Chain:
    case Family::Persist:
    case Family::Defer:
    case Family::Replay:
    case Family::Difference:  // What changes() adds follows the item.
      return slice(columns_[{id, 0}], 0, all.size());
    case Family::Unique:
      return keys_.seen_by(node, 0) && !remembers(node) ? columns_[{id, 0}] : all;
    case Family::Sort: {
      if (node.op == Op::SortByKey) {
        Examiner examiner(program_);
        examiner.visit(evaluate(examiner.terms(), node.functions[0]), true);
        return examiner.found(0, item) |= columns_[{id, 0}];
      }
      // No comparison gets past the last column of a key.
      if (const RowKey key = keys_.seen_by(node, 0))
        all.reset(key->empty() ? 0 : std::ranges::max(*key) + 1, all.size());
      return all |= columns_[{id, 0}];
    }
    case Family::Join:
      return at_join(id, port);
    case Family::Reduction:
      if (!is_keyed(node.op)) return in_rows(id, item);
      return concatenated(floats_of(program_.types.part(item, 0)),
                          in_rows(id, program_.types.part(item, 1)));
      // clang-format off
    case Family::Source: case Family::Sieve: case Family::Grow: case Family::Delta:
    case Family::Running: case Family::Zip: case Family::Integrate: case Family::Upsert:
    case Family::Expire: case Family::Window: case Family::Align: case Family::AsofJoin:
    case Family::Timeline: case Family::AsOf:
      // clang-format on
      break;
  }
  return all;
}

BitVector ExaminedFloats::at_stateless(NodeId id) const {
  const Node& node = program_.nodes[id];
  const TypeId item = program_[node.inputs[0].from].type;
  if (node.op == Op::Unzip) return concatenated(columns_[{id, 0}], columns_[{id, 1}]);
  Examiner examiner(program_);
  const TermId subject = node.functions.empty() ? examiner.terms().parameter(0, item)
                                                : evaluate(examiner.terms(), node.functions[0]);
  switch (info(node.op).per_item) {
    case PerItem::Give:
      examiner.visit_columns(subject, columns_[{id, 0}]);
      break;
    case PerItem::GiveEach:
    case PerItem::GiveAtoms:
    case PerItem::RouteByVariant:
      examiner.visit(subject, in_any_output(id).any());
      break;
    case PerItem::KeepIf:
    case PerItem::RouteByNumber:
      examiner.visit(subject, false);
      [[fallthrough]];
    case PerItem::Require:
    case PerItem::Ignore:
      return examiner.found(0, item) |= in_any_output(id);
  }
  return examiner.found(0, item);
}

BitVector ExaminedFloats::at_join(NodeId id, size_t port) const {
  const Node& node = program_.nodes[id];
  const Types& types = program_.types;
  const TypeId item = program_[node.inputs[port].from].type;
  const bool compares_all = is_negation(node.op)
                                ? port == 1 || !is_keyed(node.op)
                                : is_set_join(node.op) && !keys_.seen_by(node, port);
  if (compares_all) return floats_of(item);
  const BitVector key = is_keyed(node.op) ? floats_of(types.part(item, 0)) : BitVector();
  const size_t first =
      port == 0 ? key.size() : column_count(types, program_[node.inputs[0].from].type);
  return concatenated(key, slice(columns_[{id, 0}], first, column_count(types, item) - key.size()));
}

BitVector ExaminedFloats::in_rows(NodeId id, TypeId row) const {
  const Node& node = program_.nodes[id];
  Examiner examiner(program_);
  if (node.aggregation) {
    const std::vector<bool> results = calls(id);
    for (size_t i = 0; i < results.size(); ++i) {
      const AggregateCall& call = node.aggregation->calls[i];
      if (!call.argument) continue;
      examiner.visit(evaluate(examiner.terms(), call.argument),
                     results[i] || examines_its_rows(program_, call));
    }
    return examiner.found(0, row);
  }
  const std::optional<Accumulation> found =
      is_merge(node.op) ? std::nullopt : find_accumulation(examiner.terms(), node);
  if (!found || has_nested_field(*found)) return floats_of(row);
  visit_operands(examiner, *found,
                 in_result(id, found->type).any() || decides_a_field(program_.types, *found));
  return examiner.found(kItem, row);
}

// Wherever an operator gives the result of a fold or aggregate, it is in the last columns.
BitVector ExaminedFloats::in_result(NodeId id, TypeId result) const {
  const BitVector& all = columns_[{id, 0}];
  const size_t count = column_count(program_.types, result);
  return slice(all, all.size() - count, count);
}

BitVector ExaminedFloats::in_any_output(NodeId id) const {
  BitVector any;
  for (uint32_t port = 0; port < program_.nodes[id].outputs.size(); ++port)
    any |= columns_[{id, port}];
  return any;
}

BitVector ExaminedFloats::floats_of(TypeId row) const {
  BitVector floats;
  for (const TypeId column : column_types(program_.types, row))
    floats.push_back(holds_float(program_.types, column));
  return floats;
}

}  // namespace hfc
