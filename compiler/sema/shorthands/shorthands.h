// Networks, checks, `#name` and timeout() are short for pipelines. They are spelled out as syntax,
// before anything has a type.
#pragma once

#include <deque>
#include <optional>

#include "compiler/ir/program.h"
#include "compiler/sema/modules.h"
#include "compiler/sema/reporter.h"
#include "compiler/syntax/ast.h"

namespace hfc::sema {

// networks.cpp: a network is an input, and an output behind a union.
void expand_networks(ast::File& main);
// Once the program is made: gives that output the network's name.
void mark_networks(const ast::File& main, Program& program);

// checks.cpp: a check reads each stream outside it by way of `map(|item| (me(), item))`.
std::optional<size_t> part_of_checks(const ast::File& file);
void remove_checks(ast::File& main);
void expand_checks(ast::File& main, Reporter& reporter);

// Whether it needs stdlib/implicit/nodes.hf.
inline bool has_nodes(const ast::File& main) {
  return !main.networks.empty() || part_of_checks(main);
}

// implicit_flows.cpp: the uses of stdlib/implicit/flows.hf.
bool needs_implicit_flows(const ast::File& file);
void expand_implicit_flows(std::deque<Module>& modules, Reporter& reporter);

// The name of the stream that a stage is, if it is one.
inline ast::Name* stream_of(ast::Stage& stage) {
  const bool is_name = !stage.is_call && stage.query.empty() && stage.path.names.size() == 1;
  return is_name ? stage.path.names.data() : nullptr;
}

// Calls `visit` on the file's own list of pipelines, and on that of each flow.
template <class File, class Visit>
void each_pipeline_list(File& file, const Visit& visit) {
  visit(file.pipelines);
  for (auto& flow : file.flows) visit(flow.pipelines);
}

}  // namespace hfc::sema
