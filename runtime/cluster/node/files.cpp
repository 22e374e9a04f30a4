#include "cluster/node/files.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "hf/values/error.h"

namespace hf::cluster {

std::string read_whole_file(const std::string& path) {
  const io::Descriptor file = io::open_file(path, O_RDONLY);
  std::string bytes, block(size_t{1} << 20, '\0');
  while (const ssize_t size = read(file.get(), block.data(), block.size())) {
    if (size < 0) io::fail_with_errno("cannot read " + path);
    bytes.append(block, 0, size);
  }
  return bytes;
}

void make_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw Error("error: cannot make the folder " + path + ": " + error.message());
}

NewFile::NewFile(std::string path)
    : path_(std::move(path)),
      partial_(path_ + ".XXXXXX"),
      file_(mkostemp(partial_.data(), O_CLOEXEC)) {
  if (!file_) io::fail_with_errno("cannot write " + path_);
}

NewFile::~NewFile() {
  if (file_) unlink(partial_.c_str());
}

void NewFile::install() {
  if (fsync(file_.get()) != 0 || std::rename(partial_.c_str(), path_.c_str()) != 0)
    io::fail_with_errno("cannot write " + path_);
  file_.close();
  fsync(
      io::open_file(std::filesystem::absolute(path_).parent_path(), O_RDONLY | O_DIRECTORY).get());
}

void detach_writers(const std::string& path) {
  struct stat status = {};
  if (path.starts_with("/dev/") && !path.starts_with("/dev/shm/")) return;
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  const io::Descriptor old = io::open_file(path, O_RDONLY);
  NewFile copy(std::filesystem::canonical(path));
  fchmod(copy.descriptor(), status.st_mode);
  for (off_t done = 0; done < status.st_size;) {
    const ssize_t size = sendfile(copy.descriptor(), old.get(), &done, status.st_size - done);
    if (size < 0) io::fail_with_errno("cannot copy " + path);
    if (size == 0) break;
  }
  copy.install();
}

std::optional<off_t> reopen_stdin(std::optional<off_t> offset) {
  if (!io::is_regular(STDIN_FILENO)) return std::nullopt;
  if (!offset) offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
  const io::Descriptor own(open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC));
  if (own) dup2(own.get(), STDIN_FILENO);
  lseek(STDIN_FILENO, *offset, SEEK_SET);
  return offset;
}

ScratchFolder::ScratchFolder() {
  const char* parent = std::getenv("TMPDIR");
  path_ = std::string(parent && *parent ? parent : "/tmp") + "/hf-cluster-XXXXXX";
  if (!mkdtemp(path_.data())) io::fail_with_errno("cannot make a temporary folder");
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace hf::cluster
