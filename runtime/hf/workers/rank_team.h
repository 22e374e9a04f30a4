// Workers that are processes: the ranks of MPI, or the instances of a part. Rank 0 is the leader.
#pragma once

#include "hf/workers/team.h"

namespace hf {

class RankTransport {
 public:
  virtual ~RankTransport() = default;

  virtual size_t workers() const = 0;
  virtual size_t rank() const = 0;
  // As Transport::trade().
  virtual void trade(std::span<Bytes> mail) = 0;
  // Trades in which only rank 0 sends, or only it receives. The rest of the mail may stay as it is.
  virtual void scatter(std::span<Bytes> mail) { trade(mail); }
  virtual void gather(std::span<Bytes> mail) { trade(mail); }
  // In the handler of an error after which the ranks can no longer trade in step.
  [[noreturn]] virtual void abort(const std::exception& error) = 0;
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

// On any rank, if its host keeps in step with the others', and runs each tick and the end on all of
// them. Its checkpoints and statistics are those of this rank's share alone.
std::unique_ptr<Flow> make_share_of_flow(const Definition& definition, Host& host,
                                         std::unique_ptr<RankTransport> transport);

}  // namespace hf
