#include "compiler/codegen/values/members.h"

#include <algorithm>

#include "compiler/analysis/purity.h"
#include "compiler/codegen/values/identifiers.h"
#include "compiler/codegen/values/usage.h"

namespace hfc::values {
namespace {

bool has_part(const Types& types, TypeId whole, TypeId part) {
  const std::vector<TypeId>& parts = types[whole].parts;
  return whole == part ||
         (whole > part && std::any_of(parts.begin(), parts.end(),
                                      [&](TypeId each) { return has_part(types, each, part); }));
}

bool returns_early(const Function& function) {
  bool found = false;
  walk(function.body, [&](const Expr& expr) { found |= expr.kind == ExprKind::Return; });
  return found;
}

}  // namespace

const Expr& tail_of(const Expr& expr) {
  return expr.kind == ExprKind::Block ? tail_of(expr.args.back()) : expr;
}

bool needs_no_vec(const Expr& expr) {
  constexpr size_t kLongestFixedList = 16;
  return expr.is(Builtin::Range) || expr.is(Builtin::RangeInclusive) ||
         (expr.kind == ExprKind::List && !expr.args.empty() &&
          expr.args.size() <= kLongestFixedList);
}

Members::Members(const Program& program, const TypeSpeller& speller,
                 const std::vector<FunctionUse>& uses)
    : program_(program),
      speller_(speller),
      signatures_(program.functions.size()),
      callees_(program.functions.size()) {
  for (const Global& global : program.globals) {
    use(global.value, "make_" + snake_case(global.name));
    inline_sizes_.push_back(inline_size(global));
  }
  for (const FunctionUse& each : uses) {
    use(each.function, each.role);
    adapt_to(each);
  }
  mark_recursion();
}

std::string Members::global(size_t index) const {
  const Global& global = program_.globals[index];
  return fmt::format("{}_{}", snake_case(global.name), global.value.index);
}

void Members::use(FunctionId first, std::string_view role) {
  std::vector<FunctionId> pending = {first};
  while (!pending.empty()) {
    const FunctionId id = pending.back();
    pending.pop_back();
    if (std::exchange(signatures_[id].used, true)) continue;
    const Function& function = program_.functions[id];
    const std::string name = snake_case(function.name.empty() ? role : function.name);
    signatures_[id].name = fmt::format("{}_{}", name, id.index);
    signatures_[id].params = choose_passing(function);
    walk(function.body, [&](const Expr& expr) {
      if (expr.kind == ExprKind::Call) callees_[id].emplace_back(expr.index);
    });
    for (const FunctionId callee : callees_[id]) signatures_[callee].called = true;
    pending.insert(pending.end(), callees_[id].begin(), callees_[id].end());
  }
}

// An operator's closures are its own, so they can be shaped to suit it.
void Members::adapt_to(const FunctionUse& use) {
  Signature& signature = signatures_[use.function];
  const Function& function = program_.functions[use.function];
  if (use.manner == FunctionUse::Folds || use.manner == FunctionUse::Scans) {
    signature.params[0] = Passing::Accumulator;
    signature.folds = use.manner == FunctionUse::Folds;
  } else if (use.manner == FunctionUse::Iterates) {
    signature.iterated =
        function.name.empty() && needs_no_vec(tail_of(function.body)) && !returns_early(function);
  }
}

void Members::mark_recursion() {
  Store<FunctionId, Function> reached_from(signatures_.size());
  for (const FunctionId start : signatures_.ids()) {
    if (program_.functions[start].name.empty()) continue;
    std::vector<FunctionId> pending = callees_[start];
    while (!pending.empty()) {
      const FunctionId id = pending.back();
      pending.pop_back();
      if (std::exchange(reached_from[id], start) == start) continue;
      pending.insert(pending.end(), callees_[id].begin(), callees_[id].end());
    }
    signatures_[start].recursive = reached_from[start] == start;
  }
}

// Operators keep the items that they show to closures. A `fn`, though, is often handed an
// accumulator to extend, and must then get the only reference to it.
std::vector<Passing> Members::choose_passing(const Function& function) const {
  const bool is_fn = !function.name.empty() && function.header.empty();
  const LocalSet written = written_in(function, function.body);
  std::vector<Passing> passing;
  for (const Pattern& param : function.params) {
    bool owned =
        speller_.owners(param.type) > 0 && has_part(program_.types, function.result, param.type);
    each_binding(param, [&](uint32_t local) { owned |= written[local]; });
    passing.push_back(is_fn && owned ? Passing::Owned : Passing::Borrowed);
  }
  return passing;
}

size_t Members::inline_size(const Global& global) const {
  size_t size = global.is_param ? kLargestInline : 0;
  walk(program_.functions[global.value].body, [&](const Expr& expr) {
    const bool simple = expr.kind == ExprKind::Literal || expr.kind == ExprKind::Builtin;
    if (expr.kind == ExprKind::Global) {
      size += inline_sizes_[expr.index];
    } else {
      size += simple && is_scalar(program_.types.kind(expr.type)) ? 1 : kLargestInline + 1;
    }
  });
  return std::min(size, kLargestInline + 1);
}

}  // namespace hfc::values
