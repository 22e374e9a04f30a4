// JetStream's streams, and how its failures are told apart. Any call may throw Unreachable, for a
// failure that may pass, or hf::Error for a refusal that will not.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/servers/nats.h"

namespace hf::cluster {

// Whether a failure may pass without a change to the request or to the stream's configuration.
bool may_pass(natsStatus status, jsErrCode code);
// What a call of libnats on this thread has just failed with. `doing` completes "NATS refuses to".
[[noreturn]] void fail_jetstream(Nats& nats, natsStatus status, jsErrCode code,
                                 const std::string& doing);

// libnats puts a subject into the JSON of a request as it is, even if it holds a quote.
std::string escape_subject(const std::string& subject);

struct StreamState {
  uint64_t first = 0, last = 0;  // Sequence numbers. An empty stream has first == last + 1.
  int64_t created = 0;           // In nanoseconds, as the timestamps of its messages are.
  std::vector<std::string> subjects;
};

class Stream {
 public:
  Stream(Nats& nats, std::string name) : nats_(nats), name_(std::move(name)) {}
  // The names of those that store any of a subject. None if the server has no JetStream.
  static std::vector<std::string> holding(Nats& nats, const std::string& subject);

  Nats& nats() const { return nats_; }
  const std::string& name() const { return name_; }

  // Unless it is there.
  void create(const std::string& subjects, uint64_t replicas) const;
  // None if the stream is not there.
  std::optional<StreamState> state() const;
  std::optional<uint64_t> last_sequence() const;
  void trim_through(uint64_t sequence) const;
  void remove() const;

 private:
  Nats& nats_;
  std::string name_;
};

}  // namespace hf::cluster
