#include "hf/exchange/rank_team.h"

#include <cstdio>

#include "hf/values/error.h"

namespace hf {
namespace {

// A failure of the flow is passed on in the usual way. This is for one of trading itself.
void carry_out(Worker& worker, RankTransport& transport, const Order& order, Stretches* stretches) {
  try {
    worker.begin(order, stretches);
    worker.settle();
  } catch (const std::exception& error) {
    const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    std::fprintf(stderr, "rank %zu: %s\n", transport.rank(),
                 lacks_memory ? "error: out of memory" : error.what());
    transport.abort();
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
class RankTeam final : public Team {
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

}  // namespace

void Ranks::send(const Order& order, int64_t tick, std::span<const Bytes> data) {
  std::vector<Bytes> mail(transport_.workers());
  for (size_t rank = 1; rank < mail.size(); ++rank) {
    mail[rank].put(order);
    mail[rank].put(tick);
    if (!data.empty()) mail[rank].append(data[rank].view());
  }
  transport_.trade(mail);
}

// An answer ends in a byte that says whether it is a failure.
std::vector<Bytes> Ranks::ask(const Order& order, int64_t tick, std::span<const Bytes> data) {
  send(order, tick, data);
  std::vector<Bytes> answers(transport_.workers());
  transport_.trade(answers);
  for (Bytes& answer : std::span(answers).subspan(1)) {
    Reader in(answer.view());
    if (answer.view().back() != 0) std::rethrow_exception(take_failure(in));
    answer.truncate(answer.size() - 1);
  }
  return answers;
}

void Ranks::dismiss() {
  std::vector<Bytes> nothing(transport_.workers());
  transport_.trade(nothing);
}

std::unique_ptr<Flow> make_flow_on_ranks(const Definition& definition, Host& host, Ranks& ranks) {
  if (ranks.transport().workers() == 1) return definition.make(host);
  return std::make_unique<RankTeam>(definition, host, ranks.transport(), &ranks);
}

// The leader starts with a question, so a rank that has not started is never told to run a stage.
void follow_orders(RankTransport& transport, const std::function<Follower()>& start) {
  RankHost* host = nullptr;
  std::optional<RankTeam> team;
  for (;;) {
    std::vector<Bytes> mail(transport.workers()), answers(mail.size());
    transport.trade(mail);
    if (mail[0].empty()) return;
    Reader in(mail[0].view());
    const auto order = in.get<Order>();
    const auto tick = in.get<int64_t>();
    if (host != nullptr) host->set_tick(tick);
    if (team && (order.kind == Order::Kind::Run || order.kind == Order::Kind::Deal)) {
      Stretches* const stretches = order.kind == Order::Kind::Deal
                                       ? host->find_stretches(order.argument, in.rest())
                                       : nullptr;
      carry_out(team->worker(), transport, order, stretches);
      if (stretches != nullptr) stretches->pass_over(team->worker().dealt());
      continue;
    }
    try {
      if (!team) {
        const Follower follower = start();
        host = &follower.host;
        team.emplace(follower.definition, *host, transport, nullptr);
      }
      answers[0] = order.kind == Order::Kind::OfHost ? host->answer(order, in.rest())
                                                     : team->worker().answer(order, in.rest());
      answers[0].put(false);
    } catch (...) {
      put_failure(answers[0], std::current_exception());
      answers[0].put(true);
    }
    transport.trade(answers);
  }
}

}  // namespace hf
