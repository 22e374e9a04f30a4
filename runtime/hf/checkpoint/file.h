// The bytes of a checkpoint, which docs/checkpoints.md sets out: a header, a base, and any number
// of increments. This knows sections and blocks of rows, but not what the rows are.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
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
  // In an increment: the keys whose rows change. A key is so many of a row's first columns.
  uint32_t key_columns = 0;
  std::vector<Block> changed_keys = {};
  std::vector<Block> rows = {};
  std::vector<std::vector<uint32_t>> hints = {};  // See Stores::hint().
};

// Its views are into the bytes that it was parsed from.
struct Checkpoint {
  std::string path;  // For messages.
  Header header;
  HostPart host = {};  // The latest.
  // By identity: the base's section, and then those of the increments.
  std::map<std::string_view, std::vector<Section>> sections = {};
  bool cut_short = false;  // Whether a damaged increment was passed over, with all after it.
  // Of format 1, all that follows the identity, for format1.h to read. Only the identity is then
  // set.
  std::optional<std::string_view> format1 = {};
  std::shared_ptr<const char> mapping = {};  // May hold the bytes.
};

// None if the base is damaged. Throws hf::Error if the file is whole, but of another format.
std::optional<Checkpoint> parse(std::string_view bytes, const std::string& path);

// Writes the header and the base. To add an increment, go on after end_layer().
class Writer {
 public:
  using Output = std::function<void(std::string_view)>;
  Writer(Output output, const Header& header);

  void begin_layer(const HostPart& host);
  // Writes the section as far as its rows, to which more may then be added. Its identity must be
  // the only one in the layer.
  void begin_section(const Section& section);
  // At most Stores::kMostRowsInBlock.
  void add_rows(Block block);
  void end_section(const std::vector<std::vector<uint32_t>>& hints = {});
  void end_layer();

 private:
  void send(std::string_view bytes);
  void drain();

  Output output_;
  io::Fingerprinter written_;
  std::string buffer_;
};

}  // namespace hf::checkpoint
