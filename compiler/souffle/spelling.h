// How a program's names, types and terms are spelled in .hf.
#pragma once

#include "compiler/souffle/types.h"

namespace hfc::souffle {

// Gives each name of one kind an identifier of its own, which is the same if it can be.
class Identifiers {
 public:
  const std::string& operator()(const std::string& name);

 private:
  std::map<std::string, std::string> given_;
  std::set<std::string> taken_;
};

std::string string_literal(std::string_view text);
// `(a,)` for one part.
std::string tuple_of(const std::vector<std::string>& parts);
// One part stands for itself.
std::string row_of(const std::vector<std::string>& parts);

class Spelling {
 public:
  Spelling(const Types& types, bool wide_words) : types(types), wide_words(wide_words) {}

  std::string type(Type type);
  std::string branch(Type type, const std::string& name);
  // With `variables`. A number gets a suffix, unless what is around it has decided its type.
  std::string term(const DatalogTerm& term, bool is_typed = false);
  // Of a value as a file has it, from the text of one.
  std::string read(Type type, const std::string& text);
  // The other way round, as an argument of format!.
  std::string shown(Type type, const std::string& value);

  const Types& types;
  const bool wide_words;
  Identifiers relations, type_names;
  std::map<std::string, std::string> variables;  // Of the current rule.
  std::set<Type> read_types, shown_types;        // Records and choices that need a function for it.

 private:
  std::string number(const DatalogTerm& term, bool is_typed);
  std::string functor(const DatalogTerm& term);
  std::string arithmetic(const DatalogTerm& term, const std::vector<std::string>& args);
  std::string conversion(const DatalogTerm& term);
  std::string summary(const DatalogTerm& term);
  std::string rounded(const std::string& value) const {
    return wide_words ? value : value + ".to_f32()";
  }
  std::string helper(std::string_view name, const std::vector<std::string>& args) const;
  int bits() const { return wide_words ? 64 : 32; }

  std::map<Type, Identifiers> branches_;
};

}  // namespace hfc::souffle
