#include "compiler/sema/relational/pipelines.h"

#include <algorithm>

namespace hfc::sema {

Variables Rows::variables() const {
  Variables all;
  each_variable(*pattern, [&](Variable* each) { all.push_back(each); });
  for (const TypedExpr* let : lets) all.push_back(let->patterns[0]->variable);
  return all;
}

void add_reads(const TypedExpr& typed, VariableSet& reads) {
  if (typed.variable != nullptr) reads.insert(typed.variable);
  for (const TypedExpr* arg : typed.args) add_reads(*arg, reads);
}

Variables among(const Variables& variables, const VariableSet& wanted) {
  Variables found = variables;
  std::erase_if(found, [&](const Variable* each) { return !wanted.contains(each); });
  return found;
}

Stream PipelineWriter::add(Op op, std::vector<Stream> inputs, Ty output,
                           std::vector<Routine*> arguments) {
  const NodeId id(first_.index + operators_.size());
  uint64_t bulk = 0;
  for (const Stream& input : inputs) bulk = std::max(bulk, input.bulk);
  // A guess at how much smaller groups are than their rows.
  if (op == Op::Aggregate || op == Op::AggregateKeyed) bulk /= 8;
  operators_.push_back({op, at, std::move(inputs), output, std::move(arguments)});
  return {{id}, output, bulk};
}

Pat* PipelineWriter::only(const Pat& pattern, const VariableSet& wanted) {
  if (wanted.contains(pattern.variable)) return exprs.binder(pattern.variable);
  std::vector<Pat*> parts;
  bool binds = false;
  for (const Pat* part : pattern.parts)
    binds |= parts.emplace_back(only(*part, wanted))->kind != PatternKind::Wildcard;
  return binds ? exprs.make(PatternKind::Record, pattern.type, at, std::move(parts))
               : anything(pattern.type);
}

Routine* PipelineWriter::closure(const Rows& rows, TypedExpr* body) {
  std::vector<TypedExpr*> steps = rows.lets;
  steps.push_back(body);
  Routine* routine = constant(exprs.sequence(std::move(steps), at));
  VariableSet reads;
  add_reads(*routine->body, reads);
  routine->params = {only(*rows.pattern, reads)};
  return routine;
}

Routine* PipelineWriter::constant(TypedExpr* value) {
  return &exprs.routine({.range = at, .result = value->type, .body = value});
}

Rows PipelineWriter::items(Stream stream) {
  return {stream, exprs.binder(exprs.variable("row", stream.item, at))};
}

Stream PipelineWriter::map(const Rows& rows, TypedExpr* value) {
  return add(Op::Map, {rows.stream}, value->type, {closure(rows, value)});
}

Rows PipelineWriter::filter(const Rows& rows, TypedExpr* test) {
  const Rows all = settle(rows);
  return {add(Op::Filter, {all.stream}, all.stream.item, {closure(all, test)}), all.pattern};
}

Rows PipelineWriter::project(const Rows& rows, const Variables& kept) {
  return {map(rows, value_of(kept)), pattern_of(kept)};
}

Rows PipelineWriter::settle(const Rows& rows) {
  return rows.lets.empty() ? rows : project(rows, rows.variables());
}

Rows PipelineWriter::aggregate(const Rows& rows, const Variables& keys, const Variables& row,
                               TypedExpr* formula, Pat* result) {
  if (!keys.empty()) return aggregate_keyed(rows, keys, row, formula, result);
  Routine* routine = closure({{}, pattern_of(row)}, formula);
  routine->always_has_value = true;
  return {add(Op::Aggregate, {project(rows, row).stream}, result->type, {routine}), result};
}

Rows PipelineWriter::aggregate_keyed(const Rows& rows, const Variables& keys, const Variables& row,
                                     TypedExpr* formula, Pat* result) {
  Routine* routine = closure({{}, pattern_of(row)}, formula);
  routine->group_keys = keys;
  const Stream keyed = map(rows, tuple({value_of(keys), value_of(row)}));
  Pat* pattern = tuple({pattern_of(keys), result});
  return {add(Op::AggregateKeyed, {keyed}, pattern->type, {routine}), pattern};
}

Rows PipelineWriter::least(const Rows& rows, const Variables& keys, TypedExpr* count,
                           TypedExpr* value) {
  Ty list = exprs.solver().make(TypeKind::Vec, {value->type});
  TypedExpr* first = exprs.make(ExprKind::Call, list, at, {count, value});
  first->aggregate = AggregateKind::Bottom;
  VariableSet reads;
  add_reads(*value, reads);
  // Keyed even with no keys, so that the list has no order that its readers would have to keep.
  return aggregate_keyed(rows, keys, among(rows.variables(), reads), first,
                         exprs.binder(exprs.variable("least", list, at)));
}

TypedExpr* PipelineWriter::tuple(std::vector<TypedExpr*> parts) {
  if (parts.size() == 1) return parts.front();
  std::vector<Ty> types;
  for (const TypedExpr* part : parts) types.push_back(part->type);
  return exprs.make(ExprKind::Record, exprs.solver().make(TypeKind::Tuple, std::move(types)), at,
                    std::move(parts));
}

Pat* PipelineWriter::tuple(std::vector<Pat*> parts) {
  if (parts.size() == 1) return parts.front();
  std::vector<Ty> types;
  for (const Pat* part : parts) types.push_back(part->type);
  return exprs.make(PatternKind::Record, exprs.solver().make(TypeKind::Tuple, std::move(types)), at,
                    std::move(parts));
}

TypedExpr* PipelineWriter::value_of(const Variables& variables) {
  std::vector<TypedExpr*> parts;
  for (Variable* each : variables) parts.push_back(local(each));
  return tuple(std::move(parts));
}

TypedExpr* PipelineWriter::record(Ty type, const Variables& fields) {
  TypedExpr* typed = exprs.make(ExprKind::Record, type, at);
  for (Variable* field : fields) typed->args.push_back(local(field));
  return typed;
}

Pat* PipelineWriter::pattern_of(const Variables& variables) {
  std::vector<Pat*> parts;
  for (Variable* each : variables) parts.push_back(exprs.binder(each));
  return tuple(std::move(parts));
}

}  // namespace hfc::sema
