#include "cluster/protocol/exchange.h"

#include "hf/values/error.h"

namespace hf::cluster {

Exchange::Exchange(const Layout& layout, size_t self, Mailbox& mailbox)
    : layout_(layout),
      self_(self),
      mailbox_(mailbox),
      outgoing_(layout.size()),
      trickles_(layout.wiring().channels.size()) {}

void Exchange::begin(uint64_t step) {
  step_ = step;
  control_.erase(control_.begin(), control_.lower_bound({step, 0}));
  flights_.erase(flights_.begin(), flights_.lower_bound({step, 0, 0}));
  seen_.erase(seen_.begin(), seen_.lower_bound({step, 0, 0, 0}));
  trades_.erase(trades_.begin(), trades_.lower_bound({step, 0, 0}));
}

// A worker takes Stopped for a failure of its flow, and must not tell that to the others.
template <class Use>
auto Exchange::with_mailbox(const Use& use) {
  if (is_stopped_) throw Stopped();
  try {
    return use();
  } catch (const Stopped&) {
    is_stopped_ = true;
    throw;
  }
}

void Exchange::post(size_t to, Frame frame) {
  frame.sender = self_;
  frame.step = step_;
  if (to == self_) return accept(std::move(frame));
  append_frame(outgoing_[to], frame);
  if (outgoing_[to].size() < kPieceBytes / 2) return;
  with_mailbox([&] { mailbox_.send(to, outgoing_[to]); });
  outgoing_[to].clear();
}

void Exchange::send_posted() {
  for (size_t to = 0; to < outgoing_.size(); ++to) {
    if (!outgoing_[to].empty()) with_mailbox([&] { mailbox_.send(to, outgoing_[to]); });
    outgoing_[to].clear();
  }
}

void Exchange::flush() {
  send_posted();
  with_mailbox([&] { mailbox_.flush(); });
}

Frame Exchange::await_command() {
  while (!control_.contains({step_ + 1, 0})) receive();
  return control_.at({step_ + 1, 0});
}

Frame Exchange::await_report(size_t sender) {
  while (!control_.contains({step_, sender})) receive();
  return control_.at({step_, sender});
}

Exchange::Flight& Exchange::await_batch(size_t channel, size_t sender) {
  Flight& flight = flights_[{step_, channel, sender}];
  while (!flight.waiting.contains(flight.taken) && flight.total != flight.taken) receive();
  return flight;
}

void Exchange::post_trade(size_t fragment, size_t to, std::string_view bytes) {
  post(to, {.kind = FrameKind::Trade,
            .channel = static_cast<uint32_t>(fragment),
            .number = trades_[{step_, fragment, to}].sent++,
            .payload = std::string(bytes)});
}

std::string Exchange::await_trade(size_t fragment, size_t sender) {
  Trades& trades = trades_[{step_, fragment, sender}];
  while (!trades.waiting.contains(trades.taken)) receive();
  return std::move(trades.waiting.extract(trades.taken++).mapped());
}

void Exchange::receive() {
  send_posted();
  const std::string message = with_mailbox([&] { return mailbox_.receive(); });
  std::vector<Frame> frames;
  try {
    frames = parse_frames(message);
  } catch (const Error& error) {
    return mailbox_.reject(error.what());
  }
  for (const Frame& frame : frames) {
    if (!is_addressed_here(frame))
      return mailbox_.reject("a frame does not fit the program's wiring");
  }
  for (Frame& frame : frames) accept(std::move(frame));
}

bool Exchange::is_addressed_here(const Frame& frame) const {
  if (frame.sender >= layout_.size() || frame.sender == self_) return false;
  if (frame.kind == FrameKind::Report || frame.kind == FrameKind::Failure) return self_ == 0;
  if (frame.kind == FrameKind::Trade) {
    return frame.channel < layout_.wiring().fragments.size() &&
           layout_.workers(frame.channel).has(frame.sender) &&
           layout_.workers(frame.channel).has(self_);
  }
  if (frame.kind != FrameKind::Items && frame.kind != FrameKind::Seal) return frame.sender == 0;
  return frame.channel < trickles_.size() &&
         layout_.senders(frame.channel, self_).has(frame.sender) &&
         layout_.receivers(frame.channel, frame.sender).has(self_);
}

void Exchange::accept(Frame frame) {
  const uint64_t step = frame.step, number = frame.number;
  const uint32_t sender = frame.sender, channel = frame.channel;
  if (frame.kind == FrameKind::Failure) throw Error(frame.payload);
  if (step < step_) return;
  if (frame.kind == FrameKind::Trade) {
    Trades& trades = trades_[{step, channel, sender}];
    if (number >= trades.taken) trades.waiting.try_emplace(number, std::move(frame.payload));
    return;
  }
  if (frame.kind != FrameKind::Items && frame.kind != FrameKind::Seal) {
    control_.try_emplace({step, sender}, std::move(frame));
    return;
  }
  const Wiring::Channel& wire = layout_.wiring().channels[channel];
  if (wire.sealed) {
    Flight& flight = flights_[{step, channel, sender}];
    if (frame.kind == FrameKind::Seal) {
      flight.total = number;
      flight.ended = frame.flag;
    } else if (number >= flight.taken) {
      flight.waiting.try_emplace(number, std::move(frame));
    }
  } else if (frame.kind == FrameKind::Seal) {
    trickles_[channel].ended_in.try_emplace(sender, step);
  } else if (wire.metadata == Metadata::None ||
             seen_.insert({step, channel, sender, number}).second) {
    trickles_[channel].waiting.push_back(std::move(frame));
  }
}

void Exchange::save(std::string& out) const {
  io::put_bits(out, step_);
  for (const Trickle& trickle : trickles_) {
    std::string waiting;
    for (const Frame& frame : trickle.waiting) append_frame(waiting, frame);
    io::put_bits(out, waiting.size());
    out += waiting;
    io::put_bits(out, trickle.ended_in.size());
    for (const auto& [sender, step] : trickle.ended_in) {
      io::put_bits(out, sender);
      io::put_bits(out, step);
    }
  }
}

void Exchange::restore(io::ByteReader& in) {
  step_ = in.bits();
  for (Trickle& trickle : trickles_) {
    trickle = {};
    for (Frame& frame : parse_frames(in.take(in.bits())))
      trickle.waiting.push_back(std::move(frame));
    for (uint64_t count = in.bits(); count > 0; --count) {
      const uint32_t sender = in.bits();
      trickle.ended_in[sender] = in.bits();
    }
  }
}

}  // namespace hf::cluster
