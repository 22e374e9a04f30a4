// A connection to NATS, which threads may share. Once made, it reconnects by itself.
#pragma once

#include <nats/nats.h>

#include <memory>
#include <string>
#include <string_view>

#include "cluster/servers/access.h"

namespace hf::cluster {

template <auto Destroy>
struct Destroyer {
  template <class T>
  void operator()(T* object) const {
    Destroy(object);
  }
};

using Message = std::unique_ptr<natsMsg, Destroyer<natsMsg_Destroy>>;

inline std::string_view data_of(const Message& message) {
  return {natsMsg_GetData(message.get()),
          static_cast<size_t>(natsMsg_GetDataLength(message.get()))};
}

Message new_message(const std::string& subject, std::string_view data);
// What libnats has just said of a failure on this thread.
std::string last_failure(natsStatus status);

using JetStreamContext = std::unique_ptr<jsCtx, Destroyer<jsCtx_Destroy>>;

// The server does not let this user publish or subscribe to a subject.
class Forbidden : public Error {
 public:
  using Error::Error;
};

class Nats {
 public:
  // Throws Unreachable, or hf::Error if the server refuses us.
  Nats(const std::string& urls, const std::string& option);

  const std::string& urls() const { return urls_; }
  bool connected() const;
  bool answers(int64_t millis);
  uint64_t reconnections() const;

  // It may be lost.
  void publish(const std::string& subject, std::string_view data);
  // Until the server has seen all that was sent. Throws Unreachable, or as check_standing().
  void ping();
  // Throws if the server has closed the connection for good, or has refused anything for lack of
  // permission. It tells of that only later, and never to the call that asked.
  void check_standing() const;

  // For requests to JetStream. Throws Unreachable if the connection is down.
  jsCtx* jetstream() const;
  JetStreamContext new_jetstream(jsOptions options) const;

  [[noreturn]] void unreachable(const std::string& cause) const;
  [[noreturn]] void refuse_size(size_t bytes) const;

  // One that no one else uses.
  static std::string unique_name();

 private:
  friend class Subscription;

  std::string urls_;
  std::unique_ptr<natsConnection, Destroyer<natsConnection_Destroy>> connection_;
  JetStreamContext jetstream_;
};

class Subscription {
 public:
  Subscription(Nats& nats, const std::string& subject);

  // Null if none comes in time.
  Message next(int64_t millis);
  // How many messages came while too many were waiting.
  int64_t dropped() const;

 private:
  Nats& nats_;
  std::unique_ptr<natsSubscription, Destroyer<natsSubscription_Destroy>> subscription_;
};

}  // namespace hf::cluster
