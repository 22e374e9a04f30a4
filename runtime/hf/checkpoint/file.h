// The bytes of a checkpoint, which docs/checkpoints.md sets out: a header, a base, and any number
// of increments. This knows sections and blocks of rows, but not what the rows are.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "hf/system/fingerprint.h"

namespace hf::checkpoint {

inline constexpr std::string_view kMagic = "hf-state";
inline constexpr uint32_t kFormatVersion = 2;

// Which program the state belongs to; see Definition.
struct Header {
  std::string_view identity = {}, source_digest = {}, plan = {};
};

// Where the run stands in its inputs and outputs, in named entries.
using HostPart = std::map<std::string, std::string>;
// Throws hf::Error if there is no such entry.
io::ByteReader entry(const HostPart& host, const std::string& name);

struct Block {
  size_t rows = 0;
  std::string_view bytes;
};

struct Section {
  std::string_view name, identity, schema;
  std::vector<Block> rows = {};
  std::vector<std::vector<uint32_t>> hints = {};  // See Stores::hint().
};

// Its views are into the bytes that it was parsed from.
struct Checkpoint {
  std::string path;  // For messages.
  Header header;
  HostPart host = {};  // The latest.
  // By identity, as the last increment leaves them.
  std::map<std::string_view, Section> sections = {};
  std::string_view bytes = {};
  size_t base_size = 0, increments = 0;
  bool cut_short = false;  // Whether a damaged increment was passed over, with all after it.
  // Of format 1, all that follows the identity, for format1.h to read. Only the identity is then
  // set.
  std::optional<std::string_view> format1 = {};
  std::shared_ptr<const char> mapping = {};  // May hold the bytes.
};

// None if the base is damaged. Throws hf::Error if the file is whole, but of another format.
std::optional<Checkpoint> parse(std::string_view bytes, const std::string& path);

class Writer {
 public:
  using Output = std::function<void(std::string_view)>;
  // For a new file, whose layer is the base.
  Writer(Output output, const Header& header);
  // For an increment at the end of a whole file. A block that is there already is only named. The
  // reference is kept.
  Writer(Output output, const Checkpoint& before);

  void begin_layer(const HostPart& host);
  // Writes the section as far as its rows, to which more may then be added. Its identity must be
  // the only one in the layer.
  void begin_section(const Section& section);
  // At most Stores::kMostRowsInBlock.
  void add_rows(Block block);
  void end_section(const std::vector<std::vector<uint32_t>>& hints = {});
  void end_layer();

 private:
  bool names_earlier(Block block);
  void end_run();
  void send(std::string_view bytes);
  void drain();

  Output output_;
  io::Fingerprinter written_;
  std::string buffer_;

  const Checkpoint* before_ = nullptr;
  // Of the current section: its earlier blocks, how many more may be named, and the run of them
  // that has yet to be written.
  std::span<const Block> earlier_;
  std::unordered_map<std::string_view, size_t> places_;
  size_t may_name_ = 0, run_start_ = 0, run_end_ = 0;
};

}  // namespace hf::checkpoint
