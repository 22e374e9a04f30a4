// Unary and binary operators, assignments, casts, fields and subscripts, on operands that are
// already terms.
#pragma once

#include <string>

#include "compiler/sema/exprs/names.h"

namespace hfc::sema {

class Operators {
 public:
  Operators(TermBuilder& terms, Names& names)
      : solver_(terms.solver()), reporter_(terms.reporter()), terms_(terms), names_(names) {}

  Term* unary(const std::string& op, Term* operand, SourceRange at);
  Term* binary(const std::string& op, Term* left, Term* right, SourceRange at);
  Term* cast(Term* value, Ty target, SourceRange at);
  Term* field(Term* record, const ast::Name& label, SourceRange at);
  Term* index(Term* all, Term* key, SourceRange at);

 private:
  void check_arithmetic(Term* term, Ty result, const std::string& op);
  void check_decimals(Term* term, Ty result, const std::string& op);
  void check_time_arithmetic(Term* term, Ty result, const std::string& op);
  void refuse_operands(const Term* term, const std::string& op);
  void require_integer(Ty type, SourceRange at);
  Term* variant_number(Term* choice);

  Solver& solver_;
  Reporter& reporter_;
  TermBuilder& terms_;
  Names& names_;
};

}  // namespace hfc::sema
