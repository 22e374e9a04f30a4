#include "compiler/analysis/columns.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/closures/terms.h"

namespace hfc {
namespace {

// Follows columns through a function that has only patterns, fields, records, lets and calls.
class ColumnTracer {
 public:
  ColumnTracer(const Program& program, FunctionId id, size_t& budget)
      : program_(program),
        function_(program.functions[id]),
        locals_(function_.locals.size()),
        budget_(budget) {}

  std::optional<Columns> call(const std::vector<Columns>& arguments) {
    if (!function_.header.empty() || function_.in_place) return std::nullopt;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (!bind(function_.params[i], arguments[i])) return std::nullopt;
    }
    return trace(function_.body);
  }

 private:
  bool bind(const Pattern& pattern, const Columns& value) {
    if (pattern.kind == PatternKind::Bind) {
      locals_[pattern.index] = value;
      return pattern.parts.empty() || bind(pattern.parts[0], value);
    }
    if (pattern.kind != PatternKind::Record) return pattern.kind == PatternKind::Wildcard;
    for (size_t i = 0; i < pattern.parts.size(); ++i) {
      if (!bind(pattern.parts[i], pick(value, field_columns(program_.types, pattern.type, i)))) {
        return false;
      }
    }
    return true;
  }

  std::optional<Columns> trace(const Expr& expr) {
    using enum ExprKind;
    if (expr.kind == Local) return locals_[expr.index];
    if (!llvm::is_contained(std::array{Record, Field, Call, Block, Let}, expr.kind)) return {};
    std::vector<Columns> args;
    for (const Expr& arg : expr.args) {
      std::optional<Columns> columns = trace(arg);
      if (!columns) return std::nullopt;
      args.push_back(std::move(*columns));
    }
    if (expr.kind == Block) return args.back();
    if (expr.kind == Let) {
      return bind(expr.patterns[0], args[0]) ? std::optional(Columns()) : std::nullopt;
    }
    if (expr.kind == Field) {
      return pick(args[0], field_columns(program_.types, expr.args[0].type, expr.index));
    }
    if (expr.kind == Call) {
      if (budget_ == 0) return std::nullopt;
      --budget_;
      return ColumnTracer(program_, FunctionId(expr.index), budget_).call(args);
    }
    Columns all;
    for (const Columns& field : args) llvm::append_range(all, field);
    return all;
  }

  const Program& program_;
  const Function& function_;
  std::vector<Columns> locals_;
  size_t& budget_;  // Of calls to follow, which ends any recursion.
};

bool divides_by_constant(const Expr& expr) {
  if (expr.builtin != Builtin::Div && expr.builtin != Builtin::Rem) return false;
  const auto* divisor = std::get_if<int64_t>(&expr.args[1].literal);
  return expr.args[1].kind == ExprKind::Literal && divisor != nullptr && *divisor > 0;
}

}  // namespace

std::optional<Columns> projection_of(const Program& program, FunctionId function) {
  constexpr size_t kMostCalls = 32;
  size_t budget = kMostCalls;
  const TypeId item = program.functions[function].params[0].type;
  return ColumnTracer(program, function, budget).call({all_columns(program.types, item)});
}

bool can_fail(const Program& program, FunctionId function) {
  const Function& callee = program.functions[function];
  bool fails = !callee.header.empty();
  walk(callee.body, [&](const Expr& expr) {
    const bool applies = expr.kind == ExprKind::Builtin || expr.kind == ExprKind::Update;
    const TypeId result = expr.kind == ExprKind::Update ? expr.args[0].type : expr.type;
    fails |= expr.kind == ExprKind::Call || expr.kind == ExprKind::While ||
             (applies && !divides_by_constant(expr) &&
              !never_fails(expr.builtin, program.types.kind(result)));
  });
  return fails;
}

}  // namespace hfc
