#include "cluster/node/job.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <filesystem>

#include "cluster/node/files.h"
#include "hf/io/bytes.h"
#include "hf/program/history.h"
#include "hf/system/fingerprint.h"

namespace hf::cluster {
namespace {

constexpr size_t kPiecesPerPull = 32;

}  // namespace

checkpoint::StoredPlan plan_of(const Definition& definition) {
  return {definition.identity + (definition.wiring ? definition.wiring->identity : ""),
          definition.source_digest, std::string(definition.plan)};
}

std::string program_hash(std::string plan_identity, const host::Options& options) {
  for (const std::optional<std::string>& param : options.params)
    io::put_text(plan_identity, param ? "=" + *param : "");
  io::Fingerprinter all;
  all.add(plan_identity);
  return std::to_string(all.result().checksum);
}

void write_plan_file(const Definition& definition, const std::string& folder) {
  if (folder.empty()) return;
  NewFile file(checkpoint::job_plan_path(folder));
  file.write(checkpoint::job_plan_bytes(plan_of(definition)));
  file.install();
}

Job::Job(const Layout& layout, const host::Options& options, Nats& nats, std::string run)
    : layout(layout),
      options(options),
      log(nats, "hf-" + options.cluster.job + "-log"),
      states(nats, "hf-" + options.cluster.job + "-state"),
      stdin_start(reopen_stdin()),
      run_(std::move(run)) {}

void Job::create_streams() const {
  log.create("hf." + options.cluster.job + ".log.>", options.cluster.replicas);
  states.create(state_subject(">"), options.cluster.replicas);
}

bool Job::check_for_loss() {
  const uint64_t stored = stored_;
  const std::optional<uint64_t> last = log.last_sequence();
  create_streams();
  if (last && *last >= stored) return false;
  stored_ = 0;
  return true;
}

void Job::remove_storage() const {
  remove_older_files({.epoch = INT64_MAX});
  std::error_code ignored;
  if (!options.state.empty()) std::filesystem::remove_all(log_folder(), ignored);
  log.remove();
  states.remove();
}

host::Options Job::options_of_main(int64_t epoch) const {
  host::Options own = options;
  own.epoch = static_cast<uint64_t>(epoch);
  const bool has_logs = !options.view_changes.empty() ||
                        std::ranges::any_of(layout.definition().inputs, host::has_log);
  if (has_logs && !options.state.empty()) make_folder(own.shared_logs = log_folder());
  return own;
}

std::string Job::log_subject(int64_t epoch, size_t instance) const {
  return "hf." + options.cluster.job + ".log." + run_ + "-" + std::to_string(epoch) + "." +
         std::to_string(instance);
}

void Job::note_stored(uint64_t sequence) {
  if (sequence > stored_) stored_ = sequence;
}

std::string Job::state_name(const CheckpointRecord& checkpoint, size_t instance) const {
  return "run" + run_ + "-" + std::to_string(checkpoint.epoch) + "-" +
         std::to_string(instance == 0 ? checkpoint.serial : checkpoint.step) + "-" +
         std::to_string(instance);
}

void Job::store_state(const CheckpointRecord& checkpoint, size_t instance, std::string_view state,
                      const Check& check) const {
  const std::string name = state_name(checkpoint, instance);
  const Pieces pieces(state);
  if (!options.state.empty()) {
    NewFile file(options.state + "/" + name);
    for (size_t i = 0; i < pieces.size(); ++i) {
      std::string framed;
      io::put_text(framed, pieces[i]);
      file.write(framed);
    }
    return file.install();
  }
  Publisher publisher(states.nats(), check);
  for (size_t i = 0; i < pieces.size(); ++i) publisher.publish(state_subject(name), pieces[i]);
  publisher.flush();
}

std::string Job::load_state(const CheckpointRecord& checkpoint, size_t instance,
                            const Check& check) const {
  const std::string name = state_name(checkpoint, instance);
  // Before an upgrade, the job may have had more instances.
  const std::string owner =
      instance < layout.size() ? layout.name(instance) : "instance " + std::to_string(instance);
  const std::string what =
      "error: the checkpoint of " + owner + " after " + std::to_string(checkpoint.tick) + " ticks ";
  if (checkpoint.in_folder &&
      (options.state.empty() || !std::filesystem::exists(options.state + "/" + name))) {
    throw Error(
        what +
        "is in a folder that this node does not see; every node needs the same shared --state DIR");
  }
  Assembler assembler;
  const auto add = [&](std::string_view piece) {
    try {
      return assembler.add(piece);
    } catch (const Error& error) {
      throw Error(what + "is damaged: " + error.what());
    }
  };
  if (checkpoint.in_folder) {
    const std::string bytes = read_whole_file(options.state + "/" + name);
    for (io::ByteReader in(bytes); !in.rest().empty();) {
      if (std::optional<std::string> whole = add(in.text())) return std::move(*whole);
    }
    throw Error(what + "is cut short");
  }
  for (Consumer consumer(states, state_subject(name), kPiecesPerPull, check);;) {
    const Message piece = consumer.next();
    if (!piece && consumer.drained())
      throw Error(
          what +
          "is no longer in NATS; the job cannot go on, but may start again under another name");
    if (!piece) continue;
    if (std::optional<std::string> whole = add(data_of(piece))) return std::move(*whole);
  }
}

void Job::remove_older_files(const CheckpointRecord& checkpoint) const {
  if (options.state.empty()) return;
  const std::string pattern = "run" + run_ + "-%" SCNd64 "-%" SCNu64 "-%zu";
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(options.state, ignored)) {
    int64_t epoch = 0;
    uint64_t number = 0;
    size_t instance = 0;
    if (std::sscanf(entry.path().filename().c_str(), pattern.c_str(), &epoch, &number, &instance) !=
        3)
      continue;
    if (std::pair(epoch, number) <
        std::pair(checkpoint.epoch, instance == 0 ? checkpoint.serial : checkpoint.step))
      std::filesystem::remove(entry, ignored);
  }
}

LogMailbox::LogMailbox(Job& job, int64_t epoch, size_t self, const Check& check)
    : job_(job),
      epoch_(epoch),
      self_(self),
      publisher_(job.log.nats(), check),
      consumer_(job.log, job.log_subject(epoch, self), kPiecesPerPull, check) {}

void LogMailbox::send(size_t instance, std::string_view message) {
  const Pieces pieces(message);
  for (size_t i = 0; i < pieces.size(); ++i)
    publisher_.publish(job_.log_subject(epoch_, instance), pieces[i]);
}

void LogMailbox::flush() {
  publisher_.flush();
  job_.note_stored(publisher_.sequence());
}

std::string LogMailbox::receive() {
  // What we wait for may itself be waiting for a message of ours that was lost.
  flush();
  for (;;) {
    const Message piece = consumer_.next();
    if (!piece) continue;
    try {
      if (std::optional<std::string> whole = assembler_.add(data_of(piece)))
        return std::move(*whole);
    } catch (const Error& error) {
      reject(error.what());
    }
  }
}

void LogMailbox::reject(const std::string& cause) {
  tell("warning: " + job_.layout.name(self_) + " dropped message " +
       std::to_string(consumer_.sequence()) + " of " + job_.log.name() + ": " + cause);
}

}  // namespace hf::cluster
