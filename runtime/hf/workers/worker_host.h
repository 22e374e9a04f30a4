// The host of one worker's flow. The leader's stands for the real one. The others only compute, so
// they get no items but those that are dealt to them, and their warnings wait for the leader.
#pragma once

#include <deque>
#include <utility>

#include "hf/connectors/chunk_encoder.h"
#include "hf/host/parts.h"
#include "hf/host/stretches.h"

namespace hf {

class DealtSource final : public Source {
 public:
  // Only the leader has a source of its `own`.
  DealtSource(Source* own, const Shape& item) : own_(own), encoder_(item) {}

  Chunk next_in_any_form() override {
    if (takes_stretch) {
      const Chunk chunk = stretches == nullptr ? Chunk{} : stretches->next(stretch);
      items_of_stretch += chunk.count;
      return chunk;
    }
    if (own_ == nullptr || (awaits_stretches && (stretches = own_->stretches(in_order)) != nullptr))
      return {};
    return own_->next_in_any_form();
  }
  Chunk next() override { return encoder_(next_in_any_form()); }
  bool ended() override { return own_ != nullptr && own_->ended(); }
  void count_dealt(uint64_t items) override { own_->count_dealt(items); }

  // If it awaits them, its own items seem to end where the rest can be dealt out.
  bool awaits_stretches = false, takes_stretch = false, in_order = false;
  Stretches* stretches = nullptr;
  size_t stretch = 0;
  uint64_t items_of_stretch = 0;

 private:
  Source* own_;
  host::ChunkEncoder encoder_;
};

class WorkerHost final : public PartHost, Sink, Timer, Outbox {
 public:
  struct Warning {
    std::string site, message;
  };

  // Threads may share `real`, so all but the leader only read from it.
  WorkerHost(const Definition& definition, Host& real, Worker& worker, bool leads)
      : real_(real), worker_(worker), leads_(leads) {
    for (size_t i = 0; i < definition.inputs.size(); ++i)
      sources_.emplace_back(leads ? &real.input(i) : nullptr, definition.inputs[i].shape);
  }

  DealtSource& input(size_t index) override { return sources_[index]; }
  Sink& output(size_t index) override {
    return leads_ || is_written_apart(index) ? real_.output(index) : *this;
  }
  // Only a fragment asks for these two, and its host is a PartHost.
  Source& inlet(size_t channel) override {
    return leads_ ? static_cast<PartHost&>(real_).inlet(channel) : no_items_;
  }
  Outbox& outlet(size_t channel) override {
    return leads_ ? static_cast<PartHost&>(real_).outlet(channel) : *this;
  }
  std::optional<std::string_view> param(size_t index) override { return real_.param(index); }
  Timer& add_timer(int64_t interval, const char* site) override {
    return leads_ ? real_.add_timer(interval, site) : *this;
  }
  int64_t tick() const override { return real_.tick(); }
  int64_t now() override { return leads_ ? real_.now() : 0; }
  double random() override { return leads_ ? real_.random() : 0; }
  void print(std::string_view line) override {
    if (leads_) real_.print(line);
  }
  void warn(const char* site, std::string_view message) override {
    if (leads_ && !holds_warnings) return real_.warn(site, message);
    warnings.push_back({site, std::string(message)});
  }
  uint64_t max_rounds() const override { return real_.max_rounds(); }
  bool wants_stats() const override { return real_.wants_stats(); }
  ThreadPool* threads() override { return leads_ ? real_.threads() : nullptr; }
  Worker* worker() override { return &worker_; }
  bool is_written_apart(size_t output) const override { return real_.is_written_apart(output); }
  int64_t restarts() const override { return real_.restarts(); }
  void wake_at(int64_t time) override {
    if (leads_) real_.wake_at(time);
  }
  void reject(std::string_view error, std::string_view item) override {
    leads_ ? real_.reject(error, item) : Host::reject(error, item);
  }

  bool holds_warnings = false;
  std::vector<Warning> warnings;

 private:
  void write(std::string_view /*items*/, size_t /*count*/) override {}
  std::optional<int64_t> take() override { return {}; }
  bool ended() override { return false; }
  void send(Buffer& /*full*/) override {}
  void seal(bool /*ended*/) override {}

  Host& real_;
  Worker& worker_;
  const bool leads_;
  std::deque<DealtSource> sources_;
  DealtSource no_items_{nullptr, shape_of<Unit>()};
};

}  // namespace hf
