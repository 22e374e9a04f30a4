#include "cluster/node/worker_thread.h"

namespace hf::cluster {

WorkerThread::WorkerThread(Job& job, size_t instance, const JobView& view) : epoch_(view.epoch()) {
  if (view.checkpoint) {
    headway_.saved_step = view.checkpoint->step;
    headway_.ticks = view.checkpoint->tick;
  }
  thread_ = std::thread([this, &job, instance, checkpoint = view.checkpoint] {
    try {
      run(job, instance, checkpoint);
    } catch (const Stopped&) {
      stopping_ = true;
    } catch (const std::exception& error) {
      tell(error.what());
    }
    ended_ = true;
  });
}

WorkerThread::~WorkerThread() {
  stop();
  thread_.join();
}

bool WorkerThread::fits(const JobView& view) const {
  return !ended_ && view.epoch() == epoch_ &&
         (!view.checkpoint || view.checkpoint->step <= headway_.saved_step);
}

void WorkerThread::run(Job& job, size_t instance,
                       const std::optional<CheckpointRecord>& checkpoint) {
  const Check check = [this] {
    if (stopping_) throw Stopped();
  };
  const auto store = [&](uint64_t step, std::string_view state) {
    job.store_state({.epoch = epoch_, .step = step}, instance, state, check);
  };
  const WorkerSettings settings{job.options.params, job.options.max_rounds, job.options.stats,
                                store};
  LogMailbox mailbox(job, epoch_, instance, check);
  try {
    run_worker(job.layout, instance, mailbox, settings,
               checkpoint ? job.load_state(*checkpoint, instance, check) : "", headway_);
  } catch (const Error& error) {
    // A checkpoint may be missing because a later one has replaced it; then we are about to be
    // stopped.
    pause_for(static_cast<int64_t>(job.options.cluster.lease_seconds) * 1000, check);
    std::string message;
    append_frame(message, {.kind = FrameKind::Failure,
                           .sender = static_cast<uint32_t>(instance),
                           .payload = error.what()});
    mailbox.send(0, message);
    for (;;) mailbox.receive();
  }
}

}  // namespace hf::cluster
