// Verifies a function: the shape and type of every expression and pattern, and its locals.
#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "compiler/ir/verify/builtin_types.h"
#include "compiler/ir/verify/findings.h"
#include "compiler/ir/verify/type_matcher.h"

namespace hfc::verifier {
namespace {

// The fewest and most arguments of each kind.
std::pair<size_t, size_t> argument_bounds(ExprKind kind) {
  switch (kind) {
    using enum ExprKind;
    // clang-format off
    case Literal: case Local: case Global: case Break: case Continue: return {0, 0};
    case Variant: return {0, 1};
    case Field: case Lambda: case Let: case Return: return {1, 1};
    case Arm: case Assign: case Update: case For: case While: return {2, 2};
    case If: return {3, 3};
    case Block: return {1, SIZE_MAX};
    case Match: return {2, SIZE_MAX};
    case Record: case List: case Call: case Builtin: break;
      // clang-format on
  }
  return {0, SIZE_MAX};
}

class FunctionVerifier {
 public:
  FunctionVerifier(const Program& program, const Function& function)
      : program_(program),
        types_(program.types),
        function_(function),
        in_scope_(function.locals.size()),
        returns_(function.result) {}

  void verify() {
    const SourceRange range = function_.range;
    require(static_cast<bool>(function_.result), range, "a function has no result type");
    for (const Pattern& param : function_.params) pattern(param, param.type, range);
    require(!function_.in_place ||
                (!function_.params.empty() && function_.params[0].kind == PatternKind::Bind),
            range, "an in-place function must bind its first parameter");
    if (!function_.header.empty()) return;
    expr(function_.body);
    has_type(function_.body, function_.result);
  }

 private:
  void has_type(const Expr& e, TypeId wanted) const {
    if (e.type == wanted) return;
    throw Fault{e.range, fmt::format("an expression of type {} stands where {} is needed",
                                     types_.spell(e.type), types_.spell(wanted))};
  }

  void is_bool(const Expr& e) const {
    require(types_.kind(e.type) == TypeKind::Bool, e.range, "a condition must be a bool");
  }

  void literal(const Literal& value, TypeId type, SourceRange range) const {
    const TypeKind kind = types_.kind(type);
    const bool fits = kind == TypeKind::String ? std::holds_alternative<std::string>(value)
                      : kind == TypeKind::F64  ? std::holds_alternative<double>(value)
                                               : std::holds_alternative<int64_t>(value);
    require(fits && kind <= TypeKind::Decimal, range, "a literal does not fit its type");
  }

  std::vector<TypeId> payload(TypeId type, uint32_t variant, SourceRange range) const {
    const Type& whole = types_[type];
    if (whole.kind == TypeKind::Option && variant < 2) return std::vector(variant, whole.parts[0]);
    require(whole.kind == TypeKind::Enum && variant < whole.parts.size(), range, "no such variant");
    return {whole.parts[variant]};
  }

  void local(uint32_t index, TypeId type, SourceRange range) const {
    require(index < function_.locals.size() && function_.locals[index].type == type, range,
            "no local of this number and type");
  }

  void pattern(const Pattern& p, TypeId type, SourceRange range) {
    require(type && p.type == type, range, "a pattern's type is not that of its value");
    std::vector<TypeId> parts(p.parts.size(), type);
    switch (p.kind) {
      case PatternKind::Wildcard:
        parts.clear();
        break;
      case PatternKind::Bind:
        local(p.index, type, range);
        in_scope_[p.index] = true;
        bound_.push_back(p.index);
        break;
      case PatternKind::Literal:
        literal(p.literal, type, range);
        parts.clear();
        break;
      case PatternKind::Range:
        require(std::ranges::count(p.parts, PatternKind::Literal, &Pattern::kind) == 2, range,
                "a range pattern needs two literals");
        break;
      case PatternKind::Record:
        require(is_record(types_.kind(type)), range, "a record pattern needs a tuple or struct");
        parts = types_[type].parts;
        break;
      case PatternKind::Variant:
        parts = payload(type, p.index, range);
        break;
      case PatternKind::Or:
        require(!p.parts.empty(), range, "an or-pattern needs alternatives");
        break;
    }
    require(parts.size() == p.parts.size(), range, "a pattern has the wrong number of parts");
    for (size_t at = 0; at < parts.size(); ++at) pattern(p.parts[at], parts[at], range);
  }

  // Checks what is inside `e`, with the right locals in scope, and then `e` itself.
  void expr(const Expr& e, const Expr* parent = nullptr) {
    using enum ExprKind;
    const auto [fewest, most] = argument_bounds(e.kind);
    const bool binds = e.kind == Lambda || e.kind == Arm || e.kind == Let || e.kind == For;
    require(e.type && e.args.size() >= fewest && e.args.size() <= most &&
                e.patterns.size() == (binds ? 1 : 0),
            e.range, "an expression lacks a type, or has the wrong number of parts");
    const bool last_of_builtin = parent != nullptr && parent->kind == Builtin &&
                                 takes_lambda(parent->builtin) && &e == &parent->args.back();
    const bool in_match = parent != nullptr && parent->kind == Match && &e != parent->args.data();
    require((e.kind == Lambda) == last_of_builtin && (e.kind == Arm) == in_match &&
                (e.kind != Let || (parent != nullptr && parent->kind == Block)),
            e.range, "a closure, arm or let is out of place, or missing");

    const size_t outer_bound = bound_.size();
    const TypeId outer_returns = returns_;
    const bool outer_in_loop = in_loop_;
    if (e.kind == Lambda) {
      returns_ = e.type;
      in_loop_ = false;
      pattern(e.patterns[0], e.patterns[0].type, e.range);
    }
    if (e.kind == Arm) pattern(e.patterns[0], parent->args[0].type, e.range);
    for (const Expr& arg : e.args) {
      const bool is_body = (e.kind == For || e.kind == While) && &arg == &e.args[1];
      if (is_body && e.kind == For) pattern(e.patterns[0], e.patterns[0].type, e.range);
      in_loop_ = in_loop_ || is_body;
      expr(arg, &e);
    }
    own_type(e);
    for (; bound_.size() > outer_bound; bound_.pop_back()) in_scope_[bound_.back()] = false;
    returns_ = outer_returns;
    in_loop_ = outer_in_loop;
    if (e.kind == Let) pattern(e.patterns[0], e.args[0].type, e.range);
  }

