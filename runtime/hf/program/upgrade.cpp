#include "hf/program/upgrade.h"

#include <algorithm>
#include <utility>

#include "hf/checkpoint/state.h"

namespace hf::host {

Upgrade::Upgrade(const checkpoint::Checkpoint& saved, const Definition& definition,
                 const Options& options, History& history)
    : definition_(definition),
      options_(options),
      history_(history),
      plan_(plan_upgrade(saved, definition, options)),
      before_(saved.host),
      emitted_(definition.outputs.size()) {
  plan_.require_possible(options);
}

// Gives its checkpoint.
std::string Upgrade::run_new_flow(Inputs& inputs, Clock& clock) {
  HeldHost host(definition_, options_.params);
  host.most_rounds = options_.max_rounds;
  host.clock.set(clock.now());
  host.clock.set_seed(clock.seed());
  while (host.clock.restarts() < clock.restarts()) host.clock.note_restart();
  for (size_t i = 0; i < definition_.inputs.size(); ++i) {
    host.inputs[i].has_ended = inputs.has_told_end(i);
    checkpoint::RowLog* const log = history_.find(table_log_entry(definition_.inputs[i].name));
    if (log != nullptr && plan_.needs_tables) host.inputs[i].more = log->current_chunks();
  }
  try {
    host.run_tick();
  } catch (const ProgramError& error) {
    throw Error(std::string(error.what()) +
                "\nnote: that is on the rows that the tables have; the state in " + options_.state +
                " stays as it is");
  }
  for (size_t i = 0; i < emitted_.size(); ++i) {
    if (plan_.outputs[i] != UpgradePlan::Catching::Nothing)
      emitted_[i] = std::move(host.outputs[i]);
  }
  return checkpoint::save_to_bytes(host.flow());
}

void Upgrade::load(const checkpoint::Checkpoint& saved, Flow& flow, Inputs& inputs, Clock& clock) {
  const std::string fresh = plan_.needs_new_flow ? run_new_flow(inputs, clock) : "";
  checkpoint::Checkpoint mixed =
      checkpoint::parse(fresh, saved.path).value_or(checkpoint::Checkpoint{saved.path, {}});
  for (const auto& [identity, old] : plan_.carried)
    mixed.sections[identity] = saved.sections.at(old);
  checkpoint::load_stores(flow, mixed);
}

void Upgrade::write_difference(size_t output, const std::string& view, Outputs& outputs) {
  const Shape& shape = definition_.outputs[output].shape;
  const io::ChangeType type(shape);
  io::CurrentRows difference(type);
  difference.apply(emitted_[output].bytes, emitted_[output].count);
  if (before_.contains(view_log_entry(view))) {
    const auto entry =
        checkpoint::LogEntry::parse(checkpoint::entry(before_, view_log_entry(view)));
    const bool has_same_type = entry.has_type(shape);
    const std::unique_ptr<checkpoint::RowLog> old = history_.open(entry);
    std::string change;
    old->each_current([&](io::Change row) {
      if (has_same_type) return difference.apply({row.row, -row.count});
      old->type().append(change = "", {row.row, -row.count});
      outputs.write_of_old_type(output, entry.change, change);
    });
  }
  for (const bool adds : {false, true}) {
    HeldItems changes;
    difference.each([&](io::Change change) {
      if ((change.count > 0) == adds) changes.count += type.append(changes.bytes, change);
    });
    if (changes.count > 0) outputs.sink(output).write(changes.bytes, changes.count);
  }
}

void Upgrade::catch_up(Outputs& outputs) {
  for (size_t i = 0; i < plan_.outputs.size(); ++i) {
    if (plan_.outputs[i] == UpgradePlan::Catching::Difference) {
      write_difference(i, std::ranges::find(options_.view_changes, i, &ViewChanges::output)->name,
                       outputs);
    } else if (emitted_[i].count > 0) {
      outputs.sink(i).write(emitted_[i].bytes, emitted_[i].count);
    }
  }
}

}  // namespace hf::host
