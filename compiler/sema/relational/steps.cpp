#include "compiler/sema/relational/steps.h"

#include <algorithm>
#include <array>

namespace hfc::sema {
namespace {

Risk builtin_risk(const TypedExpr& typed) {
  using enum Builtin;
  constexpr std::array kTotal = {Not,         BitAnd,      BitOr,       BitXor,
                                 And,         Or,          Eq,          Ne,
                                 Lt,          Le,          Gt,          Ge,
                                 Min,         Max,         Hash,        Sqrt,
                                 Floor,       Ceil,        Round,       Trim,
                                 Len,         ToLowercase, ToUppercase, Parse,
                                 IsSome,      StartsWith,  EndsWith,    IsNone,
                                 IsEmpty,     Contains,    ContainsKey, UnwrapOr,
                                 Get,         Year,        Month,       Day,
                                 Hour,        Minute,      Weekday,     ToMillis,
                                 ToString,    Concat,      Widen,       CompareDecimals,
                                 DaysBetween, Like,        Member,      IsNull};
  constexpr std::array kArithmetic = {Add, Sub, Mul, Neg, Abs, Bar, AddDays, AddMonths};
  const Builtin builtin = typed.builtin;
  const bool is_arithmetic = std::ranges::count(kArithmetic, builtin) != 0;
  if (std::ranges::count(kTotal, builtin) != 0) return Risk::None;
  if (Solver::is(typed.type, TypeKind::F64) && (is_arithmetic || builtin == Div || builtin == Cast))
    return Risk::None;
  if (builtin == Div || builtin == Rem || builtin == Bar) {
    const TypedExpr& by = *typed.args[1];
    const auto* const value = std::get_if<int64_t>(&by.literal);
    if (by.kind != ExprKind::Literal || value == nullptr || *value <= 0) return Risk::Any;
    return builtin == Bar ? Risk::Overflow : Risk::None;
  }
  return is_arithmetic || builtin == Cast ? Risk::Overflow : Risk::Any;
}

// `callers` are the functions that are being looked through.
Risk risk_within(const TypedExpr& typed, std::vector<const Routine*>& callers) {
  constexpr size_t kMaxCallDepth = 3;
  Risk risk = Risk::None;
  if (typed.kind == ExprKind::Builtin || typed.kind == ExprKind::Update) {
    risk = builtin_risk(typed);
  } else if (typed.kind == ExprKind::While) {
    risk = Risk::Any;
  } else if (const Routine* const callee = typed.callee) {
    if (callee->body == nullptr || callers.size() == kMaxCallDepth) return Risk::Any;
    callers.push_back(callee);
    risk = risk_within(*callee->body, callers);
    callers.pop_back();
  }
  for (const TypedExpr* arg : typed.args) {
    if (risk != Risk::Any) risk = std::max(risk, risk_within(*arg, callers));
  }
  return risk;
}

}  // namespace

Risk risk_of(const TypedExpr& typed) {
  std::vector<const Routine*> callers;
  return risk_within(typed, callers);
}

}  // namespace hfc::sema
