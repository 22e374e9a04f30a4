// Reads a file, a named pipe or a device.
#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "hf/connectors/file/files.h"
#include "hf/formats/text/unicode.h"
#include "hf/system/system.h"

namespace hf::io {
namespace {

class FileStream final : public ByteStream {
 public:
  explicit FileStream(const std::string& path)
      : path_(path),
        file_(open_file(path, O_RDONLY | O_NONBLOCK)),
        stored_(is_regular(file_.get())) {
    if (!stored_) widen_pipe(file_.get());
    seekable_ = stored_ && lseek(file_.get(), 0, SEEK_CUR) == 0;
  }

  std::optional<size_t> read(char* to, size_t room) override {
    if (std::exchange(moved_, false)) lseek(file_.get(), static_cast<off_t>(position_), SEEK_SET);
    const auto got = (stored_ ? read_some : read_arrived)(file_.get(), to, room, path_);
    position_ += got.value_or(0);
    return got;
  }
  int descriptor() const override { return file_.get(); }
  bool stored() const override { return stored_; }
  uint64_t position() const override { return position_; }
  bool seekable() const override { return seekable_; }
  void seek(uint64_t position) override {
    position_ = position;
    moved_ = true;
  }

 private:
  std::string path_;
  Descriptor file_;
  bool stored_, seekable_ = false, moved_ = false;
  uint64_t position_ = 0;
};

}  // namespace

bool names_gzip(const std::string& path) { return lowercase(path).ends_with(".gz"); }

Stream read_file(const std::string& path) {
  Stream file = std::make_unique<FileStream>(path);
  return names_gzip(path) ? gunzip(std::move(file), path) : std::move(file);
}

}  // namespace hf::io

namespace hf::host {

extern const Scheme kFileScheme{
    .prefix = "",
    .usage = "a file, a named pipe, - for stdin or stdout, FILE.gz, a glob",
    .read = io::read_file,
    .write = write_file};

}  // namespace hf::host
