// Adds operators to a program as written, in the place of one of its own.
#pragma once

#include <utility>
#include <vector>

#include "compiler/analysis/closures/terms.h"
#include "compiler/ir/program.h"
#include "compiler/passes/spell_term.h"

namespace hfc {

class Splicer {
 public:
  Splicer(Program& program, NodeId place) : program_(program), place_(program.nodes[place]) {
    program.types.get(TypeKind::Bool);
  }

  TypeId type_of(Edge edge) const { return program_[edge].type; }

  Edge add(Node node) { return {program_.nodes.add(std::move(node))}; }
  // With no `gives`, it is a sink.
  Edge add(Op op, const std::vector<Edge>& from, TypeId gives,
           std::vector<FunctionId> functions = {}) {
    Node node = {.op = op,
                 .range = place_.range,
                 .functions = std::move(functions),
                 .name = place_.name,
                 .flow_use = place_.flow_use,
                 .part = place_.part};
    for (const Edge edge : from) node.inputs.push_back({edge});
    if (gives) node.outputs = {{gives}};
    return add(std::move(node));
  }

  // `body(terms, item)` gives the closure's result.
  template <class Body>
  FunctionId closure(TypeId takes, const Body& body) {
    Terms terms(program_);
    const TermId item = terms.parameter(0, takes);
    return spell_term(program_, terms, {item}, body(terms, item), place_.range);
  }
  template <class Body>
  Edge map(Edge from, const Body& body) {
    const FunctionId function = closure(type_of(from), body);
    return add(Op::Map, {from}, program_.functions[function].result, {function});
  }
  // A source of so many (); or of none of any other type.
  Edge constant(Op source, TypeId item, size_t count) {
    Terms terms(program_);
    const TypeId list = program_.types.get(TypeKind::Vec, {item});
    std::vector<TermId> items;
    while (items.size() < count) items.push_back(terms.record(item, {}));
    return add(
        source, {}, item,
        {spell_term(program_, terms, {}, terms.make({TermKind::List, list, items}), place_.range)});
  }

  TermId pair(Terms& terms, TermId first, TermId second) {
    return terms.record(program_.types.tuple({terms[first].type, terms[second].type}),
                        {first, second});
  }
  // Some(value) if the test holds.
  TermId some_if(Terms& terms, TermId test, TermId value) {
    const TypeId option = program_.types.get(TypeKind::Option, {terms[value].type});
    return terms.choose(test, terms.variant(option, 1, {value}), terms.variant(option, 0));
  }

 private:
  Program& program_;
  const Node place_;
};

}  // namespace hfc
