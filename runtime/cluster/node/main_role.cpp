#include "cluster/node/main_role.h"

#include <filesystem>

#include "cluster/node/files.h"
#include "hf/connectors/registry.h"
#include "hf/program/runner.h"

namespace hf::cluster {
namespace {

class MainRole final : host::RunHooks {
 public:
  MainRole(Job& job, const Tenure& tenure, Headway& headway)
      : job_(job),
        tenure_(tenure),
        headway_(headway),
        epoch_(tenure.view.epoch()),
        registry_(job.options.cluster.job, job.options.cluster.etcd),
        mailbox_(job, epoch_, 0, tenure.check) {}

  Outcome run() {
    Outcome outcome = attempt();
    outcome.node = job_.options.cluster.node;
    as_owner([&] { return registry_.end(epoch_, outcome); });
    return outcome;
  }

 private:
  Outcome attempt() {
    using enum Outcome::Kind;
    try {
      run_ticks();
      return {finished_ || job_.layout.definition().identity.empty() ? Finished : Stopped};
    } catch (const host::UsageError& error) {
      return {Failed, 2, "", std::string("error: ") + error.what()};
    } catch (const host::Interrupted& interrupted) {
      return {Stopped, 128 + interrupted.signal, "",
              "error: interrupted; defer_tick() still held items"};
    } catch (const Error& error) {
      return {Failed, 1, "", error.what()};
    }
  }

  void run_ticks() {
    // The tick loop keeps its checkpoints in a folder of its own, from which we copy them.
    const ScratchFolder scratch;
    Definition definition = job_.layout.definition();
    if (definition.wiring) definition.outline = definition.cluster_outline;
    host::Options options = job_.options_of_main(epoch_);
    options.upgrade = false;
    options.state = definition.identity.empty() ? "" : scratch.path();
    definition.make = [this](Host& host) {
      if (host_ == nullptr) host_ = &host;  // Other workers' follow.
      return job_.layout.definition().wiring ? make_conductor(job_.layout, mailbox_, host, headway_)
                                             : job_.layout.definition().make(host);
    };
    if (const auto& checkpoint = tenure_.view.checkpoint) {
      NewFile file(hf::checkpoint::Folder(scratch.path()).file(1));
      file.write(job_.load_state(*checkpoint, 0, tenure_.check));
      file.install();
      headway_.ticks = checkpoint->tick;
    }
    trim_log_if([&] { return registry_.start(epoch_); });
    if (tenure_.view.started) {
      fence_files();
      warn_of_streams();
    }
    reopen_stdin(job_.stdin_start);
    host::Runner(definition, options, *this).run();
  }

  // The last owner may only be paused, and wake in the middle of a write.
  void fence_files() const {
    std::vector<std::string> paths = {job_.options.rejects, job_.options.record};
    for (const host::OutputOptions& output : job_.options.outputs) paths.push_back(output.path);
    for (const std::string& path : paths) {
      check_owner();
      if (host::is_file_path(path)) detach_writers(path);
    }
  }

  // The tick loop warns of inputs that it cannot rewind, but only when it has a checkpoint.
  void warn_of_streams() const {
    const Definition& definition = job_.layout.definition();
    std::error_code ignored;
    const std::string lead =
        "warning: main has moved and gone back to tick " + std::to_string(headway_.ticks) + "; ";
    for (size_t i = 0; i < definition.inputs.size() && !tenure_.view.checkpoint; ++i) {
      const std::string& path = job_.options.inputs[i].path;
      const bool piped =
          path == "-" ? !job_.stdin_start
                      : std::filesystem::is_fifo(path, ignored) || host::scheme_of(path).row_shape;
      if (piped)
        tell(lead + "what the input " + definition.inputs[i].name + " gave since then is lost");
    }
    for (size_t i = 0; i < definition.outputs.size(); ++i) {
      if (!host::is_file_path(job_.options.outputs[i].path))
        tell(lead + "the output " + definition.outputs[i].name + " may repeat items");
    }
  }

  void check_owner() const { tenure_.check(); }
  void check() override { check_owner(); }
  int descriptor() const override { return tenure_.descriptor; }

  void tick_succeeded() override {
    check_owner();
    headway_.ticks = host_->tick() + 1;
  }

  // Every worker has stored its state by now, and waits.
  void checkpointed(const std::string& path, bool finished) override {
    finished_ = finished;
    if (finished) return;
    const CheckpointRecord record{epoch_, headway_.saved_step, static_cast<uint64_t>(host_->tick()),
                                  ++serial_, !job_.options.state.empty()};
    job_.store_state(record, 0, read_whole_file(path), tenure_.check);
    const uint64_t states_end = end_of(job_.states);
    trim_log_if([&] { return registry_.commit(record); });
    const Definition& definition = job_.layout.definition();
    if (definition.format1 && serial_ == 1) write_plan_file(definition, job_.options.state);
    retry(tenure_.check, 0, [&] { job_.states.trim_through(older_states_end_); });
    older_states_end_ = states_end;
    job_.remove_older_files(record);
  }

  uint64_t end_of(const Stream& stream) const {
    uint64_t end = 0;
    retry(tenure_.check, 0, [&] { end = stream.last_sequence().value_or(0); });
    return end;
  }

  // The end is read first: if the change then succeeds, nothing before it is a later owner's.
  void trim_log_if(const std::function<bool()>& change) {
    const uint64_t end = end_of(job_.log);
    as_owner(change);
    retry(tenure_.check, 0, [&] { job_.log.trim_through(end); });
  }

  void as_owner(const std::function<bool()>& change) const {
    retry(tenure_.check, 0, [&] {
      if (!change()) throw cluster::Stopped();
    });
  }

  Job& job_;
  const Tenure& tenure_;
  Headway& headway_;
  const int64_t epoch_;
  Registry registry_;
  LogMailbox mailbox_;
  Host* host_ = nullptr;
  uint64_t serial_ = 0, older_states_end_ = 0;
  bool finished_ = false;
};

}  // namespace

Outcome own_main(Job& job, const Tenure& tenure, Headway& headway) {
  return MainRole(job, tenure, headway).run();
}

}  // namespace hf::cluster
