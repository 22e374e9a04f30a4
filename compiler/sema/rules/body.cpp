#include "compiler/sema/rules/body.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace hfc::sema::rules {
namespace {

using Kind = ast::Expr::Kind;

template <class T, class Test>
std::optional<T> take_first(std::vector<T>& all, const Test& test) {
  const auto found = std::ranges::find_if(all, test);
  if (found == all.end()) return std::nullopt;
  T taken = std::move(*found);
  all.erase(found);
  return taken;
}

ast::Pattern pattern_of(const Atom& atom) {
  const Syntax make = {atom.stream.range};
  if (atom.shape.arity && atom.shape.declared == nullptr) return make.binders(atom.columns);
  ast::Pattern row = {.kind = ast::Pattern::Kind::Row,
                      .range = make.at,
                      .path = {{atom.stream}},
                      .labels = atom.labels};
  for (const std::string& column : atom.columns) row.parts.push_back(make.binder(column));
  if (atom.is_open) row.parts.push_back({ast::Pattern::Kind::Rest, make.at});
  if (atom.whole_row.empty()) return row;
  ast::Pattern whole = make.binder(atom.whole_row);
  whole.parts = {std::move(row)};
  return whole;
}

NameList variables_of(const Atom& atom) {
  NameList all = atom.columns;
  all.push_back(atom.whole_row);
  std::erase(all, "");
  return all;
}

class BodyWriter {
 public:
  BodyWriter(Clause clause, std::vector<ast::Pipeline>& pipelines)
      : left_(std::move(clause)), pipelines_(pipelines), open_(new_pipeline()) {}

  Matches run() && {
    while (test(true) || join(true) || cross() || test(false) || join(false) || let()) continue;
    start();
    if (left_.counts_matches) open_.stages.push_back(Syntax{left_.rule->name.range}.op("unique"));
    return {std::move(open_), std::move(row_)};
  }

 private:
  // A column of an atom, and the value from the rows so far that it must have.
  struct Key {
    std::string column;
    ast::Expr value;
  };

  ast::Pipeline new_pipeline() const {
    return {.part = left_.rule->part, .relation = left_.rule->name.text};
  }
  NameSet bound() const { return {row_.begin(), row_.end()}; }
  bool is_ready(const ast::Expr& expr) const {
    return std::ranges::includes(bound(), left_.reads(expr));
  }

  // A body that has had no atom yet has one match.
  void start() {
    if (!open_.stages.empty()) return;
    const Syntax make = {left_.rule->name.range};
    open_.stages.push_back(
        make.op("repeat_iter", {{Kind::List, make.at, {{Kind::Tuple, make.at}}}}));
  }

  // Those that the head or a premise that is left has.
  NameList still_needed(NameList names) const {
    if (left_.counts_matches) return names;
    NameSet needed;
    for (const ast::Expr& column : left_.rule->head) needed.merge(left_.reads(column));
    for (const Atom& atom : left_.atoms) needed.insert(atom.columns.begin(), atom.columns.end());
    for (const Atom& atom : left_.negations) {
      for (const ast::Expr& value : atom.values) needed.merge(left_.reads(value));
    }
    for (const ast::Expr& condition : left_.conditions) needed.merge(left_.reads(condition));
    for (const ast::Premise& let : left_.lets) {
      needed.merge(left_.reads(let.value));
      needed.merge(left_.binds(let));
    }
    std::erase_if(names, [&](const std::string& name) { return !needed.contains(name); });
    return names;
  }

  bool test(bool only_harmless) {
    if (open_.stages.empty() && !left_.atoms.empty()) return false;
    const auto is_due = [&](const ast::Expr& expr) {
      return is_ready(expr) && (!only_harmless || is_harmless(expr));
    };
    if (const std::optional<ast::Expr> condition = take_first(left_.conditions, is_due)) {
      const Syntax make = {condition->range};
      start();
      open_.stages.push_back(make.op("filter", make.binders(row_), left_.revealed(*condition)));
      trust(open_.stages.back(), left_);
      return true;
    }
    const std::optional<Atom> atom = take_first(
        left_.negations, [&](const Atom& each) { return llvm::all_of(each.values, is_due); });
    if (atom) negate(*atom);
    return atom.has_value();
  }

