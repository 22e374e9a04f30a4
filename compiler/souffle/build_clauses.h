// From ANTLR's parse tree of a clause to the AST.
#pragma once

#include <SouffleParser.h>

#include "compiler/souffle/ast.h"

namespace hfc::souffle {

using Grammar = souffle_grammar::SouffleParser;

// Where the lines of a text come from.
struct Places {
  std::vector<SourceRange> lines;

  SourceRange of(const antlr4::Token* token) const;
  SourceRange of(const antlr4::ParserRuleContext* tree) const { return of(tree->start); }
};

// The value of a string literal.
std::string unquoted(const antlr4::Token* token, const Places& places);
// One for each head.
std::vector<Clause> build_clauses(Grammar::ClauseContext* tree, const Places& places);

}  // namespace hfc::souffle
