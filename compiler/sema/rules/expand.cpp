#include "compiler/sema/rules/expand.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/sema/rules/body.h"
#include "compiler/sema/rules/recursion.h"

namespace hfc::sema {
namespace rules {
namespace {

using Kind = ast::Expr::Kind;

constexpr size_t kMostPremises = 256;

// Of a file or a flow.
Streams streams_of(const auto& body, const auto&... inputs) {
  Streams all;
  for (const ast::Relation& relation : body.relations)
    all.emplace(relation.name.text, StreamShape{&relation, relation.fields.types.size()});
  for (const ast::Rule& rule : body.rules)
    all.emplace(rule.name.text, StreamShape{nullptr, rule.head.size()});
  for (const ast::Pipeline& pipeline : body.pipelines)
    all.emplace(pipeline.name.text, StreamShape());
  const auto add = [&](const auto& named) { all.emplace(named.name.text, StreamShape()); };
  (llvm::for_each(inputs, add), ...);
  all.erase("");
  return all;
}

// What a head has in each column: "" for a value, and else the aggregate's name.
NameList aggregates_of(const Clause& clause) {
  NameList names;
  for (const auto [column, aggregates] : llvm::zip(clause.rule->head, clause.aggregated))
    names.push_back(aggregates ? column.path.last().text : "");
  return names;
}

// As the n of `top(n, x)` is.
bool is_constant_argument(const ast::Expr& aggregate, size_t index) {
  const std::string& name = aggregate.path.last().text;
  return index == 0 && (name == "top" || name == "bottom" || name == "quantile");
}

std::string merged_name(const std::string& relation) { return relation + " merged"; }
std::string unsettled_name(const std::string& relation) { return relation + " so far"; }

// The pipelines of one relation. Its rules feed a union.
class RelationWriter {
 public:
  RelationWriter(ast::Name name, StreamShape shape, const std::vector<Clause>& clauses,
                 bool is_recursive, std::vector<ast::Pipeline>& pipelines)
      : name_(std::move(name)),
        make_{name_.range},
        declared_(shape.declared),
        clauses_(clauses),
        aggregates_(clauses.empty() ? NameList(shape.arity.value_or(0))
                                    : aggregates_of(clauses[0])),
        merges_(is_recursive && has_aggregates()),
        pipelines_(pipelines) {
    for (size_t i = 0; i < aggregates_.size(); ++i) {
      columns_.push_back(fmt::format("column{}", i));
      (aggregates_[i].empty() ? keys_ : results_).push_back(columns_.back());
    }
  }

  void run() {
    ast::Expr facts = {Kind::List, make_.at};
    for (const Clause& clause : clauses_) {
      clause.rule->body.empty() ? facts.args.push_back(head_of(clause)) : write_rule(clause);
    }
    if (!facts.args.empty() || clauses_.empty()) {
      add({}, {make_.op("repeat_iter", {std::move(facts)}), make_.stream(entry())});
    }
    ast::Stage all = make_.op("union");
    all.subject = fmt::format("a row of `{}`", name_.text);
    if (merges_) return write_merge(std::move(all));
    std::vector stages = {std::move(all)};
    has_aggregates() ? add_aggregation(stages) : add_set(stages);
    add(name_, std::move(stages));
  }

 private:
  bool has_aggregates() const {
    return llvm::any_of(aggregates_, [](auto& name) { return !name.empty(); });
  }
  std::string entry() const { return merges_ ? merged_name(name_.text) : name_.text; }

  void add(ast::Name name, std::vector<ast::Stage> stages) {
    if (name.text == name_.text) stages.back().label = fmt::format("the relation `{}`", name.text);
    pipelines_.push_back({std::move(name), std::move(stages),
                          clauses_.empty() ? std::nullopt : clauses_[0].rule->part, name_.text});
  }

  // A value of a declared column has that type.
  ast::Expr typed(const ast::Expr& value, size_t column) const {
    if (declared_ == nullptr) return value;
    return {.kind = Kind::Typed,
            .range = value.range,
            .args = {value},
            .type = declared_->fields.types[column]};
  }

