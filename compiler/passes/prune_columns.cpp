#include "compiler/passes/prune_columns.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/closures/conditions.h"
#include "compiler/analysis/columns.h"
#include "compiler/analysis/live_columns.h"
#include "compiler/passes/edit.h"
#include "compiler/passes/spell_term.h"

namespace hfc {
namespace {

// Some value of the type that costs nothing to make, if there is one.
TermId blank(Terms& terms, TypeId type) {
  const TypeKind kind = terms.program().types.kind(type);
  if (kind == TypeKind::String) return terms.literal(type, std::string());
  if (kind == TypeKind::F64) return terms.literal(type, 0.0);
  if (is_primitive(kind) && kind != TypeKind::Json) return terms.literal(type, int64_t{0});
  if (kind == TypeKind::Option) return terms.variant(type, 0);
  return is_collection(kind) ? terms.apply(Builtin::New, type, {}) : TermId();
}

class JoinPruner {
 public:
  JoinPruner(Program& program, Terms& terms, NodeId id)
      : program_(program), terms_(terms), id_(id), range_(program.nodes[id].range) {}

  void run(const LiveColumns& live) {
    for (uint32_t port = 0; port < join().inputs.size(); ++port) {
      types_.push_back(join_column_types(program_, join(), port));
      narrow({id_, port}, live.of({id_, port}));
    }
    JoinShape shape = *join().join;
    for (JoinColumns& equal : shape.equal) equal = remaining(equal);
    for (JoinCondition& condition : shape.conditions) {
      if (remaining(condition.columns).size() != condition.columns.size()) {
        condition.test = call_with_blanks(condition);
      }
      condition.columns = remaining(condition.columns);
    }
    const JoinColumns result = std::exchange(shape.result, remaining(shape.result));
    const bool needs_blanks = result.size() != shape.result.size();
    join().join = std::move(shape);
    if (needs_blanks) fill_in(result);
  }

 private:
  Node& join() const { return program_.nodes[id_]; }
  TypeId type_of(JoinColumn column) const { return types_[column.input][column.index]; }

  void narrow(Port port, const std::set<uint32_t>& live) {
    const Edge from = join().inputs[port.index].from;
    Columns& kept = kept_.emplace_back();
    for (const uint32_t column : all_columns(program_.types, program_[from].type)) {
      if (live.contains(column) || !blank(terms_, type_of({port.index, column}))) {
        kept.push_back(column);
      }
    }
    if (kept.size() == types_[port.index].size()) return;
    Node& project = program_.nodes[insert_before(program_, port, Op::Project)];
    project.columns = kept;
    project.outputs[0].type = type_of_columns(program_.types, project.outputs[0].type, kept);
  }

  // Those that are still stored, by their new numbers.
  JoinColumns remaining(const JoinColumns& columns) const {
    JoinColumns left;
    for (const JoinColumn column : columns) {
      const Columns& kept = kept_[column.input];
      const auto at = static_cast<uint32_t>(std::ranges::find(kept, column.index) - kept.begin());
      if (at < kept.size()) left.push_back({column.input, at});
    }
    return left;
  }

  // A parameter that has the remaining columns, and a term for each of them all.
  std::pair<TermId, std::vector<TermId>> widened(const JoinColumns& columns) {
    std::vector<TypeId> types;
    for (const JoinColumn column : columns) {
      if (!remaining({column}).empty()) types.push_back(type_of(column));
    }
    const TermId narrow = terms_.parameter(0, type_of_columns(program_.types, types));
    const std::vector<TermId> given = column_terms(terms_, narrow);
    std::vector<TermId> all;
    auto next = given.begin();
    for (const JoinColumn column : columns) {
      all.push_back(remaining({column}).empty() ? blank(terms_, type_of(column)) : *next++);
    }
    return {narrow, all};
  }

  FunctionId call_with_blanks(const JoinCondition& condition) {
    const auto [narrow, all] = widened(condition.columns);
    const Function& test = program_.functions[condition.test];
    const TermId row = row_term(terms_, test.params[0].type, all);
    const TermId call = terms_.make({TermKind::Call, test.result, {row}, condition.test.index});
    return spell_term(program_, terms_, {narrow}, call, range_);
  }

  // The join moves to a new node, and its own becomes the map that its readers read.
  void fill_in(const JoinColumns& result) {
    const auto [narrow, all] = widened(result);
    Node moved = join();
    const TypeId wide = std::exchange(moved.outputs[0].type, terms_[narrow].type);
    const NodeId narrower = program_.nodes.add(std::move(moved));
    Node& map = join();
    bypass(map);
    map.op = Op::Map;
    map.inputs = {{{narrower, 0}}};
    map.functions = {spell_term(program_, terms_, {narrow}, row_term(terms_, wide, all), range_)};
  }

  Program& program_;
  Terms& terms_;
  const NodeId id_;
  const SourceRange range_;
  std::vector<std::vector<TypeId>> types_;  // Of each input's columns, as they were.
  std::vector<Columns> kept_;
};

}  // namespace

void prune_columns(Program& program) {
  const LiveColumns live(program);
  Terms terms(program);
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    if (node.join && node.join->computed.empty() && !node.in_rule)
      JoinPruner(program, terms, id).run(live);
  }
  tidy(program);
}

}  // namespace hfc
