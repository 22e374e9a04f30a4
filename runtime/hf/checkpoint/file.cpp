#include "hf/checkpoint/file.h"

#include <set>

#include "hf/state/stores.h"
#include "hf/values/error.h"

namespace hf::checkpoint {
namespace {

constexpr size_t kFingerprintBytes = 16;
constexpr size_t kBufferBytes = 1 << 16;
constexpr uint32_t kEarlierBlocks = UINT32_MAX;  // In the place of a block's number of rows.

struct Layer {
  HostPart host;
  std::vector<Section> sections;
};

std::span<const Block> blocks_of(const Checkpoint* checkpoint, std::string_view identity) {
  if (checkpoint == nullptr) return {};
  const auto found = checkpoint->sections.find(identity);
  if (found == checkpoint->sections.end()) return {};
  return found->second.rows;
}

std::vector<Block> read_blocks(io::ByteReader& in, std::span<const Block> earlier) {
  std::vector<Block> blocks;
  for (size_t may_name = earlier.size(); const size_t rows = in.bits(4);) {
    if (rows <= Stores::kMostRowsInBlock) {
      blocks.push_back({rows, in.take(in.bits())});
      continue;
    }
    const uint64_t first = in.bits(), count = in.bits();
    if (rows != kEarlierBlocks || count > may_name || first > earlier.size() - count)
      io::ByteReader::damaged();
    may_name -= count;
    blocks.insert(blocks.end(), earlier.data() + first, earlier.data() + first + count);
  }
  return blocks;
}

Section read_section(io::ByteReader& in, const Checkpoint* before) {
  Section section{in.text(), in.text(), in.text()};
  section.rows = read_blocks(in, blocks_of(before, section.identity));
  for (size_t lists = in.bits(4); lists > 0; --lists) {
    std::vector<uint32_t>& numbers = section.hints.emplace_back();
    for (size_t count = in.bits(4); count > 0; --count) numbers.push_back(in.bits(4));
  }
  return section;
}

// Reads a file's layers, each up to the fingerprint of all that comes before it.
class LayerReader {
 public:
  explicit LayerReader(std::string_view bytes) : in(bytes), unchecked_(bytes) {}

  // None if it is damaged.
  std::optional<Layer> next(const Checkpoint* before) {
    Layer layer;
    for (size_t count = in.bits(4); count > 0; --count) {
      const std::string name(in.text());
      layer.host[name] = in.text();
    }
    std::set<std::string_view> identities;
    while (in.bits(1) != 0) {
      layer.sections.push_back(read_section(in, before));
      if (!identities.insert(layer.sections.back().identity).second) return std::nullopt;
    }
    content_.add(unchecked_.substr(0, unchecked_.size() - in.rest().size()));
    unchecked_ = in.rest();
    if (io::Fingerprint::restore(in) != content_.result()) return std::nullopt;
    return layer;
  }

  io::ByteReader in;

