#include "hf/checkpoint/state.h"

#include "hf/checkpoint/increments.h"
#include "hf/checkpoint/schema.h"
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
  explicit Saver(Writer& writer) : NamedStores(false), writer_(writer) {}

  void close() override {
    if (!std::exchange(open_, false)) return;
    next_block();
    writer_.end_section(std::exchange(hints_, {}));
  }

 private:
  void open_section(const std::string& identity, const Shape& row) override {
    writer_.begin_section({section_name(), identity, schema_text(row)});
    open_ = true;
  }
  void next_block() override {
    writer_.add_rows({std::exchange(rows_, 0), out_.view()});
    out_.clear();
  }
  Span<u32> hint(Span<u32> numbers) override {
    hints_.emplace_back(numbers.begin(), numbers.end());
    return {};
  }

  Writer& writer_;
  bool open_ = false;
  std::vector<std::vector<u32>> hints_;
};

class Loader final : public NamedStores {
 public:
  Loader(const Checkpoint& checkpoint, const char* if_missing)
      : NamedStores(true), checkpoint_(checkpoint), if_missing_(if_missing) {}

  void close() override {
    if (rows_ == 0) next_block();
    if (rows_ != 0) fail_decoding("it has too many rows");
  }

 private:
  void open_section(const std::string& identity, const Shape& row) override {
    const auto found = checkpoint_.sections.find(identity);
    if (found == checkpoint_.sections.end()) throw Error(if_missing_);
    const std::string schema = schema_text(row);
    for (const Section& section : found->second) {
      if (section.schema != schema) throw Error("its rows are not " + schema);
    }
    blocks_ = current_rows(found->second, row);
    hints_ = found->second.back().hints;
    next_block_ = next_hint_ = 0;
  }
  void next_block() override {
    if (!in_.done()) fail_decoding("a block is longer than its rows");
    if (next_block_ == blocks_.size()) return;
    rows_ = blocks_[next_block_].rows;
    in_ = Reader(blocks_[next_block_++].bytes);
  }
  Span<u32> hint(Span<u32>) override {
    if (next_hint_ == hints_.size()) return {};
    std::vector<u32>& numbers = hints_[next_hint_++];
    return {numbers.data(), numbers.size()};
  }

  const Checkpoint& checkpoint_;
  const char* if_missing_;
  std::vector<Block> blocks_;
  std::vector<std::vector<u32>> hints_;
  size_t next_block_ = 0, next_hint_ = 0;
};

[[noreturn]] void refuse(const std::string& path, std::string_view cause) {
  throw Error("error: the checkpoint " + path + " cannot be used: " + std::string(cause));
}

// Gives how many it took.
size_t load_sections(Flow& flow, const Checkpoint& checkpoint, const char* if_missing) {
  Loader loader(checkpoint, if_missing);
  try {
    flow.checkpoint(loader);
    loader.close();
  } catch (const Error& error) {
    fail_loading(checkpoint.path, loader.section_name(), error);
  }
  return loader.section_count();
}

}  // namespace

void fail_loading(const std::string& path, const std::string& store, const Error& error) {
  constexpr std::string_view kLead = "error: ";
  std::string_view cause = error.what();
  if (const size_t at = cause.find(kLead); at != cause.npos) cause.remove_prefix(at + kLead.size());
  refuse(path, (store.empty() ? "" : "the store " + store + ": ") + std::string(cause));
}

void save_stores(Flow& flow, Writer& writer) {
  Saver saver(writer);
  flow.checkpoint(saver);
  saver.close();
}

void load_stores(Flow& flow, const Checkpoint& checkpoint) {
  if (load_sections(flow, checkpoint, "it is missing") != checkpoint.sections.size())
    refuse(checkpoint.path, "it has stores that this program lacks");
}

void load_stores_of_other_plan(Flow& flow, const Checkpoint& checkpoint) {
  load_sections(flow, checkpoint,
                "the stored plan does not keep it, so the state cannot be upgraded; go on without "
                "--upgrade, or start again in another folder");
}

std::string save_to_bytes(Flow& flow, const Header& header) {
  std::string bytes;
  Writer writer([&](std::string_view more) { bytes += more; }, header);
  writer.begin_layer({});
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