  void have_types(const Expr& e, const std::vector<TypeId>& wanted) const {
    require(e.args.size() == wanted.size(), e.range, "wrong number of arguments");
    for (size_t at = 0; at < wanted.size(); ++at) has_type(e.args[at], wanted[at]);
  }

  void call(const Expr& e) const {
    require(e.index < program_.functions.size(), e.range, "no such function");
    const Function& callee = program_.functions[FunctionId(e.index)];
    std::vector<TypeId> params;
    for (const Pattern& param : callee.params) params.push_back(param.type);
    have_types(e, params);
    has_type(e, callee.result);
  }

  void builtin(const Expr& e, TypeId result) const {
    std::vector<TypeId> arguments;
    for (const Expr& arg : e.args) {
      if (arg.kind == ExprKind::Lambda) arguments.push_back(arg.patterns[0].type);
      arguments.push_back(arg.type);
    }
    if (builtin_accepts(types_, e.builtin, arguments, result)) return;
    std::vector<std::string> spelled;
    for (const TypeId argument : arguments) spelled.push_back(types_.spell(argument));
    throw Fault{e.range, fmt::format("{} does not take ({}) to {}", builtin_name(e.builtin),
                                     fmt::join(spelled, ", "), types_.spell(result))};
  }

  void own_type(const Expr& e) const {
    const Type& type = types_[e.type];
    switch (e.kind) {
      case ExprKind::Literal:
        return literal(e.literal, e.type, e.range);
      case ExprKind::Local:
        local(e.index, e.type, e.range);
        return require(in_scope_[e.index], e.range, "a local is used outside its scope");
      case ExprKind::Global:
        require(e.index < program_.globals.size(), e.range, "no such constant");
        return has_type(e, program_.functions[program_.globals[e.index].value].result);
      case ExprKind::Record:
        require(is_record(type.kind), e.range, "a record must be a tuple or struct");
        return have_types(e, type.parts);
      case ExprKind::Variant:
        return have_types(e, payload(e.type, e.index, e.range));
      case ExprKind::List:
        require(type.kind == TypeKind::Vec, e.range, "a list must be a Vec");
        return have_types(e, std::vector(e.args.size(), type.parts[0]));
      case ExprKind::Field: {
        const Type& base = types_[e.args[0].type];
        require(is_record(base.kind) && e.index < base.parts.size(), e.range, "no such field");
        return has_type(e, base.parts[e.index]);
      }
      case ExprKind::Call:
        return call(e);
      case ExprKind::Builtin:
        return builtin(e, e.type);
      case ExprKind::If:
      case ExprKind::Arm:
        is_bool(e.args[0]);
        [[fallthrough]];
      case ExprKind::Match:
        for (size_t at = 1; at < e.args.size(); ++at) has_type(e.args[at], e.type);
        return;
      case ExprKind::Lambda:
      case ExprKind::Block:
        return has_type(e.args.back(), e.type);
      case ExprKind::Break:
      case ExprKind::Continue:
        return require(in_loop_, e.range, "break or continue outside a loop");
      case ExprKind::Return:
        return has_type(e.args[0], returns_);
      case ExprKind::Let:
      case ExprKind::Assign:
      case ExprKind::Update:
      case ExprKind::For:
      case ExprKind::While:
        return statement(e);
    }
  }

  void statement(const Expr& e) const {
    require(types_.is_unit(e.type), e.range, "a statement's type must be ()");
    if (e.kind == ExprKind::While) is_bool(e.args[0]);
    if (e.kind == ExprKind::For) {
      require(iterates_over(types_, e.args[0].type, e.patterns[0].type), e.range,
              "a loop's pattern does not fit its collection");
    }
    if (e.kind == ExprKind::Assign) has_type(e.args[1], e.args[0].type);
    if (e.kind == ExprKind::Update) builtin(e, e.args[0].type);
    if (e.kind == ExprKind::Assign || e.kind == ExprKind::Update) {
      require(is_place(e.args[0]), e.range, "only a place can be assigned to");
    }
  }

  const Program& program_;
  const Types& types_;
  const Function& function_;
  std::vector<bool> in_scope_;
  std::vector<uint32_t> bound_;  // The locals in scope, innermost last.
  TypeId returns_;
  bool in_loop_ = false;
};

}  // namespace

void verify_function(const Program& program, const Function& function) {
  FunctionVerifier(program, function).verify();
}

}  // namespace hfc::verifier
