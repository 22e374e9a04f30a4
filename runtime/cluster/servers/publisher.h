// Writes to JetStream, at least once: it keeps each message until that is acknowledged. It waits
// while too much is unacknowledged, which holds back whoever calls it.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "cluster/servers/jetstream.h"

namespace hf::cluster {

class Publisher {
 public:
  struct Settings {
    // Whether the server is to drop what is sent again within its window.
    bool deduplicate = false;
    // Called with the cause before each new attempt. It throws to give up.
    std::function<void(const std::string&)> before_retry = nullptr;
  };

  Publisher(Nats& nats, Check check, Settings settings);
  Publisher(Nats& nats, Check check) : Publisher(nats, std::move(check), Settings{}) {}
  ~Publisher();

  // These two throw hf::Error if the server refuses a message for good.
  void publish(const std::string& subject, std::string data);
  void flush();
  // Of the last message acknowledged, in its stream.
  uint64_t sequence() const { return sequence_; }

 private:
  class Answers;
  struct Pending {
    std::string subject, data;
  };

  void transmit(uint64_t number, const Pending& message);
  void await_acknowledgement();
  bool take_answers();

  Nats& nats_;
  const Check check_;
  const Settings settings_;
  const std::string id_prefix_ = Nats::unique_name();
  std::unique_ptr<Answers> answers_;
  std::map<uint64_t, Pending> pending_;
  std::string refusal_;  // The latest, since the messages were last sent.
  uint64_t next_number_ = 0, pending_bytes_ = 0, sequence_ = 0;
};

}  // namespace hf::cluster
