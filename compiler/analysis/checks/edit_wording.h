// How a help line names an edit, so that a reader can find the place and make it.
#pragma once

#include <string>
#include <vector>

#include "compiler/analysis/graph.h"

namespace hfc {

// Whether it stands in the body of another file's flow, which the user does not mean to edit.
bool is_in_library(const Node& node);

// Whether it is an input port of the outermost flow that it is in.
bool is_flow_input(const Program& program, const Node& node);

// "fold() at line 7". For what is in a library's flow, that flow's name and use.
std::string where(const Program& program, const Node& node);

// "before [0]join() at line 7", or "between map() at line 3 and union() at line 7".
std::string where(const Program& program, Port port);

// "write join::<'tick, 'static> at line 7". Of a flow's port: the same for the flow.
std::string write_lifetimes(const Program& program, const Node& node,
                            const std::vector<Lifetime>& lifetimes);

// The nodes that stand for the input ports of the outermost flow that a node is in.
std::vector<NodeId> flow_inputs(const Program& program, const Node& inside);

}  // namespace hfc
