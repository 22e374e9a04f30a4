// The contract between a program, compiled or interpreted, and the host that runs its ticks.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hf/threads/pool.h"
#include "hf/values/shape.h"

namespace hf {

class Stretches;
class Worker;

// One input's items in the current tick.
class Source {
 public:
  virtual ~Source() = default;
  struct Chunk {
    std::string_view bytes;
    size_t count = 0;
    const uint64_t* cells = nullptr;  // If set, it holds the items instead; see hf/io/cells.h.
  };
  // Some more whole items, encoded; count is 0 when the tick has no more. Valid until the next
  // call.
  virtual Chunk next() = 0;
  // The same for a reader that also takes cells, which a source may have at hand.
  virtual Chunk next_in_any_form() { return next(); }
  // Whether no later tick will bring items. Asked only once this tick's items have been taken.
  virtual bool ended() = 0;

  // Between chunks: the items that come next, if workers can share them out (stretches.h). If they
  // must stay `in_order`, those of a later stretch may have to wait in memory.
  virtual Stretches* stretches(bool /*in_order*/) { return nullptr; }
  // Says how many those have taken.
  virtual void count_dealt(uint64_t /*items*/) {}
};

class Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(std::string_view encoded_items, size_t count) = 0;
};

// A source_interval's clock.
class Timer {
 public:
  virtual ~Timer() = default;
  // The next time at which it fired that has not been taken yet, if any.
  virtual std::optional<int64_t> take() = 0;
  virtual bool ended() = 0;
};

// What a program may ask of its surroundings. References last as long as the host.
class Host {
 public:
  virtual ~Host() = default;
  virtual Source& input(size_t index) = 0;
  virtual Sink& output(size_t index) = 0;
  // The encoded value given for Definition::params[index], if one was.
  virtual std::optional<std::string_view> param(size_t index) = 0;
  // Called while the flow is made. `site` is the .hf place, for errors.
  virtual Timer& add_timer(int64_t interval_nanos, const char* site) = 0;

  virtual int64_t tick() const = 0;
  virtual int64_t now() = 0;  // Constant within a tick.
  virtual double random() = 0;
  virtual void print(std::string_view line) = 0;
  virtual void warn(const char* site, std::string_view message) = 0;
  virtual uint64_t max_rounds() const = 0;
  virtual bool wants_stats() const = 0;
  virtual ThreadPool* threads() { return nullptr; }
  // If several copies of the flow share the work (hf/exchange): which of them this one is.
  virtual Worker* worker() { return nullptr; }
  // Whether each of those writes the items that it has for an output.
  virtual bool is_written_apart(size_t /*output*/) const { return false; }
  // How often the program has gone on from its saved state. Constant within a tick.
  virtual int64_t restarts() const { return 0; }
  // Asks for a tick at that time, unless one comes sooner.
  virtual void wake_at(int64_t /*time*/) {}
  // An item that is skipped, as JSON, with the error that it caused.
  virtual void reject(std::string_view error, std::string_view item) {
    warn("", std::string("skipped the item ").append(item).append(": ").append(error));
  }
};

// One line of --stats.
struct OperatorStats {
  std::string place;
  std::string name;
  uint64_t items = 0;  // Emitted; for a sink, taken.
  uint64_t state_bytes = 0;
  uint64_t nanos = 0;  // Operators fused into another's loop are counted there.
  size_t index = 0;    // Among the operators of the outline.
};

class Stores;

class Flow {
 public:
  virtual ~Flow() = default;
  // Takes all of this tick's items from every input that it reads. Throws hf::Error.
  virtual void run_tick() = 0;
  // Whether a defer_tick() holds items.
  virtual bool has_deferred() const = 0;
  // After the last tick: gives the warnings that wait for the end.
  virtual void finish() {}
  virtual std::vector<OperatorStats> stats() const { return {}; }

  // Names all that later ticks depend on, which saves it between ticks, or loads it before a new
  // flow's first; see hf/state/stores.h. Needed if Definition::identity is set.
  virtual void checkpoint(Stores&) {}
};

struct Wiring;
namespace checkpoint {
class Format1;
}

// How the identity of an interpreted program starts. Its stores are not those of a compiled one.
inline constexpr std::string_view kInterpretedPrefix = "interpreted ";

// What the output of a view gets. Chosen is for when the program starts; see hf/program/views.h.
enum class Emit : uint8_t { None, Final, Changes, Full, FinalByDefault, Chosen };

struct Definition {
  struct Stream {
    std::string name;
    Shape shape;
    bool batch = false;     // For an input: all of it comes in tick 0.
    bool read = true;       // For an input: whether any operator reads it.
    std::string path = {};  // The default for --in or --out.
    Emit emit = Emit::None;
    bool lines = false;       // Whether that is a file of plain lines, in the folder of -F or -D.
    bool no_history = false;  // For a table: whether an upgrade does without its rows.
    bool is_network = false;  // For an input: it gets what nodes give to the output of its name.
  };

  std::string path;  // Of the .hf file.
  std::vector<Stream> inputs;
  std::vector<Stream> outputs;
  std::vector<Stream> params;
  bool waits_for_end = false;  // Whether an end that is learned late needs one more tick.
  bool has_volatile_state = false, has_timeouts = false, skips_errors = false;
  bool has_rules = false;         // Which only the first rank can run.
  bool is_whole_process = false;  // So its state need not be freed row by row at the end.
  // Equal for two programs only if one can restore the other's state. Empty if it cannot be saved.
  std::string identity;
  // For a later compiler that would give the same source another identity: the digest of that
  // source, and the text of the plan. Both go in checkpoints.
  std::string source_digest;
  std::string_view plan;
  std::string_view outline;          // See hf/program/outline.h. A stored plan has none.
  std::string_view cluster_outline;  // Of the `wiring`. None with --uncoordinated either.
  std::shared_ptr<const checkpoint::Format1> format1;  // If it was made for state of that format.
  std::function<std::unique_ptr<Flow>(Host&)> make;
  const Wiring* wiring = nullptr;  // How it runs on a cluster, if it has parts; see parts.h.
};

// A program's main(): takes the program options, runs the ticks and gives the exit status.
int run(const Definition& program, int argc, const char* const* argv);

}  // namespace hf
