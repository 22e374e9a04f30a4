#include "compiler/souffle/write_rule.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/souffle/grounding.h"

namespace hfc::souffle {
namespace {

using enum Formula::Kind;

class RuleWriter {
 public:
  RuleWriter(const Clause& clause, Spelling& spelling) : clause_(clause), s_(spelling) {
    std::map<std::string, size_t> uses;
    const auto count = [&](const DatalogTerm& term) {
      if (term.kind == DatalogTerm::Kind::Variable) ++uses[term.text];
    };
    walk_formula(clause.head, kIgnore, count);
    walk_formula(clause.body, kIgnore, count);
    s_.variables.clear();
    for (const auto& [name, times] : uses) name_variable(name, times == 1 ? "_" : "");
  }

  void write(Lines& out) {
    for (const Formula& literal : clause_.body.parts) {
      if (literal.kind != Atom) continue;
      premises_.emplace_back(literal.range, atom(literal));
      for (const DatalogTerm& arg : literal.args) {
        if (arg.kind == DatalogTerm::Kind::Variable) known_.insert(arg.text);
      }
    }
    llvm::copy_if(clause_.body.parts, std::back_inserter(equalities_), is_equality);
    while (!equalities_.empty()) write_next_equality();
    for (const Formula& literal : clause_.body.parts) {
      if (literal.kind != Atom && !is_equality(literal))
        premises_.emplace_back(literal.range, test(literal));
    }
    lay_out(out);
  }

 private:
  // In lower case, which is never taken for a variant.
  void name_variable(const std::string& name, const std::string& prefix) {
    const std::string stem = llvm::StringRef(name).split(' ').first.lower();
    s_.variables[name] = prefix + identifiers_(stem + " #" + name);
  }

  std::string atom(const Formula& atom) {
    // Only the columns of a declared relation have types of their own.
    const bool is_typed = atom.name.find(" #") == std::string::npos;
    std::vector<std::string> args;
    for (const DatalogTerm& arg : atom.args) args.push_back(s_.term(arg, is_typed));
    return fmt::format("{}({})", s_.relations(atom.name), fmt::join(args, ", "));
  }

  std::string test(const Formula& literal) {
    if (literal.kind == Not) return "!" + test(literal.parts[0]);
    if (literal.kind == Atom) return atom(literal);
    const std::string left = s_.term(literal.args[0]), right = s_.term(literal.args[1], true);
    if (literal.name == "contains") return fmt::format("{}.contains({})", right, left);
    if (literal.name == "match") return fmt::format("souffle::matches_whole({}, {})", left, right);
    return fmt::format("{} {} {}", left, literal.name == "=" ? "==" : literal.name, right);
  }

  static const DatalogTerm& uncast(const DatalogTerm& term) {
    return term.kind == DatalogTerm::Kind::Cast ? uncast(term.args[0]) : term;
  }

  // Whether a `let` is wanted, to give the one side the value of the other.
  bool binds(const DatalogTerm& pattern, const DatalogTerm& value) const {
    if (!is_known(value, known_)) return false;
    if (value.kind == DatalogTerm::Kind::Functor && value.text == "range") return true;
    // Taking a record apart gives keys for a join, where comparing it would not.
    if (is_constructor(pattern)) return !is_known(pattern, {});
    return !is_known(pattern, known_) && (pattern.kind == DatalogTerm::Kind::Variable ||
                                          pattern.kind == DatalogTerm::Kind::Blank);
  }

  void write_next_equality() {
    for (auto each = equalities_.begin(); each != equalities_.end(); ++each) {
      const Formula equality = *each;  // NOLINT: it is erased below.
      const auto settles = [&](size_t side) {
        return binds(uncast(equality.args[side]), equality.args[1 - side]);
      };
      const bool is_test = is_known(equality.args[0], known_) && is_known(equality.args[1], known_);
      if (!settles(0) && !settles(1) && !is_test) continue;
      equalities_.erase(each);
      if (!settles(0) && !settles(1))
        return void(premises_.emplace_back(equality.range, test(equality)));
      const size_t side = settles(0) ? 0 : 1;
      return write_let(equality.args[side], equality.args[1 - side]);
    }
    fail(equalities_[0].range, "neither side of this equality has a value");
  }

  void write_let(DatalogTerm pattern, const DatalogTerm& value) {
    take_out_values(pattern);
    const bool takes_each = value.kind == DatalogTerm::Kind::Functor && value.text == "range";
    premises_.emplace_back(value.range, fmt::format("let {} {} {}", s_.term(pattern),
                                                    takes_each ? "in" : "=", s_.term(value)));
    known_.merge(variables_of(pattern));
  }

  // What is neither a variable nor a constructor is compared afterwards.
  void take_out_values(DatalogTerm& pattern) {
    pattern = DatalogTerm(uncast(pattern));
    if (is_constructor(pattern)) {
      for (DatalogTerm& part : pattern.args) take_out_values(part);
    } else if (pattern.kind != DatalogTerm::Kind::Variable &&
               pattern.kind != DatalogTerm::Kind::Blank) {
      DatalogTerm part = variable(fmt::format("part of {}", s_.variables.size()), pattern.range);
      part.type = pattern.type;
      name_variable(part.text, "");
      equalities_.push_back(equality(part, std::exchange(pattern, part)));
    }
  }

  void lay_out(Lines& out) {
    constexpr size_t kWidestLine = 100;
    const std::string head = "rule " + atom(clause_.head);
    const std::string body = fmt::to_string(fmt::join(llvm::make_second_range(premises_), ", "));
    if (head.size() + body.size() + 5 <= kWidestLine || premises_.empty())
      return out.add(clause_.head.range, "{}{}{};", head, body.empty() ? "" : " :- ", body);
    out.add(clause_.head.range, "{} :-", head);
    for (const auto& [at, premise] : premises_)
      out.add(at, "    {}{}", premise, &premise == &premises_.back().second ? ';' : ',');
  }

  const Clause& clause_;
  Spelling& s_;
  Identifiers identifiers_;
  Variables known_;
  Literals equalities_;
  std::vector<std::pair<SourceRange, std::string>> premises_;
};

}  // namespace

void write_rule(const Clause& clause, Spelling& spelling, Lines& out) {
  RuleWriter(clause, spelling).write(out);
}

}  // namespace hfc::souffle
