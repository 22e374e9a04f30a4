// How a FileFeed goes from one file of a followed log to the next, in a run and between runs.
#include <sys/stat.h>

#include <algorithm>

#include "hf/connectors/file/file_feed.h"
#include "hf/connectors/file/files.h"
#include "hf/formats/text/unicode.h"
#include "hf/system/time.h"

namespace hf::host {

using io::LogFile;

void FileFeed::open_log(const std::string& path, LogFile::Kind kind, uint64_t skip) {
  auto file = std::make_unique<LogFile>(path, kind, skip);
  log_ = file.get();
  if (follows_glob_) inodes_read_.insert(log_->inode());
  start_reader(std::move(file), path);
}

// False if it takes more text to tell where the next file's rows start.
bool FileFeed::open_next_log() {
  const std::string path = rotated_.empty() ? paths_.back() : rotated_.front();
  uint64_t skip = 0;
  if (log_->cut_off()) {
    const std::optional<std::string> line = io::first_line_of(path, options_.read.row_limit);
    if (!line && rotated_.empty()) return false;
    // If the two fit together, the line may be the other half. They are not joined, since more may
    // have been written between them, or the line may be a row after all.
    const std::string& half = log_->unfinished_line();
    if (line && is_row(half + *line)) skip = line->size();
    options_.read.on_warning(
        "warning: " + paths_.back() + " was truncated in the middle of a row; " +
        io::excerpt(half) + " is dropped" +
        (skip ? ", and so is " + io::excerpt(io::trim(*line)) + ", which may be its other half"
              : ""));
  }
  if (rotated_.empty()) {
    open_log(path, LogFile::Kind::Live, skip);
  } else {
    rotated_.pop_front();
    open_log(path, log_->kind(), skip);
  }
  return true;
}

// The first of the glob's files that has not been read. One that is still empty waits, since its
// writer may yet be busy with the old one.
std::optional<std::string> FileFeed::find_new_file() {
  if (coarse_nanos() < next_glob_at_ || !is_followed(index_) || log_->kind() != LogFile::Kind::Live)
    return std::nullopt;
  const std::set<std::string_view> known(paths_.begin(), paths_.end());
  std::set<uint64_t> present;
  std::optional<std::string> first;
  for (const std::string& path : match_glob(options_.path)) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) continue;
    present.insert(status.st_ino);
    if (!first && S_ISREG(status.st_mode) && status.st_size > 0 && !io::names_gzip(path) &&
        !known.contains(path) && !inodes_read_.contains(status.st_ino))
      first = path;
  }
  std::erase_if(inodes_read_, [&](uint64_t inode) { return !present.contains(inode); });
  if (!first) next_glob_at_ = coarse_nanos() + static_cast<int64_t>(present.size()) * 10'000;
  return first;
}

// Those that have come since are found as in any run. Those that had been read may have gone.
void FileFeed::order_files_as_before(io::ByteReader names) {
  std::vector<std::string> now = std::exchange(paths_, {});
  inodes_read_.clear();
  for (size_t i = 0; i < restored_.files.size(); ++i) {
    const std::string& path = paths_.emplace_back(names.text());
    if (const uint64_t inode = io::inode_of(path)) inodes_read_.insert(inode);
    const bool is_half_read = i == restored_.index && i + 1 < restored_.files.size();
    if (is_half_read && restored_.files[i].size != 0 &&
        io::fingerprint_file(path) != restored_.files[i])
      refuse_change(path);
  }
  progress_.assign(paths_.size(), {});
  for (size_t i = 0; i < paths_.size(); ++i) progress_[i].content = restored_.files[i];
  // A followed file that has gone is passed over, if there is one to go on with.
  const auto next = std::ranges::find_if(
      now, [&](const std::string& path) { return std::ranges::count(paths_, path) == 0; });
  if (is_followed(restored_.index) && io::inode_of(paths_.back()) == 0 && next != now.end())
    paths_.back() = *next;
  open(restored_.index);
}

bool FileFeed::is_row(const std::string& line) const {
  io::CsvLayout layout = followed_layout_;
  io::ReadSettings settings = options_.read;
  settings.format = reader_->format();
  settings.lasting_layout = &layout;
  settings.header = layout.header.empty() ? std::optional(false) : std::nullopt;
  settings.on_bad_row = nullptr;
  settings.on_warning = nullptr;
  try {
    io::Block block;
    return io::Reader(io::read_memory(line), "", shape_, settings).next(block) == Status::Items;
  } catch (const Error&) {
    return false;
  }
}

void FileFeed::save_addendum(std::string& out) {
  if (remembers_files_) save_progress(out);
  if (follows_glob_) {
    std::string names;
    for (const std::string& path : paths_) io::put_text(names, path);
    io::put_text(out += kNamesOfGlob, names);
  }
  if (!log_ || !is_followed(index_)) return;
  io::put_bits(out, log_->inode());
  io::put_bits(out, log_->kind() == LogFile::Kind::Copied, 1);
  io::put_bits(out, log_->skip());
  io::put_text(out, log_->unfinished_line());
  followed_layout_.save(out);
}

// Opens the file that the checkpoint's position is in. False if that is gone.
bool FileFeed::resume_log(io::ByteReader addendum) {
  const bool known = !addendum.rest().empty();
  const uint64_t inode = known ? addendum.bits() : 0;
  const bool was_copy = known && addendum.bits(1);
  const uint64_t skip = known ? addendum.bits() : 0;
  const std::string unfinished_line(known ? addendum.text() : "");
  if (known) followed_layout_.restore(addendum);

  const std::string& path = paths_.back();
  const bool truncated = was_copy || inode == io::inode_of(path);
  const std::vector<std::string> files = io::find_rest_of_log(path, restored_.read, inode);
  if (files.empty()) {
    options_.read.on_warning(
        "warning: " + path + ", the input " + name() +
        ", has been rotated or rewritten since the checkpoint, and the old file "
        "is not beside it; any rows that it got since then are lost");
    if (truncated && !unfinished_line.empty()) log_->cut_off_at(unfinished_line);
    return false;
  }
  if (files.size() > 1) {
    options_.read.on_warning(
        "note: " + path + " has been rotated since the checkpoint; going on in " + files.front());
    rotated_.assign(files.begin() + 1, files.end() - 1);
  }
  using enum LogFile::Kind;
  open_log(files.front(), files.size() == 1 ? Live : truncated ? Copied : Renamed, skip);
  return true;
}

}  // namespace hf::host
