#include "hf/program/durable_inputs.h"

namespace hf::host {

std::string position_of(Feed& feed) {
  std::string position;
  feed.save(position);
  feed.save_addendum(position);
  return position;
}

DurableInputs::DurableInputs(const std::string& folder, Clock& clock, BadRows& bad_rows)
    : journal_(folder), clock_(clock), bad_rows_(bad_rows) {
  bad_rows_.keep_rejected();
}

checkpoint::HostPart DurableInputs::recover(int64_t tick, checkpoint::HostPart constants) {
  constants_ = std::move(constants);
  return journal_.recover(tick);
}

void DurableInputs::begin_old_tick() {
  journal_.take_old_tick();
  const checkpoint::HostPart& entries = journal_.entries();
  clock_.repeat_tick(checkpoint::entry(entries, "clock"));
  if (entries.contains("rejects")) bad_rows_.write_rejected(entries.at("rejects"));
}

bool DurableInputs::write_tick(const Shutdown& shutdown) {
  checkpoint::HostPart entries;
  const auto note_change = [&](const std::string& name, const std::string& content) {
    const auto [before, is_new] = written_.try_emplace(name);
    if (is_new || before->second != content) entries[name] = before->second = content;
  };
  for (Journalled& source : sources_) {
    for (Source::Chunk items; (items = source.feed.next()).count > 0;)
      journal_.add_items(source.feed.name(), items);
    if (source.feed.ended()) entries[source.end_entry()];
    note_change(entry_of(source.feed), position_of(source.feed));
  }
  if (shutdown.under_way()) return false;
  for (const auto& [name, content] : constants_) note_change(name, content);
  if (std::string lines = bad_rows_.take_rejected(); !lines.empty())
    entries["rejects"] = std::move(lines);
  clock_.now();
  clock_.save(entries["clock"]);
  journal_.end_tick(std::move(entries));
  return true;
}

void DurableInputs::checkpointing(int64_t tick) {
  journal_.checkpointing(tick);
  bad_rows_.take_rejected();
  written_.clear();
}

}  // namespace hf::host
