#include "hf/workers/rank_team.h"

#include "hf/values/error.h"

namespace hf {
namespace {

// A failure of the flow is passed on in the usual way. This is for one of trading itself.
void carry_out(Worker& worker, RankTransport& transport, const Order& order, Stretches* stretches) {
  try {
    worker.begin(order, stretches);
    worker.settle();
  } catch (const std::exception& error) {
    transport.abort(error);
  }
}

class LettersAsBytes final : public Transport {
 public:
  explicit LettersAsBytes(RankTransport& ranks) : ranks_(ranks), bytes_(ranks.workers()) {}

  size_t workers() const override { return bytes_.size(); }

  void trade(size_t self, std::span<Letter> mail) override {
    for (size_t to = 0; to < mail.size(); ++to) {
      if (to != self) write(mail[to], bytes_[to]);
    }
    ranks_.trade(bytes_);
    for (size_t from = 0; from < mail.size(); ++from) {
      if (from != self) read(Reader(bytes_[from].view()), mail[from]);
    }
  }

 private:
  static void write(const Letter& letter, Bytes& out) {
    out.clear();
    put_sized(out, letter.news.view());
    for (const Parcel& parcel : letter.parcels) {
      out.put(parcel.transit);
      out.put(parcel.rows);
      put_sized(out, parcel.bytes.view());
    }
  }
  // Into the buffers of the letter that has left.
  static void read(Reader in, Letter& letter) {
    letter.news.clear();
    letter.news.append(take_sized(in));
    size_t count = 0;
    for (; !in.done(); ++count) {
      Parcel& parcel =
          count < letter.parcels.size() ? letter.parcels[count] : letter.parcels.emplace_back();
      parcel.transit = in.get<u32>();
      parcel.rows = in.get<size_t>();
      parcel.bytes.clear();
      parcel.bytes.append(take_sized(in));
    }
    letter.parcels.resize(count);
  }

  RankTransport& ranks_;
  std::vector<Bytes> bytes_;
};

// A team of which this process has one worker.
class RankTeam : public Team {
 public:
  // Only the leader has `ranks`.
  RankTeam(const Definition& definition, Host& host, RankTransport& transport, Ranks* ranks)
      : Team(host),
        transport_(transport),
        letters_(transport),
        ranks_(ranks),
        worker_(std::make_unique<Worker>(*this, letters_, transport.rank(), definition, host)) {}

  Worker& worker() const { return *worker_; }
  size_t size() const override { return transport_.workers(); }

  void perform(const Order& order) override {
    ranks_->send(order, host_.tick());
    carry_out(*worker_, transport_, order, nullptr);
    worker_->raise_failure();
  }

  std::vector<Bytes> ask(const Order& order, std::span<const Bytes> data) override {
    Bytes own = worker_->answer(order, "");
    std::vector<Bytes> answers = ranks_->ask(order, host_.tick(), data);
    answers[0] = std::move(own);
    return answers;
  }

 private:
  Worker& leader() const override { return *worker_; }

  void perform_on(const Order& order, Stretches& stretches, std::string_view place) override {
    std::vector<Bytes> places(size());
    for (Bytes& each : places) each.append(place);
    ranks_->send(order, host_.tick(), places);
    carry_out(*worker_, transport_, order, &stretches);
    worker_->raise_failure();
  }

  RankTransport& transport_;
  LettersAsBytes letters_;
  Ranks* ranks_;
  std::unique_ptr<Worker> worker_;
};

struct Instruction {
  Order order;
  int64_t tick;
  std::string_view data;
};

// On a rank other than the first, until it is dismissed. `perform` gives whether the order was one
// for all to carry out together.
template <class Perform, class Answer>
void follow(RankTransport& transport, const Perform& perform, const Answer& answer) {
  for (;;) {
    std::vector<Bytes> mail(transport.workers()), answers(mail.size());
    transport.scatter(mail);
    if (mail[0].empty()) return;
    Reader in(mail[0].view());
    const Instruction given = {in.get<Order>(), in.get<int64_t>(), in.rest()};
    if (perform(given)) continue;
    try {
      answers[0] = answer(given);
      answers[0].put(false);
    } catch (...) {
      put_failure(answers[0], std::current_exception());
      answers[0].put(true);
    }
    transport.gather(answers);
  }
}

struct OwnTransport {
  std::unique_ptr<RankTransport> transport;
  Ranks ranks{*transport};
};

class ShareOfFlow final : OwnTransport, public RankTeam {
 public:
  ShareOfFlow(const Definition& definition, Host& host, std::unique_ptr<RankTransport> given)
      : OwnTransport{std::move(given)}, RankTeam(definition, host, *transport, &ranks) {}

