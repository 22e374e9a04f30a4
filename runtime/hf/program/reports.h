// What a run tells its user on stderr: warnings, bad rows, progress and --stats.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hf/connectors/destination.h"
#include "hf/formats/formats.h"
#include "hf/host/flow.h"

namespace hf::host {

// Stderr: messages, and below them on a terminal a progress bar, once reading has taken more than a
// moment.
class Console {
 public:
  Console();

  // Writes a line, unless it is empty.
  void say(const std::string& line);

  // False unless stderr is a terminal and the bar is due to be drawn again.
  bool wants_progress() const;
  void show_progress(uint64_t done, uint64_t total);
  // Call before anything else is written to the terminal.
  void clear_progress();

 private:
  bool terminal_, bar_visible_ = false;
  int64_t started_, next_bar_;
};

std::string progress_line(uint64_t done, uint64_t total, int64_t elapsed_nanos);

class BadRows {
 public:
  // `rejects` may be null.
  BadRows(bool skip, io::Destination* rejects) : skip_(skip), rejects_(rejects) {}

  bool are_noted() const { return skip_ || rejects_ != nullptr; }
  // Throws unless bad rows are skipped. Gives a warning for the first few, and then nothing.
  std::string report(const std::string& input, const io::BadRow& row);
  // The same for an item that --on-error skip has dropped, as JSON.
  std::string report_item(std::string_view error, std::string_view item);
  uint64_t count() const { return count_ + item_count_; }
  // From now on, take_rejected() gives what has gone to the rejects since its last call.
  void keep_rejected() { rejected_.emplace(); }
  std::string take_rejected() { return rejected_ ? std::exchange(*rejected_, {}) : ""; }
  void write_rejected(std::string_view lines);
  // Empty if none was skipped.
  std::string summary() const;

 private:
  bool skip_;
  io::Destination* rejects_;
  uint64_t count_ = 0, item_count_ = 0;
  std::optional<std::string> rejected_;
};

struct RunStats {
  std::vector<OperatorStats> operators;
  std::vector<std::pair<std::string, uint64_t>> streams;  // "input x", and its items.
  int64_t ticks = 0, first_tick_nanos = 0, later_ticks_nanos = 0;
  // How many ticks have taken up to 1 µs, up to 10 µs, and so on; the last is for all longer ones.
  std::array<uint64_t, 9> ticks_by_duration = {};
  uint64_t rejects = 0;
  std::vector<std::pair<std::string, double>> lags;  // Of the inputs that know, in seconds.
  std::optional<int64_t> saved_at;                   // By coarse_nanos().

  void add_tick(bool is_first, int64_t nanos);
};

std::string stats_report(const RunStats& stats);
// The error of a run that has met --max-memory.
std::string memory_report(uint64_t limit, std::vector<OperatorStats> operators, bool keeps_state);

}  // namespace hf::host
