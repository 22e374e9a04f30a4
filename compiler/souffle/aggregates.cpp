#include "compiler/souffle/aggregates.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetOperations.h>

#include "compiler/souffle/alternatives.h"

namespace hfc::souffle {
namespace {

using enum Formula::Kind;

Variables common(Variables a, const Variables& b) {
  std::erase_if(a, [&](const std::string& name) { return !b.contains(name); });
  return a;
}

// Those that it could take from outside. What it adds up is its own, if its body gives that a
// value.
Variables open_variables(const DatalogTerm& term);

Variables open_variables(const Formula& formula) {
  Variables found;
  for (const DatalogTerm& arg : formula.args) found.merge(open_variables(arg));
  for (const Formula& part : formula.parts) found.merge(open_variables(part));
  return found;
}

Variables open_variables(const DatalogTerm& term) {
  if (term.kind == DatalogTerm::Kind::Variable) return {term.text};
  Variables found;
  for (const DatalogTerm& arg : term.args) found.merge(open_variables(arg));
  if (term.kind != DatalogTerm::Kind::Aggregate) return found;
  const std::vector<Literals> bodies = alternatives(term.body[0]);
  const Variables own = bodies.empty() ? found : common(found, grounded(bodies[0]));
  found.merge(open_variables(term.body[0]));
  llvm::set_subtract(found, own);
  return found;
}

class AggregateMover {
 public:
  AggregateMover(Formula head, Literals body, MadeUp& names)
      : head_(std::move(head)), body_(std::move(body)), names_(names) {}

  std::vector<Clause> run() && {
    take_from(head_);
    for (Formula& literal : body_) take_from(literal);
    if (pending_.empty()) return {};
    outside_ = variables_of(head_);
    for (const Formula& literal : body_) outside_.merge(variables_of(literal));
    witnesses_ = outside_;
    llvm::set_subtract(witnesses_, grounded_but_by(nullptr));
    for (Pending& each : pending_)
      each.keys = common(open_variables(each.aggregate), grounded_but_by(&each));
    while (!pending_.empty()) {
      const auto next =
          llvm::find_if(pending_, [known = grounded(all(), results_)](const Pending& each) {
            return std::ranges::includes(known, each.keys);
          });
      if (next == pending_.end())
        fail(pending_[0].aggregate.range, "these aggregates need each other's results");
      move_out(*next);
      pending_.erase(next);
    }
    clauses_.push_back({head_, {And, head_.range, "", {}, all()}});
    return std::move(clauses_);
  }

 private:
  struct Pending {
    DatalogTerm result, aggregate;
    Variables keys = {};  // The rule's variables that it reads.
  };

  void take_from(Formula& formula) {
    for (DatalogTerm& arg : formula.args) take_from(arg);
    for (Formula& part : formula.parts) take_from(part);
  }
  void take_from(DatalogTerm& term) {
    if (term.kind != DatalogTerm::Kind::Aggregate) {
      for (DatalogTerm& arg : term.args) take_from(arg);
      return;
    }
    const DatalogTerm result = names_.variable(term.text, term.range);
    pending_.push_back({result, std::exchange(term, result)});
  }

  Literals all() const {
    Literals literals = body_;
    llvm::append_range(literals, lookups_);
    return literals;
  }

  Variables grounded_but_by(const Pending* except) const {
    Variables known;
    for (const Pending& each : pending_) {
      if (&each == except) continue;
      known.insert(each.result.text);
      if (except != nullptr) known.merge(common(variables_of(each.aggregate), witnesses_));
    }
    return grounded(body_, std::move(known));
  }

  static std::vector<DatalogTerm> terms_for(const Variables& names, SourceRange at) {
    std::vector<DatalogTerm> terms;
    for (const std::string& name : names) terms.push_back(variable(name, at));
    return terms;
  }

  // A relation of the values that the rule has for the keys. It is made from as few atoms as will
  // do, since any that is recursive would make the aggregate so.
  Formula context_of(const Pending& pending) {
    Literals needed = body_;
    for (const bool only_recursive : {true, false}) {
      for (size_t i = needed.size(); i-- > 0;) {
        const Formula& atom = needed[i].kind == Not ? needed[i].parts[0] : needed[i];
        if (atom.kind != Atom || (only_recursive && atom.name != head_.name)) continue;
        Literals fewer = needed;
        fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
        if (std::ranges::includes(grounded(fewer), pending.keys)) needed = std::move(fewer);
      }
    }
    const bool needs_results = !std::ranges::includes(grounded(needed), pending.keys);
    const Variables known = grounded(needed, needs_results ? results_ : Variables());
    std::erase_if(needed, [&](const Formula& each) {
      return each.kind != Atom && !std::ranges::includes(known, variables_of(each));
    });
    for (Formula& atom : needed) {
      for (DatalogTerm& arg : atom.args) {
        if (!std::ranges::includes(known, variables_of(arg)))
          arg = {DatalogTerm::Kind::Blank, arg.range};
      }
    }
    if (needs_results) llvm::append_range(needed, lookups_);
    const SourceRange at = pending.aggregate.range;
    Formula context = names_.relation(head_.name + " keys", terms_for(pending.keys, at), at);
    clauses_.push_back({context, {And, at, "", {}, std::move(needed)}});
    return context;
  }

