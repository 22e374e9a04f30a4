// Splits an aggregation into one struct of accumulators and a final formula.
#pragma once

#include <string>
#include <vector>

#include "compiler/codegen/spelling.h"

namespace hfc::codegen {

// Pieces of C++ over a variable `state`, of the struct that the constructor declares.
class Accumulators {
 public:
  // What happens to a group's rows, which decides the accumulators.
  enum class Mode : uint8_t {
    Adding,      // They only come.
    Merging,     // They come, numbered by `arrival`, and groups merge.
    Retracting,  // They come and go, by `weight`.
    Sliding,     // Likewise, but they leave in the order in which they came.
  };

  Accumulators(Spelling& spelling, StoreId id, Mode mode);

  const std::string& state_type() const { return state_type_; }
  // Statements that take in a row.
  std::string add_row(std::string_view row) const;
  std::string result() const;
  std::string has_rows() const;  // When retracting.

  // For rows that are kept: a record of the calls' arguments, and statements that take one in.
  std::string declare_measured();  // Gives the type's name.
  std::string measure(std::string_view row) const;
  std::string add_measured(std::string_view measured) const;

 private:
  // How one call is computed.
  struct Recipe {
    std::string type;
    std::string_view name;     // For the member.
    std::string read;          // Follows the member, to give the call's value.
    std::string extra = {};    // What add() needs beyond the value and its weight.
    bool may_be_none = false;  // Whether `read` gives an Option.
  };
  struct Member {
    std::string type, name, extra;
    FunctionId argument;
  };

  Recipe recipe_for(const AggregateCall& call) const;
  Recipe recipe_by_rank(const AggregateCall& call, const std::string& value) const;
  Recipe recipe_by_arrival(const AggregateCall& call, const std::string& value) const;
  std::string member_for(const Recipe& recipe, FunctionId argument);
  void declare_struct();
  std::vector<std::string> arguments_of(std::string_view row) const;
  std::string add_arguments(const std::vector<std::string>& values) const;
  std::string add_to(const Member& member, const std::string& value) const;
  TypeId result_of(FunctionId function) const { return s_.program.functions[function].result; }
  bool is_optional(FunctionId argument) const;
  bool weighs() const { return mode_ == Mode::Retracting || mode_ == Mode::Sliding; }

  Spelling& s_;
  const StoreId id_;
  const plan::Store& store_;
  const Mode mode_;
  const std::string state_type_;
  std::vector<FunctionId> arguments_;  // Each once.
  std::vector<Member> members_;
  std::vector<std::string> results_;  // By call.
};

}  // namespace hfc::codegen
