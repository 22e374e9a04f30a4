// Streams, and reliable ways into and out of them, over JetStream's request subjects.
//
// Neither way trusts the server with more than storage: the publisher keeps each message until it
// is acknowledged, and the consumer keeps its own position and checks for gaps.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "cluster/servers/nats.h"

namespace hf::cluster {

// Each call may throw Unreachable.
class Stream {
 public:
  Stream(Nats& nats, std::string name) : nats_(nats), name_(std::move(name)) {}
  // The one that stores a subject, if any does.
  static std::optional<Stream> holding(Nats& nats, const std::string& subject);

  Nats& nats() const { return nats_; }
  const std::string& name() const { return name_; }

  // Unless it is there.
  void create(const std::string& subjects, uint64_t replicas) const;
  // None if the stream is not there.
  std::optional<uint64_t> last_sequence() const;
  void trim_through(uint64_t sequence) const;
  void remove() const;

 private:
  Nats& nats_;
  std::string name_;
};

// At least once. It waits while too much is unacknowledged, which holds back whoever calls it.
class Publisher {
 public:
  // With `deduplicate`, the server drops what is sent again within its window.
  Publisher(Nats& nats, Check check, bool deduplicate = false);

  void publish(const std::string& subject, std::string data);
  void flush();
  // Of the last message acknowledged, in its stream.
  uint64_t sequence() const { return sequence_; }

 private:
  struct Pending {
    std::string subject, data;
  };

  void transmit(uint64_t number, const Pending& message);
  void await_acknowledgement();

  Nats& nats_;
  const Check check_;
  const bool deduplicate_;
  const std::string inbox_ = Nats::new_inbox();
  Subscription acknowledgements_{nats_, inbox_ + ".*"};
  std::map<uint64_t, Pending> pending_;
  uint64_t next_number_ = 0, pending_bytes_ = 0, sequence_ = 0;
};

// The messages of one subject, in order and once each. It pulls only as fast as it is read.
class Consumer {
 public:
  Consumer(Stream stream, std::string subject, uint64_t after, size_t batch, Check check);

  // Null if none has come after a moment.
  Message next();
  // Of the last message given.
  uint64_t sequence() const { return sequence_; }
  // Whether the server had no more, when it last said.
  bool drained() const { return drained_; }

 private:
  void start_afresh();
  Message take();

  const Stream stream_;
  const std::string subject_;
  uint64_t sequence_;
  const size_t batch_;
  const Check check_;

  std::string name_, inbox_;  // The server's consumer is gone if `name_` is empty.
  std::optional<Subscription> deliveries_;
  uint64_t delivered_ = 0, reconnections_ = 0;
  size_t asked_ = 0;
  int64_t heard_at_ = 0;
  bool drained_ = false;
};

}  // namespace hf::cluster
