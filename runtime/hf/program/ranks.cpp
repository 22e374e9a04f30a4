#include "hf/program/ranks.h"

#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "hf/io/bytes.h"
#include "hf/program/follower.h"
#include "hf/program/mpi_library.h"
#include "hf/program/runner.h"
#include "hf/system/child.h"

namespace hf::host {
namespace {

std::vector<Bytes> sizes_of_ranks(const checkpoint::HostPart& entries) {
  std::vector<Bytes> sizes;
  if (!entries.contains(kEntryOfRanks)) return sizes;
  for (io::ByteReader in = checkpoint::entry(entries, kEntryOfRanks); !in.rest().empty();)
    sizes.emplace_back().append(in.text());
  return sizes;
}

// Keeps the files that other ranks write in step with those of this one.
class FollowersOutputs final : public RunHooks {
 public:
  FollowersOutputs(Ranks& ranks, bool are_any) : ranks_(ranks), are_any_(are_any) {}

  void outputs_opened() override { ask(HostOrder::Open, sizes_); }
  void tick_succeeded() override { ask(HostOrder::Commit); }
  void close() { ask(HostOrder::Close); }

  void save(checkpoint::HostPart& entries) override {
    for (const Bytes& sizes : ask(HostOrder::Sync))
      io::put_text(entries[kEntryOfRanks], sizes.view());
  }
  void restore(const checkpoint::HostPart& entries) override {
    sizes_ = sizes_of_ranks(entries);
    if (sizes_.size() != (are_any_ ? ranks_.transport().workers() : 0)) refuse_other_ranks(entries);
  }

 private:
  std::vector<Bytes> ask(HostOrder order, std::span<const Bytes> data = {}) {
    if (!are_any_) return {};
    return ranks_.ask({Order::Kind::OfHost, static_cast<u32>(order)}, 0, data);
  }

  Ranks& ranks_;
  bool are_any_;
  std::vector<Bytes> sizes_;  // By rank, from a checkpoint.
};

void require_same_program(const Definition& definition, const Options& options, Ranks& ranks) {
  const std::vector<Bytes> answers =
      ranks.ask({Order::Kind::OfHost, static_cast<u32>(HostOrder::Start)}, 0);
  for (size_t rank = 1; rank < answers.size(); ++rank) {
    if (answers[rank].view() != describe_run(definition, options))
      throw Error("error: rank " + std::to_string(rank) +
                  " has another program than rank 0, or other params or outputs");
  }
}

}  // namespace

void refuse_other_ranks(const checkpoint::HostPart& entries) {
  const size_t count = sizes_of_ranks(entries).size();
  throw Error(count == 0
                  ? "error: the state was saved without {rank} in any output's path"
                  : "error: the state counts on the output files of " + std::to_string(count) +
                        " ranks; go on with as many, and with {rank} in the same paths");
}

std::unique_ptr<RankTransport> join_ranks(int argc, const char* const* argv) {
  if (std::find(argv, argv + argc, std::string_view("--mpi")) == argv + argc) return nullptr;
  // MPI's own threads must not be the ones that get these.
  sigset_t stops, before;
  sigemptyset(&stops);
  sigaddset(&stops, SIGINT);
  sigaddset(&stops, SIGTERM);
  const MpiLibrary& library = load_mpi_library();
  pthread_sigmask(SIG_BLOCK, &stops, &before);
  std::unique_ptr<RankTransport> transport = library.join();
  // The others stop when rank 0 tells them to.
  if (transport->rank() == 0) pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return transport;
}

void lead_ranks(const Definition& definition, Options options, Ranks& ranks) {
  const bool has_files_of_ranks = settle_outputs_of_rank(options, 0);
  require_same_program(definition, options, ranks);
  if (definition.has_rules && ranks.transport().workers() > 1) {
    io::write_to_stderr(definition.path +
                        ": warning: rank 0 alone runs the rules and recursion; to share them, "
                        "build with `hfc build --for-ranks`\n");
  }
  Definition shared = definition;
  shared.make = [&](Host& host) { return make_flow_on_ranks(definition, host, ranks); };
  FollowersOutputs others(ranks, has_files_of_ranks);
  Runner(shared, options, others).run();
  others.close();
}

void start_ranks(const Definition& definition, const Options& options,
                 std::span<const char* const> words) {
  if (definition.identity.starts_with(kInterpretedPrefix))
    throw UsageError("--ranks needs a compiled program; leave out --interpret");
  load_mpi_library();
  const std::string count = std::to_string(options.ranks);
  const std::string self = std::filesystem::read_symlink("/proc/self/exe");
  std::vector<const char*> command = {
      "mpirun",    "-n",   count.c_str(),         "--quiet",    "--oversubscribe",
      "--bind-to", "none", "--allow-run-as-root", self.c_str(), "--mpi"};
  if (isatty(STDOUT_FILENO) != 0) command.insert(command.end(), {"--format", "table"});
  command.insert(command.end(), words.begin() + 1, words.end());
  command.push_back(nullptr);
  const int status = run_in_own_stead(command.data()), signal = status - 128;
  if (status == 127)
    throw Error("error: --ranks needs Open MPI's mpirun, from the package openmpi-bin");
  if (signal > 0 && signal < SIGRTMIN && signal != SIGINT && signal != SIGTERM &&
      signal != SIGPIPE) {
    io::write_to_stderr("error: a rank was ended by signal " + std::to_string(signal) +
                        (signal == SIGKILL ? ", which is also sent when memory runs out\n" : "\n"));
  }
  _exit(status);
}

}  // namespace hf::host
