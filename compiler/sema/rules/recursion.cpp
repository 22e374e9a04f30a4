#include "compiler/sema/rules/recursion.h"

#include <llvm/ADT/GraphTraits.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/STLExtras.h>

#include <deque>

namespace hfc::sema::rules {
namespace {

struct Dependent {
  std::string name;
  std::vector<const Dependent*> reads = {};
};

}  // namespace
}  // namespace hfc::sema::rules

template <>
struct llvm::GraphTraits<const hfc::sema::rules::Dependent*> {
  using NodeRef = const hfc::sema::rules::Dependent*;
  using ChildIteratorType = std::vector<NodeRef>::const_iterator;
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM asks for this name.
  static NodeRef getEntryNode(NodeRef root) { return root; }
  static ChildIteratorType child_begin(NodeRef node) { return node->reads.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->reads.end(); }
};

namespace hfc::sema::rules {
namespace {

using Kind = ast::Expr::Kind;

// How a value changes as a cycle goes on.
enum class Trend : uint8_t { Fixed, Falls, Rises, Wanders };

Trend together(Trend a, Trend b) {
  return a == Trend::Fixed ? b : b == Trend::Fixed || a == b ? a : Trend::Wanders;
}

Trend trend_of_column(const Clause& clause, size_t column) {
  if (!clause.aggregated[column]) return Trend::Fixed;
  const std::string& name = clause.rule->head[column].path.last().text;
  return name == "min" ? Trend::Falls : name == "max" ? Trend::Rises : Trend::Wanders;
}

// The variables of one rule that hold a value which may yet improve.
class Trends {
 public:
  explicit Trends(const Clause& clause) : clause_(clause) {}

  void set(const std::string& variable, Trend trend) {
    if (!variable.empty() && trend != Trend::Fixed && trend != Trend::Wanders)
      trends_[variable] = trend;
  }

  const std::map<std::string, Trend>& all() const { return trends_; }

  // Gives a place where an early value could leave a result that the final one would not.
  std::optional<SourceRange> misuse() {
    std::map<std::string, size_t> givers;
    for (size_t round = 0; round < clause_.lets.size(); ++round) {
      for (const ast::Premise& let : clause_.lets) {
        const bool is_name = let.pattern && let.pattern->kind == ast::Pattern::Kind::Name;
        const Trend trend = of(let.value);
        if (trend == Trend::Wanders || (trend != Trend::Fixed && (!is_name || let.takes_each)))
          return let.value.range;
        for (const std::string& name : clause_.binds(let))
          set(name, trend), givers[name] += round == 0;
      }
    }
    for (const Atom& atom : clause_.atoms) {
      for (const std::string& column : atom.columns) {
        if (trends_.contains(column) && ++givers[column] > 1) return atom.stream.range;
      }
    }
    for (const ast::Premise& let : clause_.lets) {
      for (const std::string& name : clause_.binds(let)) {
        if (trends_.contains(name) && givers[name] > 1) return let.value.range;
      }
    }
    for (const Atom& atom : clause_.negations) {
      for (const ast::Expr& value : atom.values) {
        if (of(value) != Trend::Fixed) return value.range;
      }
    }
    for (const ast::Expr& condition : clause_.conditions) {
      if (!stays_true(condition)) return condition.range;
    }
    for (size_t i = 0; i < clause_.aggregated.size(); ++i) {
      const ast::Expr& column = clause_.rule->head[i];
      const Trend trend = of(clause_.aggregated[i] ? column.args[0] : column);
      if (trend != Trend::Fixed && trend != trend_of_column(clause_, i)) return column.range;
    }
    return std::nullopt;
  }

 private:
  Trend of(const ast::Expr& expr) const {
    const auto moves = [&](const std::string& name) { return trends_.contains(name); };
    if (llvm::none_of(clause_.reads(expr), moves)) return Trend::Fixed;
    if (const std::string* name = bare_name(expr)) return trends_.at(*name);
    if (expr.args.size() != 2) return Trend::Wanders;
    const bool calls = expr.kind == Kind::Call || expr.kind == Kind::Method;
    const std::string& op = calls ? expr.path.last().text : expr.op.text;
    const bool keeps =
        op == "+" || op == "min" || op == "max" || (op == "-" && of(expr.args[1]) == Trend::Fixed);
    return keeps ? together(of(expr.args[0]), of(expr.args[1])) : Trend::Wanders;
  }

  bool stays_true(const ast::Expr& condition) const {
    if (of(condition) == Trend::Fixed) return true;
    const std::string& op = condition.op.text;
    if (op == "&&" || op == "||")
      return stays_true(condition.args[0]) && stays_true(condition.args[1]);
    if (op != "<" && op != "<=" && op != ">" && op != ">=") return false;
    const size_t lesser = op[0] == '<' ? 0 : 1;
    return together(of(condition.args[lesser]), Trend::Falls) == Trend::Falls &&
           together(of(condition.args[1 - lesser]), Trend::Rises) == Trend::Rises;
  }

