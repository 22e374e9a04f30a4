// Checks expressions: resolves names, gives the solver its constraints, and makes Terms in which
// every convenience is spelled with the IR's builtins.
//
// A function that leaves a type out, or is generic, is checked again for each use. One that takes
// a closure, and an aggregate fn, is inlined. A closure is checked where it is called.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "format1/frozen/sema/exprs/term.h"
#include "format1/frozen/sema/types/type_names.h"

namespace frozen::sema {

struct Binding;
struct Method;

// A `fn` whose body is being checked.
struct Frame {
  const ast::Function* decl;
  Routine* instance;  // Null if it is inlined.
  const Frame* caller;
  size_t depth;
};

struct Loop {
  Variable* value = nullptr;  // Of `loop`: an Option of what `break` gives.
  bool is_left = false;
  bool gives_value = false;
};

// Where an expression stands. A value, so that work which waits can keep it.
struct Scope {
  enum class Aggregates : uint8_t { NotAllowed, Allowed, InsideOne };

  const Module* module = nullptr;
  const Generics* generics = nullptr;
  const Binding* names = nullptr;
  const Frame* frame = nullptr;
  Routine* returns_from = nullptr;
  Loop* loop = nullptr;
  Aggregates aggregates = Aggregates::NotAllowed;
};

// What is passed to a function, method, operator or flow: a value, or text that is checked at
// each use in the scope where it was written.
struct Argument {
  Term* value = nullptr;
  const ast::Expr* text = nullptr;
  Scope scope = {};
  Ty declared = nullptr;  // Of a flow's constant argument.
  bool callable = false;

  SourceRange range() const { return value != nullptr ? value->range : text->range; }
};

// One link in a chain of names, innermost first.
struct Binding {
  ast::Name name;
  const Binding* outer;
  Variable* variable = nullptr;
  Argument argument = {};  // If there is no variable.
};

class Checker {
 public:
  Checker(Solver& solver, TypeNames& types, Reporter& reporter)
      : solver_(solver), types_(types), reporter_(reporter) {}

  // A flow's or operator's argument, and a name for one.
  Argument unchecked(const ast::Expr& expr, const Scope& scope);
  const Binding* bind(const ast::Name& name, const Argument& argument, const Binding* outer);
  const Generics* instantiate(const std::vector<ast::Name>& names, const ast::Path& use,
                              const Scope& scope);
  Ty type(const ast::Type& written, const Scope& scope);

  Routine* constant(const Argument& argument);
  Routine* closure(const Argument& argument, std::span<const Ty> params, bool aggregates = false);
  const GlobalValue* global(Declared<ast::Constant> constant);
  // Checks a function that may never be called. Null if it has no meaning apart from a use.
  const Routine* standalone(Declared<ast::Function> function);
  void set_in_place(Routine& step);
  // The type of the items of a collection.
  Ty element(Ty collection, SourceRange at);
  void require_lattice(Ty type, SourceRange at);

 private:
  using Arguments = std::vector<Argument>;
  using Bound = std::vector<Variable*>;

  // A struct or variant that a path names.
  struct Constructor {
    Ty type;
    Ty payload;  // For a struct, the same as `type`.
    std::optional<uint32_t> variant;
    size_t arity;  // Or Nominal::kBraced.
  };

  // terms.cpp
  Term* make(ExprKind kind, Ty type, SourceRange at, std::vector<Term*> args = {});
  Term* make(Builtin builtin, Ty type, SourceRange at, std::vector<Term*> args = {});
  Term* placeholder(SourceRange at) { return make(ExprKind::Block, solver_.unknown(), at); }
  void fill(Term* placeholder, Term* value);
  Term* unit(SourceRange at) { return make(ExprKind::Record, solver_.unit(), at); }
  Term* literal(TypeKind kind, Literal value, SourceRange at);
  Term* panic(std::string message, SourceRange at);
  Term* variant(Ty type, uint32_t index, Term* payload, SourceRange at);
  Term* field(Term* record, size_t index, SourceRange at);
  Term* sequence(std::vector<Term*> steps, SourceRange at);
  Term* arm(Pat* pattern, Term* body, Term* guard = nullptr);
  Term* match(Term* subject, const std::vector<Term*>& arms, SourceRange at);
  Term* let(Pat* pattern, Term* value);
  Term* local(Variable* variable, SourceRange at);
  Term* convert(Term* collection, Ty target);
  Variable* variable(std::string name, Ty type, SourceRange at);
  // Adds to `steps` a Let that names `value`.
  Variable* name_value(std::string name, Term* value, std::vector<Term*>& steps);
  Pat* make(PatternKind kind, Ty type, SourceRange at, std::vector<Pat*> parts = {});
  Pat* binder(Variable* variable);
  Ty simple(TypeKind kind) { return solver_.make(kind); }
  Ty option(Ty inner) { return solver_.make(TypeKind::Option, {inner}); }
  Term* error(DiagnosticKind kind, SourceRange at, std::string message);

