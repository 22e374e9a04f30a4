// Workers that are threads of one process. While little is going on, the calling thread takes them
// in turn, and wakes no other.
#include <algorithm>
#include <atomic>

#include "hf/threads/patience.h"
#include "hf/values/error.h"
#include "hf/workers/team.h"

namespace hf {
namespace {

class SharedMemory final : public Transport {
 public:
  explicit SharedMemory(ThreadPool& threads)
      : threads_(threads), boxes_(2 * threads.size() * threads.size()) {}

  size_t workers() const override { return threads_.size(); }

  // Trades use two sets of boxes in turn, so nobody refills one that is still being emptied.
  void trade(size_t self, std::span<Letter> mail) override {
    const u32 number = trades_;
    const size_t count = mail.size();
    Box* const boxes = &boxes_[number % 2 * count * count];
    for (size_t to = 0; to < count; ++to) std::swap(mail[to], boxes[to * count + self].letter);
    if (++waiting_ == count) {
      waiting_ = 0;
      ++trades_;
      trades_.notify_all();
    }
    const auto is_over = [&] { return trades_ != number || is_broken_; };
    while (!is_over()) {
      if (!holds_soon([&] { return is_over() || threads_.help(); })) trades_.wait(number);
    }
    if (is_broken_) throw Error("error: a worker has stopped");
    for (size_t from = 0; from < count; ++from)
      std::swap(mail[from], boxes[self * count + from].letter);
  }

  // For a worker that cannot go on trading. Gives whether it is the first.
  bool break_off() {
    if (is_broken_.exchange(true)) return false;
    trades_ += 2;
    trades_.notify_all();
    return true;
  }

 private:
  struct alignas(64) Box {
    Letter letter;
  };

  ThreadPool& threads_;
  std::vector<Box> boxes_;
  std::atomic<size_t> waiting_ = 0;
  std::atomic<u32> trades_ = 0;
  std::atomic<bool> is_broken_ = false;
};

class ThreadTeam final : public Team {
 public:
  ThreadTeam(const Definition& definition, Host& host, ThreadPool& threads)
      : Team(host), threads_(threads), transport_(threads) {
    do {
      workers_.push_back(
          std::make_unique<Worker>(*this, transport_, workers_.size(), definition, host));
    } while (workers_.size() < threads.size() && leader().has_stages());
  }

  size_t size() const override { return workers_.size(); }

  void run_tick() override {
    traffic_ = recent_traffic_ = traffic_of_round_ = 0;
    Team::run_tick();
  }

  void perform(const Order& order) override {
    carry_out(order, recent_traffic_ >= leader().tuning().rows_worth_threads);
  }

  std::vector<Bytes> ask(const Order& order, std::span<const Bytes> data) override {
    std::vector<Bytes> answers;
    answers.reserve(size());
    for (const auto& worker : workers_)
      answers.push_back(worker->answer(order, data.empty() ? "" : data[worker->index()].view()));
    return answers;
  }

  // It is asked after each round of a cycle, whose next is likely to be as large as the last.
  i64 least(u32 stage) override {
    const i64 found = Team::least(stage);
    recent_traffic_ = found == INT64_MAX ? traffic_ : traffic_of_round_;
    traffic_of_round_ = 0;
    return found;
  }

  void rouse_others(Worker& caller) override {
    if (threads_.busy()) return;
    on_this_thread_ = caller.index();
    threads_.start_on_each(on_each_thread_);
  }

 private:
  Worker& leader() const override { return *workers_[0]; }

  void perform_on(const Order& order, Stretches& stretches, std::string_view /*place*/) override {
    stretches_ = &stretches;
    carry_out(order, /*is_large=*/true);
  }

  void carry_out(const Order& order, bool is_large) {
    order_ = order;
    begun_ = 0;
    if (is_large) {
      rouse_others(leader());
      take_part(0);
    } else if (take_turns()) {
      take_part(on_this_thread_);
    }
    if (threads_.busy()) threads_.join();
    if (breakdown_) std::rethrow_exception(breakdown_);
    for (const auto& worker : workers_) {
      worker->raise_failure();
      const size_t rows = worker->take_traffic();
      for (size_t* const sum : {&traffic_, &recent_traffic_, &traffic_of_round_}) *sum += rows;
    }
  }

  // Gives whether a worker has roused the others meanwhile.
  bool take_turns() {
    const auto must_stop = [&](Worker& worker) { return threads_.busy() || worker.has_failed(); };
    for (const auto& worker : workers_) {
      ++begun_;
      worker->begin(order_);
      if (must_stop(*worker)) return threads_.busy();
    }
    while (std::ranges::any_of(workers_, &Worker::has_work)) {
      for (const auto& worker : workers_) {
        worker->take_arrivals();
        if (must_stop(*worker)) return threads_.busy();
      }
      for (const auto& worker : workers_) worker->pack_mail(/*is_busy=*/false);
      for (size_t a = 0; a < size(); ++a) {
        for (size_t b = 0; b < a; ++b) std::swap(workers_[a]->mail()[b], workers_[b]->mail()[a]);
      }
      for (const auto& worker : workers_) worker->unpack_mail();
    }
    return false;
  }

  void take_part(size_t index) noexcept {
    try {
      if (index >= begun_) workers_[index]->begin(order_, stretches_);
      workers_[index]->settle();
    } catch (...) {
      if (transport_.break_off()) breakdown_ = std::current_exception();
    }
  }

  // The leader takes the thread of the worker that has the leader's.
  struct OnEachThread {
    void operator()(size_t thread) const {
      team.take_part(thread == team.on_this_thread_ ? 0 : thread);
    }
    ThreadTeam& team;
  };

  ThreadPool& threads_;
  SharedMemory transport_;
  std::vector<std::unique_ptr<Worker>> workers_;
  const OnEachThread task_{*this};
  const Task on_each_thread_{task_};

  Order order_ = {};
  Stretches* stretches_ = nullptr;
  size_t begun_ = 0;  // So many workers have begun the order in turn.
  size_t on_this_thread_ = 0;
  std::exception_ptr breakdown_;
  // Rows that have gone through transits: in this tick, lately, and since the last round.
  size_t traffic_ = 0, recent_traffic_ = 0, traffic_of_round_ = 0;
};

}  // namespace

std::unique_ptr<Flow> make_flow_on_threads(const Definition& definition, Host& host,
                                           ThreadPool& threads) {
  if (threads.size() == 1) return definition.make(host);
  return std::make_unique<ThreadTeam>(definition, host, threads);
}

}  // namespace hf
