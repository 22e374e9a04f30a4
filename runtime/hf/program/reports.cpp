#include "hf/program/reports.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "hf/formats/table.h"
#include "hf/formats/text/unicode.h"
#include "hf/io/json.h"
#include "hf/system/system.h"
#include "hf/system/time.h"
#include "hf/values/error.h"
#include "hf/values/text.h"

namespace hf::host {
namespace {

std::string spell_bytes(double bytes) {
  static constexpr const char* kUnits[] = {" B", " KiB", " MiB", " GiB", " TiB"};
  size_t unit = 0;
  for (; bytes >= 1024 && unit < 4; ++unit) bytes /= 1024;
  return text::fixed(bytes, unit > 0) + kUnits[unit];
}

std::string spell_millis(uint64_t nanos) {
  return text::fixed(static_cast<double>(nanos) / 1e6, 3) + " ms";
}

}  // namespace

Console::Console() : started_(coarse_nanos()), next_bar_(started_ + 500 * kNanosPerMilli) {
  const char* kind = std::getenv("TERM");
  terminal_ = isatty(STDERR_FILENO) && !(kind && kind == std::string_view("dumb"));
}

void Console::say(const std::string& line) {
  if (line.empty()) return;
  clear_progress();
  io::write_to_stderr(line + "\n");
}

bool Console::wants_progress() const { return terminal_ && coarse_nanos() >= next_bar_; }

void Console::show_progress(uint64_t done, uint64_t total) {
  const int64_t now = coarse_nanos();
  next_bar_ = now + 100 * kNanosPerMilli;
  if (done == 0 || done >= total) return clear_progress();
  io::write_to_stderr("\r" + progress_line(done, total, now - started_) + "\x1b[K");
  bar_visible_ = true;
}

void Console::clear_progress() {
  if (std::exchange(bar_visible_, false)) io::write_to_stderr("\r\x1b[K");
}

std::string progress_line(uint64_t done, uint64_t total, int64_t elapsed_nanos) {
  constexpr size_t kWidth = 24;
  const double share = static_cast<double>(done) / static_cast<double>(total);
  const double rate = static_cast<double>(done) * 1e9 / static_cast<double>(elapsed_nanos);
  const auto left = static_cast<uint64_t>(static_cast<double>(total - done) / rate + 0.999);
  std::string bar(static_cast<size_t>(share * kWidth), '#');
  bar.resize(kWidth, '.');
  return "[" + bar + "] " + std::to_string(static_cast<int>(share * 100)) + "%  " +
         spell_bytes(rate) + "/s  " + std::to_string(left / 60) + (left % 60 < 10 ? ":0" : ":") +
         std::to_string(left % 60) + " left";
}

std::string BadRows::report(const std::string& input, const io::BadRow& row) {
  if (rejects_) {
    const auto quoted = [](std::string_view raw) {
      std::string json;
      io::append_json_string(json, text::is_utf8(raw) ? std::string(raw) : io::printable(raw));
      return json;
    };
    const std::string line =
        "{\"input\":" + quoted(input) + ",\"file\":" + quoted(row.file) +
        ",\"line\":" + std::to_string(row.line) + ",\"column\":" + std::to_string(row.column) +
        ",\"error\":" + quoted(row.cause) + ",\"row\":" + quoted(row.text) + "}\n";
    write_rejected(line);
    if (rejected_) *rejected_ += line;
  }
  if (!skip_) throw Error(row.message("error"));
  constexpr uint64_t kShown = 5;
  return ++count_ <= kShown ? row.message("warning") + "; the row is skipped" : "";
}

std::string BadRows::report_item(std::string_view error, std::string_view item) {
  constexpr uint64_t kShown = 5;
  constexpr size_t kLongestShown = 300;
  constexpr std::string_view kSeverity = ": error: ";
  std::string line = "{\"error\":";
  io::append_json_string(line, error);
  write_rejected(line.append(",\"item\":").append(item).append("}\n"));
  if (++item_count_ > kShown) return "";
  std::string warning(error);
  if (const size_t at = warning.find(kSeverity); at != warning.npos)
    warning.replace(at, kSeverity.size(), ": warning: ");
  return warning + "; the item " +
         (item.size() <= kLongestShown ? io::printable(item) : io::excerpt(item)) + " is skipped";
}

void BadRows::write_rejected(std::string_view lines) {
  if (rejects_ == nullptr) return;
  rejects_->insert_committed(lines);
  rejects_->wrote();
}

std::string BadRows::summary() const {
  if (count() == 0) return {};
  const auto so_many = [](uint64_t count, const std::string& thing) {
    return count == 0 ? "" : std::to_string(count) + " " + thing + (count == 1 ? "" : "s");
  };
  return "warning: skipped " + so_many(count_, "bad row") +
         (count_ != 0 && item_count_ != 0 ? " and " : "") + so_many(item_count_, "failing item") +
         (rejects_ ? "; see " + rejects_->name() : "; --rejects PATH keeps them");
}

void RunStats::add_tick(bool is_first, int64_t nanos) {
  (is_first ? first_tick_nanos : later_ticks_nanos) += nanos;
  size_t bucket = 0;
  for (int64_t limit = 1000; nanos > limit && bucket + 1 < ticks_by_duration.size(); limit *= 10)
    ++bucket;
  ++ticks_by_duration[bucket];
}

std::string stats_report(const RunStats& stats) {
  io::TextTable table({{"place"}, {"operator"}, {"items", true}, {"state", true}, {"time", true}});
  for (const OperatorStats& line : stats.operators) {
    table.add_cell(line.place);
    table.add_cell(line.name);
    table.add_cell(std::to_string(line.items));
    table.add_cell(line.state_bytes ? spell_bytes(static_cast<double>(line.state_bytes)) : "-");
    table.add_cell(line.nanos ? spell_millis(line.nanos) : "-");
  }
  std::string report;
  if (table.rows() > 0) table.render(report, table.rows(), true);
  for (const auto& [stream, items] : stats.streams) {
    report.append(stream)
        .append(": ")
        .append(std::to_string(items))
        .append(items == 1 ? " item\n" : " items\n");
  }
  return report + "ticks: " + std::to_string(stats.ticks) + "; tick 0 took " +
         spell_millis(stats.first_tick_nanos) + ", the later ones " +
         spell_millis(stats.later_ticks_nanos) + "\n";
}

std::string memory_report(uint64_t limit, std::vector<OperatorStats> operators, bool keeps_state) {
  constexpr size_t kShown = 5;
  std::string report = "error: the run needs more memory than the " +
                       spell_bytes(static_cast<double>(limit)) + " of --max-memory" +
                       (keeps_state ? "; with more, it can go on from its saved state" : "");
  std::erase_if(operators, [](const OperatorStats& each) { return each.state_bytes == 0; });
  std::ranges::stable_sort(operators, std::greater(), &OperatorStats::state_bytes);
  operators.resize(std::min(operators.size(), kShown));
  for (const OperatorStats& each : operators) {
    report += "\n" + each.place + ": note: " + each.name + " stores " +
              spell_bytes(static_cast<double>(each.state_bytes));
  }
  return report;
}

}  // namespace hf::host
