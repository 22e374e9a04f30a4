#include "compiler/passes/sieve_joins.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/columns.h"
#include "compiler/analysis/families.h"
#include "compiler/passes/conversions.h"
#include "compiler/passes/cycle_entries.h"
#include "compiler/passes/edit.h"
#include "compiler/passes/join_chains.h"
#include "compiler/passes/spell_term.h"

namespace hfc {
namespace {

// A port's items decide a join's key: it is `key` of the parameter `row`.
struct KeyOrigin {
  Port port;
  TermId row, key;
};

class Siever {
 public:
  explicit Siever(Program& program)
      : program_(program),
        chains_(program, JoinChains::Weights::Plain),
        graph_(program),
        purity_(program),
        terms_(program) {}

  void sieve_chains() {
    for (const Planned& side : sides_of_joins()) {
      if (side.rows.port.node != side.join) place(side);
    }
  }

  void sieve_cycles() {
    for (const Planned& side : sides_of_joins()) plan_for_cycle(side.join, side.rows, side.keys);
    for (const Planned& sieve : before_cycles_) place_before_cycle(sieve);
  }

 private:
  struct Planned {
    NodeId join;
    KeyOrigin rows, keys;
  };

  // Later joins first.
  std::vector<Planned> sides_of_joins() {
    std::vector<Planned> sides;
    for (size_t index = program_.nodes.size(); index-- > 0;) {
      const NodeId id(index);
      const Node& join = program_.nodes[id];
      if (!chains_.is_plain_join(id) || !is_lookup_join(join) || join.join->equal.empty()) continue;
      const TypeId key = type_of_columns(program_.types, program_[join.inputs[0].from].type,
                                         key_columns(program_, join, 0));
      const KeyOrigin first = origin({id, 0}, key), second = origin({id, 1}, key);
      sides.insert(sides.end(), {{id, first, second}, {id, second, first}});
    }
    return sides;
  }

  TermId row_of(Port port) {
    const Edge from = program_.nodes[port.node].inputs[port.index].from;
    return terms_.parameter(port.index, program_[from].type);
  }

  // The furthest port upstream whose items alone decide the key of this one.
  KeyOrigin origin(Port port, TypeId key_type) {
    const Columns key = key_columns(program_, program_.nodes[port.node], port.index);
    KeyOrigin found = {port, row_of(port),
                       row_term(terms_, key_type, pick(column_terms(terms_, row_of(port)), key))};
    for (;;) {
      const std::optional<KeyOrigin> earlier = step_back(found);
      if (!earlier || earlier->port.node == port.node) return found;
      found = *earlier;
    }
  }

  std::optional<KeyOrigin> step_back(const KeyOrigin& later) {
    const std::optional<Link> link = chains_.link_into(later.port);
    if (!link) return std::nullopt;
    const Node& join = program_.nodes[link->join];
    std::vector<TermId> rows;
    for (uint32_t i = 0; i < join.inputs.size(); ++i) rows.push_back(row_of({link->join, i}));
    for (uint32_t i = static_cast<uint32_t>(rows.size()); i-- > 0;) {
      Passage passage = {joined(terms_, join, rows, i)};
      for (const NodeId step : link->steps) passage.pass(terms_, program_.nodes[step]);
      const TermId key = substitute(terms_, later.key, {{later.row, passage.item}});
      if (terms_[key].parameters == 1U << i && is_harmless(terms_, key)) {
        return KeyOrigin{{link->join, i}, rows[i], key};
      }
    }
    return std::nullopt;
  }