  const Clause& clause_;
  std::map<std::string, Trend> trends_;
};

class RecursionChecker {
 public:
  RecursionChecker(Definitions& relations, Reporter& reporter)
      : relations_(relations), reporter_(reporter) {
    for (const auto& [name, clauses] : relations) graph_.emplace(name, Dependent{name});
    Dependent root;
    for (auto& [name, node] : graph_) {
      root.reads.push_back(&node);
      for (const Clause& clause : relations.at(name)) {
        for (const Atom& atom : llvm::concat<const Atom>(clause.atoms, clause.negations)) {
          if (graph_.contains(atom.stream.text)) node.reads.push_back(&graph_.at(atom.stream.text));
        }
      }
    }
    size_t number = 0;
    for (auto each = llvm::scc_begin<const Dependent*>(&root); !each.isAtEnd(); ++each, ++number) {
      if (!each.hasCycle()) continue;
      for (const Dependent* member : *each) cycles_[member->name] = number;
    }
  }

  std::map<std::string, size_t> run() && {
    for (const auto& [name, number] : cycles_) {
      for (Clause& clause : relations_.at(name)) check(clause);
    }
    return std::move(cycles_);
  }

 private:
  bool is_recursive(const Clause& clause, const Atom& atom) const {
    const auto found = cycles_.find(atom.stream.text);
    return found != cycles_.end() && found->second == cycles_.at(clause.rule->name.text);
  }

  void check(Clause& clause) {
    for (const Atom& atom : clause.negations) {
      if (!is_recursive(clause, atom)) continue;
      return report(clause, atom, atom.stream.range, "a negation",
                    "a relation must be complete before it is negated");
    }
    const auto first = std::ranges::find_if(
        clause.atoms, [&](const Atom& atom) { return is_recursive(clause, atom); });
    if (first == clause.atoms.end()) return;
    for (size_t i = 0; i < clause.aggregated.size(); ++i) {
      if (trend_of_column(clause, i) != Trend::Wanders) continue;
      const ast::Expr& column = clause.rule->head[i];
      return report(clause, *first, column.range, fmt::format("`{}`", column.path.last().text),
                    "of aggregates, only `min` and `max` can be recursive");
    }
    Trends trends(clause);
    for (const Atom& atom : clause.atoms) {
      if (is_recursive(clause, atom)) note_improving(atom, trends);
    }
    if (const std::optional<SourceRange> at = trends.misuse()) {
      report(
          clause, *first, *at, "a `min` or `max` whose value is used in another way",
          "until it is final, the value may only be added to, passed to `min` or `max`, or tested "
          "against a bound that a better one meets too");
    }
    for (const auto& [variable, trend] : trends.all())
      clause.lattices[variable] = trend == Trend::Falls ? "Min" : "Max";
  }

  void note_improving(const Atom& atom, Trends& trends) const {
    const Clause& source = relations_.at(atom.stream.text).front();
    for (size_t i = 0; i < atom.columns.size(); ++i) {
      size_t column = i;
      if (!atom.labels.empty()) {
        const std::vector<ast::Name>& labels = atom.shape.declared->fields.labels;
        column = std::ranges::find(labels, atom.labels[i].text, &ast::Name::text) - labels.begin();
      }
      if (column < source.aggregated.size())
        trends.set(atom.columns[i], trend_of_column(source, column));
    }
  }

  // The shortest way from the atom's relation back to the head.
  std::string way_round(const std::string& head, const std::string& first) const {
    std::map<const Dependent*, std::string> ways = {
        {&graph_.at(first), fmt::format("`{}` needs `{}`", head, first)}};
    for (std::deque work = {&graph_.at(first)}; work.front()->name != head; work.pop_front()) {
      for (const Dependent* next : work.front()->reads) {
        if (ways.contains(next)) continue;
        ways[next] = fmt::format("{}, which needs `{}`", ways[work.front()], next->name);
        work.push_back(next);
      }
    }
    return ways[&graph_.at(head)];
  }

  void report(const Clause& clause, const Atom& atom, SourceRange at, const std::string& through,
              const std::string& help) {
    reporter_
        .report(diag::kUnstratified, at,
                fmt::format("a cycle of rules passes through {}: {}", through,
                            way_round(clause.rule->name.text, atom.stream.text)))
        .help(help);
  }

  Definitions& relations_;
  Reporter& reporter_;
  std::map<std::string, Dependent> graph_;
  std::map<std::string, size_t> cycles_;
};

}  // namespace

std::map<std::string, size_t> check_recursion(Definitions& relations, Reporter& reporter) {
  return RecursionChecker(relations, reporter).run();
}

}  // namespace hfc::sema::rules
