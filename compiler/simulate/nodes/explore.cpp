#include "compiler/simulate/nodes/explore.h"

#include <algorithm>

namespace hfc::simulation {
namespace {

using Kind = Event::Kind;

constexpr int64_t kLatency = 100'000;
constexpr int64_t kLatestTime = int64_t{100} * 365 * 86'400 * 1'000'000'000;

// Adds events to a world and to its story.
class Narrator {
 public:
  explicit Narrator(World& world) : world_(world) {}

  bool goes_on() const { return !world_.violation(); }
  void tell(Event event) {
    if (!goes_on() || !world_.apply(event)) return;
    played_.ticks += event.kind == Kind::Tick || event.kind == Kind::Restart;
    played_.story.push_back(std::move(event));
  }

  std::optional<Event> next_timer() const {
    std::optional<Event> first;
    for (uint32_t node = 0; node < world_.size(); ++node) {
      const int64_t due = world_.due(node).value_or(kLatestTime);
      if (due < (first ? first->time : kLatestTime)) first = Event{Kind::Tick, node, due};
    }
    return first;
  }

  // Without faults: each message arrives soon, and each timer fires on time.
  void calm_down(uint32_t seed) {
    constexpr size_t kMostEvents = 3000, kEventsOnceAllIsMet = 10;
    Dice dice(seed);
    const auto next_seed = [&] { return static_cast<uint32_t>(dice.bits()); };
    for (uint32_t node = 0; node < world_.size(); ++node)
      tell({Kind::Restart, node, world_.now(), next_seed()});
    tell({Kind::Calm, 0, world_.now(), seed});
    const size_t links = world_.size() * world_.size();
    for (size_t events = 0, turn = 0;
         goes_on() &&
         events < (world_.has_met_all() ? kEventsOnceAllIsMet : kMostEvents) * world_.size();
         ++events) {
      std::optional<Event> event = next_timer();
      for (size_t tried = 0;
           tried < links && (!event || event->time > world_.now() || events % 2 == 0); ++tried) {
        const uint32_t from = ++turn % links / world_.size(), to = turn % world_.size();
        if (world_.link(from, to).empty()) continue;
        event = Event{Kind::Tick, to, world_.now() + kLatency, 0, {world_.link(from, to).front()}};
        break;
      }
      if (!event) break;
      event->seed = next_seed();
      tell(std::move(*event));
    }
    if (goes_on()) world_.give_up();
  }

  Played finish() {
    played_.violation = world_.violation();
    return std::move(played_);
  }

 private:
  World& world_;
  Played played_;
};

// Each run has rates of its own, and leaves some faults out: a mistake often hides under one mix,
// and shows at once under another.
class Explorer {
 public:
  Explorer(const Setting& setting, const std::vector<Received>& inputs, Dice& dice)
      : dice_(dice),
        world_(setting),
        narrator_(world_),
        size_(setting.names.size()),
        is_cut_(size_ * size_) {
    for (const Received& input : inputs)
      (setting.node.inputs[input.input].batch ? batch_ : inputs_).push_back(input);
    const auto rate = [&](bool is_on, const std::vector<size_t>& rates) {
      return is_on ? dice.pick(rates) : 0;
    };
    loss_ = rate(setting.faults.loss, {0, 0, 5, 30});
    repeat_ = rate(setting.faults.repeat, {0, 3, 15});
    partition_ = rate(setting.faults.partition && size_ > 1, {0, 3, 8, 15});
    crash_ = rate(setting.faults.crash, {0, 0, 2, 8});
    hurry_ = rate(true, {1, 5, 20});
    eagerness_ = rate(true, {3, 10, 40});
  }

  Played run() {
    for (uint32_t node = 0; node < size_; ++node)
      narrator_.tell({Kind::Tick, node, 0, seed(), batch_});
    const size_t length = size_ * dice_.pick<size_t>({5, 20, 50, 50});
    for (size_t step = 0; narrator_.goes_on() && (step < length || next_input_ < inputs_.size());
         ++step) {
      if (dice_.percent(partition_)) repartition();
      if (dice_.percent(crash_)) narrator_.tell({Kind::Crash, any_node(), world_.now(), seed()});
      if (const uint32_t node = any_node(); !world_.is_up(node) && dice_.percent(60))
        narrator_.tell({Kind::Restart, node, soon(), seed()});
      const bool has_input = next_input_ < inputs_.size();
      if (has_input && dice_.percent(eagerness_)) {
        give_input();
      } else if (!(dice_.percent(hurry_) && fire_timer()) && !deliver() && !fire_timer() &&
                 has_input) {
        give_input();
      }
    }
    // What is still on its way arrives, unless a fault has taken it.
    for (size_t left = 20 * size_; left > 0 && narrator_.goes_on() && deliver(); --left) {
    }
    if (narrator_.goes_on()) narrator_.calm_down(seed());
    return narrator_.finish();
  }

