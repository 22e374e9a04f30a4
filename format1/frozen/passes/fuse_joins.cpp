#include "format1/frozen/passes/fuse_joins.h"

#include <algorithm>
#include <bit>
#include <map>

#include "format1/frozen/analysis/families.h"
#include "format1/frozen/passes/conversions.h"
#include "format1/frozen/passes/edit.h"
#include "format1/frozen/passes/join_query.h"
#include "format1/frozen/passes/spell_term.h"

namespace frozen {
namespace {

class Fuser {
 public:
  Fuser(Program& program, Terms& terms, JoinQuery query, NodeId last)
      : program_(program),
        terms_(terms),
        query_(std::move(query)),
        last_(last),
        range_(program.nodes[last].range),
        nothing_(terms.record(program.types.unit(), {})) {}

  void run() {
    merge_variables();
    std::vector<FunctionId> functions;
    for (size_t relation = 0; relation < query_.rows.size(); ++relation) {
      functions.push_back(closure({query_.rows[relation]}, variables_of(relation)));
    }
    for (const TermId test : query_.tests) {
      if (filter_inputs(test)) continue;
      const FunctionId early = test_of_variables(test);
      if (early && functions.size() < 2 * kMaxQuerySize) functions.push_back(early);
    }
    add_multi_join(std::move(functions));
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

  // Variables of just the same relations are looked up together, as one tuple.
  void merge_variables() {
    std::map<uint32_t, size_t> numbers;
    for (const JoinQuery::Variable& variable : query_.variables) {
      const auto [at, added] = numbers.try_emplace(relations_of(variable), merged_.size());
      if (added) merged_.emplace_back();
      merged_[at->second].push_back(variable);
    }
  }

  TermId value_in(size_t relation, const std::vector<JoinQuery::Variable>& merged) {
    if (!merged[0][relation]) return nothing_;
    std::vector<TermId> fields;
    fields.reserve(merged.size());
    for (const JoinQuery::Variable& variable : merged) fields.push_back(variable[relation]);
    return fields.size() == 1 ? fields[0] : tuple(fields);
  }

  TermId variables_of(size_t relation) {
    std::vector<TermId> values;
    values.reserve(merged_.size());
    for (const auto& merged : merged_) values.push_back(value_in(relation, merged));
    return tuple(values);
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

  // None if the test reads more of the rows than their variables.
  FunctionId test_of_variables(TermId test) {
    std::vector<TermId> parameters;
    std::map<TermId, TermId> named;
    for (const auto& merged : merged_) {
      const size_t relation = std::countr_zero(relations_of(merged[0]));
      const TermId parameter = terms_.parameter(kMaxQuerySize + parameters.size(),
                                                terms_[value_in(relation, merged)].type);
      parameters.push_back(parameter);
      for (uint32_t i = 0; i < merged.size(); ++i) {
        for (const TermId term : merged[i]) {
          if (term) named[term] = merged.size() == 1 ? parameter : terms_.field(parameter, i);
        }
      }
    }
    const TermId body = substitute(terms_, test, named);
    if (terms_[body].parameters % (1U << kMaxQuerySize) != 0) return {};
    for (uint32_t i = 0; i < parameters.size(); ++i) {
      if (terms_.reads(body, kMaxQuerySize + i)) continue;
      parameters[i] = terms_.parameter(kMaxQuerySize + i, terms_[nothing_].type);
    }
    return closure(parameters, body);
  }

  void add_multi_join(std::vector<FunctionId> functions) {
    std::vector<Input> inputs;
    for (const Port port : query_.relations) {
      inputs.push_back(program_.nodes[port.node].inputs[port.index]);
    }
    const NodeId id = insert_before(program_, {last_, 0}, Op::MultiJoin);
    Node& node = program_.nodes[id];
    node.inputs = std::move(inputs);
    node.functions = std::move(functions);
    node.outputs = {{terms_[tuple(query_.rows)].type, program_[{last_, 0}].delivery}};
    program_.nodes[last_].inputs = {{{id, 0}}};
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
  }

  Program& program_;
  Terms& terms_;
  const JoinQuery query_;
  const NodeId last_;
  const SourceRange range_;
  const TermId nothing_;
  std::vector<std::vector<JoinQuery::Variable>> merged_;
};

}  // namespace

void fuse_joins(Program& program) {
  program.types.get(TypeKind::Bool);  // For the types of conditions.
  const JoinChains chains(program);
  Terms terms(program);
  std::vector<std::pair<NodeId, JoinQuery>> queries;
  NodeMap<bool> covered(program.nodes.size());
  for (size_t index = program.nodes.size(); index-- > 0;) {
    const NodeId id(index);
    if (covered[id] || !chains.is_plain_join(id) || !is_join(program.nodes[id].op)) continue;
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

}  // namespace frozen