  // From a port, back through operators that hand the columns on, to the entries of a cycle.
  std::vector<PortColumns> entries_behind(PortColumns at) const {
    for (;;) {
      const Edge from = program_.nodes[at.port.node].inputs[at.port.index].from;
      const Node& node = program_.nodes[from.node];
      if (graph_.same_cycle(from.node, at.port.node)) return {};
      if (graph_.in_cycle(from.node)) return cycle_entries(program_, graph_, purity_, at);
      const bool forgets =
          info(node.op).has(kStateless) || is_reduction(node.op) || is_forgetful_unique(node);
      if (!forgets || node.inputs.size() != 1 || graph_.readers(from).size() != 1 ||
          node.part != program_.nodes[at.port.node].part ||
          !can_spare_rows(program_, purity_, node)) {
        return {};
      }
      const std::optional<Columns> columns = source_columns(program_, node, 0, at.columns);
      if (!columns) return {};
      at = {{from.node, 0}, *columns};
    }
  }

  void plan_for_cycle(NodeId join, const KeyOrigin& rows, const KeyOrigin& keys) {
    const std::vector<TermId> own = column_terms(terms_, rows.row);
    Columns carried;
    std::vector<TermId> wanted;
    std::vector<TypeId> types;
    for (const auto [part, its_key] :
         llvm::zip(column_terms(terms_, rows.key), column_terms(terms_, keys.key))) {
      const auto column = static_cast<uint32_t>(std::ranges::find(own, part) - own.begin());
      if (column == own.size() || entries_behind({rows.port, {column}}).empty()) continue;
      carried.push_back(column);
      wanted.push_back(its_key);
      types.push_back(terms_[part].type);
    }
    if (carried.empty()) return;
    const TypeId key = type_of_columns(program_.types, types);
    for (PortColumns entry : entries_behind({rows.port, carried})) {
      const Edge from = program_.nodes[entry.port.node].inputs[entry.port.index].from;
      if (program_[from].delivery == Delivery::Growth) continue;
      if (program_[from].ranked) entry.port = {from.node, 0};  // Before its enter().
      const TermId row = row_of(entry.port);
      before_cycles_.push_back(
          {join,
           {entry.port, row, row_term(terms_, key, pick(column_terms(terms_, row), entry.columns))},
           {keys.port, keys.row, row_term(terms_, key, wanted)}});
    }
  }

  void place_before_cycle(const Planned& planned) {
    const Port keys = before_unique(program_, planned.keys.port);
    const Edge from = program_.nodes[keys.node].inputs[keys.index].from;
    const NodeId id = insert_before(program_, planned.rows.port, Op::Sieve);
    program_.nodes[id].inputs.push_back({from});
    // The keys may rest on the cycle's results.
    Graph(program_).in_cycle(id) ? bypass(program_.nodes[id]) : finish(program_.nodes[id], planned);
  }

  // The keys are read as late as may be, where other sieves have thinned them out. But two sieves
  // must not wait for each other, unless they are in a cycle anyway.
  void place(const Planned& planned) {
    const Port keys = before_unique(program_, planned.keys.port);
    Edge from = program_.nodes[keys.node].inputs[keys.index].from;
    const NodeId id =
        insert_before(program_, before_unique(program_, planned.rows.port), Op::Sieve);
    Node& sieve = program_.nodes[id];
    sieve.inputs.push_back({from});
    while (!chains_.in_cycle(planned.join) && Graph(program_).in_cycle(id)) {
      if (program_.nodes[from.node].op != Op::Sieve) return bypass(sieve);
      from = sieve.inputs[1].from = program_.nodes[from.node].inputs[0].from;
    }
    finish(sieve, planned);
  }

  void finish(Node& sieve, const Planned& planned) {
    for (Input& input : sieve.inputs) input.lifetime = lifetime_for(program_[input.from].delivery);
    for (const KeyOrigin& origin : {planned.rows, planned.keys}) {
      sieve.functions.push_back(
          spell_term(program_, terms_, {origin.row}, origin.key, sieve.range));
    }
  }

  Program& program_;
  const JoinChains chains_;
  const Graph graph_;
  const Purity purity_;
  Terms terms_;
  std::vector<Planned> before_cycles_;
};

}  // namespace

void sieve_joins(Program& program) {
  Siever(program).sieve_chains();
  tidy(program);
}

void restrict_cycles(Program& program) {
  Siever(program).sieve_cycles();
  tidy(program);
}

}  // namespace hfc
