// Workers that are processes, one for each rank of MPI. Rank 0 is the leader.
#pragma once

#include "hf/exchange/team.h"

namespace hf {

class RankTransport {
 public:
  virtual ~RankTransport() = default;

  virtual size_t workers() const = 0;
  virtual size_t rank() const = 0;
  // As Transport::trade().
  virtual void trade(std::span<Bytes> mail) = 0;
  // Ends all ranks, when they can no longer trade in step.
  [[noreturn]] virtual void abort() = 0;
};

// What runs a rank other than the first.
class RankHost : public Host {
 public:
  // Comes before each order.
  virtual void set_tick(int64_t tick) = 0;
  // Those that the leader has cut, or null if this rank cannot read them.
  virtual Stretches* find_stretches(size_t input, std::string_view place) = 0;
  // An order of the kind OfHost.
  virtual Bytes answer(const Order& order, std::string_view data) = 0;
};

// The leader's line to the other ranks.
class Ranks {
 public:
  explicit Ranks(RankTransport& transport) : transport_(transport) {}

  RankTransport& transport() const { return transport_; }
  void send(const Order& order, int64_t tick, std::span<const Bytes> data = {});
  // As Team::ask(), without an answer of the leader's own.
  std::vector<Bytes> ask(const Order& order, int64_t tick, std::span<const Bytes> data = {});
  // The last order.
  void dismiss();

 private:
  RankTransport& transport_;
};

// On rank 0. The references are kept.
std::unique_ptr<Flow> make_flow_on_ranks(const Definition& definition, Host& host, Ranks& ranks);

// On any other: carries out orders until it is dismissed. `start` gives its definition and its
// host. If that throws, the error is the answer to every order.
struct Follower {
  const Definition& definition;
  RankHost& host;
};
void follow_orders(RankTransport& transport, const std::function<Follower()>& start);

}  // namespace hf
