#include "hf/program/views.h"

#include <algorithm>
#include <utility>

#include "hf/connectors/registry.h"
#include "hf/io/bytes.h"
#include "hf/program/nodes.h"

namespace hf::host {
namespace {

std::string mode_param(const Definition::Stream& view) { return "_emit_" + view.name; }
std::string changes_output(const Definition::Stream& view) { return "_changes_" + view.name; }
std::string full_output(const Definition::Stream& view) { return "_full_" + view.name; }
uint64_t bit_of(Emit mode) { return uint64_t{1} << static_cast<int>(mode); }

size_t place_of(const std::vector<Definition::Stream>& streams, const std::string& name) {
  return std::ranges::find(streams, name, &Definition::Stream::name) - streams.begin();
}

}  // namespace

bool runs_until_stopped(const Options& options) {
  return options.keep_open || !options.serve.empty() ||
         std::ranges::any_of(options.inputs, [](const InputOptions& input) {
           return input.follow || scheme_of(input.path).connect != nullptr;
         });
}

bool is_hidden(const Definition& definition, const Definition::Stream& stream) {
  if (is_node_param(definition, stream)) return true;
  return std::ranges::any_of(definition.outputs, [&](const Definition::Stream& view) {
    return view.emit == Emit::Chosen &&
           (stream.name == mode_param(view) || stream.name == changes_output(view) ||
            stream.name == full_output(view));
  });
}

void choose_emits(Definition& definition, Options& options) {
  const std::vector<Definition::Stream> declared = definition.outputs;
  for (size_t i = 0; i < declared.size(); ++i) {
    const Definition::Stream& view = declared[i];
    Emit mode = options.emits[i];
    if (view.emit == Emit::None) continue;
    if (view.emit != Emit::Chosen) {
      const Emit fixed = view.emit == Emit::FinalByDefault ? Emit::Final : view.emit;
      const bool cannot_serve = !options.serve.empty() && fixed != Emit::Changes;
      if (options.watch || cannot_serve || (mode != Emit::None && mode != fixed)) {
        throw UsageError(std::string(options.watch  ? "--watch"
                                     : cannot_serve ? "--serve"
                                                    : "--emit") +
                         ": the mode of the view " + view.name +
                         " was fixed when the program was built; use `hfc run`");
      }
      options.awaits_end |= mode == Emit::None && view.emit == Emit::FinalByDefault;
      options.views.push_back(i);
      if (fixed == Emit::Changes) options.view_changes.push_back({view.name, i});
      continue;
    }
    if (mode == Emit::None) {
      mode = runs_until_stopped(options) ? Emit::Changes : Emit::Final;
      options.awaits_end |= mode == Emit::Final && !options.watch;
    }
    const size_t changes = place_of(declared, changes_output(view));
    const size_t full = place_of(declared, full_output(view));
    const uint64_t watched = options.watch           ? bit_of(Emit::Changes) | bit_of(Emit::Full)
                             : options.serve.empty() ? 0
                                                     : bit_of(Emit::Changes);
    if (mode == Emit::Changes || !options.serve.empty())
      options.view_changes.push_back({view.name, changes});
    io::put_bits(options.params.at(place_of(definition.params, mode_param(view))).emplace(),
                 bit_of(mode) | watched);
    if (options.watch) options.watched.push_back({view.name, changes, full});
    const size_t written = mode == Emit::Final ? i : mode == Emit::Changes ? changes : full;
    options.views.push_back(written);
    for (const size_t each : {i, changes, full})
      definition.outputs.at(each).name = each == written ? view.name : "";
    std::swap(options.outputs[i], options.outputs[written]);
  }
  if (options.watch && options.watched.empty())
    throw UsageError("--watch: the program has no view");
}

}  // namespace hf::host
