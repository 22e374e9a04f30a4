#include "hf/checkpoint/row_log.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <utility>

#include "hf/checkpoint/folder.h"
#include "hf/formats/schema.h"
#include "hf/system/fingerprint.h"

namespace hf::checkpoint {
namespace {

constexpr std::string_view kLogPrefix = "rows-";
constexpr size_t kLogBlockBytes = 1 << 17, kLogHeadBytes = 24;

uint64_t size_of(const std::vector<LogEntry::Piece>& pieces) {
  uint64_t size = 0;
  for (const LogEntry::Piece& piece : pieces) size += piece.size;
  return size;
}

// Gives how many bytes that took.
uint64_t write_log_block(int file, const std::string& path, std::string_view changes,
                         size_t count) {
  std::string head;
  io::put_bits(head, count);
  io::Fingerprinter content;
  content.add(changes);
  content.result().save(head);
  io::write_all(file, head, path);
  io::write_all(file, changes, path);
  return head.size() + changes.size();
}

class LogReader {
 public:
  LogReader(const LogFiles& files, std::vector<LogEntry::Piece> pieces)
      : files_(files), pieces_(std::move(pieces)) {}

  Source::Chunk next() {
    for (; left_ == 0; ++piece_) {
      if (piece_ == pieces_.size()) return {};
      path_ = files_.path_of(pieces_[piece_].file);
      left_ = pieces_[piece_].size;
      if (left_ != 0) file_ = io::open_file(path_, O_RDONLY);
    }
    io::ByteReader head(read(kLogHeadBytes));
    const uint64_t count = head.bits();
    const io::Fingerprint expected = io::Fingerprint::restore(head);
    io::Fingerprinter content;
    content.add(read(expected.size));
    if (content.result() != expected || count == 0) fail();
    return {buffer_, count};
  }

 private:
  [[noreturn]] void fail() const { throw Error("error: the log " + path_ + " is damaged"); }

  std::string_view read(uint64_t size) {
    if (size > left_) fail();
    left_ -= size;
    buffer_.resize(size);
    for (size_t done = 0; done < size;) {
      const size_t got = io::read_some(file_.get(), &buffer_[done], size - done, path_).value_or(0);
      if (got == 0) fail();
      done += got;
    }
    return buffer_;
  }

  const LogFiles& files_;
  std::vector<LogEntry::Piece> pieces_;
  size_t piece_ = 0;
  uint64_t left_ = 0;
  io::Descriptor file_;
  std::string path_, buffer_;
};

// Adds up a share of the keys at a time, so that it never holds a large table.
class LogSummer {
 public:
  LogSummer(const LogFiles& files, std::vector<LogEntry::Piece> pieces, const io::ChangeType& type,
            const std::atomic<bool>& is_abandoned)
      : files_(files), pieces_(std::move(pieces)), type_(type), is_abandoned_(is_abandoned) {
    constexpr uint64_t kShareBytes = 16 << 20, kMostShares = 32;
    shares_ = std::min(size_of(pieces_) / kShareBytes + 1, kMostShares);
  }

  Source::Chunk next() {
    while (blocks_.empty() && share_ < shares_) add_up_share();
    if (blocks_.empty()) return {};
    given_ = std::move(blocks_.back());
    blocks_.pop_back();
    return {given_.first, given_.second};
  }

 private:
  void add_up_share() {
    io::CurrentRows rows(type_);
    LogReader reader(files_, pieces_);
    for (Source::Chunk chunk; (chunk = reader.next()).count > 0;) {
      if (is_abandoned_) throw Error("the run has ended");
      type_.each(chunk.bytes, chunk.count, [&](io::Change change) {
        if (shares_ == 1 || std::hash<std::string>()(type_.key_of(change.row)) % shares_ == share_)
          rows.apply(change);
      });
    }
    ++share_;
    rows.each([&](io::Change change) {
      if (blocks_.empty() || blocks_.back().first.size() >= kLogBlockBytes) blocks_.emplace_back();
      blocks_.back().second += type_.append(blocks_.back().first, change);
    });
  }

