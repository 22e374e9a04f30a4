// --nodes N: starts etcd, NATS and N nodes on this machine, and clears them away at the end.
//
// It is a tool for trying a program out, and nothing in the runtime depends on it. It is linked
// into libhf_cluster.so, not into hfc, because a built program takes --nodes where there is no hfc.
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <map>

#include "cluster/node/files.h"
#include "cluster/node/node.h"
#include "cluster/node/registry.h"
#include "cluster/node/upgrade_job.h"
#include "hf/program/cluster_library.h"

namespace hf::cluster {
namespace {

constexpr const char* kLocalJob = "local";

std::string find_server(const std::string& name, const std::string& package) {
  const char* variable = std::getenv("PATH");
  const std::string folders =
      std::string(variable ? variable : "/usr/bin") + ":/usr/sbin:/usr/local/sbin:";
  for (size_t start = 0, end; (end = folders.find(':', start)) != folders.npos; start = end + 1) {
    std::string path = folders.substr(start, end - start) + "/" + name;
    if (end > start && access(path.c_str(), X_OK) == 0) return path;
  }
  throw Error("error: --nodes needs " + name +
              ", which is not on PATH; on Debian: apt-get install " + package);
}

// They differ, since each socket stays bound until all are chosen.
std::vector<std::string> free_ports(size_t count) {
  std::vector<io::Descriptor> sockets;
  std::vector<std::string> ports;
  while (ports.size() < count) {
    const int socket = sockets.emplace_back(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)).get();
    sockaddr_in address = {};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket, generic, size) != 0 || getsockname(socket, generic, &size) != 0)
      io::fail_with_errno("cannot find a free port");
    ports.push_back(std::to_string(ntohs(address.sin_port)));
  }
  return ports;
}