  // values.cpp
  Term* check(const ast::Expr& expr, const Scope& scope);
  Term* check(const ast::Expr& expr, const Scope& scope, Ty expected);
  Term* check_by_kind(const ast::Expr& expr, const Scope& scope);
  Term* check_literal(const ast::Literal& written, SourceRange at);
  Term* check_path(const ast::Path& path, SourceRange at, const Scope& scope);
  Term* check_field(const ast::Expr& expr, const Scope& scope);
  Term* check_index(const ast::Expr& expr, const Scope& scope);
  Term* check_slice(const ast::Expr& expr, const Scope& scope);
  Term* check_items(const ast::Expr& expr, const Scope& scope);
  Term* check_struct(const ast::Expr& expr, const Scope& scope);
  std::optional<uint32_t> find_field(Ty record, const ast::Name& label);
  const Binding* find_binding(const ast::Path& path, const Scope& scope, bool callable);
  template <class Decl>
  Declared<Decl> find_item(Namespace<Decl> Module::*space, const ast::Path& path,
                           const Scope& scope) {
    const size_t length = path.names.size();
    const Module* const module =
        length == 1 ? scope.module : find_module(*scope.module, path.names[length - 2].text);
    return module != nullptr ? look_up(*module, space, path.last(), reporter_) : Declared<Decl>();
  }
  // The type before a path's last name, or null.
  Ty owner_of(const ast::Path& path, const Scope& scope);
  std::optional<Constructor> find_constructor(const ast::Path& path, const Scope& scope);
  Term* report_unknown(const ast::Path& path, std::string_view what);

  // statements.cpp
  Term* check_block(std::span<const ast::Expr> statements, bool has_value, SourceRange at,
                    Scope scope);
  Term* check_let(const ast::Expr& expr, Scope& scope);
  Term* check_if(const ast::Expr& expr, const Scope& scope);
  Term* check_match(const ast::Expr& expr, const Scope& scope);
  Term* check_loop(const ast::Expr& expr, Scope scope);
  Term* check_jump(const ast::Expr& expr, const Scope& scope);
  Term* check_try(Term* subject, SourceRange at, const Scope& scope);
  Term* leave(Term* value, SourceRange at, const Scope& scope);

  // operators.cpp
  Term* check_unary(const ast::Expr& expr, const Scope& scope);
  Term* check_binary(const ast::Expr& expr, const Scope& scope);
  Term* check_tuple_assignment(const ast::Expr& expr, const Scope& scope);
  Term* variant_number(Term* choice);
  Term* check_cast(Term* value, Ty target, SourceRange at);
  void check_arithmetic(Term* term, Ty result, const std::string& op);
  void check_time_arithmetic(Term* term, Ty result, const std::string& op);
  void refuse_operands(const Term* term, const std::string& op);
  void require_integer(Ty type, SourceRange at);

  // changes.cpp
  // `place` is assigned to, or else changed by a method whose term is `call`.
  void note_change(const Term* place, const Term* call = nullptr);

