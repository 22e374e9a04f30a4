// Reads the messages of one subject from JetStream, in order and once each, and only as fast as it
// is asked to. It keeps its own position, and has the server forget it and start afresh whenever a
// message or the connection is lost: libnats's ordered consumers stall when a server fails over.
#pragma once

#include <deque>
#include <string>

#include "cluster/servers/jetstream.h"

namespace hf::cluster {

class Consumer {
 public:
  // Gives the sequence number to go on after, each time that the consumer starts afresh.
  using Restart = std::function<uint64_t()>;

  // By default it reads from the stream's start, and goes on after the last message given.
  Consumer(Stream stream, std::string subject, size_t batch, Check check, Restart restart = {});

  // Null if none has come after a moment.
  Message next();
  // Of the last message given: its number in the stream, and when it was stored.
  uint64_t sequence() const { return sequence_; }
  int64_t timestamp() const { return timestamp_; }
  // Whether the server had no more, when it last said.
  bool drained() const { return drained_; }
  // While it is drained: how far the server has looked through the stream's other subjects.
  uint64_t scanned() const { return scanned_; }
  // Whether the last message was the first that one request to the server brought.
  bool fetched_anew() const { return fetched_anew_; }

 private:
  void start_afresh();
  void fetch();
  bool server_agrees();

  const Stream stream_;
  const std::string subject_;
  const size_t batch_;
  const Check check_;
  const Restart restart_;

  std::unique_ptr<natsSubscription, Destroyer<natsSubscription_Destroy>> subscription_;
  std::deque<Message> fetched_;
  uint64_t sequence_ = 0, scanned_ = 0, delivered_ = 0, reconnections_ = 0;
  int64_t timestamp_ = 0, heard_at_ = 0;
  bool drained_ = false, fetched_anew_ = false;
};

}  // namespace hf::cluster
