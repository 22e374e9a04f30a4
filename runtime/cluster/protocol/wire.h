// What instances send each other. docs/cluster.md gives the format.
//
// A message is a run of frames. It travels, as a checkpoint does, in pieces that each name the size
// and checksum of the whole; so pieces may be repeated and mixed, and damage never gets through.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hf::cluster {

// `main` leads the others through numbered steps. Each is a command, and a report in answer.
// A Trade goes between the workers of a teamed fragment, whose number is its `channel`.
enum class FrameKind : uint8_t { Items, Seal, Tick, Save, Finish, Report, Failure, Trade };

struct Frame {
  FrameKind kind = FrameKind::Items;
  bool flag = false;  // Seal: upstream has ended. Report: another tick is needed.
  uint32_t sender = 0, channel = 0;
  uint64_t step = 0;
  uint64_t number = 0;    // Items, Trade: its number within its step. Seal: how many batches.
  uint64_t position = 0;  // Items: in their source. A command: the step of the last Save.
  uint64_t count = 0;     // Items: how many. Tick: its number.
  std::string payload = {};

  bool operator==(const Frame&) const = default;
};

void append_frame(std::string& message, const Frame& frame);
// Throws hf::Error.
std::vector<Frame> parse_frames(std::string_view message);

// Well below the 1 MiB that NATS allows by default.
inline constexpr size_t kPieceBytes = size_t{1} << 19;

class Pieces {
 public:
  explicit Pieces(std::string_view whole);
  size_t size() const { return whole_.size() / kPieceBytes + 1; }
  std::string operator[](size_t index) const;

 private:
  std::string_view whole_;
  std::string head_;
};

class Assembler {
 public:
  // Gives the whole that this piece completes. Throws hf::Error if either is damaged.
  std::optional<std::string> add(std::string_view piece);

 private:
  // By size and checksum, then by index.
  std::map<std::pair<uint64_t, uint64_t>, std::map<uint64_t, std::string>> partial_;
};

}  // namespace hf::cluster
