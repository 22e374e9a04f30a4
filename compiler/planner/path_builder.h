// Adds steps to a path, on behalf of one operator.
#pragma once

#include "compiler/planner/draft.h"

namespace hfc::planner {

class PathBuilder {
 public:
  PathBuilder(Draft& draft, NodeId owner, plan::PathId id)
      : draft_(draft), owner_(owner), id_(id) {}

  plan::PathId id() const { return id_; }
  plan::Variables row() const;

  // Makes the variables that the step gives, as its signature says.
  plan::Variables add(plan::Step step);

  plan::Variables evaluate(FunctionId function, const plan::Variables& arguments = {});
  plan::Variables on(plan::StepKind kind, plan::StoreId store, const plan::Variables& in = {},
                     uint32_t side = 0);
  // Gives the rows this weight. One that they lack is 1, and a difference that goes becomes copies.
  void weigh(plan::Weight weight);
  void send(plan::PathId path, const plan::Variables& row);
  // Sends to one of the operator's outputs, with the weight that it needs.
  void give(const plan::Variables& row, uint32_t output = 0);
  // Goes on if everything upstream of one of the operator's ports has ended.
  void if_ended(uint32_t port);

  // On a timeline, the region that counts the failures of a step; else nothing.
  std::vector<plan::StoreId> region() const;

 private:
  plan::Path& path() const { return draft_.flow.paths[id_]; }
  plan::Weight weight() const;

  Draft& draft_;
  NodeId owner_;
  plan::PathId id_;
};

// The endpoints and the stores that decide whether a port has ended.
std::pair<std::vector<plan::EndpointId>, std::vector<plan::StoreId>> deciders_of_end(
    const Draft& draft, Port port);

inline plan::Variables concat(plan::Variables first, const plan::Variables& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace hfc::planner
