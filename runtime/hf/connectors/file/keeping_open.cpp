// How a FileFeed under --keep-open finds, in each of its files, the rows that no run has taken.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "hf/connectors/file/file_feed.h"
#include "hf/connectors/file/files.h"

namespace hf::host {
namespace {

namespace fs = std::filesystem;

std::string full_path(const std::string& path) {
  std::error_code ignored;
  return path == "-" ? path : fs::weakly_canonical(fs::absolute(path), ignored).string();
}

// Whether the bytes from `offset` on continue a line. In UTF-16 a zero may be part of a line's end.
bool continues_line(const std::string& path, uint64_t offset) {
  if (offset == 0 || io::names_gzip(path)) return false;
  char around[2] = {};
  const io::Descriptor file = io::open_file(path, O_RDONLY);
  return pread(file.get(), around, 2, static_cast<off_t>(offset - 1)) == 2 &&
         std::ranges::none_of(around, [](char c) { return c == '\n' || c == '\r' || c == 0; });
}

}  // namespace

void FileFeed::Progress::save(std::string& out) const {
  io::put_text(out, path);
  io::put_bits(out, inode);
  content.save(out);
  io::put_bits(out, items);
  io::put_bits(out, bad_rows);
  io::put_bits(out, finished, 1);
}

FileFeed::Progress FileFeed::Progress::restore(io::ByteReader& in) {
  return {std::string(in.text()), in.bits(), io::Fingerprint::restore(in), in.bits(), in.bits(),
          in.bits(1) != 0};
}

FileFeed::Progress FileFeed::Progress::at_start_of(const std::string& path) {
  return {full_path(path), io::inode_of(path), io::fingerprint_file(path)};
}

void FileFeed::note_progress(bool at_end) {
  if (progress_.empty() || progress_[index_].path.empty() || progress_[index_].finished) return;
  Progress& file = progress_[index_];
  file.items = std::max(file.items, fetched_ - (at_end ? 0 : held()));
  file.bad_rows = std::max(file.bad_rows, bad_rows_);
  file.finished = at_end;
  const uint64_t size = reader_->stream().position();
  if (at_end && remembers_files_ && size > file.content.size)
    file.content = io::fingerprint_file(paths_[index_], size);
}

void FileFeed::save_progress(std::string& out) {
  note_progress(false);
  io::put_bits(out, std::ranges::count_if(progress_, [](auto& file) {
                      return !file.path.empty();
                    }) + left_out_.size());
  for (const auto* files : {&progress_, &left_out_}) {
    for (const Progress& file : *files) {
      if (!file.path.empty()) file.save(out);
    }
  }
}

void FileFeed::resume_progress(io::ByteReader in) {
  std::map<std::string, Progress> known;
  std::vector<Progress> gone;
  for (uint64_t left = in.bits(); left > 0; --left) {
    const Progress file = Progress::restore(in);
    const bool exists = file.path == "-" || access(file.path.c_str(), F_OK) == 0;
    exists ? void(known[file.path] = file) : gone.push_back(file);
  }
  for (size_t i = 0; i < paths_.size(); ++i) {
    const Progress& now = progress_[i];
    if (now.path.empty()) continue;
    if (const auto before = known.extract(now.path)) {
      // Stdin may be another file each time.
      if (!take_over(i, before.mapped()) && now.path != "-") refuse_change(paths_[i]);
      continue;
    }
    const auto moved = std::ranges::find_if(gone, [&](const Progress& before) {
      return (before.inode == now.inode ||
              fs::path(before.path).filename() == fs::path(now.path).filename()) &&
             take_over(i, before);
    });
    if (moved != gone.end()) gone.erase(moved);
  }
  for (const Progress& file : gone) {
    if (file.finished) continue;
    options_.read.on_warning("warning: " + file.path + ", of the input " + name() +
                             ", has gone before all its rows were read");
  }
  for (const auto& [path, file] : known) left_out_.push_back(file);

  const size_t first = next_unfinished(0);
  set_exhausted(first == paths_.size());
  if (!exhausted() && (first != index_ || stored())) open(first);
}

// False if the file does not start with what an earlier run saw.
bool FileFeed::take_over(size_t index, const Progress& before) {
  Progress& now = progress_[index];
  const bool has_grown = now.content.size > before.content.size;
  if (before.content !=
          (has_grown ? io::fingerprint_file(paths_[index], before.content.size) : now.content) ||
      (has_grown && before.items == Progress::kUncounted)) {
    return false;
  }
  if (before.finished && continues_line(paths_[index], before.content.size)) {
    throw Error("error: the last line of " + paths_[index] + ", of the input " + name() +
                ", was taken for a row, and has grown since; end it where it ended then, and put "
                "the rest in a line of its own");
  }
  now.items = before.items;
  now.bad_rows = before.bad_rows;
  now.finished = before.finished && !has_grown;
  return true;
}

size_t FileFeed::next_unfinished(size_t from) const {
  while (from < progress_.size() && progress_[from].finished) ++from;
  return from;
}

}  // namespace hf::host
