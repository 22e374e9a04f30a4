// One worker instance in one epoch, on a thread of its own.
#pragma once

#include <thread>

#include "cluster/node/job.h"
#include "cluster/protocol/roles.h"

namespace hf::cluster {

class WorkerThread {
 public:
  // Starts from the view's checkpoint.
  WorkerThread(Job& job, size_t instance, const JobView& view);
  // Waits for the thread, which stops when it next touches the network.
  ~WorkerThread();

  void stop() { stopping_ = true; }
  bool has_ended() const { return ended_; }
  uint64_t ticks() const { return headway_.ticks; }
  // False if the epoch is over, or a checkpoint was made without it.
  bool fits(const JobView& view) const;

 private:
  void run(Job& job, size_t instance, const std::optional<CheckpointRecord>& checkpoint);

  const int64_t epoch_;
  Headway headway_;
  std::atomic<bool> stopping_ = false, ended_ = false;
  std::thread thread_;
};

}  // namespace hf::cluster
