// The network, as one instance sees it.
#pragma once

#include <string>
#include <string_view>

namespace hf::cluster {

// Thrown out of any wait, to end an instance whose node no longer owns it.
struct Stopped {};

// Each instance reads a log. Every message gets there at least once, in any order; but whoever
// takes the instance over reads the same log in the same order.
class Mailbox {
 public:
  virtual ~Mailbox() = default;
  virtual void send(size_t instance, std::string_view message) = 0;
  // Waits until all that was sent is in its log, and so before whatever is sent later.
  virtual void flush() = 0;
  // Waits for the next message.
  virtual std::string receive() = 0;
  // The message just received made no sense, and was dropped.
  virtual void reject(const std::string& cause) = 0;
};

}  // namespace hf::cluster