  // patterns.cpp
  Pat* check_pattern(const ast::Pattern& pattern, Ty type, const Term* origin, Scope& scope);
  Pat* pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);
  Pat* name_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);
  Pat* literal_pattern(Term* value, Ty type, SourceRange at);
  Pat* range_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);
  Pat* tuple_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);
  Pat* struct_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);
  Pat* constructor_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);
  Pat* or_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);
  Pat* bad_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound);

  // calls.cpp
  bool is_callable(const ast::Expr& expr, const Scope& scope);
  Arguments check_arguments(std::span<const ast::Expr> exprs, const Scope& scope);
  Term* value_of(const Argument& argument);
  bool require_count(size_t wanted, size_t given, const ast::Name& name);
  Term* check_call(const ast::Expr& expr, const Scope& scope);
  Term* call(const ast::Path& path, const Arguments& args, SourceRange at, const Scope& scope);
  Term* call_argument(const Argument& callee, const Arguments& args, SourceRange at,
                      const Scope& scope);
  Term* call_function(Declared<ast::Function> function, const ast::Path& path,
                      const Arguments& args, SourceRange at, const Scope& scope);
  Term* construct(const Constructor& constructor, const ast::Name& name, const Arguments& args,
                  SourceRange at);
  Routine* instance(Declared<ast::Function> function, const ast::Path& path, const Arguments& args,
                    const Scope& scope);
  Scope enter(Declared<ast::Function> function, Routine* instance, const ast::Path& path,
              const Scope& caller);
  void check_signature(const ast::Function& function, Routine& routine, Scope& scope);
  Term* pin_place(Term* place, std::vector<Term*>& steps);
  Term* inline_body(std::span<const ast::Parameter> params, const ast::Type& result,
                    const ast::Expr& body, const Arguments& args, SourceRange at, Scope scope);
  // Inlines a function that is part of the compiler.
  Term* expand(std::string_view source, const Arguments& args, SourceRange at, const Scope& scope);
  Routine* routine_of(const Argument& callee, std::span<const Ty> params, Scope caller);

  // built_ins.cpp
  Term* call_built_in(const ast::Path& path, const Arguments& args, SourceRange at,
                      const Scope& scope);
  Term* call_associated(Ty owner, const ast::Path& path, const Arguments& args, SourceRange at,
                        const Scope& scope);
  Term* associated_constant(Ty owner, const ast::Name& name, SourceRange at);
  Term* timestamp_literal(const Arguments& args, const ast::Name& name, SourceRange at);
  Term* default_value(Ty type, SourceRange at);
  Term* report_misplaced_aggregate(const ast::Name& name);
  Term* check_aggregate(AggregateKind kind, const ast::Name& name, const Arguments& args,
                        SourceRange at);

  // methods.cpp
  Term* check_method(const ast::Expr& expr, const Scope& scope);
  Term* call_method(const ast::Path& name, const Arguments& args, SourceRange at,
                    const Scope& scope);
  Term* resolve_method(const ast::Path& name, Arguments args, SourceRange at, const Scope& scope);
  Term* apply(const Method& method, Ty owner, const Arguments& args, SourceRange at,
              const Scope& scope);
  Term* table_argument(std::string_view wanted, const Argument& argument, Letters& letters,
                       const Scope& scope);
  void check_builtin_types(const Term* term);
  Term* collect(Term* items, Ty target, SourceRange at);
  Term* reveal(Term* lattice, SourceRange at);
  Term* report_no_method(Ty receiver, const ast::Name& name, size_t given);

  // macros.cpp
  Term* check_macro(const ast::Expr& expr, const Scope& scope);
  Term* check_format(std::span<const ast::Expr> args, SourceRange at, const Scope& scope);
  struct FormatField;
  Term* format_field(Term* value, const FormatField& field, SourceRange at);

  Solver& solver_;
  TypeNames& types_;
  Reporter& reporter_;
  std::deque<Term> terms_;
  std::deque<Pat> patterns_;
  std::deque<Variable> variables_;
  std::deque<Routine> routines_;
  std::deque<Binding> bindings_;
  std::deque<Frame> frames_;
  std::deque<Loop> loops_;
  std::deque<Generics> generics_;
  std::map<std::pair<std::string_view, SourceRange>, ast::Function> expansions_;
  Module no_module_;
  std::map<const ast::Constant*, GlobalValue> globals_;
  // Instances whose types were all decided by their arguments', which the key spells.
  std::map<std::pair<const ast::Function*, std::string>, Routine*> instances_;
  size_t depth_ = 0;
};

}  // namespace frozen::sema