 private:
  uint32_t seed() { return static_cast<uint32_t>(dice_.bits()); }
  uint32_t any_node() { return dice_.below(size_); }
  int64_t soon() { return world_.now() + kLatency * static_cast<int64_t>(1 + dice_.below(5)); }

  void repartition() {
    const size_t way = dice_.below(4), alone = dice_.percent(50) ? last_sender_ : any_node();
    for (size_t link = 0; link < is_cut_.size(); ++link) {
      const size_t from = link / size_, to = link % size_;
      is_cut_[link] = from != to && (way == 0   ? false
                                     : way == 1 ? dice_.percent(40)
                                                : from == alone || to == alone);
    }
    cuts_lose_ = dice_.percent(70);
  }

  void give_input() {
    const uint32_t node = dice_.percent(50) ? last_sender_ : any_node();
    if (!world_.is_up(node)) return;
    Event event = {Kind::Tick, node, soon(), seed()};
    do event.arrivals.push_back(inputs_[next_input_++]);
    while (next_input_ < inputs_.size() && dice_.percent(15));
    narrator_.tell(std::move(event));
  }

  bool fire_timer() {
    std::optional<Event> event = narrator_.next_timer();
    if (!event) return false;
    event->seed = seed();
    narrator_.tell(std::move(*event));
    return true;
  }

  // Adds the next message on a link to a tick, unless it is lost.
  void take_next(size_t link, Event& event) {
    std::deque<Received>& waiting = world_.link(link / size_, event.node);
    const size_t taken = std::ranges::count(event.arrivals, link / size_, &Received::from);
    if (taken >= waiting.size()) return;
    const auto next = waiting.begin() + static_cast<ptrdiff_t>(taken);
    if (dice_.percent(loss_)) return void(waiting.erase(next));
    if (taken == 0 && waiting.size() > 1 && loss_ != 0 && dice_.percent(10))
      std::swap(waiting[0], waiting[1 + dice_.below(waiting.size() - 1)]);
    event.arrivals.push_back(*next);
    if (repeat_ != 0) delivered_.emplace_back(event.node, *next);
  }

  bool deliver() {
    if (!delivered_.empty() && dice_.percent(repeat_)) {
      const auto& [node, message] =
          delivered_[delivered_.size() - 1 -
                     dice_.below(dice_.percent(50) ? delivered_.size()
                                                   : std::min<size_t>(delivered_.size(), 3))];
      narrator_.tell({Kind::Tick, node, soon(), seed(), {message}});
      return true;
    }
    open_.clear();
    for (size_t link = 0; link < is_cut_.size(); ++link) {
      std::deque<Received>& waiting = world_.link(link / size_, link % size_);
      if (is_cut_[link] && cuts_lose_) waiting.clear();
      if (!is_cut_[link] && !waiting.empty()) open_.push_back(link);
    }
    if (open_.empty()) return false;
    const size_t first = dice_.pick(open_);
    Event event = {Kind::Tick, static_cast<uint32_t>(first % size_), soon(), seed()};
    take_next(first, event);
    while (dice_.percent(15)) {
      if (const size_t other = dice_.pick(open_); other % size_ == event.node)
        take_next(other, event);
    }
    last_sender_ = first / size_;
    if (!event.arrivals.empty()) narrator_.tell(std::move(event));
    return true;
  }

  Dice& dice_;
  World world_;
  Narrator narrator_;
  const size_t size_;
  std::vector<Received> batch_, inputs_;
  size_t next_input_ = 0;
  // In percent, for each step. With `hurry_`, a timer fires though messages are on their way.
  size_t loss_, repeat_, partition_, crash_, hurry_, eagerness_;
  std::vector<bool> is_cut_;
  bool cuts_lose_ = true;  // Else the messages wait.
  uint32_t last_sender_ = 0;
  std::vector<size_t> open_;
  std::vector<std::pair<uint32_t, Received>> delivered_;
};

}  // namespace

Played explore(const Setting& setting, const std::vector<Received>& inputs, Dice& dice) {
  return Explorer(setting, inputs, dice).run();
}

Played replay(World& world, const Story& story) {
  Narrator narrator(world);
  for (const Event& event : story) {
    if (event.kind != Kind::Calm) {
      narrator.tell(event);
    } else if (narrator.goes_on()) {
      narrator.calm_down(event.seed);
      break;
    }
  }
  return narrator.finish();
}

}  // namespace hfc::simulation
