#include "hf/program/history.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>
#include <vector>

#include "hf/formats/evolution.h"

namespace hf::host {
namespace {

std::set<std::string> key_names(const Shape& table) {
  std::set<std::string> names;
  for (const uint32_t field : table.key) names.insert(table.labels.at(field));
  return names;
}

const std::string& log_folder(const Options& options) {
  return options.cluster.wanted() ? options.shared_logs : options.state;
}

}  // namespace

std::string why_table_cannot_change(const Shape& before, const Shape& now) {
  if (!now.key.empty() && key_names(before) != key_names(now)) return "it has another key";
  return io::why_no_evolution(io::ChangeType(before).row(), io::ChangeType(now).row());
}

History::History(const Definition& definition, const Options& options)
    : definition_(definition),
      is_kept_(!log_folder(options).empty()),
      files_(log_folder(options), options.epoch) {
  if (!is_kept_) return;
  for (const Definition::Stream& input : definition.inputs) {
    if (has_log(input)) slots_[table_log_entry(input.name)].log = open({input.shape});
  }
  for (const ViewChanges& view : options.view_changes)
    slots_[view_log_entry(view.name)].log = open({definition.outputs[view.output].shape});
}

std::unique_ptr<checkpoint::RowLog> History::open(const checkpoint::LogEntry& entry) {
  return std::make_unique<checkpoint::RowLog>(files_, entry);
}

Source::Chunk History::Tap::logged(Chunk chunk) {
  if (chunk.count > 0) slot.write(encoder(chunk).bytes, chunk.count);
  return chunk;
}

Source& History::watch(size_t input, Source& source) {
  const auto slot = slots_.find(table_log_entry(definition_.inputs[input].name));
  return slot == slots_.end() ? source : taps_.emplace_back(source, slot->second);
}

Sink* History::view_sink(const std::string& name) {
  const auto slot = slots_.find(view_log_entry(name));
  return slot == slots_.end() ? nullptr : &slot->second;
}

checkpoint::RowLog* History::find(const std::string& entry) {
  const auto slot = slots_.find(entry);
  return slot == slots_.end() ? nullptr : slot->second.log.get();
}

void History::restore(const checkpoint::HostPart& saved) {
  for (const auto& [name, bytes] : saved) {
    if (!is_log_entry(name)) continue;
    const checkpoint::LogEntry before = checkpoint::LogEntry::parse(io::ByteReader(bytes));
    for (const checkpoint::LogEntry::Piece& piece : before.pieces)
      files_of_last_.insert(piece.file);
    if (const auto slot = slots_.find(name); slot != slots_.end())
      restore_log(slot->second, before);
  }
}

void History::restore_log(Slot& slot, checkpoint::LogEntry before) {
  const Shape now = slot.log->type().change();
  const bool has_lost_files = std::ranges::any_of(before.pieces, [&](const auto& piece) {
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(files_.path_of(piece.file), error);
    return error || size < piece.size;
  });
  if (has_lost_files) before = {before.change, /*is_whole=*/false};
  if (before.has_type(now)) {
    before.change = now;
    slot.log = open(before);
    return;
  }
  if (now.table == Shape::Table::None) return;
  if (const std::string cause = why_table_cannot_change(before.change, now); !cause.empty())
    throw Error("error: a table no longer fits its saved rows: " + cause);
  slot.log = open({now, before.is_whole});
  const std::unique_ptr<checkpoint::RowLog> old = open(before);
  std::string row;
  old->each_current([&](io::Change change) {
    Reader in(change.row);
    io::evolve(old->type().row(), slot.log->type().row(), in, row = "");
    slot.log->write({row, change.count});
  });
}

std::function<void()> History::save(checkpoint::HostPart& saved, bool is_last) {
  std::vector<std::string> paths;
  files_of_next_.clear();
  // A cluster's job may be given --state later.
  for (const Definition::Stream& input : definition_.inputs) {
    if (!is_kept_ && has_log(input))
      saved[table_log_entry(input.name)] =
          checkpoint::LogEntry{input.shape, /*is_whole=*/false}.bytes();
  }
  for (auto& [name, slot] : slots_) {
    const checkpoint::LogEntry entry = slot.log->save(is_last);
    saved[name] = entry.bytes();
    for (const checkpoint::LogEntry::Piece& piece : entry.pieces) {
      files_of_next_.insert(piece.file);
      paths.push_back(files_.path_of(piece.file));
    }
  }
  return [paths] {
    for (const std::string& path : paths) {
      if (fdatasync(io::open_file(path, O_WRONLY).get()) != 0)
        io::fail_with_errno("cannot write " + path);
    }
    if (!paths.empty()) io::sync_folder_of(paths[0]);
  };
}

void History::checkpointed() {
  if (!is_kept_) return;
  std::set<uint64_t> wanted = std::exchange(files_of_last_, files_of_next_);
  wanted.insert(files_of_next_.begin(), files_of_next_.end());
  for (const auto& [name, slot] : slots_) slot.log->add_files(wanted);
  files_.remove_all_but(wanted);
}

}  // namespace hf::host