  void run_tick() override { leads() ? (Team::run_tick(), ranks.dismiss()) : follow_leader(); }
  void finish() override { leads() ? (Team::finish(), ranks.dismiss()) : follow_leader(); }
  bool has_deferred() const override { return leads() && Team::has_deferred(); }
  std::vector<OperatorStats> stats() const override { return worker().flow().stats(); }
  void checkpoint_shares(Stages& stages, u32 store, Stores& stores) override {
    stages.checkpoint_share(store, stores);
  }

 private:
  bool leads() const { return transport->rank() == 0; }

  void follow_leader() {
    const auto perform = [&](const Instruction& given) {
      if (given.order.kind != Order::Kind::Run) return false;
      return carry_out(worker(), *transport, given.order, nullptr), true;
    };
    follow(*transport, perform,
           [&](const Instruction& given) { return worker().answer(given.order, given.data); });
  }
};

}  // namespace

void Ranks::send(const Order& order, int64_t tick, std::span<const Bytes> data) {
  std::vector<Bytes> mail(transport_.workers());
  for (size_t rank = 1; rank < mail.size(); ++rank) {
    mail[rank].put(order);
    mail[rank].put(tick);
    if (!data.empty()) mail[rank].append(data[rank].view());
  }
  transport_.scatter(mail);
}

// An answer ends in a byte that says whether it is a failure.
std::vector<Bytes> Ranks::ask(const Order& order, int64_t tick, std::span<const Bytes> data) {
  send(order, tick, data);
  std::vector<Bytes> answers(transport_.workers());
  transport_.gather(answers);
  for (Bytes& answer : std::span(answers).subspan(1)) {
    Reader in(answer.view());
    if (answer.view().back() != 0) std::rethrow_exception(take_failure(in));
    answer.truncate(answer.size() - 1);
  }
  return answers;
}

void Ranks::dismiss() {
  std::vector<Bytes> nothing(transport_.workers());
  transport_.scatter(nothing);
}

std::unique_ptr<Flow> make_flow_on_ranks(const Definition& definition, Host& host, Ranks& ranks) {
  if (ranks.transport().workers() == 1) return definition.make(host);
  return std::make_unique<RankTeam>(definition, host, ranks.transport(), &ranks);
}

// The leader starts with a question, so a rank that has not started is never told to run a stage.
void follow_orders(RankTransport& transport, const std::function<Follower()>& start) {
  RankHost* host = nullptr;
  std::optional<RankTeam> team;
  const auto perform = [&](const Instruction& given) {
    const auto [order, tick, place] = given;
    if (host != nullptr) host->set_tick(tick);
    if (!team || (order.kind != Order::Kind::Run && order.kind != Order::Kind::Deal)) return false;
    Stretches* const stretches =
        order.kind == Order::Kind::Deal ? host->find_stretches(order.argument, place) : nullptr;
    carry_out(team->worker(), transport, order, stretches);
    if (stretches != nullptr) stretches->pass_over(team->worker().dealt());
    return true;
  };
  follow(transport, perform, [&](const Instruction& given) {
    if (!team) {
      const Follower follower = start();
      host = &follower.host;
      team.emplace(follower.definition, *host, transport, nullptr);
    }
    return given.order.kind == Order::Kind::OfHost ? host->answer(given.order, given.data)
                                                   : team->worker().answer(given.order, given.data);
  });
}

std::unique_ptr<Flow> make_share_of_flow(const Definition& definition, Host& host,
                                         std::unique_ptr<RankTransport> transport) {
  return std::make_unique<ShareOfFlow>(definition, host, std::move(transport));
}

}  // namespace hf