  // The row or, with aggregates, a pair of the other columns and their arguments.
  ast::Expr head_of(const Clause& clause) const {
    const Syntax make = {clause.rule->name.range};
    std::vector<ast::Expr> keys, arguments;
    for (size_t i = 0; i < aggregates_.size(); ++i) {
      const ast::Expr& column = clause.rule->head[i];
      if (aggregates_[i].empty()) keys.push_back(typed(column, i));
      for (size_t at = 0; !aggregates_[i].empty() && at < column.args.size(); ++at) {
        if (is_constant_argument(column, at)) continue;
        arguments.push_back(merges_ ? make.call({aggregates_[i] == "min" ? "Min" : "Max", "new"},
                                                {typed(clause.revealed(column.args[at]), i)})
                                    : column.args[at]);
      }
    }
    if (!has_aggregates()) return make.tuple(std::move(keys));
    return make.tuple({make.tuple(std::move(keys)), make.tuple(std::move(arguments))});
  }

  void write_rule(const Clause& clause) {
    const Syntax make = {clause.rule->name.range};
    Matches matches = write_body(clause, pipelines_);
    matches.pipeline.stages.push_back(
        make.op("map", make.binders(matches.variables), head_of(clause)));
    trust(matches.pipeline.stages.back(), clause);
    matches.pipeline.stages.push_back(make.stream(entry()));
    pipelines_.push_back(std::move(matches.pipeline));
  }

  // From the variables for its columns, of which the aggregates' may be lattice values.
  ast::Expr row(bool keeps_lattices = false) const {
    std::vector<ast::Expr> values;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const Syntax make = {declared_ != nullptr ? declared_->fields.labels[i].range : make_.at};
      const ast::Expr value = make.name(columns_[i]);
      values.push_back(!merges_ || aggregates_[i].empty() ? typed(value, i)
                       : keeps_lattices                   ? value
                                                          : make.method(value, "reveal"));
    }
    if (declared_ == nullptr) return make_.tuple(std::move(values));
    return {.kind = Kind::Row,
            .range = make_.at,
            .args = std::move(values),
            .labels = declared_->fields.labels};
  }

  void add_set(std::vector<ast::Stage>& stages) const {
    if (declared_ != nullptr) stages.push_back(make_.op("map", make_.binders(columns_), row()));
    stages.push_back(make_.op("unique"));
  }

  void add_aggregation(std::vector<ast::Stage>& stages) const {
    NameList arguments;
    std::vector<ast::Expr> calls;
    for (size_t i = 0; i < aggregates_.size(); ++i) {
      if (aggregates_[i].empty()) continue;
      ast::Expr& call = calls.emplace_back(clauses_[0].rule->head[i]);
      for (size_t at = 0; at < call.args.size(); ++at) {
        if (is_constant_argument(call, at)) continue;
        arguments.push_back(fmt::format("argument{}", arguments.size()));
        call.args[at] = Syntax{call.args[at].range}.name(arguments.back());
      }
    }
    const ast::Pattern taken = make_.binders(arguments), given = make_.binders(results_);
    const ast::Expr formula = make_.tuple(std::move(calls));
    // With no other column there is one group, even of no rows.
    stages.push_back(keys_.empty()
                         ? make_.op("aggregate", make_.pair(make_.binder(""), taken), formula)
                         : make_.op("aggregate_keyed", taken, formula));
    stages.push_back(
        make_.op("map", keys_.empty() ? given : make_.pair(make_.binders(keys_), given), row()));
  }

  // Within its cycle, rules see each value that the merge has on its way.
  void write_merge(ast::Stage all) {
    add({entry()}, {std::move(all), make_.op("lattice_merge_keyed")});
    const ast::Pattern pair = make_.pair(make_.binders(keys_), make_.binders(results_));
    add({unsettled_name(name_.text)}, {make_.stream(entry()), make_.op("map", pair, row(true))});
    ast::Stage settled = make_.op("map", pair, row());
    settled.attributes = {make_.attribute("allow", "unread_stream")};
    add(name_, {make_.stream(entry()), std::move(settled)});
  }

