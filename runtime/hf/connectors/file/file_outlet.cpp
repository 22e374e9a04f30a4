// Writes a file, a named pipe, a device or stdout.
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <new>
#include <utility>

#include "hf/connectors/file/files.h"
#include "hf/system/system.h"

namespace hf::host {
namespace {

class FileOutlet final : public Outlet {
 public:
  FileOutlet(const std::string& path, uint64_t keep)
      : name_(path == "-" ? "stdout" : path), keep_(static_cast<off_t>(keep)) {
    const bool shared = path == "-" || path.starts_with("/dev/std") || path.starts_with("/dev/fd/");
    file_ = io::open_file(path, O_WRONLY | (keep ? 0 : O_CREAT) | (shared ? O_APPEND : 0));
    regular_ = io::is_regular(file_.get());
    owned_ = regular_ && !shared;
    terminal_ = isatty(file_.get());
    if (keep > 0 && (!owned_ || lseek(file_.get(), 0, SEEK_END) < keep_)) {
      throw Error("error: the output " + name_ +
                  " is shorter than at the checkpoint; restore it, or remove the state folder to "
                  "start again");
    }
  }

  void start() override {
    if (!owned_) return;
    const bool longer = lseek(file_.get(), 0, SEEK_END) > keep_;
    if ((longer && ftruncate(file_.get(), keep_) != 0) || lseek(file_.get(), keep_, SEEK_SET) < 0)
      fail();
  }

  void write(std::string_view text) override { io::write_all(file_.get(), text, name_); }

  uint64_t sync() override {
    if (regular_ && fdatasync(file_.get()) != 0) fail();
    if (!owned_) return 0;
    if (!std::exchange(name_is_durable_, true)) io::sync_folder_of(name_);
    return lseek(file_.get(), 0, SEEK_CUR);
  }

  void close() override {
    if (!file_.close()) fail();
  }

  bool is_terminal() const override { return terminal_; }

 private:
  [[noreturn]] void fail() const { io::fail_with_errno("cannot write " + name_); }

  std::string name_;
  off_t keep_;
  io::Descriptor file_;
  bool regular_, terminal_;
  bool owned_;  // A regular file that we were given by name.
  bool name_is_durable_ = false;
};

// The file is whole after each sync(), and further text starts another member.
class GzipOutlet final : public Outlet {
 public:
  GzipOutlet(const std::string& path, uint64_t keep)
      : file_(path, keep), between_members_(keep > 0) {
    constexpr int kGzipWindow = 15 + 16, kMemoryLevel = 8;
    if (deflateInit2(&zlib_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, kMemoryLevel,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~GzipOutlet() override { deflateEnd(&zlib_); }

  void start() override { file_.start(); }
  void write(std::string_view text) override { pack(text, Z_NO_FLUSH); }
  void flush() override {
    if (!flushed_) pack({}, Z_SYNC_FLUSH);
  }
  uint64_t sync() override {
    end_member();
    return file_.sync();
  }
  void close() override {
    end_member();
    file_.close();
  }

 private:
  void end_member() {
    if (between_members_) return;
    pack({}, Z_FINISH);
    deflateReset(&zlib_);
  }

  void pack(std::string_view text, int mode) {
    flushed_ = mode != Z_NO_FLUSH;
    between_members_ = mode == Z_FINISH;
    zlib_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
    zlib_.avail_in = text.size();
    do {
      char chunk[1 << 16];
      zlib_.next_out = reinterpret_cast<Bytef*>(chunk);
      zlib_.avail_out = sizeof chunk;
      deflate(&zlib_, mode);
      file_.write({chunk, sizeof chunk - zlib_.avail_out});
    } while (zlib_.avail_out == 0);
  }

  FileOutlet file_;
  z_stream zlib_{};
  bool between_members_, flushed_ = true;
};

}  // namespace

std::unique_ptr<Outlet> write_file(const std::string& path, uint64_t keep) {
  if (io::names_gzip(path)) return std::make_unique<GzipOutlet>(path, keep);
  return std::make_unique<FileOutlet>(path, keep);
}

}  // namespace hf::host
