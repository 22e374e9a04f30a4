#include "hf/program/local_nodes.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "hf/connectors/registry.h"
#include "hf/program/nodes.h"
#include "hf/system/signals.h"
#include "hf/system/system.h"
#include "hf/values/text.h"

namespace hf::host {
namespace {

constexpr std::string_view kNodeName = "{node}";

// While it is bound here, the port is given to nobody who asks for any, and a node can listen on
// it.
io::Descriptor reserve_port(std::string& address) {
  io::Descriptor reserved(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  sockaddr_in bound = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof bound;
  auto* const generic = reinterpret_cast<sockaddr*>(&bound);
  if (setsockopt(reserved.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(reserved.get(), generic, size) != 0 || getsockname(reserved.get(), generic, &size) != 0)
    io::fail_with_errno("cannot find a free port");
  address += "127.0.0.1:" + std::to_string(ntohs(bound.sin_port));
  return reserved;
}

void require_own_files(const Options& options) {
  std::vector<std::string> paths = {options.rejects, options.record};
  for (const OutputOptions& output : options.outputs) paths.push_back(output.path);
  for (const std::string& path : paths) {
    if (is_file_path(path) && !path.starts_with("/dev/") && path.find(kNodeName) == path.npos)
      throw UsageError("all nodes would write " + path + "; put {node} in its name");
  }
}

// One node's stdout or stderr, on its way to ours.
struct LabelledPipe {
  // False at its end.
  bool relay() {
    char bytes[1 << 16];
    const std::optional<size_t> got = io::read_some(from.get(), bytes, sizeof bytes, label);
    pending.append(bytes, got.value_or(0));
    if (got == 0 && !pending.empty()) pending += '\n';
    std::string lines;
    size_t done = 0;
    for (size_t end = 0; (end = pending.find('\n', done)) != pending.npos; done = end + 1)
      lines.append(label).append(pending, done, end + 1 - done);
    pending.erase(0, done);
    io::write_all(to, lines, "stdout");
    return got != 0;
  }

  io::Descriptor from;
  int to;
  std::string label, pending = {};
};

class LocalNodes {
 public:
  void start(const Definition& definition, const std::string& name,
             const std::vector<std::string>& words) {
    io::Descriptor theirs[2];
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
      int ends[2];
      if (pipe2(ends, O_CLOEXEC) != 0) io::fail_with_errno("cannot start a node");
      pipes_.push_back({io::Descriptor(ends[0]), stream, name + ": "});
      theirs[stream - 1] = io::Descriptor(ends[1]);
    }
    const pid_t id = fork();
    if (id < 0) io::fail_with_errno("cannot start a node");
    if (id > 0) return running_.push_back(id);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (!running_.empty()) dup2(io::open_file("/dev/null", O_RDONLY).get(), STDIN_FILENO);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(theirs[stream - 1].get(), stream);
    pipes_.clear();
    std::vector<const char*> argv;
    for (const std::string& word : words) argv.push_back(word.c_str());
    const int status = run(definition, static_cast<int>(argv.size()), argv.data());
    std::fflush(nullptr);
    _exit(status);
  }

  int wait() {
    StopSignals signals;
    signals.set_orderly(true);
    while (!pipes_.empty() || !running_.empty()) {
      if (signals.received() != 0) stop_all();
      std::vector<pollfd> watched;
      for (const LabelledPipe& pipe : pipes_) watched.push_back({pipe.from.get(), POLLIN, 0});
      poll(watched.data(), watched.size(), pipes_.empty() ? 1 : 50);
      for (size_t i = watched.size(); i-- > 0;) {
        if (watched[i].revents != 0 && !relay(pipes_[i]))
          pipes_.erase(pipes_.begin() + static_cast<ptrdiff_t>(i));
      }
      reap();
    }
    return status_;
  }

 private:
  bool relay(LabelledPipe& pipe) try { return pipe.relay(); } catch (const io::ClosedPipe&) {
    stop_all();
    return false;
  }

  void reap() {
    std::erase_if(running_, [&](pid_t id) {
      int status = 0;
      if (waitpid(id, &status, WNOHANG) == 0) return false;
      if (status_ == 0 && !is_stopping_) status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 1;
      return true;
    });
    if (status_ != 0) stop_all();
  }

  void stop_all() {
    if (std::exchange(is_stopping_, true)) return;
    for (const pid_t id : running_) kill(id, SIGTERM);
  }

  std::vector<LabelledPipe> pipes_;
  std::vector<pid_t> running_;
  int status_ = 0;
  bool is_stopping_ = false;
};

}  // namespace

int run_local_nodes(const Definition& definition, const Options& options,
                    const std::vector<std::string>& words) {
  require_own_files(options);
  const std::vector<std::string> names = node_names(options.local_nodes);
  std::string peers;
  std::vector<io::Descriptor> ports;
  for (const std::string& name : names)
    ports.push_back(reserve_port(peers.append(peers.empty() ? "" : ",").append(name) += '='));
  LocalNodes nodes;
  for (const std::string& name : names) {
    std::vector<std::string> own;
    for (const std::string& word : words) own.push_back(text::replace(word, kNodeName, name));
    // The last of each counts.
    own.insert(own.end(), {"--node", name, "--peers", peers});
    if (!options.state.empty() && options.state.find(kNodeName) == std::string::npos)
      own.insert(own.end(), {"--state", options.state + "/" + name});
    nodes.start(definition, name, own);
  }
  return nodes.wait();
}

}  // namespace hf::host