  const ast::Name name_;
  const Syntax make_;
  const ast::Relation* const declared_;
  const std::vector<Clause>& clauses_;
  const NameList aggregates_;
  const bool merges_;
  NameList columns_, keys_, results_;
  std::vector<ast::Pipeline>& pipelines_;
};

bool fits_relation(const ast::Rule& rule, const StreamShape& shape, Reporter& reporter) {
  if (rule.body.size() > kMostPremises) {
    reporter.too_large(rule.name.range,
                       fmt::format("a rule has at most {} premises", kMostPremises));
  }
  if (rule.head.size() == shape.arity) return true;
  reporter.report(diag::kArgumentCount, rule.name.range,
                  fmt::format("`{}` has {}, not {}", rule.name.text,
                              count_of(shape.arity.value_or(0), "column"), rule.head.size()));
  return false;
}

bool aggregates_alike(const Clause& first, const Clause& other, Reporter& reporter) {
  bool alike = aggregates_of(first) == aggregates_of(other);
  for (size_t i = 0; alike && i < first.aggregated.size(); ++i) {
    const ast::Expr &a = first.rule->head[i], &b = other.rule->head[i];
    if (!first.aggregated[i]) continue;
    alike = a.args.size() == b.args.size();
    if (!alike || a.args.empty() || !is_constant_argument(a, 0)) continue;
    const ast::Expr &n = a.args[0], &m = b.args[0];
    alike =
        &a == &b ||
        (bare_name(n) != nullptr && bare_name(m) != nullptr && *bare_name(n) == *bare_name(m)) ||
        (n.kind == Kind::Literal && m.kind == Kind::Literal &&
         n.literal.magnitude == m.literal.magnitude && n.literal.real == m.literal.real);
  }
  if (alike) return true;
  reporter
      .report(diag::kBadRule, other.rule->name.range,
              fmt::format("the rules of `{}` must have the same aggregates in the same places",
                          other.rule->name.text))
      .note(first.rule->name.range, "the first one is here");
  return false;
}

// `body` is a file or a flow.
void expand(auto& body, const Surroundings& around, Reporter& reporter) {
  const size_t errors_before = reporter.error_count();
  const Streams& own = around.own_streams;
  Definitions relations;
  std::vector<ast::Name> names;
  for (const ast::Relation& declared : body.relations) {
    names.push_back(declared.name);
    relations[declared.name.text];
  }
  require_distinct(reporter, names);
  for (const ast::Rule& rule : body.rules) {
    if (!relations.contains(rule.name.text)) names.push_back(rule.name);
    std::vector<Clause>& all = relations[rule.name.text];
    if (!fits_relation(rule, own.at(rule.name.text), reporter)) continue;
    std::optional<Clause> clause = resolve(rule, around, reporter);
    if (clause && (all.empty() || aggregates_alike(all[0], *clause, reporter)))
      all.push_back(std::move(*clause));
  }
  if (reporter.error_count() != errors_before) return;
  const std::map<std::string, size_t> cycles = check_recursion(relations, reporter);
  if (reporter.error_count() != errors_before) return;

  for (const auto& [name, cycle] : cycles) {
    for (Clause& clause : relations.at(name)) {
      for (Atom& atom : clause.atoms) {
        std::string& read = atom.stream.text;
        if (cycles.contains(read) && cycles.at(read) == cycle &&
            llvm::is_contained(relations.at(read)[0].aggregated, true)) {
          read = unsettled_name(read);
        }
      }
    }
  }
  for (const ast::Name& name : names) {
    RelationWriter(name, own.at(name.text), relations.at(name.text), cycles.contains(name.text),
                   body.pipelines)
        .run();
  }
}

}  // namespace
}  // namespace rules

void expand_rules(std::deque<Module>& modules, Reporter& reporter) {
  rules::StreamsByFile streams;
  for (const Module& module : modules) {
    const ast::File& file = module.file;
    streams[&module] = &module == &modules.front()
                           ? rules::streams_of(file, file.tables, file.inputs)
                           : rules::streams_of(file, file.tables);
  }
  for (Module& module : modules) {
    rules::expand(module.file, {module, streams, streams.at(&module)}, reporter);
    for (ast::Flow& flow : module.file.flows)
      rules::expand(flow, {module, streams, rules::streams_of(flow, flow.inputs), &flow}, reporter);
  }
}

}  // namespace hfc::sema
