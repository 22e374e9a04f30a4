#include "cluster/protocol/instance.h"

#include <algorithm>

#include "cluster/protocol/teamed_fragment.h"
#include "hf/state/stores.h"

namespace hf::cluster {

// Merges the senders in an order that timing cannot change: by position, or one after another.
class Instance::SealedInlet final : public Source {
 public:
  SealedInlet(Instance& owner, size_t channel)
      : owner_(owner),
        channel_(channel),
        senders_(owner.exchange_.layout().senders(channel, owner.exchange_.self())),
        by_position_(owner.exchange_.layout().wiring().channels[channel].metadata ==
                     Metadata::Positions) {}

  Chunk next() override {
    const auto position = [](Exchange::Flight& flight) {
      return flight.waiting.at(flight.taken).position;
    };
    Exchange::Flight* earliest = nullptr;
    ended_ = true;
    for (size_t i = 0; i < senders_.size && (by_position_ || !earliest); ++i) {
      Exchange::Flight& flight = owner_.exchange_.await_batch(channel_, senders_.first + i);
      ended_ &= flight.ended;
      if (flight.total == flight.taken) continue;
      if (!earliest || position(flight) < position(*earliest)) earliest = &flight;
    }
    if (!earliest) return {};
    batch_ = std::move(earliest->waiting.extract(earliest->taken++).mapped());
    owner_.move_to(batch_.position);
    return {batch_.payload, batch_.count};
  }
  bool ended() override { return ended_; }

 private:
  Instance& owner_;
  const size_t channel_;
  const InstanceRange senders_;
  const bool by_position_;
  Frame batch_;
  bool ended_ = false;
};

// Gives what has arrived. Whatever was sent in an earlier step has.
class Instance::UnsealedInlet final : public Source {
 public:
  UnsealedInlet(Exchange& exchange, size_t channel)
      : exchange_(exchange),
        trickle_(exchange.trickle(channel)),
        senders_(exchange.layout().senders(channel, exchange.self())) {}

  Chunk next() override {
    if (trickle_.waiting.empty()) return {};
    batch_ = std::move(trickle_.waiting.front());
    trickle_.waiting.pop_front();
    return {batch_.payload, batch_.count};
  }
  bool ended() override {
    const auto earlier = [&](const auto& end) { return end.second < exchange_.step(); };
    return trickle_.ended_in.size() == senders_.size &&
           std::all_of(trickle_.ended_in.begin(), trickle_.ended_in.end(), earlier);
  }

 private:
  Exchange& exchange_;
  Exchange::Trickle& trickle_;
  const InstanceRange senders_;
  Frame batch_;
};

class Instance::ChannelOutlet final : public Outbox {
 public:
  ChannelOutlet(Instance& owner, size_t channel)
      : owner_(owner),
        exchange_(owner.exchange_),
        channel_(channel),
        wire_(exchange_.layout().wiring().channels[channel]),
        receivers_(exchange_.layout().receivers(channel, exchange_.self())),
        inherits_(wire_.metadata == Metadata::Positions &&
                  exchange_.layout().wiring().fragments[wire_.from].sharded),
        buffers_(wire_.route == Route::ByKey ? receivers_.size : 1),
        sent_(receivers_.size) {
    buffers = buffers_;
    full_at = exchange_.layout().batch_bytes;
  }

  void send(Buffer& buffer) override {
    const uint64_t position = inherits_ ? owner_.position_ : batches_++;
    // Turning with the step and the sender, so that small ticks do not all go to one instance.
    const uint64_t turn = position + exchange_.step() + (inherits_ ? 0 : exchange_.self());
    const size_t to =
        wire_.route == Route::ByKey ? &buffer - buffers_.data() : turn % receivers_.size;
    exchange_.post(receivers_.first + to, {.kind = FrameKind::Items,
                                           .channel = channel_,
                                           .number = sent_[to]++,
                                           .position = position,
                                           .count = std::exchange(buffer.count, 0),
                                           .payload = std::string(buffer.bytes.view())});
    buffer.bytes.clear();
    owner_.sent_unsealed_ |= !wire_.sealed;
  }

