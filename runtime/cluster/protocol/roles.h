// The two kinds of instance. `main` is a Flow for the usual tick loop, which leads the workers
// through each tick and each checkpoint.
//
// A worker is a pure function of its checkpoint and its log, so it can be taken over, even while
// its old owner runs on, without the others knowing. `main` is not: it reads clocks and pipes. When
// it is taken over, every instance goes back to the last checkpoint, with a new log.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/protocol/layout.h"
#include "cluster/protocol/mailbox.h"

namespace hf::cluster {

// How far an instance has come, for other threads to see.
struct Headway {
  std::atomic<uint64_t> ticks = 0;
  std::atomic<uint64_t> saved_step = 0;  // Of the checkpoint that it last loaded or made.
};

std::unique_ptr<Flow> make_conductor(const Layout& layout, Mailbox& mailbox, Host& host,
                                     Headway& headway);

struct WorkerSettings {
  std::vector<std::optional<std::string>> params;  // Encoded.
  uint64_t max_rounds = UINT64_MAX;
  bool stats = false;
  // Keeps a state where another node can find it.
  std::function<void(uint64_t step, std::string_view state)> store;
};

// Starts from `state`, unless that is empty. It ends only by throwing: Stopped, which it also does
// if the job's checkpoints have left it behind; or hf::Error, if it cannot start.
[[noreturn]] void run_worker(const Layout& layout, size_t self, Mailbox& mailbox,
                             const WorkerSettings& settings, std::string state, Headway& headway);

}  // namespace hf::cluster
