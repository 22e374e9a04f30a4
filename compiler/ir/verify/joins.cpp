// Verifies the shape of an equijoin.
#include <llvm/ADT/STLExtras.h>

#include <set>

#include "compiler/ir/verify/findings.h"

namespace hfc::verifier {
namespace {

class JoinVerifier {
 public:
  JoinVerifier(const Program& program, const Node& node)
      : program_(program), types_(program.types), node_(node), join_(*node.join) {}

  void verify() {
    inputs();
    for (const JoinColumns& equal : join_.equal) equality(equal);
    for (const JoinCondition& condition : join_.conditions) test(condition);
    check(types_of(join_.result) == column_types(types_, node_.outputs[0].type),
          "the columns of equijoin's result do not make up its output");
    for (const JoinColumn column : join_.result) {
      check(column.index < column_count(types_, row(column.input)),
            "equijoin cannot give a computed column");
    }
  }

 private:
  void check(bool holds, const char* otherwise) const { require(holds, node_.range, otherwise); }
  TypeId row(size_t input) const { return program_[node_.inputs[input].from].type; }
  bool looks_up() const { return join_.method == JoinShape::Method::Lookup; }

  void inputs() {
    const size_t count = node_.inputs.size();
    check(looks_up() ? count == 2 : count >= 2, "equijoin has the wrong number of inputs");
    check(join_.computed.empty() || (!looks_up() && join_.computed.size() == count),
          "only an intersection has computed columns, with a function for each input");
    for (size_t input = 0; input < count; ++input) {
      check(!node_.inputs[input].negated || (looks_up() && input == 1),
            "only the second of two inputs can be negated");
      if (!join_.computed.empty()) {
        const std::vector<Pattern>& params = program_.functions[join_.computed[input]].params;
        check(params.size() == 1 && params[0].type == row(input),
              "a function of computed columns must take its input's row");
      }
      columns_.push_back(join_column_types(program_, node_, input));
    }
    check(!negates(node_) || join_.equal.size() == columns_[1].size(),
          "a negated input must be all key");
  }

  std::vector<TypeId> types_of(const JoinColumns& columns) const {
    std::vector<TypeId> types;
    for (const JoinColumn column : columns) {
      check(column.input < columns_.size() && column.index < columns_[column.input].size(),
            "equijoin names a column that does not exist");
      types.push_back(columns_[column.input][column.index]);
    }
    return types;
  }

  void equality(const JoinColumns& equal) {
    const auto out_of_order = [](JoinColumn a, JoinColumn b) { return a.input >= b.input; };
    check(equal.size() >= 2 && llvm::is_splat(types_of(equal)) &&
              std::ranges::adjacent_find(equal, out_of_order) == equal.end(),
          "a class needs columns of one type from several inputs, in their order");
    for (const JoinColumn column : equal) {
      check(in_a_class_.insert(column).second, "a column is in two classes");
    }
  }

  void test(const JoinCondition& condition) const {
    const Function& function = program_.functions[condition.test];
    std::vector<TypeId> taken;
    for (const Pattern& param : function.params) {
      llvm::append_range(taken, column_types(types_, param.type));
    }
    check(taken == types_of(condition.columns) && types_.kind(function.result) == TypeKind::Bool,
          "a condition of equijoin does not fit its columns");
  }

  const Program& program_;
  const Types& types_;
  const Node& node_;
  const JoinShape& join_;
  std::vector<std::vector<TypeId>> columns_;  // By input.
  std::set<JoinColumn> in_a_class_;
};

}  // namespace

void verify_join(const Program& program, const Node& node) { JoinVerifier(program, node).verify(); }

}  // namespace hfc::verifier
