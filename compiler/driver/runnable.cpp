#include "compiler/driver/runnable.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

#include "compiler/driver/files.h"
#include "compiler/passes/point_at_uses.h"
#include "compiler/passes/skip_errors.h"
#include "compiler/passes/volatile_state.h"
#include "compiler/passes/watch_streams.h"
#include "compiler/support/source_text.h"

namespace hfc {
namespace {

// A pipeline that takes over the name of an input or output hides it.
std::map<std::string, std::set<NodeId>> named_streams(const Program& program,
                                                      const SourceIndex& index) {
  std::map<std::string, std::set<NodeId>> streams;
  for (const StreamName& name : index.streams)
    streams[text_at(program.sources, name.range)].insert(name.node);
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    if (reads_input(node.op)) streams.insert({program.inputs[node.stream].name, {id}});
    if (node.op == Op::DestSink) streams.insert({program.outputs[node.stream].name, {id}});
  }
  return streams;
}

void add_watchers(Program& program, const SourceIndex& index,
                  const std::vector<std::string>& names) {
  const auto streams = named_streams(program, index);
  for (const std::string& name : std::set(names.begin(), names.end())) {
    if (!streams.contains(name)) {
      const auto known = llvm::to_vector(llvm::make_first_range(streams));
      throw CommandError(fmt::format("--watch-stream: no stream '{}'; the streams are {}", name,
                                     fmt::join(known, ", ")),
                         kBadUsage);
    }
    for (const NodeId node : streams.at(name)) watch_stream(program, node, name);
    // It counts as written, or the plan stored with a state would silently add or drop it.
    SourceFile& main = program.sources[FileId(0)];
    (main.is_translated() ? main.translation : main.text) +=
        fmt::format("\n{} -> for_each(watch);", name);
  }
}

}  // namespace

Parameter watch_stream_option() {
  return {"--watch-stream", "NAME", "Print the changes of a named stream on stderr",
          Parameter::Any};
}

Parameter on_error_option() {
  return {"--on-error",
          "WORD",
          "What an item does that a closure fails on (default: fail)",
          Parameter::Optional,
          {"fail", "skip"}};
}

void make_runnable(Program& program, const SourceIndex& index,
                   const std::vector<std::string>& watched, bool skips_errors) {
  if (!watched.empty()) add_watchers(program, index, watched);
  point_at_uses(program, find_installation().stdlib_dir);
  if (skips_errors) skip_errors(program);
  spell_volatile_state(program);
}

}  // namespace hfc
