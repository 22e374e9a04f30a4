#include "hf/connectors/file/file_feed.h"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "hf/connectors/destination.h"
#include "hf/connectors/paths.h"

namespace hf::host {

FileFeed::FileFeed(FeedContext& context, const Definition::Stream& stream, Pace pace,
                   InputOptions options, std::vector<std::string> paths, bool resumable)
    : Feed(context, stream, pace),
      shape_(stream.shape),
      options_(std::move(options)),
      paths_(std::move(paths)) {
  if (auto report = options_.read.on_bad_row) {
    options_.read.on_bad_row = [this, report](const io::BadRow& row) {
      if (bad_rows_ >= known_bad_rows_) report(row);
      ++bad_rows_;
    };
  }
  for (size_t i = 0; i < paths_.size(); ++i) {
    struct stat status {};
    const bool found =
        paths_[i] == "-" ? fstat(0, &status) == 0 : stat(paths_[i].c_str(), &status) == 0;
    const bool regular = found && S_ISREG(status.st_mode);
    if (found && S_ISDIR(status.st_mode)) {
      throw Error("error: cannot read " + paths_[i] +
                  ": it is a directory; a glob names the files in it");
    }
    if (found && !regular && is_followed(i))
      throw UsageError("--follow " + name() + ": " + paths_[i] + " is not a regular file");
    if (regular && !options_.follow) bytes_in_all_ += status.st_size;
    if (resumable)
      fingerprints_.push_back(regular && !is_followed(i) ? io::fingerprint_file(paths_[i])
                                                         : io::Fingerprint{});
  }
  open(0);
}

void FileFeed::open(size_t index) {
  const std::string& path = paths_[index];
  const auto command = io::command_of(path);
  io::Stream stream = command              ? io::read_command(*command)
                      : is_followed(index) ? io::follow_file(path)
                                           : io::read_file(path);
  io::ReadSettings settings = options_.read;
  settings.lanes = lanes();
  if (is_followed(index)) settings.lasting_layout = &followed_layout_;
  if (settings.format == io::Format::Unknown && is_file_path(path))
    settings.format = io::format_of_path(path);
  if (reader_) bytes_before_ = bytes_read();
  reader_.emplace(std::move(stream), path == "-" ? "<stdin>" : path, shape_, std::move(settings));
  index_ = index;
  fetched_ = bad_rows_ = known_bad_rows_ = 0;
}

Feed::Status FileFeed::fetch(io::Block& block, bool may_read) {
  for (;;) {
    const Status status = reader_->next(block, may_read);
    fetched_ += block.count;
    if (status != Status::End || (index_ + 1 == paths_.size() && !options_.follow)) return status;
    open(std::min(index_ + 1, paths_.size() - 1));
  }
}

// The position is a count of items, not an offset: parsing up to it again also brings back the
// header, the line number and the conventions learned, through gzip and UTF-16 alike.
void FileFeed::save(std::string& out) {
  Feed::save(out);
  io::put_bits(out, paths_.size());
  for (const io::Fingerprint& fingerprint : fingerprints_) fingerprint.save(out);
  io::put_bits(out, index_);
  io::put_bits(out, stored(), 1);
  io::put_bits(out, fetched_ - held());
  io::put_bits(out, std::max(bad_rows_, known_bad_rows_));
  if (is_followed(index_)) reader_->stream().fingerprint().save(out);
}

void FileFeed::restore(io::ByteReader& in) {
  Feed::restore(in);
  if (in.bits() != paths_.size()) refuse_change("the set of files " + options_.path);
  for (size_t i = 0; i < paths_.size(); ++i) {
    if (io::Fingerprint::restore(in) != fingerprints_[i]) refuse_change(paths_[i]);
  }
  const size_t index = in.bits();
  if (index >= paths_.size()) io::ByteReader::damaged();
  if (index != index_) open(index);
  const bool was_stored = in.bits(1);
  const uint64_t items = in.bits(), bad_rows = in.bits();
  if (was_stored != stored()) refuse_change(paths_[index]);
  if (is_followed(index)) {
    const io::Fingerprint read_before = io::Fingerprint::restore(in);
    if (io::fingerprint_file(paths_[index], read_before.size) != read_before)
      refuse_change(paths_[index]);
  }
  if (!stored()) {
    if (!exhausted()) {
      options_.read.on_warning(
          "warning: the input " + name() +
          " is not a file and cannot be rewound; it goes on with whatever it gives now");
    }
    return;
  }
  fetched_ = items;
  known_bad_rows_ = bad_rows;
  if (exhausted()) return;
  fetched_ = 0;
  if (!skip(items)) refuse_change(paths_[index]);
}

void FileFeed::refuse_change(const std::string& what) const {
  throw Error(
      "error: " + (what == "-" ? "stdin" : what) + ", the input " + name() +
      ", has changed since the checkpoint; restore it, or remove the state folder to start again");
}

}  // namespace hf::host
