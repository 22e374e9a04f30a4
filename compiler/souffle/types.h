// Soufflé's types, as far as they decide what a program computes. A subtype is its base.
#pragma once

#include <optional>
#include <set>

#include "compiler/souffle/ast.h"

namespace hfc::souffle {

struct Type {
  enum class Kind : uint8_t { Number, Unsigned, Float, Symbol, Record, Choice };
  Kind kind;
  const TypeDeclaration* declared = nullptr;  // Of the last two.

  friend auto operator<=>(const Type&, const Type&) = default;
};

class Types {
 public:
  // Infers them for a program of plain rules, which must outlive it, and sets each
  // DatalogTerm::type.
  explicit Types(Component& program);

  Type of(const DatalogTerm& term) const { return solution(term.type); }
  Type of(const Field& field) const { return named(field.type, field.range, 0); }

 private:
  // A type that may not be known yet. Those that must be equal lead to one.
  struct Unknown {
    uint32_t same_as;
    std::optional<Type> type = {};
  };

  Type named(const std::string& name, SourceRange at, size_t depth) const;
  void refuse_recursion(const TypeDeclaration& type, std::vector<const TypeDeclaration*>& outer);
  uint32_t fresh(std::optional<Type> type = {});
  uint32_t root(uint32_t unknown) const;
  Type solution(uint32_t unknown) const;
  void unify(uint32_t a, uint32_t b, SourceRange at);
  void require(const DatalogTerm& term, Type::Kind kind) {
    unify(term.type, fresh(Type{kind}), term.range);
  }
  void require_fields(const DatalogTerm& term, const std::vector<Field>& fields);

  void infer(Formula& formula);
  void infer(DatalogTerm& term);
  void infer_functor(const DatalogTerm& term);
  void settle_records();
  void check(const DatalogTerm& term) const;

  std::map<std::string, const TypeDeclaration*> declared_;
  std::set<const TypeDeclaration*> finite_;
  std::map<std::string, std::pair<const TypeDeclaration*, const TypeDeclaration::Branch*>>
      branches_;
  std::map<std::string, std::vector<uint32_t>> columns_;
  std::map<std::string, uint32_t> variables_;  // Of the current clause.
  std::vector<const DatalogTerm*> records_;    // Whose type is not known yet.
  mutable std::vector<Unknown> unknowns_;
};

}  // namespace hfc::souffle
