#include "compiler/sema/types/solver.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace hfc::sema {
namespace {

using State = TypeNode::State;

void spell_into(std::string& text, Ty type) {
  constexpr size_t kMaxSpelling = 200;
  type = Solver::resolve(type);
  if (type->state != State::Known) {
    text += type->state == State::Unknown ? "_" : "{integer}";
    return;
  }
  if (type->kind == TypeKind::Merged) return spell_into(text, type->args[1]);
  const bool tuple = type->kind == TypeKind::Tuple;
  const bool row = type->nominal != nullptr && type->nominal->is_row;
  if (!row) text += type->nominal != nullptr ? type->nominal->name : type_kind_name(type->kind);
  text += type->digits.spell();
  if (!tuple && type->args.empty()) return;
  text += row ? "{" : tuple ? "(" : "<";
  for (size_t i = 0; i < type->args.size(); ++i) {
    if (i != 0) text += ", ";
    if (text.size() > kMaxSpelling) {
      text += "…";
      break;
    }
    if (row) text += type->nominal->labels[i] + ": ";
    spell_into(text, type->args[i]);
  }
  text += row ? "}" : !tuple ? ">" : type->args.size() == 1 ? ",)" : ")";
}

bool fingerprint_into(std::string& text, Ty type) {
  constexpr size_t kMaxFingerprint = 2000;
  type = Solver::resolve(type);
  if (type->state != State::Known || text.size() > kMaxFingerprint) return false;
  text +=
      fmt::format("{}.{}(", static_cast<int>(type->kind), static_cast<const void*>(type->nominal));
  text += type->digits.spell();
  for (Ty arg : type->args) {
    if (!fingerprint_into(text, arg)) return false;
  }
  text += ')';
  return true;
}

}  // namespace

void type_too_large(Reporter& reporter, SourceRange at) {
  reporter.too_large(at, fmt::format("a type here is nested more than {} deep, or has more than {} "
                                     "parts",
                                     kMaxTypeDepth, kMaxTypeSize));
}

Ty Solver::make(TypeKind kind, std::vector<Ty> args, const Nominal* nominal) {
  const bool simple = kind <= TypeKind::Tuple && args.empty();
  if (simple && simple_[static_cast<size_t>(kind)] != nullptr) {
    return simple_[static_cast<size_t>(kind)];
  }
  Ty type = &nodes_.emplace_back(TypeNode{State::Known, kind, nominal, std::move(args)});
  if (simple) simple_[static_cast<size_t>(kind)] = type;
  return type;
}

Ty Solver::usize() {
  return &nodes_.emplace_back(TypeNode{.state = State::Known, .unsigned_in_rust = true});
}

Ty Solver::distance_between(TypeKind operands) {
  constexpr int kToUnsigned = static_cast<int>(TypeKind::U8) - static_cast<int>(TypeKind::I8);
  return &nodes_.emplace_back(
      TypeNode{.state = State::SomeInteger,
               .kind = static_cast<TypeKind>(static_cast<int>(operands) + kToUnsigned)});
}

Ty Solver::from_table(std::string_view text, Letters& letters) { return parse(text, letters); }

Ty Solver::parse(std::string_view& text, Letters& letters) {
  text.remove_prefix(text.find_first_not_of(' '));
  const std::string_view name = text.substr(0, text.find_first_of("(<>), "));
  text.remove_prefix(name.size());
  if (name.size() == 1) {
    const auto [at, added] = letters.try_emplace(name.front());
    return added ? at->second = unknown() : at->second;
  }
  if (name == "usize") return usize();
  std::vector<Ty> args;
  if (text.starts_with('(') || text.starts_with('<')) {
    text.remove_prefix(1);
    while (!text.starts_with(')') && !text.starts_with('>')) {
      args.push_back(parse(text, letters));
      if (text.starts_with(',')) text.remove_prefix(1);
    }
    text.remove_prefix(1);
  }
  auto kind = TypeKind::Bool;
  while (type_kind_name(kind) != name) kind = static_cast<TypeKind>(static_cast<int>(kind) + 1);
  return make(kind, std::move(args));
}

