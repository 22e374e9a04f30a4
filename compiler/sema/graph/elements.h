// The stages of a program's pipelines with flows expanded, before they are connected.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "compiler/sema/graph/draft.h"

namespace hfc::sema {

// One stage, in one expansion of the pipeline that it is written in.
struct Element {
  enum class Kind : uint8_t { Invalid, Operator, Flow, Name, Feed };
  Kind kind = Kind::Invalid;
  const ast::Stage* stage = nullptr;
  NodeId node = {};   // Of an Operator, or of the sugar that a Feed leads into.
  uint32_t port = 0;  // Of a Feed.
  // Of a Flow: a node for each port.
  const ast::Flow* flow = nullptr;
  std::vector<NodeId> inputs = {};
  std::vector<NodeId> outputs = {};
  // Of a Name: the ends of the pipeline that it stands for.
  const Element* first = nullptr;
  const Element* last = nullptr;
};

struct Expansion {
  struct Chain {
    std::vector<Element*> elements;
    const UseSite* site;
    ast::Name name;
  };

  std::deque<Element> elements;
  std::deque<Chain> chains;
  std::deque<ast::Stage> mentions;  // Of streams, by queries and views.
};

// Adds the nodes, with their ports still open.
Expansion expand_pipelines(Context& context);

}  // namespace hfc::sema