  const LogFiles& files_;
  std::vector<LogEntry::Piece> pieces_;
  const io::ChangeType& type_;
  const std::atomic<bool>& is_abandoned_;
  uint64_t share_ = 0, shares_;
  std::vector<std::pair<std::string, size_t>> blocks_;
  std::pair<std::string, size_t> given_;
};

}  // namespace

std::string LogFiles::path_of(uint64_t number) const {
  return folder_ + "/" + numbered_name(kLogPrefix, number);
}

uint64_t LogFiles::new_number() {
  if (is_shared()) return ++last_number_;
  for (const uint64_t number : numbered_files(folder_, kLogPrefix))
    last_number_ = std::max(last_number_, number);
  return ++last_number_;
}

void LogFiles::remove_all_but(const std::set<uint64_t>& wanted) const {
  for (const uint64_t number : numbered_files(folder_, kLogPrefix)) {
    if (!wanted.contains(number) && (!is_shared() || number <= last_number_))
      unlink(path_of(number).c_str());
  }
}

LogEntry LogEntry::parse(io::ByteReader in) {
  LogEntry entry = {io::parse_schema(in.text())};
  entry.change.table = static_cast<Shape::Table>(in.bits(1));
  for (uint64_t left = in.bits(4); left > 0; --left) {
    if (entry.change.key.emplace_back(in.bits(4)) + size_t{1} >= entry.change.parts.size())
      io::ByteReader::damaged();
  }
  entry.is_whole = in.bits(1) != 0;
  entry.compacted_size = in.bits();
  for (uint64_t left = in.bits(4); left > 0; --left) entry.pieces.push_back({in.bits(), in.bits()});
  return entry;
}

std::string LogEntry::bytes() const {
  std::string out;
  io::put_text(out, io::schema_text(change));
  io::put_bits(out, static_cast<uint64_t>(change.table), 1);
  io::put_bits(out, change.key.size(), 4);
  for (const uint32_t field : change.key) io::put_bits(out, field, 4);
  io::put_bits(out, is_whole, 1);
  io::put_bits(out, compacted_size);
  io::put_bits(out, pieces.size(), 4);
  for (const Piece& piece : pieces) {
    io::put_bits(out, piece.file);
    io::put_bits(out, piece.size);
  }
  return out;
}

bool LogEntry::has_type(const Shape& other) const {
  return io::schema_text(change) == io::schema_text(other) && change.table == other.table &&
         change.key == other.key;
}

RowLog::RowLog(LogFiles& files, LogEntry entry)
    : files_(files),
      entry_(std::move(entry)),
      type_(entry_.change),
      starts_file_(entry_.pieces.empty() || files.is_shared()) {}

RowLog::~RowLog() { is_abandoned_ = true; }

void RowLog::write(std::string_view changes, size_t count) {
  held_ += changes;
  held_count_ += count;
  if (held_.size() >= kLogBlockBytes) write_block();
}

void RowLog::write(io::Change change) { write({}, type_.append(held_, change)); }

void RowLog::write_block() {
  if (held_count_ == 0) return;
  if (std::exchange(starts_file_, false)) {
    entry_.pieces.push_back({files_.new_number()});
    last_file_.close();
  }
  LogEntry::Piece& last = entry_.pieces.back();
  const std::string path = files_.path_of(last.file);
  if (!last_file_) {
    last_file_ = io::open_file(path, O_WRONLY | O_CREAT | O_APPEND);
    if (ftruncate(last_file_.get(), static_cast<off_t>(last.size)) != 0)
      io::fail_with_errno("cannot write " + path);
  }
  last.size += write_log_block(last_file_.get(), path, held_, std::exchange(held_count_, 0));
  held_.clear();
}

std::function<Source::Chunk()> RowLog::current_chunks() {
  write_block();
  if (type_.only_grows())
    return [reader = std::make_shared<LogReader>(files_, entry_.pieces)] { return reader->next(); };
  return [summer = std::make_shared<LogSummer>(files_, entry_.pieces, type_, is_abandoned_)] {
    return summer->next();
  };
}

void RowLog::each_current(const std::function<void(io::Change)>& visit) {
  const auto next = current_chunks();
  for (Source::Chunk chunk; (chunk = next()).count > 0;)
    type_.each(chunk.bytes, chunk.count, visit);
}

void RowLog::start_compacting() {
  compacted_file_ = files_.new_number();
  compacted_pieces_ = entry_.pieces.size();
  starts_file_ = true;
  compacted_size_ = std::async(
      std::launch::async, [next = current_chunks(), path = files_.path_of(compacted_file_)] {
        io::Descriptor file = io::open_file(path, O_WRONLY | O_CREAT | O_TRUNC);
        uint64_t size = 0;
        for (Source::Chunk chunk; (chunk = next()).count > 0;)
          size += write_log_block(file.get(), path, chunk.bytes, chunk.count);
        if (fdatasync(file.get()) != 0) io::fail_with_errno("cannot write " + path);
        return size;
      });
}

LogEntry RowLog::save(bool waits) {
  constexpr uint64_t kLeastWorthCompacting = 1 << 18;
  write_block();
  const auto take_compacted = [&] {
    if (!compacted_size_.valid() ||
        (!waits && compacted_size_.wait_for(std::chrono::seconds(0)) != std::future_status::ready))
      return;
    entry_.compacted_size = compacted_size_.get();
    entry_.pieces.erase(entry_.pieces.begin() + 1,
                        entry_.pieces.begin() + static_cast<ptrdiff_t>(compacted_pieces_));
    entry_.pieces[0] = {compacted_file_, entry_.compacted_size};
  };
  take_compacted();
  if (!type_.only_grows() && !compacted_size_.valid() &&
      size_of(entry_.pieces) > 2 * entry_.compacted_size + kLeastWorthCompacting) {
    start_compacting();
    take_compacted();
  }
  return entry_;
}

void RowLog::add_files(std::set<uint64_t>& files) const {
  for (const LogEntry::Piece& piece : entry_.pieces) files.insert(piece.file);
  files.insert(compacted_file_);
}

}  // namespace hf::checkpoint