Ty Solver::substitute(Ty type, std::span<const Ty> parameters, std::span<const Ty> arguments) {
  if (parameters.empty()) return type;
  // An alias can share parts many times over, so each is copied once.
  std::map<Ty, Ty> copies;
  for (size_t i = 0; i < parameters.size(); ++i) copies[parameters[i]] = arguments[i];
  const std::function<Ty(Ty, size_t)> copy = [&](Ty original, size_t depth) {
    original = resolve(original);
    if (const auto at = copies.find(original); at != copies.end()) return at->second;
    if (original->args.empty()) return original;
    if (depth > kMaxTypeDepth || copies.size() > kMaxTypeSize) {
      type_too_large(reporter_, {kMainFile, 1, 1, 0});
    }
    std::vector<Ty> args;
    args.reserve(original->args.size());
    for (Ty arg : original->args) args.push_back(copy(arg, depth + 1));
    return copies[original] = make(original->kind, std::move(args), original->nominal);
  };
  return copy(type, 0);
}

Ty Solver::resolve(Ty type) {
  while (type->same_as != nullptr) {
    if (type->same_as->same_as != nullptr) type->same_as = type->same_as->same_as;
    type = type->same_as;
  }
  return type;
}

size_t Solver::member_count(Ty type) {
  type = resolve(type);
  return type->nominal != nullptr ? type->nominal->members.size() : type->args.size();
}

Ty Solver::member(Ty type, size_t index) {
  type = resolve(type);
  if (type->nominal == nullptr) return type->args.at(index);
  return substitute(type->nominal->members.at(index), type->nominal->parameters, type->args);
}

std::string Solver::spell(Ty type) {
  std::string text;
  spell_into(text, type);
  return text;
}

std::string Solver::fingerprint(Ty type) {
  std::string text;
  return fingerprint_into(text, type) ? text : "";
}

bool Solver::unify(Ty a, Ty b, SourceRange at) {
  met_itself_ = false;
  return unify(a, b, at, 0);
}

bool Solver::unify(Ty a, Ty b, SourceRange at, size_t depth) {
  a = resolve(a);
  b = resolve(b);
  if (a == b) return true;
  if (depth > kMaxTypeDepth) type_too_large(reporter_, at);
  if (b->state < a->state) std::swap(a, b);
  if (a->state == State::Unknown) return bind(a, b, at);
  if (b->state == State::SomeInteger) b->kind = TypeKind::I64;
  if (a->state == State::SomeInteger) return is_integer(b->kind) && bind(a, b, at);
  if (a->kind != b->kind || a->nominal != b->nominal || a->args.size() != b->args.size() ||
      a->digits != b->digits) {
    return false;
  }
  bool all = true;
  for (size_t i = 0; i < a->args.size() && all; ++i) {
    all = unify(a->args[i], b->args[i], at, depth + 1);
  }
  // So that shared parts are compared only once.
  if (all && !a->args.empty() && resolve(a) != resolve(b)) resolve(a)->same_as = resolve(b);
  return all;
}

bool Solver::bind(Ty unknown, Ty type, SourceRange at) {
  size_t size = 0;
  met_itself_ = occurs(unknown, type, at, 0, size);
  if (met_itself_) return false;
  unknown->same_as = type;
  std::vector<uint32_t> waiting = std::move(unknown->waiting);
  if (type->state != State::Unknown) {
    std::ranges::sort(waiting);
    ready_.insert(ready_.end(), waiting.begin(), waiting.end());
    return true;
  }
  if (type->preferred == nullptr) type->preferred = unknown->preferred;
  if (type->waiting.size() < waiting.size()) type->waiting.swap(waiting);
  type->waiting.insert(type->waiting.end(), waiting.begin(), waiting.end());
  return true;
}

bool Solver::occurs(Ty unknown, Ty type, SourceRange at, size_t depth, size_t& size) {
  type = resolve(type);
  if (depth > kMaxTypeDepth || ++size > kMaxTypeSize) type_too_large(reporter_, at);
  for (Ty arg : type->args) {
    if (occurs(unknown, arg, at, depth + 1, size)) return true;
  }
  return type == unknown;
}

