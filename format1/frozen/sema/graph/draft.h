// The graph between wiring and lowering: what the IR's nodes cannot hold until types are decided.
#pragma once

#include <string>
#include <vector>

#include "format1/frozen/sema/exprs/checker.h"

namespace frozen::sema {

struct DraftPort {
  Ty type = nullptr;
  SourceRange range = {};  // Of an input: the stage that feeds it.
  ast::Name variant = {};  // Of demux, whose outputs are numbered as they are first read.
  bool is_read = false;
};

struct DraftNode {
  const ast::Stage* stage = nullptr;  // Null for a flow's port.
  Scope scope = {};
  const Site* site = nullptr;
  std::string label = {};  // How messages name it.
  std::vector<DraftPort> inputs = {};
  std::vector<DraftPort> outputs = {};
  Ty declared = nullptr;  // Of a flow's port, a source or a sink.
  Ty time = nullptr;      // If its outputs are inside a timeline region.
  bool wrote_static = false;
  std::vector<Routine*> routines = {};
  Routine* aggregation = nullptr;
};

struct Draft {
  Store<DraftNode, Node> nodes;
  std::vector<Ty> input_types;
  std::vector<Ty> output_types;
};

// Everything that the stages of sema share.
struct Context {
  Program& program;
  Reporter& reporter;
  Solver& solver;
  TypeNames& types;
  Checker& checker;
  const Module& main;
  Draft draft = {};
};

// streams.cpp: the program's inputs, outputs and parts, and attributes.
void declare_streams(Context& context);
void declare_parts(Context& context);
void apply_attributes(const ast::Attributes& attributes, Node& node, Reporter& reporter);

// wiring.cpp: makes a node for each operator, expanding flows, and connects them.
void wire_graph(Context& context);
// "port [pos] of `difference`".
std::string port_label(const Node& node, const DraftNode& draft, size_t input);

// For each node, those that it feeds.
Store<std::vector<NodeId>, Node> find_readers(const Program& program);

// timelines.cpp: finds the regions, before types are inferred, and checks what stands in them.
void find_timelines(Context& context);

// types.cpp: gives the solver every operator's constraints, and checks the closures.
void type_graph(Context& context);

}  // namespace frozen::sema