 private:
  std::string_view unchecked_;
  io::Fingerprinter content_;
};

// Every format ends with the fingerprint of the rest.
bool is_whole(std::string_view bytes) {
  io::ByteReader trailer(bytes.substr(bytes.size() - kFingerprintBytes));
  io::Fingerprinter content;
  content.add(bytes.substr(0, bytes.size() - kFingerprintBytes));
  return content.result() == io::Fingerprint::restore(trailer);
}

}  // namespace

io::ByteReader entry(const HostPart& host, const std::string& name) {
  const auto found = host.find(name);
  if (found == host.end()) throw Error("error: the checkpoint is damaged: it lacks `" + name + "`");
  return io::ByteReader(found->second);
}

std::optional<Checkpoint> parse(std::string_view bytes, const std::string& path) {
  if (!bytes.starts_with(kMagic) || bytes.size() < kMagic.size() + 4 + kFingerprintBytes)
    return std::nullopt;
  LayerReader layers(bytes);
  layers.in.take(kMagic.size());
  if (const uint64_t version = layers.in.bits(4); version != kFormatVersion) {
    if (!is_whole(bytes)) return std::nullopt;
    if (version == 1) {
      io::ByteReader in(layers.in.take(layers.in.rest().size() - kFingerprintBytes));
      return Checkpoint{.path = path, .header = {in.text()}, .format1 = in.rest()};
    }
    throw Error("error: the checkpoint " + path + " has format version " + std::to_string(version) +
                ", and this program reads version " + std::to_string(kFormatVersion));
  }
  std::optional<Checkpoint> checkpoint;
  try {
    const Header header{layers.in.text(), layers.in.text(), layers.in.text()};
    while (std::optional<Layer> layer = layers.next(checkpoint ? &*checkpoint : nullptr)) {
      if (checkpoint) {
        ++checkpoint->increments;
      } else {
        checkpoint = Checkpoint{.path = path,
                                .header = header,
                                .bytes = bytes,
                                .base_size = bytes.size() - layers.in.rest().size()};
      }
      checkpoint->host = std::move(layer->host);
      for (Section& section : layer->sections)
        checkpoint->sections[section.identity] = std::move(section);
      if (layers.in.rest().empty()) return checkpoint;
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the layer runs past the end.
  }
  if (checkpoint) checkpoint->cut_short = true;
  return checkpoint;
}

Writer::Writer(Output output, const Header& header) : output_(std::move(output)), buffer_(kMagic) {
  io::put_bits(buffer_, kFormatVersion, 4);
  for (const std::string_view text : {header.identity, header.source_digest, header.plan})
    io::put_text(buffer_, text);
}

Writer::Writer(Output output, const Checkpoint& before)
    : output_(std::move(output)), before_(&before) {
  written_.add(before.bytes);
}

void Writer::begin_layer(const HostPart& host) {
  io::put_bits(buffer_, host.size(), 4);
  for (const auto& [name, bytes] : host) {
    io::put_text(buffer_, name);
    io::put_text(buffer_, bytes);
  }
}

void Writer::begin_section(const Section& section) {
  io::put_bits(buffer_, 1, 1);
  for (const std::string_view text : {section.name, section.identity, section.schema})
    io::put_text(buffer_, text);
  earlier_ = blocks_of(before_, section.identity);
  may_name_ = earlier_.size();
  run_start_ = run_end_ = 0;
  places_.clear();
  for (const Block block : section.rows) add_rows(block);
}

bool Writer::names_earlier(Block block) {
  const auto is_at = [&](size_t place) {
    return place < earlier_.size() && earlier_[place].rows == block.rows &&
           earlier_[place].bytes == block.bytes;
  };
  if (may_name_ == 0) return false;
  if (!is_at(run_end_)) {
    if (places_.empty()) {
      for (size_t i = 0; i < earlier_.size(); ++i) places_.emplace(earlier_[i].bytes, i);
    }
    const auto found = places_.find(block.bytes);
    if (found == places_.end() || !is_at(found->second)) return false;
    end_run();
    run_start_ = run_end_ = found->second;
  }
  ++run_end_;
  --may_name_;
  return true;
}

void Writer::end_run() {
  if (run_start_ == run_end_) return;
  io::put_bits(buffer_, kEarlierBlocks, 4);
  io::put_bits(buffer_, run_start_);
  io::put_bits(buffer_, run_end_ - run_start_);
  run_start_ = run_end_;
}

void Writer::add_rows(Block block) {
  if (block.rows == 0 || names_earlier(block)) return;
  end_run();
  io::put_bits(buffer_, block.rows, 4);
  io::put_bits(buffer_, block.bytes.size());
  if (buffer_.size() + block.bytes.size() < kBufferBytes) {
    buffer_ += block.bytes;
  } else {
    drain();
    send(block.bytes);
  }
}

void Writer::end_section(const std::vector<std::vector<uint32_t>>& hints) {
  end_run();
  io::put_bits(buffer_, 0, 4);
  io::put_bits(buffer_, hints.size(), 4);
  for (const std::vector<uint32_t>& numbers : hints) {
    io::put_bits(buffer_, numbers.size(), 4);
    for (const uint32_t number : numbers) io::put_bits(buffer_, number, 4);
  }
}

void Writer::end_layer() {
  io::put_bits(buffer_, 0, 1);
  drain();
  written_.result().save(buffer_);
  drain();
}

void Writer::send(std::string_view bytes) {
  written_.add(bytes);
  output_(bytes);
}

void Writer::drain() {
  send(buffer_);
  buffer_.clear();
}

}  // namespace hf::checkpoint
