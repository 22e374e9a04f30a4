// How a FileFeed goes from one file of a followed log to the next, in a run and between runs.
#include "hf/connectors/file/file_feed.h"
#include "hf/formats/text/unicode.h"

namespace hf::host {

using io::LogFile;

void FileFeed::open_log(const std::string& path, LogFile::Kind kind, uint64_t skip) {
  auto file = std::make_unique<LogFile>(path, kind, skip);
  log_ = file.get();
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
  if (!log_) return;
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
  if (known) followed_layout_.restore(addendum, io::columns_of(shape_));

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
