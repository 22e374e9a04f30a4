#include "cluster/protocol/teamed_fragment.h"

#include "hf/workers/rank_team.h"

namespace hf::cluster {
namespace {

class LogTransport final : public RankTransport {
 public:
  LogTransport(size_t fragment, Exchange& exchange)
      : fragment_(fragment), exchange_(exchange), team_(exchange.layout().workers(fragment)) {}

  size_t workers() const override { return team_.size; }
  size_t rank() const override { return exchange_.self() - team_.first; }
  [[noreturn]] void abort(const std::exception& /*error*/) override { throw; }

  void trade(std::span<Bytes> mail) override { send(mail), receive(mail); }
  void scatter(std::span<Bytes> mail) override {
    rank() == 0 ? send(mail) : receive(mail.first(1));
  }
  void gather(std::span<Bytes> mail) override { rank() == 0 ? receive(mail) : send(mail.first(1)); }

 private:
  void send(std::span<Bytes> mail) {
    for (size_t to = 0; to < mail.size(); ++to) {
      if (to != rank()) exchange_.post_trade(fragment_, team_.first + to, mail[to].view());
    }
    // Nobody can do without it, even if this one has all that it waits for.
    exchange_.send_posted();
  }
  void receive(std::span<Bytes> mail) {
    for (size_t from = 0; from < mail.size(); ++from) {
      if (from == rank()) continue;
      mail[from].clear();
      mail[from].append(exchange_.await_trade(fragment_, team_.first + from));
    }
  }

  const size_t fragment_;
  Exchange& exchange_;
  const InstanceRange team_;
};

}  // namespace

std::unique_ptr<Flow> make_teamed_fragment(size_t fragment, Exchange& exchange, PartHost& host) {
  Definition definition;
  definition.make = [&](Host& of_worker) {
    return std::unique_ptr<Flow>(
        exchange.layout().wiring().fragments[fragment].make(static_cast<PartHost&>(of_worker)));
  };
  return make_share_of_flow(definition, host, std::make_unique<LogTransport>(fragment, exchange));
}

}  // namespace hf::cluster
