// The C++ for all of a dataflow's stores of Tuples. They lie in one hf::datalog::Database, which
// gets their rules as data. Only the rules' calls, and the way from values to numbers, are code.
#pragma once

#include <map>

#include "compiler/codegen/spelling.h"
#include "compiler/codegen/upkeep.h"

namespace hfc::codegen {

class RulesEmitter {
 public:
  // Declares the database, if there is any such store.
  RulesEmitter(Spelling& spelling, Upkeep& upkeep);

  // A statement, for the value of each column and, if the store counts, a difference.
  std::string append(StoreId id, const std::vector<std::string>& columns,
                     const std::string& difference) const;
  std::string derive(const plan::Step& step) const;
  // The start of a call that takes a lambda of a tuple and its difference.
  std::string flush(StoreId id) const;
  // The row that such a tuple stands for.
  std::string row(StoreId id, const std::string& tuple) const;

 private:
  // How rows of one type are laid out.
  using Form = std::pair<TypeId, Columns>;

  Form form_of(StoreId id) const { return {flow_.stores[id].row, flow_.stores[id].layout}; }
  std::vector<TypeId> column_types(TypeId row) const;
  void number_values(const std::vector<TypeId>& columns, plan::OriginId origin);
  std::string number(TypeId type, const std::string& value) const;
  std::string value(TypeId type, const std::string& number) const;
  std::string tuple(const Form& form, const std::vector<std::string>& columns,
                    std::string_view database) const;

  void describe(Writer& out);
  std::string describe(StoreId head, const plan::Rule& rule);
  void write_form(Writer& out, const Form& form, size_t index) const;
  void write_call(Writer& out, const plan::Call& call) const;
  void write_upkeep(Upkeep& upkeep) const;

  Spelling& s_;
  const plan::Dataflow& flow_;
  std::map<StoreId, size_t> relations_, strata_;  // A stratum goes by its first store.
  std::map<Form, size_t> forms_;
  std::map<TypeId, plan::OriginId> numbered_;  // With the operator that is charged for them.
  std::vector<const plan::Call*> calls_;
};

}  // namespace hfc::codegen
