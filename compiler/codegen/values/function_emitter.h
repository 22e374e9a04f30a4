// Spells one function as a member of `struct Functions`.
//
// In .hf everything is an expression; in C++ it is not. So spelling an expression may first write
// statements, and then gives the C++ expression for what remains. C++ also leaves the order of
// operands open: where that order could be seen, the earlier operand is saved in a variable.
//
// The work is split by subject: expressions.cpp, builtins.cpp, statements.cpp and patterns.cpp.
#pragma once

#include <llvm/ADT/STLExtras.h>

#include <optional>
#include <string>
#include <vector>

#include "compiler/codegen/values/identifiers.h"
#include "compiler/codegen/values/members.h"
#include "compiler/codegen/values/usage.h"
#include "compiler/codegen/writer.h"

namespace hfc::values {

// Literals that need the heap. Each is built once, as a data member.
class ConstantPool {
 public:
  explicit ConstantPool(size_t first_number) : next_number_(first_number) {}
  std::string add(std::string_view type, std::string_view value);
  const std::string& declarations() const { return declarations_.text(); }

 private:
  size_t next_number_;
  llvm::StringMap<std::string> names_;
  Writer declarations_;
};

// Whether an expression turns a value into its JSON, which needs hf/io/json_of.h.
bool is_spelled_as_json(const Types& types, const Expr& expr);

class FunctionEmitter {
 public:
  FunctionEmitter(const Program& program, const TypeSpeller& speller, const Members& members,
                  ConstantPool& constants, FunctionId id);
  void write(Writer& out);

 private:
  // A C++ expression.
  struct Code {
    std::string text;
    bool infix = false;  // Whether it needs parentheses to be an operand.
    std::string operand() const { return infix ? "(" + text + ")" : text; }
  };
  using Codes = std::vector<Code>;

  enum class Use : uint8_t {
    Read,     // Only looked at.
    Consume,  // Stored somewhere, and so worth moving.
    Iterate,  // Looked at item by item: any collection will do.
  };
  struct Operand {
    const Expr* expr;
    Use use;
  };

  // What a piece of code does that another piece could notice.
  struct Footprint {
    bool effects = false;  // It may fail, or acts on the world.
    LocalSet mentions;
    LocalSet writes;
    LocalSet moves;
    Footprint& operator|=(const Footprint& other);
  };

  // Code that has been spelled but not yet placed.
  struct Fragment {
    std::string statements;
    Code code;
    Footprint footprint;
  };

  // Where the value of a statement goes.
  struct Target {
    enum Kind : uint8_t { Discard, Return, Variable } kind;
    std::string variable = {};
  };

  // A value that patterns take apart.
  struct Subject {
    enum Access : uint8_t {
      Borrow,  // It never changes, so bindings refer to it.
      Copy,    // It may change, so bindings are copies.
      Take,    // Nothing else needs it, so bindings own their parts of it.
    };
    std::string text;
    Access access;
  };

  struct Variable {
    std::string name;
    bool owned = false;  // Whether it may be changed or moved from.
    bool is_reference = false;
  };

  // function_emitter.cpp
  std::string parameter(const Pattern& pattern, Passing passing);
  std::string result_type() const;
  Code extern_call(const std::vector<std::string>& arguments);
  Fragment capture(llvm::function_ref<Code()> spell);
  Fragment capture(const Expr& expr, Use use);
  Code place(const Fragment& fragment);
  std::string save(const Code& code, std::string_view name = "t");
  std::string site(SourceRange range);
  const std::string& type(TypeId id) const { return speller_.name(id); }
  TypeKind kind(const Expr& expr) const { return types_.kind(expr.type); }
  static std::string list(const Codes& codes);

  // expressions.cpp
  Code expression(const Expr& expr, Use use);
  Codes operands(const std::vector<Operand>& operands, std::optional<uint32_t> apart_from = {},
                 bool in_braces = false);
  Codes braced_operands(const Expr& expr);
  Code literal(TypeId type, const Literal& value);
  Code path(const Expr& expr, Use use);
  Code construct(const Expr& expr, Use use);
  Code call(const Expr& expr);
  Code lambda(const Expr& expr);
  Code conditional(const Expr& expr, Use use);
  Code short_circuit(const Expr& expr);
  Code through_variable(TypeId type, llvm::function_ref<void(const Target&)> fill);
  Code taken(const std::string& variable, TypeId type) const;

  // builtins.cpp
  Code builtin(const Expr& expr, Use use);
  Code apply(const Expr& expr, const Codes& args);
  Code arithmetic(const Expr& expr, TypeId result, const Codes& args);
  Code comparison(Builtin builtin, TypeId type, const Code& a, const Code& b) const;
  Code conversion(const Expr& expr, const Code& from);
  Code text_of(const Expr& expr, const Code& value) const;
  Code range(const Expr& expr, bool limited);
  Code mutation(const Expr& expr);
  Code checked_call(const Expr& expr, std::string_view function, const Codes& args);

  // statements.cpp
  void statement(const Expr& expr, const Target& target);
  void deliver(const Expr& expr, const Target& target);
  void deliver(const Fragment& value, const Target& target);
  void if_statement(const Expr& expr, const Target& target, const Code& condition);
  void for_loop(const Expr& expr);
  void while_loop(const Expr& expr);
  void assignment(const Expr& expr);
  void return_statement(const Expr& value);
  std::string changed_place(const Expr& place, Codes& indexes);
  static std::vector<Operand> indexes_of(const Expr& place);

  // patterns.cpp
  Subject subject(const Expr& expr);
  std::string test(const Pattern& pattern, const std::string& value);
  std::string part_of(const Pattern& pattern, size_t index, const std::string& value) const;
  std::string source_of(uint32_t local, const Pattern& pattern, const std::string& value);
  void bind(const Pattern& pattern, const Subject& subject);
  void declare(uint32_t local, const Subject& source);
  std::string name_item(const Pattern& pattern);
  void let(const Expr& expr);
  void match(const Expr& expr, const Target& target);
  void match_in_turn(const Expr& expr, const Subject& subject, const Target& target);

  const Program& program_;
  const Types& types_;
  const TypeSpeller& speller_;
  const Members& members_;
  ConstantPool& constants_;
  const Function& function_;
  const Signature& signature_;
  const Usage usage_;

  NameScope names_{"host"};
  std::vector<Variable> variables_;  // By local.
  std::string accumulator_;
  bool in_lambda_ = false;
  Writer out_;  // These two belong to the innermost capture().
  Footprint footprint_;
};

}  // namespace hfc::values