  // If the condition is `column == value`, and the variables that are `known` give the value.
  std::optional<Key> as_key(const ast::Expr& condition, const Atom& atom,
                            const NameSet& known) const {
    if (condition.kind != Kind::Binary || condition.op.text != "==") return std::nullopt;
    for (const size_t side : {0, 1}) {
      const std::string* const column = bare_name(condition.args[side]);
      const NameSet reads = left_.reads(condition.args[1 - side]);
      if (column != nullptr && llvm::is_contained(atom.columns, *column) &&
          !known.contains(*column) && !reads.empty() && std::ranges::includes(known, reads)) {
        return Key{*column, condition.args[1 - side]};
      }
    }
    return std::nullopt;
  }

  bool is_linked(const Atom& atom, const NameSet& known, bool only_harmless) const {
    return llvm::any_of(atom.columns,
                        [&](const std::string& each) { return known.contains(each); }) ||
           llvm::any_of(left_.conditions, [&](const ast::Expr& condition) {
             return as_key(condition, atom, known) && (!only_harmless || is_harmless(condition));
           });
  }

  NameSet with_lets(NameSet known) const {
    for (size_t before = SIZE_MAX; std::exchange(before, known.size()) != known.size();) {
      for (const ast::Premise& let : left_.lets) {
        if (std::ranges::includes(known, left_.reads(let.value))) known.merge(left_.binds(let));
      }
    }
    return known;
  }

  bool join(bool only_harmless) {
    const std::optional<Atom> atom = take_first(
        left_.atoms, [&](const Atom& each) { return is_linked(each, bound(), only_harmless); });
    if (atom) add_atom(*atom, only_harmless);
    return atom.has_value();
  }

  // Takes an atom that nothing leads to: if there is one, an atom from which values are computed
  // for others.
  bool cross() {
    const auto leads_on = [&](const NameSet& known, const Atom* except) {
      return llvm::any_of(left_.atoms, [&, all = with_lets(known)](const Atom& each) {
        return &each != except && is_linked(each, all, false);
      });
    };
    if (left_.atoms.empty() || (!open_.stages.empty() && leads_on(bound(), nullptr))) return false;
    const std::optional<Atom> leading = take_first(left_.atoms, [&](const Atom& each) {
      const NameList own = variables_of(each);
      return leads_on({own.begin(), own.end()}, &each);
    });
    const Atom atom = leading ? *leading : left_.atoms.front();
    if (!leading) left_.atoms.erase(left_.atoms.begin());
    add_atom(atom, true);
    return true;
  }

  void add_atom(const Atom& atom, bool only_harmless) {
    const Syntax make = {atom.stream.range};
    std::vector<Key> keys;
    NameList added;
    for (const std::string& column : variables_of(atom)) {
      llvm::is_contained(row_, column) ? keys.push_back({column, make.name(column)})
                                       : added.push_back(column);
    }
    std::erase_if(left_.conditions, [&](const ast::Expr& condition) {
      std::optional<Key> key = as_key(condition, atom, bound());
      if (!key || (only_harmless && !is_harmless(condition))) return false;
      keys.push_back(std::move(*key));
      return true;
    });
    added = still_needed(std::move(added));
    if (open_.stages.empty()) {
      open_.stages = {make.stream(atom.stream.text),
                      make.op("map", pattern_of(atom), make.tuple(added))};
      row_ = std::move(added);
      return;
    }
    NameList kept = still_needed(row_);
    ast::Pipeline rows = new_pipeline();
    rows.stages = {
        make.stream(atom.stream.text),
        make.op("map", pattern_of(atom), make.tuple({columns_of(keys, make), make.tuple(added)}))};
    const ast::Pattern pairs = make.pair(make.binders(kept), make.binders(added));
    meet("join", atom, keys, kept, std::move(rows));
    llvm::append_range(kept, added);
    go_on_with(make, pairs, std::move(kept));
  }

  void negate(const Atom& atom) {
    const Syntax make = {atom.stream.range};
    ast::Pipeline rows = new_pipeline();
    rows.stages = {make.stream(atom.stream.text)};
    std::vector<Key> keys;
    for (const auto [column, value] : llvm::zip(atom.columns, atom.values)) {
      if (column.empty()) continue;
      if (left_.reads(value).empty() && is_harmless(value)) {
        rows.stages.push_back(
            make.op("filter", pattern_of(atom), make.equal(make.name(column), value)));
      } else {
        keys.push_back({column, value});
      }
    }
    rows.stages.push_back(make.op("map", pattern_of(atom), columns_of(keys, make)));
    start();
    const NameList kept = still_needed(row_);
    meet("anti_join", atom, keys, kept, std::move(rows));
    go_on_with(make, make.binders(kept), kept);
  }

  static ast::Expr columns_of(const std::vector<Key>& keys, Syntax make) {
    NameList columns;
    for (const Key& key : keys) columns.push_back(key.column);
    return make.tuple(columns);
  }

