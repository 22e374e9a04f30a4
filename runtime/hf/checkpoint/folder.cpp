#include "hf/checkpoint/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <utility>

#include "hf/checkpoint/state.h"
#include "hf/values/error.h"
#include "hf/values/text.h"

namespace hf::checkpoint {
namespace {

constexpr std::string_view kFilePrefix = "checkpoint-";
constexpr const char* kByContent = "blocks by content";

// With its parents. Each new entry is made durable, or a crash could take the checkpoints with it.
void make_folders(const std::string& path) {
  for (size_t end = 0; end != path.npos;) {
    end = path.find('/', end + 1);
    const std::string folder = path.substr(0, end);
    if (mkdir(folder.c_str(), 0777) == 0) {
      fsync(io::open_file(folder + "/..", O_RDONLY | O_DIRECTORY).get());
    } else if (errno != EEXIST) {
      io::fail_with_errno("cannot make the state folder " + path);
    }
  }
}

// A process that has just been killed may need a moment to let go.
bool lock_folder(int folder) {
  for (int attempt = 0; flock(folder, LOCK_EX | LOCK_NB) != 0; ++attempt) {
    if (errno != EWOULDBLOCK) io::fail_with_errno("cannot lock the state folder");
    if (attempt == 100) return false;
    poll(nullptr, 0, 10);
  }
  return true;
}

}  // namespace

std::string numbered_name(std::string_view prefix, uint64_t number) {
  return std::string(prefix) + text::pad(std::to_string(number), 10, '0', '>');
}

std::vector<uint64_t> numbered_files(const std::string& folder, std::string_view prefix) {
  std::vector<uint64_t> numbers;
  DIR* const listing = opendir(folder.c_str());
  if (!listing) io::fail_with_errno("cannot read " + folder);
  while (const dirent* entry = readdir(listing)) {
    const std::string_view name = entry->d_name;
    if (!name.starts_with(prefix)) continue;
    const auto number = text::parse_unsigned(name.substr(prefix.size()));
    if (number && numbered_name(prefix, *number) == name) numbers.push_back(*number);
  }
  closedir(listing);
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}

std::optional<Checkpoint> map_checkpoint(const std::string& path) {
  const io::Descriptor file = io::open_file(path, O_RDONLY);
  const off_t size = lseek(file.get(), 0, SEEK_END);
  if (size <= 0) return std::nullopt;
  void* const bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (bytes == MAP_FAILED) io::fail_with_errno("cannot read " + path);
  const std::shared_ptr<const char> mapping(static_cast<const char*>(bytes),
                                            [=](const char*) { munmap(bytes, size); });
  std::optional<Checkpoint> checkpoint = parse({mapping.get(), static_cast<size_t>(size)}, path);
  if (checkpoint) checkpoint->mapping = mapping;
  return checkpoint;
}

Folder::Folder(std::string path) : path_(std::move(path)) {
  make_folders(path_);
  folder_ = io::open_file(path_ + "/", O_RDONLY | O_DIRECTORY);
  if (!lock_folder(folder_.get()))
    throw Error("error: the state folder " + path_ + " is locked: it is in use by another process");
  numbers_ = numbered_files(path_, kFilePrefix);
}

std::optional<Checkpoint> Folder::peek(const std::string& path) {
  if (access(path.c_str(), F_OK) != 0) return std::nullopt;
  const std::vector<uint64_t> numbers = numbered_files(path, kFilePrefix);
  for (auto number = numbers.rbegin(); number != numbers.rend(); ++number) {
    if (auto checkpoint = map_checkpoint(path + "/" + numbered_name(kFilePrefix, *number)))
      return checkpoint;
  }
  return std::nullopt;
}

std::string Folder::file(uint64_t number) const {
  return path_ + "/" + numbered_name(kFilePrefix, number);
}

std::optional<Checkpoint> Folder::load(const std::function<void(const std::string&)>& warn) {
  if (numbers_.empty()) return std::nullopt;
  for (auto number = numbers_.rbegin(); number != numbers_.rend(); ++number) {
    std::optional<Checkpoint> checkpoint = map_checkpoint(file(*number));
    if (!checkpoint) continue;
    if (*number != numbers_.back()) {
      warn("warning: the checkpoint " + file(numbers_.back()) +
           " is damaged; resuming from the one before");
    }
    if (checkpoint->cut_short) {
      warn("warning: the end of the checkpoint " + file(*number) +
           " is incomplete; resuming from what comes before");
    }
    last_good_ = *number;
    return checkpoint;
  }
  throw Error(
      "error: the checkpoint " + file(numbers_.back()) +
      " is damaged, and there is no whole one before it; remove the state folder to start again");
}

// False if a new base is better: the file's increments outweigh its own, or it has other blocks.
bool Folder::add_increment(const Header& header, const HostPart& host, Flow& flow) const {
  constexpr size_t kMostIncrements = 500;
  if (last_good_ == 0 || last_good_ != numbers_.back()) return false;
  const std::string path = newest();
  const std::optional<Checkpoint> before = map_checkpoint(path);
  if (!before || before->cut_short || !before->host.contains(kByContent) ||
      before->header.identity != header.identity ||
      before->header.source_digest != header.source_digest ||
      before->bytes.size() > 2 * before->base_size || before->increments >= kMostIncrements) {
    return false;
  }
  io::Descriptor output = io::open_file(path, O_WRONLY | O_APPEND);
  Writer writer([&](std::string_view bytes) { io::write_all(output.get(), bytes, path); }, *before);
  writer.begin_layer(host);
  save_stores(flow, writer, Blocks::ByContent);
  writer.end_layer();
  if (fsync(output.get()) != 0 || !output.close()) io::fail_with_errno("cannot write " + path);
  return true;
}

void Folder::write(const Header& header, const HostPart& given, Flow* flow, Blocks blocks) const {
  HostPart host = given;
  if (blocks == Blocks::ByContent) host[kByContent];
  if (blocks == Blocks::ByContent && flow != nullptr && add_increment(header, host, *flow)) return;
  const std::string partial = path_ + "/partial";
  const uint64_t number = next_number();
  try {
    io::Descriptor output = io::open_file(partial, O_WRONLY | O_CREAT | O_TRUNC);
    Writer writer([&](std::string_view bytes) { io::write_all(output.get(), bytes, partial); },
                  header);
    writer.begin_layer(host);
    if (flow) save_stores(*flow, writer, blocks);
    writer.end_layer();
    if (fsync(output.get()) != 0 || !output.close()) io::fail_with_errno("cannot write " + partial);
  } catch (...) {
    unlink(partial.c_str());
    throw;
  }
  if (std::rename(partial.c_str(), file(number).c_str()) != 0 || fsync(folder_.get()) != 0) {
    io::fail_with_errno("cannot write " + file(number));
  }
}

void Folder::note_written() {
  const uint64_t number = next_number();
  if (access(file(number).c_str(), F_OK) != 0) return;
  for (const uint64_t old : numbers_) {
    if (old != last_good_) unlink(file(old).c_str());
  }
  numbers_ = {last_good_, number};
  last_good_ = number;
}

void Folder::take_back_newest() {
  if (unlink(newest().c_str()) != 0 || fsync(folder_.get()) != 0)
    io::fail_with_errno("cannot remove " + newest());
}

}  // namespace hf::checkpoint
