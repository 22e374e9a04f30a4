#include "format1/converter/translate.h"

#include <algorithm>
#include <stdexcept>

#include "compiler/analysis/families.h"
#include "compiler/passes/desugar.h"
#include "compiler/passes/edit.h"
#include "format1/frozen/state/layouts.h"

namespace hfc::format1 {
namespace {

// Operators, builtins and types go by name. The other enumerations go by number, so they may only
// grow at their ends.
template <class New, class Old>
constexpr New same(Old value) {
  return static_cast<New>(value);
}
static_assert(same<AggregateKind>(frozen::AggregateKind::Bottom) == AggregateKind::Bottom);
static_assert(same<Delivery>(frozen::Delivery::Growth) == Delivery::Growth);
static_assert(same<ExprKind>(frozen::ExprKind::Return) == ExprKind::Return);
static_assert(same<Lifetime>(frozen::Lifetime::Live) == Lifetime::Live);
static_assert(same<PatternKind>(frozen::PatternKind::Or) == PatternKind::Or);
static_assert(same<Verdict>(frozen::Verdict::Deterministic) == Verdict::Deterministic);

template <class T>
T named(std::optional<T> found, std::string_view name) {
  if (!found) throw std::logic_error("today's compiler has no " + std::string(name));
  return *found;
}

Op today(frozen::Op op) {
  if (op == frozen::Op::MultiJoin) return Op::Equijoin;
  const std::string_view name = frozen::info(op).name;
  const auto found = std::ranges::find(all_operators(), name, &OpInfo::name);
  return named(found == all_operators().end() ? std::nullopt : std::optional(found->op), name);
}

Builtin today(frozen::Builtin builtin) {
  return named(find_builtin(frozen::builtin_name(builtin)), frozen::builtin_name(builtin));
}

TypeKind today(frozen::TypeKind kind) {
  if (kind == frozen::TypeKind::Tuple) return TypeKind::Tuple;
  if (kind == frozen::TypeKind::Struct) return TypeKind::Struct;
  if (kind == frozen::TypeKind::Enum) return TypeKind::Enum;
  return named(find_type_kind(frozen::type_kind_name(kind)), frozen::type_kind_name(kind));
}

TypeId today(frozen::TypeId id) { return TypeId(id.index); }
FunctionId today(frozen::FunctionId id) { return FunctionId(id.index); }

SourceRange today(const frozen::SourceRange& range) {
  return {FileId(range.file.index), range.line, range.column, range.length};
}

template <class Old>
auto each_today(const std::vector<Old>& all);

Pattern today(const frozen::Pattern& old);
Expr today(const frozen::Expr& old);

Local today(const frozen::Local& old) { return {old.name, today(old.type)}; }

Input today(const frozen::Input& old) {
  return {.from = {NodeId(old.from.node.index), old.from.port},
          .lifetime = same<Lifetime>(old.lifetime),
          .distinct = old.distinct,
          .integrates = old.integrates};
}

Output today(const frozen::Output& old) {
  return {.type = today(old.type),
          .delivery = same<Delivery>(old.delivery),
          .time = today(old.time),
          .ranked = old.ranked};
}

AggregateCall today(const frozen::AggregateCall& old) {
  return {.kind = same<AggregateKind>(old.kind),
          .argument = today(old.argument),
          .limit = today(old.limit),
          .result = today(old.result),
          .range = today(old.range),
          .precision = Precision::Plain};
}

template <class Old>
auto each_today(const std::vector<Old>& all) {
  std::vector<decltype(today(all[0]))> translated;
  translated.reserve(all.size());
  for (const Old& old : all) translated.push_back(today(old));
  return translated;
}

Pattern today(const frozen::Pattern& old) {
  return {.kind = same<PatternKind>(old.kind),
          .type = today(old.type),
          .index = old.index,
          .literal = old.literal,
          .parts = each_today(old.parts)};
}

Expr today(const frozen::Expr& old) {
  return {.kind = same<ExprKind>(old.kind),
          .type = today(old.type),
          .range = today(old.range),
          .args = each_today(old.args),
          .index = old.index,
          .builtin = today(old.builtin),
          .literal = old.literal,
          .patterns = each_today(old.patterns)};
}

Function today(const frozen::Function& old) {
  return {.name = old.name,
          .range = today(old.range),
          .params = each_today(old.params),
          .result = today(old.result),
          .locals = each_today(old.locals),
          .body = today(old.body),
          .in_place = old.in_place,
          .header = old.header,
          .assumed_pure = old.assumed_pure};
}

Node today(const frozen::Node& old) {
  const frozen::Laws& laws = old.assumed;
  Node node = {.op = today(old.op),
               .range = today(old.range),
               .inputs = each_today(old.inputs),
               .outputs = each_today(old.outputs),
               .functions = each_today(old.functions),
               .stream = old.stream,
               .name = old.name,
               .flow_use = today(old.flow_use),
               .part = Id<Part>(old.part.index),
               .assumed = {.commutative = laws.commutative,
                           .associative = laws.associative,
                           .idempotent = laws.idempotent,
                           .monotone = laws.monotone},
               .allowed = old.allowed,
               .reason = old.reason};
  if (const auto& aggregation = old.aggregation) {
    node.aggregation = {each_today(aggregation->calls), today(aggregation->finish),
                        aggregation->emits_on_empty};
  }
  return node;
}

Program declarations_of(const frozen::Program& old) {
  Program program;
  for (const frozen::SourceFile& file : old.sources) program.sources.add({file.path, file.text});
  for (const frozen::TypeId id : old.types.ids()) {
    const frozen::Type& type = old.types[id];
    program.types.intern({today(type.kind), each_today(type.parts), type.name, type.labels});
  }
  for (const frozen::Function& function : old.functions) program.functions.add(today(function));
  for (const frozen::Global& global : old.globals)
    program.globals.push_back({global.name, today(global.value), global.is_param});
  for (const frozen::InputStream& input : old.inputs) {
    program.inputs.push_back(
        {input.name, today(input.type), today(input.range), input.ordered, input.at_least_once});
  }
  for (const frozen::OutputStream& output : old.outputs) {
    program.outputs.push_back({output.name, today(output.type), today(output.range),
                               same<Verdict>(output.required), output.allow_inconsistent});
  }
  for (const frozen::Part& part : old.parts)
    program.parts.add({part.name, part.instances, today(part.range)});
  program.delivered = old.delivered;
  return program;
}

// A multi_join had a closure for each input, which gave a tuple of all variables, with () for those
// that the input lacks. Then came its tests, which took all variables, with () for those they
// ignore.
void spell_multi_join(const Program& program, Node& node) {
  const Types& types = program.types;
  const auto tests = node.functions.begin() + std::ssize(node.inputs);
  JoinShape shape = {.method = JoinShape::Method::Intersect,
                     .computed = {node.functions.begin(), tests}};

  // For each variable, a class for each of its columns.
  std::vector<std::vector<JoinColumns>> classes(
      types[program.functions[node.functions[0]].result].parts.size());
  for (uint32_t input = 0; input < node.inputs.size(); ++input) {
    const Columns own = all_columns(types, program[node.inputs[input].from].type);
    for (const uint32_t column : own) shape.result.push_back({input, column});
    for (size_t variable = 0; variable < classes.size(); ++variable) {
      const Columns computed =
          field_columns(types, program.functions[shape.computed[input]].result, variable);
      classes[variable].resize(std::max(classes[variable].size(), computed.size()));
      for (size_t i = 0; i < computed.size(); ++i)
        classes[variable][i].push_back({input, static_cast<uint32_t>(own.size() + computed[i])});
    }
  }
  for (const std::vector<JoinColumns>& each : classes)
    shape.equal.insert(shape.equal.end(), each.begin(), each.end());

  for (auto test = tests; test != node.functions.end(); ++test) {
    JoinColumns& columns = shape.conditions.emplace_back(JoinCondition{*test, {}}).columns;
    for (size_t variable = 0; variable < classes.size(); ++variable) {
      if (types.is_unit(program.functions[*test].params[variable].type)) continue;
      for (const JoinColumns& equal : classes[variable]) columns.push_back(equal[0]);
    }
  }
  node.functions.clear();
  node.join = std::move(shape);
  node.written = Op::Join;
}

Columns shard_columns(const Types& types, TypeId row, frozen::ShardKey key) {
  if (key == frozen::ShardKey::None) return {};
  return key == frozen::ShardKey::First ? field_columns(types, row, 0) : all_columns(types, row);
}

// The planner lets a unique() live in a join's table only if just one project lies between them. So
// the maps that the release saw through become projects, the others stay, and an unzip gets a
// second.
void keep_shared_tables(const frozen::Program& old, Program& program) {
  for (const frozen::NodeId map : frozen::key_makers(old))
    spell_projection(program, NodeId(map.index));
  for (const NodeId id : program.nodes.ids()) {
    if (program.nodes[id].op != Op::Unzip) continue;
    const Edge pairs = program.nodes[id].inputs[0].from;
    if (program.nodes[pairs.node].op == Op::Unique) {
      const NodeId copy = insert_before(program, {id, 0}, Op::Project);
      program.nodes[copy].columns = all_columns(program.types, program[pairs].type);
    }
    spell_unzip(program, id);
  }
}

}  // namespace

Program translate(const frozen::Program& old) {
  Program program = declarations_of(old);
  for (const frozen::Node& node : old.nodes) program.nodes.add(today(node));
  if (!program.delivered) return program;

  for (const NodeId id : program.nodes.ids()) {
    Node& node = program.nodes[id];
    if (node.op == Op::Equijoin) {
      spell_multi_join(program, node);
    } else if (family(node.op) == Family::Join) {
      spell_join(program, id);
    } else if (node.op == Op::Send && !node.inputs.empty() && node.inputs[0].from) {
      node.columns = shard_columns(program.types, program[node.inputs[0].from].type,
                                   old.nodes[frozen::NodeId(id.index)].shard_key);
    }
  }
  keep_shared_tables(old, program);
  return program;
}

}  // namespace hfc::format1
