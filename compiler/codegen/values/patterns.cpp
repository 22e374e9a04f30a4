// Patterns, `let` and `match`. A pattern becomes a test, and then a declaration for each binding.
#include <fmt/format.h>

#include "compiler/codegen/values/function_emitter.h"

namespace hfc::values {
namespace {

bool is_name(const Pattern& pattern) {
  return pattern.kind == PatternKind::Bind && pattern.parts.empty();
}

bool has_guard(const Expr& arm) {
  return arm.args[0].kind != ExprKind::Literal || arm.args[0].literal == Literal(int64_t{0});
}

bool binds(const Pattern& pattern, uint32_t wanted) {
  bool found = false;
  each_binding(pattern, [&](uint32_t local) { found |= local == wanted; });
  return found;
}

}  // namespace

FunctionEmitter::Subject FunctionEmitter::subject(const Expr& expr) {
  const Expr& root = path_root(expr);
  const bool owned = root.kind == ExprKind::Local && variables_[root.index].owned;
  const bool stays = root.kind == ExprKind::Local || root.kind == ExprKind::Global;
  if (stays && !(owned && usage_.last_uses.contains(&expr))) {
    return {expression(expr, Use::Read).text, owned ? Subject::Copy : Subject::Borrow};
  }
  return {save(expression(expr, Use::Consume), "subject"), Subject::Take};
}

std::string FunctionEmitter::part_of(const Pattern& pattern, size_t index,
                                     const std::string& value) const {
  if (pattern.kind == PatternKind::Bind || pattern.kind == PatternKind::Or) return value;
  if (types_.kind(pattern.type) == TypeKind::Option) return "(*" + value + ")";
  const size_t field = pattern.kind == PatternKind::Variant ? pattern.index : index;
  return value + "." + speller_.field(pattern.type, field);
}

// Empty if the pattern always matches.
std::string FunctionEmitter::test(const Pattern& pattern, const std::string& value) {
  const auto compare = [&](Builtin how, const Pattern& with) {
    return comparison(how, pattern.type, {value}, literal(pattern.type, with.literal)).text;
  };
  if (pattern.kind == PatternKind::Literal) return compare(Builtin::Eq, pattern);
  if (pattern.kind == PatternKind::Range) {
    return compare(Builtin::Ge, pattern.parts[0]) + " && " + compare(Builtin::Le, pattern.parts[1]);
  }
  std::vector<std::string> tests;
  if (pattern.kind == PatternKind::Variant) {
    tests.push_back(types_.kind(pattern.type) == TypeKind::Enum
                        ? fmt::format("{}.tag == {}", value, pattern.index)
                        : fmt::format("{}{}.has_value()", pattern.index == 0 ? "!" : "", value));
  }
  const bool any = pattern.kind == PatternKind::Or;
  for (size_t i = 0; i < pattern.parts.size(); ++i) {
    std::string part = test(pattern.parts[i], part_of(pattern, i, value));
    if (part.empty() && any) return "";
    if (any && part.find(" && ") != part.npos) part = "(" + part + ")";
    if (!part.empty()) tests.push_back(std::move(part));
  }
  return any ? fmt::format("({})", fmt::join(tests, " || "))
             : fmt::format("{}", fmt::join(tests, " && "));
}

// The part of a matching value that a local stands for.
std::string FunctionEmitter::source_of(uint32_t local, const Pattern& pattern,
                                       const std::string& value) {
  if (pattern.kind == PatternKind::Bind && pattern.index == local) return value;
  std::string choices;
  for (size_t i = 0;; ++i) {
    const Pattern& part = pattern.parts[i];
    if (!binds(part, local)) continue;
    const std::string source = source_of(local, part, part_of(pattern, i, value));
    const bool may_fail = pattern.kind == PatternKind::Or && i + 1 < pattern.parts.size();
    const std::string condition = may_fail ? test(part, value) : "";
    if (condition.empty()) return choices.empty() ? source : "(" + choices + source + ")";
    choices += fmt::format("{} ? {} : ", condition, source);
  }
}

void FunctionEmitter::bind(const Pattern& pattern, const Subject& subject) {
  if (pattern.kind == PatternKind::Range) return;
  if (pattern.kind == PatternKind::Or) {
    const Subject::Access access = subject.access == Subject::Take ? Subject::Copy : subject.access;
    return each_binding(pattern, [&](uint32_t local) {
      declare(local, {source_of(local, pattern, subject.text), access});
    });
  }
  if (pattern.kind == PatternKind::Bind) {
    // In `x @ p`, p gets the original.
    const bool shares = subject.access == Subject::Take && !pattern.parts.empty();
    declare(pattern.index, {subject.text, shares ? Subject::Copy : subject.access});
  }
  for (size_t i = 0; i < pattern.parts.size(); ++i) {
    bind(pattern.parts[i], {part_of(pattern, i, subject.text), subject.access});
  }
}

void FunctionEmitter::declare(uint32_t local, const Subject& source) {
  Variable& variable = variables_[local];
  if (!usage_.mentioned[local] || !variable.name.empty()) return;
  const TypeId id = function_.locals[local].type;
  const bool written = usage_.written[local];
  variable.name = names_.local(function_.locals[local].name);
  if (!written && is_scalar(types_.kind(id))) {
    out_.line("const {} {} = {};", type(id), variable.name, source.text);
  } else if (!written && source.access == Subject::Borrow) {
    out_.line("const auto& {} = {};", variable.name, source.text);
  } else {
    variable.owned = true;
    variable.is_reference = source.access == Subject::Take;
    const std::string head = variable.is_reference ? "auto&" : type(id);
    out_.line("{} {} = {};", head, variable.name, source.text);
  }
}

// The name for a borrowed value that bind() will take apart; empty if nothing of it is used. A
// pattern that is just a name which is never assigned needs no other.
std::string FunctionEmitter::name_item(const Pattern& pattern) {
  bool used = false;
  each_binding(pattern, [&](uint32_t local) { used |= usage_.mentioned[local]; });
  if (!used) return "";
  if (!is_name(pattern) || usage_.written[pattern.index]) return names_.local("item");
  return variables_[pattern.index].name = names_.local(function_.locals[pattern.index].name);
}

void FunctionEmitter::let(const Expr& expr) {
  const Pattern& pattern = expr.patterns[0];
  const Expr& value = expr.args[0];
  bool used = false;
  each_binding(pattern, [&](uint32_t local) { used |= usage_.mentioned[local]; });
  if (!used) return statement(value, {Target::Discard});
  const Expr& root = path_root(value);
  const bool borrows = root.kind == ExprKind::Local && !variables_[root.index].owned;
  if (borrows || !is_name(pattern)) return bind(pattern, subject(value));
  declare(pattern.index, {expression(value, Use::Consume).text, Subject::Copy});
}

void FunctionEmitter::match(const Expr& expr, const Target& target) {
  const auto arms = llvm::drop_begin(expr.args);
  Subject value = subject(expr.args[0]);
  const auto guard_writes = [&](const Expr& arm) {
    return written_in(function_, arm.args[0]).any();
  };
  if (value.access != Subject::Borrow && llvm::any_of(arms, guard_writes)) {
    value = {save({value.text}, "subject"), Subject::Copy};
  }
  if (llvm::any_of(arms, has_guard)) return match_in_turn(expr, value, target);

  for (const Expr& arm : arms) {
    const bool last = &arm == &expr.args.back();  // Nothing else is left for it to be.
    const std::string condition = last ? "" : test(arm.patterns[0], value.text);
    const Fragment body = capture([&] {
      bind(arm.patterns[0], value);
      return statement(arm.args[1], target), Code{};
    });
    if (&arm == &expr.args[1]) {
      out_.open("{}", condition.empty() ? "" : "if (" + condition + ")");
    } else if (!condition.empty() || !body.statements.empty()) {
      out_.reopen(condition.empty() ? "else" : "else if (" + condition + ")");
    }
    place(body);
    if (condition.empty()) break;
  }
  out_.close();
}

// A guard needs its arm's bindings, so arms with guards cannot be one chain of `else if`.
void FunctionEmitter::match_in_turn(const Expr& expr, const Subject& subject,
                                    const Target& target) {
  const bool arms_return = target.kind == Target::Return;
  const std::string done = arms_return ? "" : save({"false"}, "matched");
  for (const Expr& arm : llvm::drop_begin(expr.args)) {
    const bool last = &arm == &expr.args.back();
    std::string condition = last ? "" : test(arm.patterns[0], subject.text);
    if (!arms_return && &arm != &expr.args[1]) {
      condition = "!" + done + (condition.empty() ? "" : " && " + condition);
    }
    out_.open("{}", condition.empty() ? "" : "if (" + condition + ")");
    bind(arm.patterns[0], subject);
    const bool guarded = !last && has_guard(arm);
    if (guarded) out_.open("if ({})", expression(arm.args[0], Use::Read).text);
    if (!arms_return && !last) out_.line("{} = true;", done);
    statement(arm.args[1], target);
    if (guarded) out_.close();
    out_.close();
  }
}

}  // namespace hfc::values
