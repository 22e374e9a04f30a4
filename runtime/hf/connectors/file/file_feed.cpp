#include "hf/connectors/file/file_feed.h"

#include <sys/stat.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "hf/connectors/file/columnar_files.h"
#include "hf/connectors/file/files.h"
#include "hf/connectors/registry.h"
#include "hf/formats/bulk_reader.h"

namespace hf::host {
namespace {

using Warn = std::function<void(const std::string&)>;

// The result may be called on any thread.
Warn warn_once(Warn warn) {
  struct Said {
    std::mutex mutex;
    std::set<std::string> warnings;
  };
  return [warn = std::move(warn), said = std::make_shared<Said>()](const std::string& warning) {
    const std::lock_guard lock(said->mutex);
    if (warn && said->warnings.insert(warning).second) warn(warning);
  };
}

}  // namespace

FileFeed::FileFeed(FeedContext& context, const Definition::Stream& stream, Pace pace,
                   InputOptions options, std::vector<std::string> paths, bool resumable)
    : Feed(context, stream, pace),
      shape_(stream.shape),
      options_(std::move(options)),
      paths_(std::move(paths)),
      remembers_files_(pace.stays_open && !options_.follow),
      follows_glob_(options_.follow && is_glob(options_.path)) {
  if (auto report = options_.read.on_bad_row) {
    options_.read.on_bad_row = [this, report](const io::BadRow& row) {
      if (bad_rows_ >= known_bad_rows_) report(row);
      ++bad_rows_;
    };
  }
  if (paths_.size() > 1 && !options_.notes_bad_rows && !pace.stays_open) {
    // A worker reads the first rows of a file again.
    options_.read.on_warning = warn_once(options_.read.on_warning);
    whole_files_.emplace(shape_, options_.read);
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
    if (regular && follows_glob_) inodes_read_.insert(status.st_ino);
    if (regular && !options_.follow) bytes_in_all_ += status.st_size;
    if (resumable)
      progress_.push_back(regular && !is_followed(i) ? Progress::at_start_of(paths_[i])
                                                     : Progress{});
  }
  open(0);
}

void FileFeed::open(size_t index) {
  index_ = index;
  log_ = nullptr;
  const std::string& path = paths_[index];
  if (is_followed(index)) return open_log(path, io::LogFile::Kind::Live, 0);
  const io::Format format = options_.read.format == io::Format::Unknown && is_file_path(path)
                                ? io::format_of_path(path)
                                : options_.read.format;
  start_reader(io::is_columnar(format)
                   ? read_columnar_file(path, format, shape_, options_.read.unread_fields)
                   : scheme_of(path).read(path),
               path == "-" ? "<stdin>" : path);
}

void FileFeed::start_reader(io::Stream stream, const std::string& name) {
  io::ReadSettings settings = options_.read;
  const Progress known = progress_.empty() ? Progress{} : progress_[index_];
  if (is_followed(index_)) settings.lasting_layout = &followed_layout_;
  if (settings.format == io::Format::Unknown && is_file_path(paths_[index_]))
    settings.format = io::format_of_path(paths_[index_]);
  if (reader_) bytes_before_ = bytes_read();
  reader_.emplace(std::move(stream), name, shape_, std::move(settings));
  fetched_ = bad_rows_ = 0;
  known_bad_rows_ = known.bad_rows;
  skip_later(known.items);
}

Feed::Status FileFeed::fetch(io::Block& block, bool may_read) {
  if (is_dealt_out_) return block.clear(), Status::End;
  for (;;) {
    const Status status = reader_->next(block, may_read);
    fetched_ += block.count;
    if (log_ && is_followed(index_) && status != Status::Items &&
        (status == Status::End || log_->cut_off())) {
      if (!open_next_log()) return Status::NothingYet;
      continue;
    }
    if (const auto path = status == Status::NothingYet && may_read && follows_glob_
                              ? find_new_file()
                              : std::nullopt) {
      log_->end_with_what_is_there();
      paths_.push_back(*path);
      if (!progress_.empty()) progress_.emplace_back();
      continue;
    }
    if (status != Status::End) return status;
    note_progress(true);
    const size_t next = next_unfinished(index_ + 1);
    if (next == paths_.size()) return status;
    open(next);
  }
}

Stretches* FileFeed::find_stretches() {
  io::BulkReader* const bulk = is_dealt_out_ ? nullptr : reader_->bulk();
  return bulk == nullptr ? nullptr : bulk->stretches();
}

// A checkpoint says how far a file has been read, so then the last is left to this process.
Stretches* FileFeed::find_stretches_from_held(bool in_order) {
  if (!whole_files_ || fetched_ != held()) return nullptr;
  const auto rest = std::span(paths_).first(paths_.size() - (progress_.empty() ? 0 : 1));
  return whole_files_->choose(rest.subspan(index_), in_order) ? &*whole_files_ : nullptr;
}

void FileFeed::count_dealt(uint64_t items) {
  Feed::count_dealt(items);
  fetched_ += items;
  const auto files = whole_files_ ? whole_files_->take_extent() : std::nullopt;
  if (!files) return;
  bytes_before_ += files->bytes - reader_->stream().position();
  is_dealt_out_ = index_ + files->lines == paths_.size();
  if (!is_dealt_out_) open(index_ + files->lines);
}

void FileFeed::save(std::string& out) {
  Feed::save(out);
  io::put_bits(out, paths_.size());
  for (const Progress& file : progress_) file.content.save(out);
  io::put_bits(out, index_);
  io::put_bits(out, stored(), 1);
  io::put_bits(out, fetched_ - held());
  io::put_bits(out, std::max(bad_rows_, known_bad_rows_));
  if (log_ && is_followed(index_)) log_->fingerprint().save(out);
}

void FileFeed::restore(io::ByteReader& in) {
  Feed::restore(in);
  for (uint64_t left = in.bits(); left > 0; --left)
    restored_.files.push_back(io::Fingerprint::restore(in));
  if (options_.follow && !follows_glob_) require_same_files();
  restored_.index = in.bits();
  if (restored_.index >= restored_.files.size()) io::ByteReader::damaged();
  restored_.stored = in.bits(1);
  restored_.items = in.bits();
  restored_.bad_rows = in.bits();
  const bool was_followed = options_.follow && restored_.index + 1 == restored_.files.size();
  if (was_followed) restored_.read = io::Fingerprint::restore(in);
}

void FileFeed::require_same_files() const {
  if (restored_.files.size() != paths_.size()) refuse_change("the set of files " + options_.path);
  for (size_t i = 0; i < paths_.size(); ++i) {
    if (restored_.files[i] != progress_[i].content) refuse_change(paths_[i]);
  }
}

void FileFeed::resume(io::ByteReader addendum) {
  if (!options_.follow && !end_told() && !addendum.rest().empty()) {
    remembers_files_ = true;
    return resume_progress(addendum);
  }
  if (follows_glob_ && addendum.rest().starts_with(kNamesOfGlob)) {
    addendum.take(kNamesOfGlob.size());
    order_files_as_before(io::ByteReader(addendum.text()));
  } else {
    require_same_files();
  }
  for (size_t i = 0; i < restored_.index; ++i) {
    progress_[i].items = Progress::kUncounted;
    progress_[i].finished = true;
  }
  if (restored_.index != index_) open(restored_.index);
  if (restored_.stored != stored()) refuse_change(paths_[index_]);
  if (log_ && !resume_log(addendum)) return;
  if (!stored()) {
    if (!exhausted()) {
      options_.read.on_warning(
          "warning: the input " + name() +
          " is not a file and cannot be rewound; it goes on with whatever it gives now");
    }
    return;
  }
  fetched_ = restored_.items;
  known_bad_rows_ = restored_.bad_rows;
  if (exhausted()) return;
  fetched_ = 0;
  if (!skip(restored_.items)) refuse_change(paths_[index_]);
}

void FileFeed::refuse_change(const std::string& what) const {
  throw Error(
      "error: " + (what == "-" ? "stdin" : what) + ", the input " + name() +
      ", has changed since the checkpoint; restore it, or remove the state folder to start again" +
      (remembers_files_ || options_.follow
           ? ""
           : "; a job that is started with --keep-open takes new rows and files"));
}

}  // namespace hf::host
