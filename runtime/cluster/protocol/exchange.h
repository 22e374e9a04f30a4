// One instance's frames, in and out: it packs those that leave, and sorts those that come, dropping
// repeats.
//
// It reads the mailbox only when it cannot go on without, so what it has seen at any point of its
// work follows from its log alone. That is why a replay sends the same batches again.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "cluster/protocol/layout.h"
#include "cluster/protocol/mailbox.h"
#include "cluster/protocol/wire.h"
#include "hf/io/bytes.h"

namespace hf::cluster {

class Exchange {
 public:
  // What one sender has put on a sealed channel in one step.
  struct Flight {
    std::map<uint64_t, Frame> waiting;  // By number.
    uint64_t taken = 0;
    std::optional<uint64_t> total;
    bool ended = false;
  };

  // What has come on an unsealed channel.
  struct Trickle {
    std::deque<Frame> waiting;
    std::map<uint32_t, uint64_t> ended_in;  // The step, by sender.
  };

  Exchange(const Layout& layout, size_t self, Mailbox& mailbox);

  const Layout& layout() const { return layout_; }
  size_t self() const { return self_; }
  uint64_t step() const { return step_; }
  // From now on, frames of earlier steps are repeats.
  void begin(uint64_t step);

  // Fills in the sender and the step. The frame may wait for send_posted(), or for a receive.
  void post(size_t to, Frame frame);
  void send_posted();
  void flush();

  // Each of these waits, and throws hf::Error if an instance reports a failure.
  Frame await_command();  // For the next step.
  Frame await_report(size_t sender);
  // Until the flight has its next batch, or is complete.
  Flight& await_batch(size_t channel, size_t sender);

  // Between the workers of a teamed fragment, once each and in order.
  void post_trade(size_t fragment, size_t to, std::string_view bytes);
  std::string await_trade(size_t fragment, size_t sender);

  Trickle& trickle(size_t channel) { return trickles_[channel]; }

  // Between steps.
  void save(std::string& out) const;
  void restore(io::ByteReader& in);

 private:
  struct Trades {
    std::map<uint64_t, std::string> waiting;  // By number.
    uint64_t sent = 0, taken = 0;
  };

  template <class Use>
  auto with_mailbox(const Use& use);
  void receive();
  bool is_addressed_here(const Frame& frame) const;
  void accept(Frame frame);

  const Layout& layout_;
  const size_t self_;
  Mailbox& mailbox_;
  bool is_stopped_ = false;
  uint64_t step_ = 0;
  std::vector<std::string> outgoing_;  // By instance.

  // All keys start with the step.
  std::map<std::pair<uint64_t, size_t>, Frame> control_;            // Then the sender.
  std::map<std::tuple<uint64_t, size_t, size_t>, Flight> flights_;  // Then channel and sender.
  std::set<std::tuple<uint64_t, size_t, size_t, uint64_t>> seen_;   // Then the batch's number too.
  std::map<std::tuple<uint64_t, size_t, size_t>, Trades> trades_;   // Then fragment and partner.
  std::vector<Trickle> trickles_;
};

}  // namespace hf::cluster
