#include "cluster/protocol/whole_job.h"

#include <algorithm>
#include <deque>
#include <stdexcept>

#include "hf/checkpoint/state.h"
#include "hf/state/stores.h"
#include "hf/threads/pool.h"

namespace hf::cluster {

struct WholeJob::Member final : Mailbox {
  Member(WholeJob& job, size_t self, Host& host)
      : job(job), exchange(job.layout_, self, *this), instance(exchange, host) {}

  void send(size_t to, std::string_view message) override {
    const std::lock_guard lock(job.mutex_);
    job.members_[to]->inbox.emplace_back(message);
    job.has_news_.notify_all();
  }
  void flush() override {}
  std::string receive() override {
    std::unique_lock lock(job.mutex_);
    job.has_news_.wait(lock, [&] { return !inbox.empty() || !job.is_team_at_work_; });
    if (inbox.empty() && job.has_team_failed_) throw Stopped();
    if (inbox.empty()) throw std::logic_error("an instance waits for what nobody has sent");
    std::string message = std::move(inbox.front());
    inbox.pop_front();
    return message;
  }
  void reject(const std::string& cause) override { throw std::logic_error(cause); }

  void run(size_t fragment) {
    if (Flow* const flow = instance.fragment(fragment)) flow->run_tick();
    exchange.send_posted();
  }

  WholeJob& job;
  std::deque<std::string> inbox;
  Exchange exchange;
  Instance instance;
};

WholeJob::WholeJob(const Layout& layout, Host& host) : layout_(layout) {
  for (size_t i = 0; i < layout.size(); ++i)
    members_.push_back(std::make_unique<Member>(*this, i, host));
}

WholeJob::~WholeJob() = default;

// Channels lead to later fragments, so all that a fragment waits for has been sent.
void WholeJob::run_tick() {
  for (const auto& member : members_) member->exchange.begin(member->exchange.step() + 1);
  for (size_t i = 0; i < layout_.wiring().fragments.size(); ++i) {
    if (layout_.wiring().fragments[i].teamed) {
      run_team(i);
    } else {
      for (const auto& member : members_) member->run(i);
    }
  }
}

// Its workers wait for each other, so each needs a thread. If the leader fails, the rest stop.
void WholeJob::run_team(size_t fragment) {
  const InstanceRange team = layout_.workers(fragment);
  is_team_at_work_ = true;
  ThreadPool(team.size).run(team.size, [&](size_t worker) {
    try {
      members_[team.first + worker]->run(fragment);
    } catch (const Stopped&) {
      return;
    } catch (...) {
      const std::lock_guard lock(mutex_);
      is_team_at_work_ = false;
      has_team_failed_ = true;
      has_news_.notify_all();
      throw;
    }
  });
  is_team_at_work_ = false;
}

bool WholeJob::has_deferred() const {
  return std::ranges::any_of(members_,
                             [](const auto& member) { return member->instance.has_deferred(); });
}

void WholeJob::checkpoint(Stores& stores) {
  for (const auto& member : members_) {
    for (size_t i = 0; i < layout_.wiring().fragments.size(); ++i) {
      if (Flow* const fragment = member->instance.fragment(i)) fragment->checkpoint(stores);
    }
  }
}

std::string WholeJob::state_of(size_t instance, const checkpoint::Checkpoint& whole) {
  // As the conductor of roles.cpp saves itself.
  struct Main final : Flow {
    explicit Main(WholeJob& job) : job(job) {}
    void run_tick() override {}
    bool has_deferred() const override { return job.has_deferred(); }
    void checkpoint(Stores& stores) override {
      bool needs_tick = has_deferred();
      stores.add(kNeedsTickStore, kNeedsTickStore, needs_tick);
      job.members_[0]->instance.checkpoint(stores);
    }
    WholeJob& job;
  } main(*this);
  return instance == 0 ? checkpoint::save_to_bytes(main, whole.header, whole.host)
                       : checkpoint::save_to_bytes(members_[instance]->instance);
}

void WholeJob::join_states(size_t instances, const std::function<std::string(size_t)>& state_of,
                           const checkpoint::Writer::Output& output) {
  std::optional<checkpoint::Writer> writer;
  std::map<std::string, size_t> copies;
  for (size_t i = 0; i < instances; ++i) {
    const std::string bytes = state_of(i);
    const std::optional<checkpoint::Checkpoint> state = checkpoint::parse(bytes, "");
    if (!state || state->cut_short || state->format1)
      throw Error("error: the checkpoint of instance " + std::to_string(i) + " is damaged");
    if (!writer) writer.emplace(output, state->header).begin_layer(state->host);
    for (auto [identity, section] : state->sections) {
      if (identity == kChannelsStore || identity == kNeedsTickStore) continue;
      std::string numbered(identity.substr(0, identity.find('#')));
      if (const size_t copy = ++copies[numbered]; copy > 1) numbered += "#" + std::to_string(copy);
      section.identity = numbered;
      writer->begin_section(section);
      writer->end_section(section.hints);
    }
  }
  if (writer) writer->end_layer();
}

}  // namespace hf::cluster
