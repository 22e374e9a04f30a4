// The logs of a run with --state: each table's rows, from which an upgrade makes new state, and
// what each view has emitted, from which it tells the difference.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "hf/checkpoint/file.h"
#include "hf/checkpoint/row_log.h"
#include "hf/connectors/chunk_encoder.h"
#include "hf/program/options.h"

namespace hf::host {

// Their entries in the host's part of a checkpoint.
inline std::string table_log_entry(const std::string& name) { return "table " + name; }
inline std::string view_log_entry(const std::string& name) { return "view " + name; }
inline bool is_log_entry(const std::string& entry) {
  return entry.starts_with("table ") || entry.starts_with("view ");
}

inline bool has_log(const Definition::Stream& input) {
  return input.shape.table != Shape::Table::None && !input.no_history;
}

// Why the rows of a table's log cannot be rows of that input, or "".
std::string why_table_cannot_change(const Shape& before, const Shape& now);

class History {
 public:
  // It keeps nothing without --state. The references are kept.
  History(const Definition& definition, const Options& options);

  // Read from the result instead.
  Source& watch(size_t input, Source& source);
  // For the changes of a view. Null if there is no log.
  Sink* view_sink(const std::string& name);
  checkpoint::RowLog* find(const std::string& entry);
  // Another log in the same folder, which is only to be read.
  std::unique_ptr<checkpoint::RowLog> open(const checkpoint::LogEntry& entry);

  // The log of a table whose type has changed is written anew. One that `saved` lacks starts empty.
  void restore(const checkpoint::HostPart& saved);
  // Gives what makes that durable, which a child process may call.
  std::function<void()> save(checkpoint::HostPart& saved, bool is_last);
  // Once the checkpoint of save() is durable.
  void checkpointed();

 private:
  // A log that can be replaced.
  struct Slot final : Sink {
    void write(std::string_view changes, size_t count) override { log->write(changes, count); }

    std::unique_ptr<checkpoint::RowLog> log;
  };
  struct Tap final : Source {
    Tap(Source& from, Slot& to) : source(from), slot(to), encoder(to.log->type().change()) {}
    Chunk next() override { return logged(source.next()); }
    Chunk next_in_any_form() override { return logged(source.next_in_any_form()); }
    bool ended() override { return source.ended(); }
    Chunk logged(Chunk chunk);

    Source& source;
    Slot& slot;
    ChunkEncoder encoder;
  };

  void restore_log(Slot& slot, checkpoint::LogEntry before);

  const Definition& definition_;
  bool is_kept_;
  checkpoint::LogFiles files_;
  std::map<std::string, Slot> slots_;
  std::deque<Tap> taps_;
  std::set<uint64_t> files_of_last_, files_of_next_;  // Those that each checkpoint names.
};

}  // namespace hf::host
