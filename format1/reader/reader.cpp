// Gives a flow the state that release 83a3462 saved, store by store.
#include <algorithm>
#include <deque>
#include <map>

#include "format1/reader/host_part.h"
#include "format1/reader/memories.h"
#include "format1/reader/structures.h"
#include "hf/checkpoint/format1.h"
#include "hf/checkpoint/state.h"
#include "hf/host/parts.h"
#include "hf/state/stores.h"
#include "hf/values/error.h"

namespace hf::format1 {
namespace {

using Words = std::vector<std::string_view>;

Words split_at(char separator, std::string_view text) {
  Words words;
  while (!text.empty()) {
    words.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(words.back().size() + 1, text.size()));
  }
  return words;
}

struct Guide {
  explicit Guide(std::string_view text) {
    for (const std::string_view line : split_at('\n', text)) {
      const Words words = split_at(' ', line);
      if (words[0] == "identity") identity = line.substr(words[0].size() + 1);
      if (words[0] == "wiring") wiring = words[1];
      if (words[0] == "flow") flows.emplace_back();
      if (words[0] == "timers") timers.emplace_back(words.begin() + 1, words.end());
      if (words[0] == "member" || words[0] == "memory") flows.back().push_back(words);
    }
  }

  // Of the one process, or of all fragments.
  std::vector<size_t> timer_places(bool of_fragments) const {
    std::vector<size_t> places;
    for (size_t flow = of_fragments ? 1 : 0; flow < (of_fragments ? flows.size() : 1); ++flow) {
      const size_t earlier = places.size();
      for (const std::string_view place : timers[flow])
        places.push_back(earlier + std::stoul(std::string(place)));
    }
    return places;
  }

  std::string_view identity, wiring;
  std::vector<std::vector<Words>> flows;  // The lines of each.
  std::vector<Words> timers;
};

// Gives a flow the old state, as a format 2 checkpoint would. So the flow checks it as it would
// that.
class Loader final : public Stores {
 public:
  Loader() : Stores(true) {}

  void add_store(std::string_view name, Sections sections) {
    stores_[name].push_back(std::move(sections));
  }

  void add_flow(const std::vector<Words>& lines, std::string_view bytes) {
    Reader in(bytes);
    for (const Words& words : lines) {
      if (words[0] == "memory") {
        memories_.try_emplace(words[1], Memory(in));  // Nodes of one identity hold the same.
        continue;
      }
      std::vector<Sections> stores = read_structure(parse_spelling(words[1]), in);
      if (stores.size() != words.size() - 2) fail_decoding("a region has other timelines");
      for (size_t i = 0; i < stores.size(); ++i) {
        if (words[i + 2] != "-") {
          add_store(words[i + 2], std::move(stores[i]));
        } else {
          sections_ = std::move(stores[i]);
          close_store();
        }
      }
    }
    if (!in.done()) fail_decoding("bytes are left over");
  }

  void load(Flow& flow) {
    flow.checkpoint(*this);
    close_store();
    for (const auto& [name, unread] : stores_) {
      if (!unread.empty()) throw Error("this program lacks the store " + std::string(name));
    }
  }

  const std::string& store_name() const { return name_; }

 private:
  void select(const char* name, const char* identity) override {
    close_store();
    name_ = name;
    if (!memories_.empty()) {
      memory_ = &memories_.at(identity);
      return;
    }
    const auto named = stores_.find(name_);
    if (named == stores_.end() || named->second.empty()) throw Error("it is missing");
    sections_ = std::move(named->second.front());
    named->second.pop_front();
  }

  void open(const char* part, const Shape& row) override {
    close_section();
    if (memory_) sections_ = {memory_->section(part, row)};
    const auto found = std::ranges::find(sections_, part, &Section::part);
    if (found == sections_.end() || found->outline != outline(row))
      throw Error("its rows are of another kind");
    open_ = std::move(*found);
    sections_.erase(found);
    next_hint_ = 0;
  }

  void next_block() override {
    constexpr size_t kBytes = 1 << 16;
    if (!in_.done()) fail_decoding("a row is longer than its type");
    block_.bytes.clear();
    while (open_.advance && block_.count < kMostRowsInBlock && block_.bytes.size() < kBytes) {
      if (!open_.advance(block_)) open_.advance = nullptr;
    }
    rows_ = std::exchange(block_.count, 0);
    in_ = Reader(block_.bytes.view());
  }