  void seal(bool ended) override {
    send_rest();
    // An unsealed channel says only, and once, that it has ended.
    const bool tells_end = !wire_.sealed && ended &&
                           exchange_.layout().definition().waits_for_end &&
                           !std::exchange(end_told, true);
    for (size_t to = 0; to < receivers_.size; ++to) {
      const uint64_t total = std::exchange(sent_[to], 0);
      if (wire_.sealed || tells_end)
        exchange_.post(
            receivers_.first + to,
            {.kind = FrameKind::Seal, .flag = ended, .channel = channel_, .number = total});
    }
    batches_ = 0;
    owner_.sent_unsealed_ |= tells_end;
  }

  void leave_position() {
    if (inherits_) send_rest();
  }

  bool end_told = false;

 private:
  void send_rest() {
    for (Buffer& buffer : buffers_) {
      if (buffer.count > 0) send(buffer);
    }
  }

  Instance& owner_;
  Exchange& exchange_;
  const uint32_t channel_;
  const Wiring::Channel& wire_;
  const InstanceRange receivers_;
  const bool inherits_;  // Whether its items take the position of those that they were made from.
  std::vector<Buffer> buffers_;
  std::vector<uint64_t> sent_;  // In this step, by receiver.
  uint64_t batches_ = 0;
};

Instance::Instance(Exchange& exchange, Host& outside) : exchange_(exchange), outside_(outside) {
  const Layout& layout = exchange.layout();
  for (size_t i = 0; i < layout.wiring().fragments.size(); ++i) {
    const Wiring::Fragment& fragment = layout.wiring().fragments[i];
    if (!layout.workers(i).has(exchange.self())) continue;
    is_in_team_ |= fragment.teamed;
    fragments_.push_back(fragment.teamed ? make_teamed_fragment(i, exchange, *this)
                                         : std::unique_ptr<Flow>(fragment.make(*this)));
  }
}

Instance::~Instance() = default;

Flow* Instance::fragment(size_t index) {
  const auto runs = [&](size_t i) { return exchange_.layout().workers(i).has(exchange_.self()); };
  size_t before = 0;
  for (size_t i = 0; i < index; ++i) before += runs(i) ? 1 : 0;
  return runs(index) ? fragments_[before].get() : nullptr;
}

Source& Instance::inlet(size_t channel) {
  if (exchange_.layout().wiring().channels[channel].sealed)
    return *inlets_.emplace_back(std::make_unique<SealedInlet>(*this, channel));
  return *inlets_.emplace_back(std::make_unique<UnsealedInlet>(exchange_, channel));
}

Outbox& Instance::outlet(size_t channel) {
  return *outlets_.emplace_back(std::make_unique<ChannelOutlet>(*this, channel));
}

void Instance::move_to(uint64_t position) {
  for (const auto& each : outlets_) each->leave_position();
  position_ = position;
}

void Instance::run_tick() {
  sent_unsealed_ = false;
  position_ = 0;
  for (const auto& fragment : fragments_) {
    // The last one's frames go with the report.
    if (fragment != fragments_.front()) exchange_.send_posted();
    fragment->run_tick();
  }
  // With no seal to count them, it is by being in the log that they are known to come before the
  // next step's command.
  if (sent_unsealed_) exchange_.flush();
}

bool Instance::has_deferred() const {
  return sent_unsealed_ || std::any_of(fragments_.begin(), fragments_.end(),
                                       [](const auto& flow) { return flow->has_deferred(); });
}

void Instance::finish() {
  for (const auto& fragment : fragments_) fragment->finish();
}

std::vector<OperatorStats> Instance::stats() const {
  std::vector<OperatorStats> all;
  for (const auto& fragment : fragments_) {
    for (OperatorStats& line : fragment->stats()) {
      line.name += " on " + exchange_.layout().name(exchange_.self());
      all.push_back(std::move(line));
    }
  }
  return all;
}

void Instance::checkpoint(Stores& stores) {
  std::string channels;
  exchange_.save(channels);
  for (const auto& each : outlets_) io::put_bits(channels, each->end_told, 1);
  stores.select(kChannelsStore, kChannelsStore);
  stores.bytes("", channels);
  if (stores.loading()) {
    io::ByteReader in(channels);
    exchange_.restore(in);
    for (const auto& each : outlets_) each->end_told = in.bits(1) != 0;
  }
  for (const auto& fragment : fragments_) fragment->checkpoint(stores);
}

}  // namespace hf::cluster
