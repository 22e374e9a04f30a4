#include "compiler/passes/fuse_joins.h"

#include <algorithm>
#include <bit>
#include <map>

#include "compiler/passes/conversions.h"
#include "compiler/passes/desugar.h"
#include "compiler/passes/edit.h"
#include "compiler/passes/join_query.h"
#include "compiler/passes/spell_term.h"

namespace hfc {
namespace {

class Fuser {
 public:
  Fuser(Program& program, Terms& terms, JoinQuery query, NodeId last)
      : program_(program),
        terms_(terms),
        query_(std::move(query)),
        last_(last),
        range_(program.nodes[last].range) {}

  void run() {
    JoinShape shape = {.method = JoinShape::Method::Intersect};
    find_columns(shape);
    for (const TermId test : query_.tests) {
      if (!filter_inputs(test)) test_early(shape, test);
    }
    add_intersection(std::move(shape));
    finish_matches();
    for (const NodeId id : query_.inner) bypass(program_.nodes[id]);
  }

 private:
  FunctionId closure(const std::vector<TermId>& parameters, TermId body) {
    return spell_term(program_, terms_, parameters, body, range_);
  }
  TermId tuple(const std::vector<TermId>& fields) {
    std::vector<TypeId> types;
    types.reserve(fields.size());
    for (const TermId field : fields) types.push_back(terms_[field].type);
    return terms_.record(program_.types.tuple(std::move(types)), fields);
  }

  // Makes a class of each variable. A term that is no column of its row is computed.
  void find_columns(JoinShape& shape) {
    shape.equal.resize(query_.variables.size());
    std::vector<std::vector<TermId>> computed(query_.rows.size());
    for (uint32_t input = 0; input < query_.rows.size(); ++input) {
      const std::vector<TermId> own = column_terms(terms_, query_.rows[input]);
      for (uint32_t index = 0; index < own.size(); ++index) shape.result.push_back({input, index});
      for (size_t v = 0; v < query_.variables.size(); ++v) {
        const TermId term = query_.variables[v][input];
        if (!term) continue;
        size_t index = std::ranges::find(own, term) - own.begin();
        if (index == own.size()) {
          index += computed[input].size();
          computed[input].push_back(term);
        }
        shape.equal[v].push_back({input, static_cast<uint32_t>(index)});
      }
    }
    if (std::ranges::all_of(computed, &std::vector<TermId>::empty)) return;
    for (size_t input = 0; input < computed.size(); ++input) {
      shape.computed.push_back(closure({query_.rows[input]}, tuple(computed[input])));
    }
  }

  // Puts the test before each input that can decide it alone. Gives whether there is one.
  bool filter_inputs(TermId test) {
    bool decided = false;
    for (size_t relation = 0; relation < query_.rows.size(); ++relation) {
      std::map<TermId, TermId> own;
      for (const JoinQuery::Variable& variable : query_.variables) {
        for (const TermId term : variable) {
          if (term && variable[relation]) own[term] = variable[relation];
        }
      }
      const TermId local = substitute(terms_, test, own);
      if (terms_[local].parameters != 1U << relation) continue;
      const Port port = before_unique(program_, query_.relations[relation]);
      const FunctionId passes = closure({query_.rows[relation]}, local);
      program_.nodes[insert_before(program_, port, Op::Filter)].functions = {passes};
      decided = true;
    }
    return decided;
  }

  // Makes a condition of the test, unless it reads more of the rows than their variables.
  void test_early(JoinShape& shape, TermId test) {
    std::vector<TermId> all;
    std::map<TermId, TermId> named;
    for (const JoinQuery::Variable& variable : query_.variables) {
      const TypeId type = terms_[variable[std::countr_zero(relations_of(variable))]].type;
      all.push_back(terms_.parameter(kMaxQuerySize + all.size(), type));
      for (const TermId term : variable) {
        if (term) named[term] = all.back();
      }
    }
    const TermId body = substitute(terms_, test, named);
    if (terms_[body].parameters % (1U << kMaxQuerySize) != 0) return;
    std::vector<TermId> parameters;
    JoinColumns columns;
    for (uint32_t v = 0; v < all.size(); ++v) {
      if (!terms_.reads(body, kMaxQuerySize + v)) continue;
      parameters.push_back(all[v]);
      columns.push_back(shape.equal[v][0]);
    }
    shape.conditions.push_back({closure(parameters, body), std::move(columns)});
  }

  void add_intersection(JoinShape shape) {
    std::vector<Input> inputs;
    for (const Port port : query_.relations) {
      inputs.push_back(program_.nodes[port.node].inputs[port.index]);
    }
    const NodeId id = insert_before(program_, {last_, 0}, Op::Equijoin);
    Node& node = program_.nodes[id];
    Node& last = program_.nodes[last_];
    node.inputs = std::move(inputs);
    node.join = std::move(shape);
    node.written = last.written;
    node.outputs = last.outputs;
    node.outputs[0].type = terms_[tuple(query_.rows)].type;
    last.inputs = {{{id, 0}}};
    bypass(last);
  }

  // The last join becomes what makes its own item from a match.
  void finish_matches() {
    const TermId match = terms_.parameter(kMaxQuerySize, terms_[tuple(query_.rows)].type);
    std::map<TermId, TermId> rows;
    for (uint32_t i = 0; i < query_.rows.size(); ++i) rows[query_.rows[i]] = terms_.field(match, i);
    const auto of_match = [&](TermId term) {
      return closure({match}, substitute(terms_, term, rows));
    };
    for (const TermId condition : query_.result.conditions) {
      if (condition == terms_.boolean(true)) continue;
      const FunctionId passes = of_match(condition);
      program_.nodes[insert_before(program_, {last_, 0}, Op::Filter)].functions = {passes};
    }
    NodeId map = last_;
    if (query_.makes_set) {
      map = insert_before(program_, {last_, 0}, Op::Map);
      program_.nodes[map].outputs = program_.nodes[last_].outputs;
      program_.nodes[last_].op = Op::Unique;
      program_.nodes[last_].inputs[0].lifetime = lifetime_for(program_[{last_, 0}].delivery);
    }
    program_.nodes[map].op = Op::Map;
    program_.nodes[map].functions = {of_match(query_.result.item)};
    spell_projection(program_, map);
  }

  Program& program_;
  Terms& terms_;
  const JoinQuery query_;
  const NodeId last_;
  const SourceRange range_;
};

}  // namespace

void fuse_joins(Program& program) {
  program.types.get(TypeKind::Bool);  // For the types of conditions.
  const JoinChains chains(program, JoinChains::Weights::Any);
  Terms terms(program);
  std::vector<std::pair<NodeId, JoinQuery>> queries;
  NodeMap<bool> covered(program.nodes.size());
  for (size_t index = program.nodes.size(); index-- > 0;) {
    const NodeId id(index);
    if (covered[id] || !chains.is_plain_join(id) || !is_lookup_join(program.nodes[id])) continue;
    std::optional<JoinQuery> query = entangled_query(chains, terms, id);
    const auto is_taken = [&](NodeId inner) { return inner == id || covered[inner]; };
    if (!query || std::ranges::any_of(query->inner, is_taken)) continue;
    covered[id] = true;
    for (const NodeId inner : query->inner) covered[inner] = true;
    queries.emplace_back(id, std::move(*query));
  }
  for (auto& [last, query] : queries) Fuser(program, terms, std::move(query), last).run();
  tidy(program);
}

}  // namespace hfc