  Span<u32> move_hint(Span<u32>) override {
    if (next_hint_ == open_.hints.size()) return {};
    std::vector<u32>& numbers = open_.hints[next_hint_++];
    return {numbers.data(), numbers.size()};
  }

  void close_section() {
    if (next_row()) fail_decoding("it has more rows than the store takes");
  }

  // Format 1 has some sections that can never have rows, and that format 2 leaves out.
  void close_store() {
    close_section();
    for (Section& unread : std::exchange(sections_, {})) {
      open_ = std::move(unread);
      close_section();
    }
  }

  // By name, and among the fragments of an instance in their order.
  std::map<std::string_view, std::deque<Sections>> stores_;
  std::map<std::string_view, Memory> memories_;

  std::string name_;
  const Memory* memory_ = nullptr;
  Sections sections_;  // Of that store, and not yet opened.
  Section open_;
  size_t next_hint_ = 0;
  RowWriter block_;
};

void load(const std::string& path, Flow& flow, const std::function<void(Loader&)>& fill) {
  Loader loader;
  try {
    fill(loader);
    loader.load(flow);
  } catch (const Error& error) {
    checkpoint::fail_loading(path, loader.store_name(), error);
  }
}

// After its identity, a checkpoint has the host's part as a text, and then the flow's state.
class GuidedReader final : public checkpoint::Format1 {
 public:
  explicit GuidedReader(std::string_view guide) : guide_(guide) {}

  std::string_view identity() const override { return guide_.identity; }
  std::string_view wiring_identity() const override { return guide_.wiring; }

  checkpoint::HostPart host_part(const checkpoint::Checkpoint& saved,
                                 const Wiring* wiring) const override {
    return name_host_part(io::ByteReader(*saved.format1).text(),
                          guide_.timer_places(wiring != nullptr));
  }

  void load_stores(const checkpoint::Checkpoint& saved, const Wiring* wiring,
                   Flow& flow) const override {
    io::ByteReader parts(*saved.format1);
    parts.text();
    load(saved.path, flow, [&](Loader& loader) {
      if (wiring == nullptr) return loader.add_flow(guide_.flows.at(0), parts.rest());
      const bool needs_tick = parts.take(1) == "1";
      loader.add_store("needs_tick", {of_bytes({needs_tick ? "\1" : "\0", 1})});
      add_instance(
          parts.rest(), *wiring, [&](size_t i) { return wiring->fragments[i].part == 0; }, loader);
    });
  }

  void load_instance(std::string_view state, const Wiring& wiring,
                     const std::function<bool(size_t)>& runs, const std::string& name,
                     Flow& instance) const override {
    load(name, instance, [&](Loader& loader) { add_instance(state, wiring, runs, loader); });
  }

 private:
  // First comes what is on its way between fragments, just as format 2 has it.
  void add_instance(std::string_view state, const Wiring& wiring,
                    const std::function<bool(size_t)>& runs, Loader& loader) const {
    Reader in(state);
    in.get<u64>();  // The step.
    size_t outlets = 0;
    for (const Wiring::Channel& channel : wiring.channels) {
      in.take(in.get<u64>());                      // The frames that wait.
      in.take(read_length(in) * 2 * sizeof(u64));  // The senders that have ended.
      outlets += runs(channel.from) ? 1 : 0;
    }
    in.take(outlets);
    loader.add_store("channels", {of_bytes(state.substr(0, state.size() - in.left()))});

    for (size_t i = 0; i < wiring.fragments.size(); ++i) {
      if (runs(i)) loader.add_flow(guide_.flows.at(1 + i), in.take(in.get<u64>()));
    }
    if (!in.done()) fail_decoding("bytes are left over");
  }

  const Guide guide_;
};

}  // namespace
}  // namespace hf::format1

std::shared_ptr<const hf::checkpoint::Format1> hf::checkpoint::format1_reader(
    std::string_view guide) {
  return std::make_shared<format1::GuidedReader>(guide);
}
