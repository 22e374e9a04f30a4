#include "hf/connectors/destination.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <new>
#include <utility>

#include "hf/formats/text/unicode.h"
#include "hf/values/error.h"

namespace hf::io {

class Destination::Gzip {
 public:
  Gzip() {
    constexpr int kGzipWindow = 15 + 16, kMemoryLevel = 8;
    if (deflateInit2(&zlib_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, kMemoryLevel,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~Gzip() { deflateEnd(&zlib_); }

  // After Z_FINISH the file is whole, and further text starts another member.
  std::string pack(std::string_view text, int mode) {
    std::string packed;
    if (text.empty() && (between_members_ || (flushed_ && mode != Z_FINISH))) return packed;
    zlib_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
    zlib_.avail_in = text.size();
    do {
      char chunk[1 << 14];
      zlib_.next_out = reinterpret_cast<Bytef*>(chunk);
      zlib_.avail_out = sizeof chunk;
      deflate(&zlib_, mode);
      packed.append(chunk, sizeof chunk - zlib_.avail_out);
    } while (zlib_.avail_out == 0);
    flushed_ = mode != Z_NO_FLUSH;
    between_members_ = mode == Z_FINISH;
    if (between_members_) deflateReset(&zlib_);
    return packed;
  }

  void follow_member() { between_members_ = true; }

 private:
  z_stream zlib_{};
  bool flushed_ = true, between_members_ = false;
};

std::optional<std::string> command_of(std::string_view path) {
  constexpr std::string_view kPrefix = "exec:";
  if (!path.starts_with(kPrefix)) return std::nullopt;
  return std::string(path.substr(kPrefix.size()));
}

Destination::Destination(std::string path)
    : path_(std::move(path)), name_(path_ == "-" ? "stdout" : path_) {}

Destination::~Destination() = default;

void Destination::open(uint64_t keep) {
  if (const auto command = command_of(path_)) {
    command_.emplace(*command, Command::Role::Consumer);
    return;
  }
  const bool shared =
      path_ == "-" || path_.starts_with("/dev/std") || path_.starts_with("/dev/fd/");
  file_ = open_file(path_, O_WRONLY | (keep ? 0 : O_CREAT) | (shared ? O_APPEND : 0));
  owned_file_ = !shared && is_regular(file_.get());
  terminal_ = isatty(file_.get());
  if (lowercase(path_).ends_with(".gz")) gzip_ = std::make_unique<Gzip>();
  keep_ = keep;
  if (keep > 0 && (!owned_file_ || static_cast<uint64_t>(lseek(file_.get(), 0, SEEK_END)) < keep)) {
    throw Error("error: the output " + name_ +
                " is shorter than at the checkpoint; restore it, or remove the state folder to "
                "start again");
  }
}

void Destination::start() {
  if (!owned_file_) return;
  const auto keep = static_cast<off_t>(keep_);
  const bool longer = lseek(file_.get(), 0, SEEK_END) > keep;
  if ((longer && ftruncate(file_.get(), keep) != 0) || lseek(file_.get(), keep, SEEK_SET) < 0) {
    fail_with_errno("cannot write " + name_);
  }
  if (gzip_ && keep > 0) gzip_->follow_member();
}

void Destination::spill() {
  if (committed_ > 0) send(committed_, Z_NO_FLUSH);
  if (buffer_.size() >= kHeldBytes) {
    send(buffer_.size(), Z_NO_FLUSH);
  }
  spill_at_ = kHeldBytes;
}

void Destination::send(size_t size, int gzip_mode) {
  // The text counts as gone even if the write fails, so that none of it is written twice.
  struct Sent {
    std::string& buffer;
    size_t size;
    ~Sent() { buffer.erase(0, size); }
  } sent{buffer_, size};
  committed_ -= std::min(committed_, size);
  const std::string_view text(buffer_.data(), size);
  try {
    write_all(descriptor(), gzip_ ? std::string_view(gzip_->pack(text, gzip_mode)) : text, name_);
  } catch (const ClosedPipe&) {
    if (command_) command_->finish();
    throw;
  }
}

void Destination::flush() {
  if (committed_ > 0 || gzip_) send(committed_, Z_SYNC_FLUSH);
}

uint64_t Destination::sync() {
  send(committed_, Z_FINISH);
  if (!owned_file_) return 0;
  if (fdatasync(file_.get()) != 0) fail_with_errno("cannot write " + name_);
  return lseek(file_.get(), 0, SEEK_CUR);
}

void Destination::close() {
  if (descriptor() < 0) return;
  send(committed_, Z_FINISH);
  if (command_) command_->finish();
  if (!file_.close()) fail_with_errno("cannot write " + name_);
}

}  // namespace hf::io
