#include "format1/frozen/passes/sieve_joins.h"

#include "format1/frozen/analysis/families.h"
#include "format1/frozen/passes/conversions.h"
#include "format1/frozen/passes/edit.h"
#include "format1/frozen/passes/join_chains.h"
#include "format1/frozen/passes/spell_term.h"

namespace frozen {
namespace {

// A port's items decide a join's key: it is `key` of the parameter `row`.
struct KeyOrigin {
  Port port;
  TermId row, key;
};

class Siever {
 public:
  explicit Siever(Program& program) : program_(program), chains_(program), terms_(program) {}

  void run() {
    for (size_t index = program_.nodes.size(); index-- > 0;) {
      const NodeId id(index);
      if (!chains_.is_plain_join(id) || !is_keyed(program_.nodes[id].op)) continue;
      const KeyOrigin origins[] = {origin({id, 0}), origin({id, 1})};
      for (const size_t side : {0, 1}) {
        if (origins[side].port.node != id)
          planned_.push_back({id, origins[side], origins[1 - side]});
      }
    }
    for (const Planned& sieve : planned_) place(sieve);
  }

 private:
  struct Planned {
    NodeId join;
    KeyOrigin rows, keys;
  };

  TermId row_of(Port port) {
    const Edge from = program_.nodes[port.node].inputs[port.index].from;
    return terms_.parameter(port.index, program_[from].type);
  }

  // The furthest port upstream whose items alone decide the key of this one.
  KeyOrigin origin(Port port) {
    KeyOrigin found = {port, row_of(port), terms_.field(row_of(port), 0)};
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
      Passage passage = {is_join(join.op) ? joined(terms_, join, rows[0], rows[1], i)
                                          : terms_.record(join.outputs[0].type, rows)};
      for (const NodeId step : link->steps) passage.pass(terms_, program_.nodes[step]);
      const TermId key = substitute(terms_, later.key, {{later.row, passage.item}});
      if (terms_[key].parameters == 1U << i && is_harmless(terms_, key)) {
        return KeyOrigin{{link->join, i}, rows[i], key};
      }
    }
    return std::nullopt;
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
    for (Input& input : sieve.inputs) input.lifetime = lifetime_for(program_[input.from].delivery);
    for (const KeyOrigin& origin : {planned.rows, planned.keys}) {
      sieve.functions.push_back(
          spell_term(program_, terms_, {origin.row}, origin.key, sieve.range));
    }
  }

  Program& program_;
  const JoinChains chains_;
  Terms terms_;
  std::vector<Planned> planned_;
};

}  // namespace

void sieve_joins(Program& program) {
  Siever(program).run();
  tidy(program);
}

}  // namespace frozen