  void move_out(const Pending& pending) {
    const DatalogTerm& aggregate = pending.aggregate;
    const SourceRange at = aggregate.range;
    const bool is_extreme = aggregate.text == "min" || aggregate.text == "max";
    const std::vector<Literals> bodies = alternatives(aggregate.body[0]);
    if (bodies.size() > 1 && !is_extreme)
      refuse(at, fmt::format("a disjunction in `{}`", aggregate.text));
    Formula body = {And, at, "", {}, aggregate.body};
    if (llvm::any_of(bodies, [&](const Literals& each) {
          return !std::ranges::includes(grounded(each), pending.keys);
        }))
      body.parts.push_back(context_of(pending));

    std::vector<DatalogTerm> columns = terms_for(pending.keys, at);
    columns.push_back({DatalogTerm::Kind::Summary, at, aggregate.text, aggregate.args});
    Formula atom = names_.relation(head_.name + " " + aggregate.text, std::move(columns), at);
    clauses_.push_back({atom, std::move(body)});

    // Counts and sums are made in more bits than a word has.
    atom.args.back() = is_extreme ? pending.result : names_.variable("wide", at);
    Formula found = {And, at, "", {}, {atom}};
    if (!is_extreme)
      found.parts.push_back(
          equality(pending.result, {DatalogTerm::Kind::Functor, at, "narrow", {atom.args.back()}}));
    if (!pending.keys.empty() && (aggregate.text == "count" || aggregate.text == "sum")) {
      atom.args.back() = {DatalogTerm::Kind::Blank, at};
      const Formula none = {
          And,
          at,
          "",
          {},
          {negation(atom), equality(pending.result, {DatalogTerm::Kind::Integer, at, "0"})}};
      found = {Or, at, "", {}, {found, none}};
    }
    lookups_.push_back(std::move(found));
    results_.insert(pending.result.text);
    add_witnesses(pending, is_extreme);
  }

  // Variables that only the aggregate gives a value have those of the rows that reach its result.
  void add_witnesses(const Pending& pending, bool is_extreme) {
    Variables shown = common(variables_of(pending.aggregate), witnesses_);
    llvm::set_subtract(shown, pending.keys);
    if (shown.empty()) return;
    if (!is_extreme) {
      refuse(pending.aggregate.range,
             fmt::format("a witness, `{}`, of `{}`", *shown.begin(), pending.aggregate.text));
    }
    DatalogTerm copy = pending.aggregate;
    walk_term(copy, kIgnore, [&](DatalogTerm& term) {
      if (term.kind == DatalogTerm::Kind::Variable && !shown.contains(term.text) &&
          !pending.keys.contains(term.text))
        term.text += " of " + pending.result.text;
    });
    lookups_.push_back(
        {And, copy.range, "", {}, {copy.body[0], equality(pending.result, copy.args[0])}});
    results_.merge(shown);
  }

  Formula head_;
  Literals body_;
  MadeUp& names_;
  std::vector<Pending> pending_;
  Variables outside_, witnesses_;
  // Of the aggregates that have been moved: how the rule gets their results, and those.
  std::vector<Formula> lookups_;
  Variables results_;
  std::vector<Clause> clauses_;
};

}  // namespace

DatalogTerm MadeUp::variable(const std::string& role, SourceRange at) {
  return souffle::variable(fmt::format("{} {}", role, ++count_), at);
}

Formula MadeUp::relation(const std::string& role, std::vector<DatalogTerm> args, SourceRange at) {
  const std::string name = fmt::format("{} #{}", role, ++count_);
  program_.relations.push_back(
      {.name = name, .range = at, .fields = std::vector<Field>(args.size()), .is_made_up = true});
  return {Atom, at, name, std::move(args)};
}

std::vector<Clause> move_aggregates_out(Formula head, Literals body, MadeUp& names) {
  return AggregateMover(std::move(head), std::move(body), names).run();
}

}  // namespace hfc::souffle
