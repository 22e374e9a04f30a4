// What all of a node's threads share: the program, and the job's storage.
//
// Logs are subjects of the stream hf-JOB-log, one for each instance in each epoch. Checkpoints are
// subjects of hf-JOB-state or, with --state, files in a folder that every node can reach.
#pragma once

#include <atomic>
#include <string>

#include "cluster/node/registry.h"
#include "cluster/protocol/mailbox.h"
#include "cluster/protocol/wire.h"
#include "cluster/servers/consumer.h"
#include "cluster/servers/publisher.h"
#include "hf/program/options.h"

namespace hf::cluster {

// What a job of the program stores.
checkpoint::StoredPlan plan_of(const Definition& definition);
// What tells one job's program from another's.
std::string program_hash(std::string plan_identity, const host::Options& options);
// Puts the plan in the folder of --state, if there is one.
void write_plan_file(const Definition& definition, const std::string& folder);

class Job {
 public:
  // `run` is from Registry::enrol().
  Job(const Layout& layout, const host::Options& options, Nats& nats, std::string run);

  const Layout& layout;
  const host::Options& options;
  const Stream log, states;
  const std::optional<off_t> stdin_start;  // If it is a file.

  // These three may throw Unreachable.
  void create_streams() const;
  // Whether the log has lost messages that it had acknowledged, or is gone. If so, it is made anew.
  bool check_for_loss();
  void remove_storage() const;

  // The options with which the owner of `main` runs the tick loop. It makes the folder of the logs.
  host::Options options_of_main(int64_t epoch) const;

  std::string log_subject(int64_t epoch, size_t instance) const;
  void note_stored(uint64_t sequence);

  // These wait for the server. Of a record, `main` goes by the serial, and a worker by the step.
  void store_state(const CheckpointRecord& checkpoint, size_t instance, std::string_view state,
                   const Check& check) const;
  // Throws hf::Error if it is missing or damaged.
  std::string load_state(const CheckpointRecord& checkpoint, size_t instance,
                         const Check& check) const;
  // Removes the files of those before this one.
  void remove_older_files(const CheckpointRecord& checkpoint) const;

 private:
  std::string state_name(const CheckpointRecord& checkpoint, size_t instance) const;
  std::string log_folder() const { return options.state + "/logs" + run_; }
  std::string state_subject(const std::string& name) const {
    return "hf." + options.cluster.job + ".state." + name;
  }

  const std::string run_;
  std::atomic<uint64_t> stored_ = 0;  // The log has reached at least this sequence.
};

class LogMailbox final : public Mailbox {
 public:
  LogMailbox(Job& job, int64_t epoch, size_t self, const Check& check);

  void send(size_t instance, std::string_view message) override;
  void flush() override;
  std::string receive() override;
  void reject(const std::string& cause) override;

 private:
  Job& job_;
  const int64_t epoch_;
  const size_t self_;
  Publisher publisher_;
  Consumer consumer_;
  Assembler assembler_;
};

}  // namespace hf::cluster
