// The check of saving and loading, on stores.hf. The bytes choose its input, when it is saved, and
// how a checkpoint is then altered.
//
// A program that is restored must go on exactly as one that never stopped, in the order of its
// items too. One whose checkpoint was altered, and given a new checksum, may give anything or fail
// with an hf::Error; that it does nothing worse is for the sanitizers to see.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <random>
#include <string>
#include <vector>

#include "hf/checkpoint/state.h"
#include "hf/values/error.h"
#include "hf/values/tuple.h"
#include "hf/workers/team.h"

namespace hf::testing {

// Numbers from bytes, and zeros once those are used up.
class Choices {
 public:
  explicit Choices(std::string_view bytes) : rest_(bytes) {}

  size_t below(size_t limit) {
    size_t number = 0;
    for (size_t range = 1; range < limit && !rest_.empty(); range *= 256) {
      number = number * 256 + static_cast<u8>(rest_[0]);
      rest_.remove_prefix(1);
    }
    return limit == 0 ? 0 : number % limit;
  }

 private:
  std::string_view rest_;
};

// One copy of the program, and all that surrounds it.
class StoresRun : Host, Source {
 public:
  StoresRun(const Definition& definition, ThreadPool* threads)
      : definition_(definition),
        threads_(threads),
        outputs_(definition.outputs.size()),
        flow_(make_flow()) {}

  // Gives the bytes of each output.
  std::vector<std::string> run_tick(Chunk rows, bool last) {
    rows_ = rows;
    ended_ = last;
    flow_->run_tick();
    if (last) flow_->finish();
    ++tick_;
    std::vector<std::string> written;
    for (Collector& output : outputs_) written.push_back(std::exchange(output.bytes, {}));
    return written;
  }

  std::string save() { return checkpoint::save_to_bytes(*flow_); }
  void restore(std::string_view state, int64_t tick) {
    tick_ = tick;
    flow_ = make_flow();
    checkpoint::load_from_bytes(*flow_, state);
  }

 private:
  struct Collector : Sink {
    void write(std::string_view items, size_t) override {
      if ((bytes += items).size() > 1 << 17) throw Error("error: too much output");
    }
    std::string bytes;
  };

  Chunk next() override { return std::exchange(rows_, {}); }
  bool ended() override { return ended_; }

  Source& input(size_t) override { return *this; }
  Sink& output(size_t index) override { return outputs_[index]; }
  std::optional<std::string_view> param(size_t) override { return {}; }
  Timer& add_timer(int64_t, const char*) override { std::abort(); }
  int64_t tick() const override { return tick_; }
  int64_t now() override { return 0; }
  double random() override { return 0; }
  void print(std::string_view) override {}
  void warn(const char*, std::string_view) override {}
  uint64_t max_rounds() const override { return 50; }
  bool wants_stats() const override { return false; }
  ThreadPool* threads() override { return threads_; }

  std::unique_ptr<Flow> make_flow() {
    return threads_ == nullptr ? definition_.make(*this)
                               : make_flow_on_threads(definition_, *this, *threads_);
  }

  const Definition& definition_;
  ThreadPool* threads_;
  std::deque<Collector> outputs_;
  Chunk rows_;
  bool ended_ = false;
  int64_t tick_ = 0;
  std::unique_ptr<Flow> flow_;
};

// A checkpoint's sections, in a form that can be edited.
class Forgery {
 public:
  explicit Forgery(std::string_view state) {
    const checkpoint::Checkpoint parsed = checkpoint::parse(state, "").value();  // NOLINT
    for (const auto& [identity, section] : parsed.sections) {
      Stored& stored = sections_.emplace_back(
          Stored{std::string(identity), std::string(section.schema), section.hints});
      for (const checkpoint::Block block : section.rows) {
        stored.rows += block.rows;
        stored.bytes += block.bytes;
      }
    }
  }

  // `other` is of the same program at another tick.
  void alter(Choices& choices, const Forgery& other) {
    const size_t index = choices.below(sections_.size());
    Stored& stored = sections_[index];
    const size_t at = choices.below(stored.bytes.size());
    switch (choices.below(8)) {
      case 0:
        stored = other.sections_[index];
        break;
      case 1:
        stored.rows += other.sections_[index].rows;
        stored.bytes += other.sections_[index].bytes;
        break;
      case 2:
        if (stored.hints.empty()) stored.hints.emplace_back();
        for (std::vector<u32>& numbers : stored.hints) {
          if (numbers.empty() || choices.below(2) == 0) numbers.emplace_back();
          numbers[choices.below(numbers.size())] = choices.below(12) - 1;
        }
        break;
      case 3:
        if (!stored.bytes.empty()) stored.bytes[at] = static_cast<char>(choices.below(256));
        break;
      default:  // Most columns are whole words, so this often replaces just one.
        overwrite(stored.bytes, choices.below(3) == 0 ? at : at / 8 * 8, choices);
    }
  }

