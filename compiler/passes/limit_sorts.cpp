#include "compiler/passes/limit_sorts.h"

#include <limits>

#include "compiler/analysis/order.h"
#include "compiler/passes/cycle_entries.h"
#include "compiler/passes/edit.h"
#include "compiler/passes/join_chains.h"
#include "compiler/passes/spell_term.h"

namespace hfc {
namespace {

class SortLimiter {
 public:
  explicit SortLimiter(Program& program)
      : program_(program),
        i64_(program.types.get(TypeKind::I64)),
        terms_(program),
        graph_(program),
        purity_(program),
        orders_(promised_order(program, graph_)) {}

  void run() {
    std::vector<std::pair<NodeId, TermId>> limited;
    for (const NodeId id : program_.nodes.ids()) {
      const Node& node = program_.nodes[id];
      if (family(node.op) != Family::Sort || !purity_.of(node).pure()) continue;
      const Order order = orders_[node.inputs[0].from];
      numbers_ties_[id] = !node.functions.empty() && order != Order::None;
      if (const TermId limit = places_used(id)) limited.emplace_back(id, limit);
    }
    for (const auto& [id, limit] : limited) keep_first(id, limit);
  }

 private:
  // The limit that a condition puts on `place`, if any.
  TermId limit_in(TermId condition, TermId place) {
    const Term& test = terms_[condition];
    if (!test.is(Builtin::Lt) && !test.is(Builtin::Le) && !test.is(Builtin::Eq)) return {};
    const TermId bound = test.args[1];
    if (test.args[0] != place || terms_[bound].parameters != 0 || !is_harmless(terms_, bound)) {
      return {};
    }
    if (test.is(Builtin::Lt)) return bound;
    const TermId most = terms_.literal(i64_, std::numeric_limits<int64_t>::max() - 1);
    return terms_.apply(
        Builtin::Add, i64_,
        {terms_.apply(Builtin::Min, i64_, {bound, most}), terms_.literal(i64_, int64_t{1})});
  }

  // How many of a sort's items can reach anything.
  TermId places_used(NodeId id) {
    const TermId place = terms_.parameter(0, i64_);
    std::optional<Passage> numbered;
    while (graph_.readers({id, 0}).size() == 1) {
      id = graph_.readers({id, 0})[0].node;
      const Node& node = program_.nodes[id];
      if (!can_spare_rows(program_, purity_, node)) break;
      const bool maps = node.op == Op::Map || node.op == Op::Project;
      if (!numbered && node.op == Op::Enumerate && !remembers(node)) {
        const TermId item = terms_.parameter(1, program_[node.inputs[0].from].type);
        numbered = {terms_.record(node.outputs[0].type, {place, item})};
      } else if (numbered && (maps || node.op == Op::Filter || node.op == Op::FilterMap)) {
        numbered->pass(terms_, node);
        for (const TermId condition : std::exchange(numbered->conditions, {})) {
          for (const TermId part : conjuncts(terms_, condition)) {
            if (const TermId limit = limit_in(part, place)) return limit;
          }
        }
      } else if (!maps) {
        break;
      }
    }
    return {};
  }

  Node& add_before(NodeId sort, Op op, TypeId gives) {
    Node& node = program_.nodes[insert_before(program_, {sort, 0}, op)];
    node.outputs[0].type = gives;
    node.written = program_.nodes[sort].op;
    return node;
  }

  // Rows are ranked as (key, arrival, row), with only as much of that as the sort needs.
  void keep_first(NodeId id, TermId limit) {
    Types& types = program_.types;
    const SourceRange range = program_.nodes[id].range;
    const TypeId row = program_.nodes[id].outputs[0].type;
    const TypeId given = numbers_ties_[id] ? types.tuple({i64_, row}) : row;
    if (numbers_ties_[id]) add_before(id, Op::Enumerate, given);
    const TermId item = terms_.parameter(0, given);
    std::vector<TermId> fields = {item};
    std::vector<TypeId> field_types = {given};
    for (const FunctionId key : program_.nodes[id].functions) {
      const TermId whole = numbers_ties_[id] ? terms_.field(item, 1) : item;
      field_types.insert(field_types.begin(), program_.functions[key].result);
      fields.insert(fields.begin(),
                    terms_.make({TermKind::Call, field_types[0], {whole}, key.index}));
    }
    const TypeId ranked = types.tuple(field_types), list = types.get(TypeKind::Vec, {ranked});
    const TermId kept = terms_.parameter(0, list);
    const AggregateCall bottom = {
        AggregateKind::Bottom,
        spell_term(program_, terms_, {item}, terms_.record(ranked, fields), range),
        spell_term(program_, terms_, {}, limit, range), list, range};
    const Aggregation first = {{bottom}, spell_term(program_, terms_, {kept}, kept, range)};
    add_before(id, Op::Aggregate, list).aggregation = first;
    add_before(id, Op::Flatten, ranked);
    Node& sort = program_.nodes[id];
    const size_t width = column_count(types, row);
    sort.columns = column_range(column_count(types, ranked) - width, width);
    sort.functions.clear();
    sort.written = std::exchange(sort.op, Op::Project);
  }

  Program& program_;
  const TypeId i64_;
  Terms terms_;
  const Graph graph_;
  const Purity purity_;
  const EdgeMap<Order> orders_;
  std::map<NodeId, bool> numbers_ties_;  // Whether rows with equal keys must keep their order.
};

}  // namespace

void limit_sorts(Program& program) {
  program.types.get(TypeKind::Bool);  // For the types of conditions.
  SortLimiter(program).run();
  tidy(program);
}

}  // namespace hfc