  // Ends the open pipeline and `rows` in a join, with which the next one starts.
  void meet(const std::string& op, const Atom& atom, const std::vector<Key>& keys,
            const NameList& kept, ast::Pipeline rows) {
    const Syntax make = {atom.stream.range};
    std::vector<ast::Expr> values;
    NameSet read;
    for (const Key& key : keys) read.merge(left_.reads(values.emplace_back(key.value)));
    const std::string name = fmt::format("join {}", pipelines_.size());
    open_.stages.push_back(make.op("map", make.binders(row_),
                                   make.tuple({make.tuple(std::move(values)), make.tuple(kept)})));
    open_.stages.push_back(make.stream(name, "0"));
    rows.stages.push_back(make.stream(name, "1"));
    pipelines_.push_back(std::exchange(open_, new_pipeline()));
    pipelines_.push_back(std::move(rows));
    open_.name = {name};
    ast::Stage& join = open_.stages.emplace_back(make.op(op));
    join.attributes = {make.attribute("allow", "set_join_merges_rows")};
    join.subject = list_of({read.begin(), read.end()});
  }

  void go_on_with(Syntax make, const ast::Pattern& values, NameList variables) {
    row_ = std::move(variables);
    open_.stages.push_back(make.op("map", make.pair(make.binder(""), values), make.tuple(row_)));
  }

  // A variable that has a value already must agree.
  bool let() {
    std::optional<ast::Premise> taken =
        take_first(left_.lets, [&](const ast::Premise& each) { return is_ready(each.value); });
    if (!taken || !taken->pattern) return false;
    const Syntax make = {taken->value.range};
    NameList all = row_;
    for (ast::Name* name : names_in(*taken->pattern)) {
      if (!left_.variables.contains(name->text)) continue;
      if (llvm::is_contained(all, name->text)) {
        const std::string known = std::exchange(name->text, left_.fresh_variable());
        left_.conditions.push_back(
            Syntax{name->range}.equal(make.name(known), make.name(name->text)));
      }
      all.push_back(name->text);
    }
    all = still_needed(std::move(all));
    ast::Expr value = left_.revealed(std::move(taken->value));
    for (const std::string& name : left_.binds(*taken)) {
      if (left_.lattices.contains(name))
        value = make.call({left_.lattices.at(name), "new"}, {value});
    }
    start();
    open_.stages.push_back(bind(*taken->pattern, std::move(value), taken->takes_each, all));
    trust(open_.stages.back(), left_);
    row_ = std::move(all);
    return true;
  }

  ast::Stage bind(const ast::Pattern& pattern, ast::Expr value, bool takes_each,
                  const NameList& kept) {
    const Syntax make = {value.range};
    const bool always_fits = pattern.kind == ast::Pattern::Kind::Name && pattern.parts.empty() &&
                             left_.variables.contains(pattern.path.last().text);
    const std::string element = left_.fresh_variable();
    const auto arm = [&](const ast::Pattern& matched, ast::Expr result) {
      ast::Expr made = make.closure(matched, std::move(result));
      made.kind = Kind::Arm;
      return made;
    };
    ast::Expr match = {Kind::Match, make.at, {takes_each ? make.name(element) : value}};
    if (always_fits) {
      match = {
          .kind = Kind::Block,
          .range = make.at,
          .args = {{.kind = Kind::Let, .range = make.at, .args = match.args, .params = {{pattern}}},
                   make.tuple(kept)},
          .has_value = true};
    } else {
      match.args.push_back(arm(pattern, make.call({"Some"}, {make.tuple(kept)})));
      match.args.push_back(arm(make.binder(""), make.name("None")));
    }
    const std::string op = always_fits ? "map" : "filter_map";
    if (!takes_each) return make.op(op, make.binders(row_), std::move(match));
    return make.op(
        "flat_map", make.binders(row_),
        make.method(std::move(value), op, {make.closure(make.binder(element), std::move(match))}));
  }

  Clause left_;  // The premises that have yet to be written.
  std::vector<ast::Pipeline>& pipelines_;
  ast::Pipeline open_;
  NameList row_;
};

}  // namespace

void trust(ast::Stage& stage, const Clause& clause) {
  if (!clause.lattices.empty())
    stage.attributes = {Syntax{stage.range}.attribute("assume", "monotone")};
}

Matches write_body(Clause clause, std::vector<ast::Pipeline>& pipelines) {
  return BodyWriter(std::move(clause), pipelines).run();
}

}  // namespace hfc::sema::rules