std::string Solver::conversion_advice(Ty expected, Ty found) {
  if (!known(expected) || !known(found)) return "";
  const TypeKind to = kind(expected);
  const TypeKind from = kind(found);
  if (to == TypeKind::Decimal && (is_number(from) || from == to))
    return fmt::format("write `as Decimal::{}`", resolve(expected)->digits.spell());
  if (from == TypeKind::Decimal && is_number(to))
    return fmt::format("write `as {}`", type_kind_name(to));
  if (to == TypeKind::Date && from == TypeKind::String) return "write `date(\"2019-05-01\")`";
  if (std::minmax(to, from) == std::minmax(TypeKind::Timestamp, TypeKind::Date))
    return "a Timestamp's day is `.date(zone)`, and a Date's start is `.at(0s, zone)`";
  if (to == from) {
    const size_t count = resolve(expected)->args.size();
    for (size_t i = 0; i < count && count == resolve(found)->args.size(); ++i) {
      if (spell(arg(expected, i)) == spell(arg(found, i))) continue;
      if (known(arg(expected, i)) && known(arg(found, i))) {
        return conversion_advice(arg(expected, i), arg(found, i));
      }
    }
    return "";
  }
  if (is_number(to) && is_number(from)) {
    const bool literal = resolve(expected)->state == State::SomeInteger ||
                         resolve(found)->state == State::SomeInteger;
    return literal
               ? "there are no implicit conversions: write `1.0` for `1`, or use `as f64`"
               : fmt::format("there are no implicit conversions: write `as {}`", spell(expected));
  }
  if (is_integer(to) && from == TypeKind::Bool) return "write `as i64` for 0 or 1";
  if (to == TypeKind::Duration && is_number(from)) return "a Duration has a unit, as in `5s`";
  if (to == TypeKind::String && is_primitive(from)) return "write `.to_string()`";
  if (from == TypeKind::Option) return "take the value out with `match`, `unwrap_or` or `unwrap`";
  if (to == TypeKind::Option) return "wrap the value in `Some(...)`";
  if (is_lattice_kind(from) && !is_lattice_kind(to)) return "`.reveal()` gives a lattice's value";
  if (is_unit(found)) return "a block that ends in `;`, or an `if` without `else`, gives `()`";
  return is_collection(to) && is_collection(from) ? "convert it with `.collect()`" : "";
}

bool Solver::expect(Ty expected, Ty found, SourceRange at) {
  if (unify(expected, found, at)) return true;
  reporter_
      .report(diag::kTypeMismatch, at,
              fmt::format("expected `{}`, found `{}`", spell(expected), spell(found)))
      .help(met_itself_ ? "no type can contain itself" : conversion_advice(expected, found));
  return false;
}

void Solver::when_known(Ty type, SourceRange at, std::function<void()> then) {
  if (known(type)) {
    then();
    return;
  }
  resolve(type)->waiting.push_back(static_cast<uint32_t>(parked_.size()));
  parked_.push_back({std::move(then), reporter_.site(), at});
}

void Solver::when_all_known(std::vector<Ty> types, SourceRange at, std::function<void()> then) {
  std::erase_if(types, known);
  if (types.empty()) return then();
  Ty first = types.front();
  when_known(first, at, [this, types = std::move(types), at, then = std::move(then)] {
    when_all_known(types, at, then);
  });
}

void Solver::guess(Guess kind, Ty type, Ty likely, SourceRange at) {
  if (!known(type)) guesses_[kind].push_back({type, likely, reporter_.site(), at});
}

void Solver::finally(std::function<void()> check) {
  final_checks_.push_back({std::move(check), reporter_.site(), {}});
}

void Solver::run(Work& work) {
  const auto site = reporter_.within(work.site);
  std::exchange(work.run, nullptr)();
}

void Solver::settle() {
  if (settling_) return;
  const Override<bool> busy(settling_, true);
  for (; !ready_.empty(); ready_.pop_front()) run(parked_[ready_.front()]);
}

bool Solver::make_a_guess() {
  for (auto& entry : guesses_) {
    for (std::deque<Likely>& queue = entry.second; !queue.empty();) {
      const Likely next = queue.front();
      queue.pop_front();
      if (known(next.type)) continue;
      const auto site = reporter_.within(next.site);
      Ty preferred = resolve(next.type)->preferred;
      expect(next.type, preferred != nullptr && known(preferred) ? preferred : next.likely,
             next.range);
      return true;
    }
  }
  return false;
}

void Solver::finish() {
  // After an error some types are unknown for good, and to say so or to guess would only mislead.
  do {
    settle();
  } while (!reporter_.failed() && make_a_guess());
  if (reporter_.failed()) return;
  for (const Work& work : parked_) {
    if (!work.run) continue;
    const auto site = reporter_.within(work.site);
    reporter_.report(diag::kCannotInfer, work.range, "the type here cannot be inferred")
        .help(
            "give a type to a closure's parameter, a `let`, an output, or as in `parse::<i64>()`");
    return;
  }
  for (Work& check : final_checks_) run(check);
}

}  // namespace hfc::sema
