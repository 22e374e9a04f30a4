// From expressions whose types are decided to the IR's types, functions and aggregations. Also
// makes the checks that need complete types: literals' ranges, exhaustiveness, and unused results.
#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/sema/exprs/typed_expr.h"

namespace hfc::sema {

class Lowering {
 public:
  Lowering(Program& program, Solver& solver, Reporter& reporter)
      : program_(program), solver_(solver), reporter_(reporter) {}

  // An unknown that nothing constrains is (), or i64 if it is an integer.
  TypeId type(Ty inferred, SourceRange at);
  FunctionId function(const Routine& routine);
  uint32_t global(const GlobalValue& value);
  Aggregation aggregation(const Routine& routine);
  bool is_impure(FunctionId id) const { return traits_[id].impure; }

 private:
  struct Extent {
    size_t size = 1;
    size_t depth = 1;
  };
  // What a function does, with all that it calls.
  struct Traits {
    bool impure = false;
    bool panics = false;
    bool divides = false;
  };
  // An aggregate expression that is being split into calls and a formula.
  struct Split {
    const Routine* routine;
    Aggregation result = {};
    std::vector<Pattern> results = {};   // The formula's parameters.
    std::set<const Variable*> row = {};  // The row's parts, and what is computed from them.
  };
  // The function that is being made.
  struct Body {
    enum class Role : uint8_t { Plain, Formula, AggregateArgument };
    Function function = {};
    Role role = Role::Plain;
    Split* split = nullptr;
    SourceRange call = {};  // Of the aggregate whose argument this is.
    std::unordered_map<const Variable*, Expr> values = {};
  };

  // types.cpp
  TypeId type(Ty inferred, SourceRange at, size_t depth);
  std::string type_name(const Nominal& nominal, const std::vector<TypeId>& args);
  void check_flattened(const Type& made, const Nominal& nominal);
  void check_lattice_parts(const Type& made, SourceRange at);

  // functions.cpp
  FunctionId add(Function made);
  Traits traits(const Expr& expr) const;
  void bind_accumulator(const Pat& pattern, const Expr& place, Body& body);

  // exprs.cpp
  Expr expr(const TypedExpr& typed, Body& body);
  Expr expr_by_kind(const TypedExpr& typed, Body& body);
  Expr plain(const TypedExpr& typed, Body& body);
  Expr block(const TypedExpr& typed, Body& body);
  Expr change(const TypedExpr& typed, Body& body);
  static Expr call_of(Builtin builtin, TypeId result, Expr argument);
  void refuse_change_in_reverse(SourceRange at);
  Expr place(const TypedExpr& typed, std::vector<Expr>& steps, Body& body);
  Expr convert(Expr converted);
  void statement(const TypedExpr& typed, std::vector<Expr>& steps, Body& body);
  void check_literal(const Literal& value, bool negative, TypeId type, SourceRange at);
  void check_call(const TypedExpr& typed, const Expr& call);
  void check_discarded(const TypedExpr& typed, const Expr& lowered, size_t outer_locals);

  // patterns.cpp
  Pattern pattern(const Pat& pat, Body& body, bool rebinds = false);
  void name_parts(const Pat& pat, const Expr& value, Body& body, bool rebinds);
  Pattern range_pattern(const Pat& pat, Body& body);
  Pattern certain_pattern(const Pat& pat, Body& body);
  Pattern new_local(std::string name, TypeId type, Body& body);
  void check_match(const Expr& match);

  // aggregates.cpp
  Expr aggregate_call(const TypedExpr& typed, Body& body);
  void check_jumps(const Expr& expr, bool in_loop, bool in_lambda);
  Function aggregate_argument(const TypedExpr& argument, bool takes_row, const TypedExpr& call,
                              Split& split);
  Expr outer_variable(const TypedExpr& typed, Body& body);
  bool defines_row_value(const TypedExpr& let, Split& split);
  bool uses_row(const TypedExpr& typed, Split& split);
  bool emits_on_empty(const Aggregation& aggregation) const;

  void spend(SourceRange at);

  Program& program_;
  Solver& solver_;
  Reporter& reporter_;
  std::unordered_map<Ty, TypeId> types_;
  std::map<std::pair<const Nominal*, std::vector<TypeId>>, TypeId> nominal_types_;
  std::set<std::string> type_names_;
  Store<Extent, Type> extents_;
  std::map<std::pair<const ast::Function*, std::vector<TypeId>>, FunctionId> instances_;
  Store<Traits, Function> traits_;
  std::map<FunctionId, size_t> unfinished_;  // With how many globals were unfinished at its start.
  std::map<const GlobalValue*, std::optional<uint32_t>> globals_;
  std::vector<const GlobalValue*> unfinished_globals_;
  size_t depth_ = 0;
  size_t work_ = 0;
};

inline Expr local_expr(const Pattern& binder, SourceRange at) {
  return {.kind = ExprKind::Local, .type = binder.type, .range = at, .index = binder.index};
}

}  // namespace hfc::sema
