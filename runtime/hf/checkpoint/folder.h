// The folder of --state: checkpoint files that are whole or absent, whenever the process dies.
// docs/checkpoints.md gives their format.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hf/checkpoint/file.h"
#include "hf/checkpoint/state.h"
#include "hf/host/flow.h"
#include "hf/system/system.h"

namespace hf::checkpoint {

// None if it is damaged. Throws hf::Error.
std::optional<Checkpoint> map_checkpoint(const std::string& path);

// The name of a file in a series, and the numbers of those that a folder has, ascending.
std::string numbered_name(std::string_view prefix, uint64_t number);
std::vector<uint64_t> numbered_files(const std::string& folder, std::string_view prefix);

class Folder {
 public:
  // Makes the folder and locks it. Throws hf::Error if another process has it.
  explicit Folder(std::string path);

  // The newest whole checkpoint of a folder that need not exist, and that another process may hold.
  static std::optional<Checkpoint> peek(const std::string& path);

  // The newest whole checkpoint; none if there is no checkpoint. Throws if all are damaged.
  std::optional<Checkpoint> load(const std::function<void(const std::string&)>& warn);
  // Adds a checkpoint: a file or, if blocks go by content and that pays, an increment. `flow` may
  // be null. A child process may do it.
  void write(const Header& header, const HostPart& host, Flow* flow, Blocks blocks) const;
  // After that: removes all files but the newest and the good one before it.
  void note_written();
  // What holds the lock.
  int descriptor() const { return folder_.get(); }
  // Removes what write() wrote last, so that the one before counts again. Call nothing afterwards.
  void take_back_newest();
  // The file that write() wrote last.
  std::string newest() const { return file(last_good_); }

  std::string file(uint64_t number) const;

 private:
  bool add_increment(const Header& header, const HostPart& host, Flow& flow) const;
  uint64_t next_number() const { return numbers_.empty() ? 1 : numbers_.back() + 1; }

  std::string path_;
  io::Descriptor folder_;
  std::vector<uint64_t> numbers_;  // Of the files there, ascending.
  uint64_t last_good_ = 0;
};

}  // namespace hf::checkpoint
