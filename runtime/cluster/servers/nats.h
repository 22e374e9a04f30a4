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

class Nats {
 public:
  // Throws Unreachable, or hf::Error if the server refuses us.
  Nats(const std::string& urls, const std::string& option);

  const std::string& urls() const { return urls_; }
  bool connected() const;
  bool answers(int64_t millis);
  uint64_t reconnections() const;

  // It may be lost. JetStream stores only the first of messages with the same `id`.
  void publish(const std::string& subject, std::string_view data, const std::string& reply = "",
               const std::string& id = "");
  // Null if nothing listens on the subject. Throws Unreachable.
  Message request(const std::string& subject, std::string_view data);
  // Until the server has seen all that was published. Throws Unreachable.
  void ping();
  [[noreturn]] void unreachable(const std::string& cause) const;

  // A subject that no one else uses.
  static std::string new_inbox();

 private:
  friend class Subscription;

  std::string urls_;
  std::unique_ptr<natsConnection, Destroyer<natsConnection_Destroy>> connection_;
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
