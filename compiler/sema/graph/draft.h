// The graph between wiring and lowering: what the IR's nodes cannot hold until types are decided.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "compiler/sema/relational/query.h"
#include "compiler/sema/relational/table.h"
#include "compiler/sema/relational/view.h"

namespace hfc::sema {

struct DraftPort {
  Ty type = nullptr;
  SourceRange range = {};  // Of an input: the stage that feeds it.
  ast::Name variant = {};  // Of demux, whose outputs are numbered as they are first read.
  bool is_read = false;
  // Of an input that takes a struct and is fed rows, or the reverse.
  Routine* conversion = nullptr;
};

struct DraftNode {
  const ast::Stage* stage = nullptr;  // Null for a flow's port.
  Scope scope = {};
  const UseSite* site = nullptr;
  std::string label = {};  // How messages name it.
  std::vector<DraftPort> inputs = {};
  std::vector<DraftPort> outputs = {};
  Ty declared = nullptr;  // Of a flow's port, a source or a sink.
  Ty time = nullptr;      // If its outputs are inside a timeline region.
  bool wrote_static = false;
  std::vector<Routine*> routines = {};
  Routine* aggregation = nullptr;
  // If set, the node stands for it, with an input for each of its feeds. Until then, it is a union.
  Sugar* sugar = nullptr;
  View* view = nullptr;  // The same, if it is one.
};

struct Draft {
  Store<DraftNode, Node> nodes;
  std::vector<Ty> input_types;
  std::vector<const ast::Attributes*> input_attributes;
  std::vector<Ty> output_types;
  std::deque<Table> tables;
  std::deque<View> views;
  std::deque<Query> queries;
  std::vector<const GlobalValue*> params;  // Those that views add.
};

// Everything that the stages of sema share.
struct Context {
  Program& program;
  Reporter& reporter;
  Solver& solver;
  TypeNames& types;
  ExprBuilder& exprs;
  Names& names;
  Checker& checker;
  const Module& main;
  const SemaOptions& options;
  bool is_trial = false;  // The program has been given uses of what it leaves unused.
  Draft draft = {};
};

// streams.cpp: the program's inputs, outputs and parts.
void declare_streams(Context& context);
void declare_parts(Context& context);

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

// sugar_nodes.cpp: tells each table, view and query what it reads. Once types are
// decided, puts in the operators that they stand for.
void describe_feeds(Context& context);
void write_sugar(Context& context);

}  // namespace hfc::sema