// The servers are ours alone: settings meant for real ones must not reach them or their clients.
void forget_server_settings() {
  std::vector<std::string> names;
  for (char** each = environ; *each; ++each) {
    const std::string_view setting = *each;
    if (setting.starts_with("ETCD_") || setting.starts_with("HF_ETCD_") ||
        setting.starts_with("HF_NATS_"))
      names.emplace_back(setting.substr(0, setting.find('=')));
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

class LocalCluster {
 public:
  LocalCluster() {
    sigemptyset(&awaited_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGCHLD}) sigaddset(&awaited_, signal);
    pthread_sigmask(SIG_BLOCK, &awaited_, &old_mask_);
  }

  ~LocalCluster() {
    for (const auto* children : {&nodes_, &servers_}) {
      for (const auto& [pid, name] : *children) kill(pid, SIGKILL);
      for (const auto& [pid, name] : *children) waitpid(pid, nullptr, 0);
    }
  }

  int run(const Definition& definition, host::Options options) {
    const std::string etcd = find_server("etcd", "etcd-server"),
                      nats = find_server("nats-server", "nats-server");
    forget_server_settings();
    // With --state, etcd's data stays beside the checkpoints that it names, for the next run.
    const std::string kept = options.state.empty() ? scratch_.path() : options.state;
    make_folder(kept);
    const io::Descriptor lock = io::open_file(kept, O_RDONLY | O_DIRECTORY);
    if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0)
      throw Error("error: the state folder " + kept +
                  " is locked: it is in use by another process");

    const std::vector<std::string> ports = free_ports(3);
    const std::string peer = "http://127.0.0.1:" + ports[2];
    host::ClusterOptions& cluster = options.cluster;
    cluster.job = kLocalJob;
    cluster.etcd = "http://127.0.0.1:" + ports[0];
    cluster.nats = "nats://127.0.0.1:" + ports[1];
    cluster.min_nodes = cluster.nodes;
    cluster.replicas = 1;
    start_server("etcd", {etcd,
                          "--data-dir",
                          kept + "/etcd",
                          "--listen-client-urls",
                          cluster.etcd,
                          "--advertise-client-urls",
                          cluster.etcd,
                          "--listen-peer-urls",
                          peer,
                          "--initial-advertise-peer-urls",
                          peer,
                          "--initial-cluster",
                          "default=" + peer,
                          "--heartbeat-interval",
                          "20",
                          "--election-timeout",
                          "200",
                          "--auto-compaction-mode",
                          "revision",
                          "--auto-compaction-retention",
                          "1000"});
    start_server("nats-server", {nats, "--addr", "127.0.0.1", "--port", ports[1], "--jetstream",
                                 "--store_dir", scratch_.path()});
    for (size_t server = 0; server < 2; ++server) await_port(ports[server]);
    if (options.stats) tell("note: hfc status " + cluster.job + " --etcd " + cluster.etcd);

    if (options.upgrade) {
      cluster.node = "upgrade";
      if (const int status = upgrade(definition, options); status != 0 || options.dry_run)
        return status;
    }

    // One node is enough to say so, and a second that ended sooner would cut it short.
    const uint64_t nodes = !options.state.empty() && had_finished(cluster.etcd) ? 1 : cluster.nodes;
    for (uint64_t i = 1; i <= nodes; ++i) {
      cluster.node = "node" + std::to_string(i);
      start_node(definition, options);
    }
    return await_nodes(cluster.etcd);
  }

 private:
  // In a session of its own, so that Ctrl-C comes only to us. Gives 0 in the child.
  pid_t fork_child() const {
    const pid_t parent = getpid(), pid = fork();
    if (pid < 0) io::fail_with_errno("cannot start a process");
    if (pid > 0) return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    setsid();
    pthread_sigmask(SIG_SETMASK, &old_mask_, nullptr);
    return 0;
  }

  std::string log_of(const std::string& server) const {
    return scratch_.path() + "/" + server + ".log";
  }

  void start_server(const std::string& name, std::vector<std::string> words) {
    const io::Descriptor log = io::open_file(log_of(name), O_WRONLY | O_CREAT),
                         nothing = io::open_file("/dev/null", O_RDONLY);
    if (const pid_t pid = fork_child()) {
      servers_[pid] = name;
      return;
    }
    dup2(nothing.get(), STDIN_FILENO);
    dup2(log.get(), STDOUT_FILENO);
    dup2(log.get(), STDERR_FILENO);
    std::vector<char*> arguments(words.size() + 1);
    std::transform(words.begin(), words.end(), arguments.begin(),
                   [](std::string& word) { return word.data(); });
    execv(arguments[0], arguments.data());
    _exit(127);
  }

  void await_port(const std::string& port) {
    constexpr int64_t kStartMillis = 60'000;
    for (const int64_t deadline = now_millis() + kStartMillis; now_millis() < deadline;) {
      const io::Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
      const sockaddr_in address = {AF_INET, htons(std::stoi(port)), {htonl(INADDR_LOOPBACK)}, {}};
      if (connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
        return;
      if (next_signal(10) != 0) throw Error("error: interrupted while the cluster was starting");
      check_servers();
    }
    throw Error("error: the servers for --nodes did not start within a minute");
  }

  void check_servers() {
    for (const auto& [pid, name] : servers_) {
      if (waitpid(pid, nullptr, WNOHANG) != pid) continue;
      const std::string log = read_whole_file(log_of(name));
      constexpr size_t kShownBytes = 1000;
      const Error error("error: " + name + " has ended; its last words were:\n" +
                        log.substr(log.size() - std::min(log.size(), kShownBytes)));
      servers_.erase(pid_t{pid});
      throw Error(error);
    }
  }

  // In a child, which ends with the status that `work` gives.
  pid_t start_child(const std::function<int()>& work) const {
    if (const pid_t pid = fork_child()) return pid;
    setenv("TMPDIR", scratch_.path().c_str(), 1);
    try {
      _exit(work());
    } catch (const std::exception& error) {
      tell(error.what());
    }
    _exit(1);
  }

  void start_node(const Definition& definition, const host::Options& options) {
    nodes_[start_child([&] { return run_node(definition, options, /*quiet=*/true); })] =
        options.cluster.node;
  }

  // Before any node starts, so that a refusal is said once.
  int upgrade(const Definition& definition, const host::Options& options) {
    const pid_t pid = start_child([&] { return upgrade_job(definition, options), 0; });
    nodes_[pid] = options.cluster.node;
    int status = 0;
    for (; waitpid(pid, &status, WNOHANG) != pid; check_servers()) {
      if (const int signal = next_signal(100)) return 128 + signal;
    }
    nodes_.erase(pid);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }

  // One that asks to stop, or 0.
  int next_signal(int64_t millis) const {
    const timespec timeout = {0, millis * 1'000'000};
    const int signal = sigtimedwait(&awaited_, nullptr, &timeout);
    return signal > 0 && signal != SIGCHLD ? signal : 0;
  }

  // The job ends with the owner of `main`, unless that is killed; then another takes over.
  int await_nodes(const std::string& etcd) {
    Registry registry(kLocalJob, etcd);
    int asked = 0;
    for (pid_t told = 0; !nodes_.empty(); check_servers()) {
      if (const int signal = next_signal(100)) {
        told = owner_of_main(registry);
        asked = signal;
        if (told == 0 || signal == SIGHUP) return 128 + signal;
        kill(told, signal);
      }
      for (auto node = nodes_.begin(); node != nodes_.end();) {
        int status = 0;
        const pid_t pid = node->first;
        if (waitpid(pid, &status, WNOHANG) != pid) {
          ++node;
          continue;
        }
        const std::string name = node->second;
        node = nodes_.erase(node);
        if (WIFSIGNALED(status) && pid == told) return 128 + asked;
        if (WIFSIGNALED(status)) {
          tell("warning: " + name + " was ended by signal " + std::to_string(WTERMSIG(status)));
          continue;
        }
        const std::optional<Outcome> outcome = view_of_job(registry).outcome;
        const bool owner_is_left =
            outcome && std::any_of(nodes_.begin(), nodes_.end(), [&](const auto& other) {
              return other.second == outcome->node;
            });
        if (!owner_is_left && (outcome || WEXITSTATUS(status) != 0)) return WEXITSTATUS(status);
      }
    }
    throw Error("error: every node has ended, and the job has not");
  }

  static JobView view_of_job(Registry& registry) {
    JobView view;
    retry({}, 10, [&] { view = registry.read(); });
    return view;
  }

  static bool had_finished(const std::string& etcd) {
    Registry registry(kLocalJob, etcd);
    const std::optional<Outcome> outcome = view_of_job(registry).outcome;
    return outcome && outcome->kind == Outcome::Kind::Finished;
  }

  pid_t owner_of_main(Registry& registry) const {
    const JobView view = view_of_job(registry);
    for (const auto& [pid, name] : nodes_) {
      if (view.epoch() != 0 && view.claims.at(kMain).node == name) return pid;
    }
    return 0;
  }

  sigset_t awaited_ = {}, old_mask_ = {};
  const ScratchFolder scratch_;
  std::map<pid_t, std::string> servers_, nodes_;
};

int launch(const Definition& definition, const host::Options& options) {
  return LocalCluster().run(definition, options);
}

}  // namespace
}  // namespace hf::cluster

extern "C" [[gnu::visibility("default")]] const hf::host::Launcher hf_launcher = {
    hf::host::Launcher::kStamp, hf::cluster::launch};
