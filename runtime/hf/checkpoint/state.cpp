#include "hf/checkpoint/state.h"

#include "hf/formats/schema.h"
#include "hf/state/stores.h"
#include "hf/values/error.h"

namespace hf::checkpoint {
namespace {

// Gives each section of a flow its name and identity.
class NamedStores : public Stores {
 public:
  using Stores::Stores;

  // Ends the section that is open, if one is.
  virtual void close() = 0;
  const std::string& section_name() const { return section_name_; }
  size_t section_count() const { return section_count_; }

 protected:
  ~NamedStores() = default;
  virtual void open_section(const std::string& identity, const Shape& row) = 0;

 private:
  void select(const char* name, const char* identity) final {
    name_ = name;
    identity_ = identity;
  }

  void open(const char* part, const Shape& row) final {
    close();
    const std::string suffix = *part == 0 ? "" : std::string(".") + part;
    section_name_ = name_ + suffix;
    ++section_count_;
    const size_t copy = ++copies_[identity_ + suffix];
    open_section(identity_ + suffix + (copy == 1 ? "" : "#" + std::to_string(copy)), row);
  }

  std::string name_, identity_, section_name_;
  std::map<std::string, size_t> copies_;
  size_t section_count_ = 0;
};

class Saver final : public NamedStores {
 public:
  Saver(Writer& writer, Blocks blocks) : NamedStores(false), writer_(writer) {
    if (blocks == Blocks::ByContent) block_bytes_ = 0;
  }

  void close() override {
    if (!std::exchange(open_, false)) return;
    write_block();
    writer_.end_section(std::exchange(hints_, {}));
  }

 private:
  void open_section(const std::string& identity, const Shape& row) override {
    writer_.begin_section({section_name(), identity, io::schema_text(row)});
    open_ = true;
  }
  // By content, it is called for each row, and the row's own bytes say whether a block ends there.
  void next_block() override {
    constexpr size_t kUsualBytes = 4096, kMostBytes = 1 << 17;
    if (block_bytes_ == 0 && rows_ < kMostRowsInBlock && out_.size() < kMostBytes) {
      const std::string_view row = out_.view().substr(std::exchange(row_start_, out_.size()));
      if (std::hash<std::string_view>()(row) % kUsualBytes >= row.size()) return;
    }
    write_block();
  }

  void write_block() {
    writer_.add_rows({std::exchange(rows_, 0), out_.view()});
    out_.clear();
    row_start_ = 0;
  }
  Span<u32> move_hint(Span<u32> numbers) override {
    hints_.emplace_back(numbers.begin(), numbers.end());
    return {};
  }

  Writer& writer_;
  bool open_ = false;
  size_t row_start_ = 0;
  std::vector<std::vector<u32>> hints_;
};

class Loader final : public NamedStores {
 public:
  explicit Loader(const Checkpoint& checkpoint) : NamedStores(true), checkpoint_(checkpoint) {}

  void close() override {
    if (rows_ == 0) next_block();
    if (rows_ != 0) fail_decoding("it has too many rows");
  }

 private:
  void open_section(const std::string& identity, const Shape& row) override {
    const auto found = checkpoint_.sections.find(identity);
    if (found == checkpoint_.sections.end()) throw Error("it is missing");
    const std::string schema = io::schema_text(row);
    if (found->second.schema != schema) throw Error("its rows are not " + schema);
    blocks_ = found->second.rows;
    hints_ = found->second.hints;
    next_block_ = next_hint_ = 0;
  }
  void next_block() override {
    if (!in_.done()) fail_decoding("a block is longer than its rows");
    if (next_block_ == blocks_.size()) return;
    rows_ = blocks_[next_block_].rows;
    in_ = Reader(blocks_[next_block_++].bytes);
  }
  Span<u32> move_hint(Span<u32>) override {
    if (next_hint_ == hints_.size()) return {};
    std::vector<u32>& numbers = hints_[next_hint_++];
    return {numbers.data(), numbers.size()};
  }

  const Checkpoint& checkpoint_;
  std::span<const Block> blocks_;
  std::vector<std::vector<u32>> hints_;
  size_t next_block_ = 0, next_hint_ = 0;
};

[[noreturn]] void refuse(const std::string& path, std::string_view cause) {
  throw Error("error: the checkpoint " + path + " cannot be used: " + std::string(cause));
}

}  // namespace

void fail_loading(const std::string& path, const std::string& store, const Error& error) {
  constexpr std::string_view kLead = "error: ";
  std::string_view cause = error.what();
  if (const size_t at = cause.find(kLead); at != cause.npos) cause.remove_prefix(at + kLead.size());
  refuse(path, (store.empty() ? "" : "the store " + store + ": ") + std::string(cause));
}

void save_stores(Flow& flow, Writer& writer, Blocks blocks) {
  Saver saver(writer, blocks);
  flow.checkpoint(saver);
  saver.close();
}

void load_stores(Flow& flow, const Checkpoint& checkpoint) {
  Loader loader(checkpoint);
  try {
    flow.checkpoint(loader);
    loader.close();
  } catch (const Error& error) {
    fail_loading(checkpoint.path, loader.section_name(), error);
  }
  if (loader.section_count() != checkpoint.sections.size())
    refuse(checkpoint.path, "it has stores that this program lacks");
}

std::string save_to_bytes(Flow& flow, const Header& header, const HostPart& host) {
  std::string bytes;
  Writer writer([&](std::string_view more) { bytes += more; }, header);
  writer.begin_layer(host);
  save_stores(flow, writer);
  writer.end_layer();
  return bytes;
}

void load_from_bytes(Flow& flow, std::string_view bytes, const std::string& name) {
  const std::optional<Checkpoint> checkpoint = parse(bytes, name);
  if (!checkpoint || checkpoint->cut_short || checkpoint->format1) refuse(name, "it is damaged");
  load_stores(flow, *checkpoint);
}

}  // namespace hf::checkpoint
