#include "hf/checkpoint/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include "hf/checkpoint/folder.h"
#include "hf/values/error.h"

namespace hf::checkpoint {
namespace {

constexpr std::string_view kJournalPrefix = "journal-";
constexpr size_t kSizeBytes = 8, kTrailerBytes = 16;

}  // namespace

std::string Journal::path_of(int64_t file) const {
  return folder_ + "/" + numbered_name(kJournalPrefix, file);
}

bool Journal::open_to_read(int64_t file) {
  if (open_file_ == file) return true;
  if (access(path_of(file).c_str(), F_OK) != 0) return false;
  file_ = io::open_file(path_of(file), O_RDONLY);
  open_file_ = file;
  return true;
}

void Journal::read_at(uint64_t offset, uint64_t size, std::string& to) const {
  to.resize(size);
  for (uint64_t done = 0; done < size;) {
    const ssize_t got =
        pread(file_.get(), &to[done], size - done, static_cast<off_t>(offset + done));
    if (got <= 0) io::fail_with_errno("cannot read the journal in " + folder_);
    done += got;
  }
}

// None if no whole tick starts there.
std::optional<Journal::Tick> Journal::read_tick(int64_t file, uint64_t start) const {
  const auto file_size = static_cast<uint64_t>(lseek(file_.get(), 0, SEEK_END));
  Tick tick = {file, start, start};
  io::Fingerprinter read;
  std::string frame;
  const auto take = [&](uint64_t size) {
    if (size > file_size - tick.end) io::ByteReader::damaged();
    read_at(std::exchange(tick.end, tick.end + size), size, frame);
    read.add(frame);
    return io::ByteReader(frame);
  };
  for (;;) {
    if (file_size - tick.end < kSizeBytes) return std::nullopt;
    const uint64_t size = take(kSizeBytes).bits();
    if (size > file_size - tick.end || file_size - tick.end - size < kTrailerBytes)
      return std::nullopt;
    io::ByteReader in = take(size);
    try {
      const std::string input(in.text());
      if (input.empty()) {
        while (!in.rest().empty()) {
          const std::string name(in.text());
          tick.entries[name] = in.text();
        }
        break;
      }
      const uint64_t count = in.bits();
      tick.pieces[input].push_back({tick.end - in.rest().size(), in.rest().size(), count});
    } catch (const Error&) {
      return std::nullopt;
    }
  }
  const io::Fingerprint expected = read.result();
  io::ByteReader last = take(kTrailerBytes);
  return io::Fingerprint::restore(last) == expected ? std::optional(std::move(tick)) : std::nullopt;
}

HostPart Journal::recover(int64_t tick) {
  HostPart latest;
  last_checkpoint_ = last_file_ = tick;
  // A later file goes on from a checkpoint that has turned out to be damaged.
  for (bool more = true; more && open_to_read(tick); more = tick != last_file_) {
    last_file_ = tick;
    size_ = 0;
    while (std::optional<Tick> found = read_tick(last_file_, size_)) {
      for (const auto& [name, content] : found->entries) latest[name] = content;
      size_ = found->end;
      old_.push_back(std::move(*found));
      ++tick;
    }
  }
  return latest;
}

void Journal::take_old_tick() {
  current_ = std::move(old_.front());
  old_.pop_front();
  open_to_read(current_.file);
}

// The first drops what a crash has left of a tick, which had no output yet.
void Journal::begin_tick() {
  if (!writable_) {
    for (const uint64_t file : numbered_files(folder_, kJournalPrefix)) {
      if (static_cast<int64_t>(file) > last_file_)
        unlink(path_of(static_cast<int64_t>(file)).c_str());
    }
    const std::string path = path_of(last_file_);
    file_ = io::open_file(path, O_RDWR | O_CREAT | O_APPEND);
    if (ftruncate(file_.get(), static_cast<off_t>(size_)) != 0)
      io::fail_with_errno("cannot write " + path);
    io::sync_folder_of(path);
    open_file_ = last_file_;
    writable_ = true;
  }
  current_ = {last_file_, size_};
  begun_.emplace();
}

void Journal::append(std::string_view bytes) {
  constexpr size_t kMostHeld = 1 << 20;
  begun_->add(bytes);
  size_ += bytes.size();
  unwritten_ += bytes;
  if (unwritten_.size() >= kMostHeld) write_out();
}

void Journal::write_out() {
  io::write_all(file_.get(), unwritten_, path_of(last_file_));
  unwritten_.clear();
}

void Journal::add_items(const std::string& input, Source::Chunk items) {
  if (!begun_) begin_tick();
  std::string label, size;
  io::put_text(label, input);
  io::put_bits(label, items.count);
  io::put_bits(size, label.size() + items.bytes.size());
  append(size + label);
  current_.pieces[input].push_back({size_, items.bytes.size(), items.count});
  append(items.bytes);
}

void Journal::end_tick(HostPart entries) {
  if (!begun_) begin_tick();
  std::string frame, size, fingerprint;
  io::put_text(frame, "");
  for (const auto& [name, content] : entries) {
    io::put_text(frame, name);
    io::put_text(frame, content);
  }
  io::put_bits(size, frame.size());
  append(size + frame);
  begun_->result().save(fingerprint);
  append(fingerprint);
  begun_.reset();
  write_out();
  if (fdatasync(file_.get()) != 0) io::fail_with_errno("cannot write " + path_of(last_file_));
  current_.entries = std::move(entries);
}

Source::Chunk Journal::next_items(const std::string& input, std::string& buffer) {
  std::deque<Piece>& pieces = current_.pieces[input];
  if (pieces.empty()) return {};
  const Piece piece = pieces.front();
  pieces.pop_front();
  read_at(piece.offset, piece.size, buffer);
  return {buffer, piece.count};
}

void Journal::take_back_tick() {
  const std::string path = path_of(current_.file);
  if (old_.empty() && truncate(path.c_str(), static_cast<off_t>(current_.start)) != 0)
    io::fail_with_errno("cannot write " + path);
}

void Journal::checkpointing(int64_t tick) {
  if (tick == last_file_) return;
  for (const uint64_t file : numbered_files(folder_, kJournalPrefix)) {
    if (static_cast<int64_t>(file) >= tick) unlink(path_of(static_cast<int64_t>(file)).c_str());
  }
  last_file_ = tick;
  size_ = 0;
  writable_ = false;
}

void Journal::checkpointed(int64_t tick) {
  if (tick == last_checkpoint_) return;
  for (const uint64_t file : numbered_files(folder_, kJournalPrefix)) {
    if (static_cast<int64_t>(file) < last_checkpoint_)
      unlink(path_of(static_cast<int64_t>(file)).c_str());
  }
  last_checkpoint_ = tick;
}

void Journal::remove_all() {
  for (const uint64_t file : numbered_files(folder_, kJournalPrefix))
    unlink(path_of(static_cast<int64_t>(file)).c_str());
}

}  // namespace hf::checkpoint