  std::string bytes() const {
    std::string file;
    checkpoint::Writer writer([&](std::string_view more) { file += more; }, checkpoint::Header{});
    writer.begin_layer({});
    for (const Stored& stored : sections_) {
      writer.begin_section({stored.identity, stored.identity, stored.schema});
      writer.add_rows({stored.rows, stored.bytes});
      writer.end_section(stored.hints);
    }
    writer.end_layer();
    return file;
  }

 private:
  struct Stored {
    std::string identity, schema;
    std::vector<std::vector<u32>> hints;
    size_t rows = 0;
    std::string bytes = {};
  };

  static void overwrite(std::string& bytes, size_t at, Choices& choices) {
    constexpr i64 kWords[] = {0,
                              1,
                              2,
                              3,
                              5,
                              -1,
                              -2,
                              INT64_MAX,
                              INT64_MAX - 1,
                              INT64_MIN,
                              i64{1} << 62,
                              i64{1} << 32,
                              INT32_MAX,
                              0x7ff8'0000'0000'0000};
    const i64 word = kWords[choices.below(std::size(kWords))];
    std::memcpy(bytes.data() + at, &word, std::min(sizeof word, bytes.size() - at));
  }

  std::vector<Stored> sections_;
};

inline std::string random_bytes(unsigned seed) {
  std::mt19937 random(seed);
  std::string bytes(2000, 0);
  std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
  return bytes;
}

struct StoresTally {
  size_t refused = 0, failed = 0, finished = 0;  // Of altered checkpoints.
};

inline std::vector<Bytes> choose_ticks(Choices& choices, size_t count) {
  constexpr i64 kMinute = 60 * kNanosPerSecond;
  std::vector<Bytes> ticks(count);
  std::vector<Pair<i64, i64>> live;
  i64 minutes = 0;
  for (Bytes& rows : ticks) {
    for (size_t left = choices.below(10); left > 0; --left) {
      Pair<i64, i64> edge = {static_cast<i64>(choices.below(4)),
                             static_cast<i64>(choices.below(6))};
      const size_t action = choices.below(16);
      const bool deletes = action < 6 && !live.empty();
      if (deletes) {
        std::swap(live[choices.below(live.size())], live.back());
        edge = live.back();
        live.pop_back();
      } else {
        live.push_back(edge);
      }
      const Timestamp at = {((minutes += 3) + static_cast<i64>(choices.below(24))) * kMinute};
      hf::encode(rows, Tuple{edge, i64{deletes || action == 15 ? -1 : 1}, at});
    }
  }
  return ticks;
}

// Gives the fault, if there is one. `threads` may be null.
inline std::string check_stores(const Definition& definition, ThreadPool* threads,
                                std::string_view bytes, size_t forgeries, StoresTally& tally) {
  constexpr size_t kTicks = 8, kRowBytes = 32;
  Choices choices(bytes);
  const bool has_workers = choices.below(2) == 1;
  const std::vector<Bytes> ticks = choose_ticks(choices, kTicks);
  const auto run_tick = [&](StoresRun& run, size_t tick) {
    return run.run_tick({ticks[tick].view(), ticks[tick].size() / kRowBytes}, tick + 1 == kTicks);
  };

  StoresRun steady(definition, has_workers ? threads : nullptr),
      restarted(definition, has_workers ? threads : nullptr);
  std::vector<Forgery> saved;
  for (size_t tick = 0; tick < kTicks; ++tick) {
    const std::vector<std::string> expected = run_tick(steady, tick),
                                   got = run_tick(restarted, tick);
    if (const size_t at = std::ranges::mismatch(expected, got).in1 - expected.begin();
        at < expected.size())
      return "the restored program gives other items on " + definition.outputs[at].name;
    const std::string state = restarted.save();
    saved.emplace_back(state);
    if (choices.below(3) != 0) restarted.restore(state, static_cast<int64_t>(tick) + 1);
  }

  for (; forgeries > 0; --forgeries) {
    const size_t saved_at = choices.below(kTicks - 2);
    Forgery forgery = saved[saved_at];
    for (size_t left = 1 + choices.below(4); left > 0; --left)
      forgery.alter(choices, saved[choices.below(kTicks)]);
    StoresRun run(definition, choices.below(2) == 1 ? threads : nullptr);
    size_t* outcome = &tally.refused;
    try {
      run.restore(forgery.bytes(), static_cast<int64_t>(saved_at) + 1);
      outcome = &tally.failed;
      for (size_t tick = saved_at + 1; tick < kTicks; ++tick) run_tick(run, tick);
      run.save();
      ++tally.finished;
    } catch (const Error&) {
      ++*outcome;
    }
  }
  return "";
}

}  // namespace hf::testing
