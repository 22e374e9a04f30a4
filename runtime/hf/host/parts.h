// The contract between a program that has parts and the cluster library.
//
// The compiler cuts such a program into fragments, each a Flow, joined by channels. A channel goes
// from an earlier fragment to a later one, so running them in order completes a tick.
#pragma once

#include <span>

#include "hf/host/flow.h"
#include "hf/values/generic.h"

namespace hf {

// Which of a channel's receivers gets an item.
enum class Route : uint8_t {
  Gather,  // There is only one.
  Deal,    // Any; runs of items go to each in turn.
  ByKey,   // The one that a hash of the item's key picks.
  Stay,    // The instance that sent it.
};

// What a receiver uses to make up for a network that repeats and reorders.
enum class Metadata : uint8_t {
  None,       // Repeats and order do not matter to it.
  Numbers,    // Each sender numbers its batches.
  Positions,  // Each batch also says where in a common source it comes from.
};

// A fragment's end of a channel: one buffer for each receiver that it can choose.
class Outbox {
 public:
  struct Buffer {
    Bytes bytes;
    size_t count = 0;
  };

  virtual ~Outbox() = default;
  virtual void send(Buffer& full) = 0;
  // Ends the tick's items. `ended`: whether everything upstream has ended.
  virtual void seal(bool ended) = 0;

  std::span<Buffer> buffers;
  size_t full_at = 0;  // In bytes.
};

// The only kind of host that a fragment is made with.
class PartHost : public Host {
 public:
  virtual Source& inlet(size_t channel) = 0;
  virtual Outbox& outlet(size_t channel) = 0;
};

template <class Fragment>
Flow* make_fragment(PartHost& host) {
  return new Fragment(host);
}

struct Wiring {
  struct Part {
    const char* name;
    uint32_t instances;
  };
  struct Fragment {
    uint32_t part;
    bool sharded;  // If not, it runs only on the part's instance 0.
    Flow* (*make)(PartHost&);
    // Whether the part's other instances are workers for instance 0, with shares of its stores.
    bool teamed = false;
  };
  struct Channel {
    uint32_t from, to;  // Fragments.
    Route route;
    Metadata metadata;
    bool sealed;
    const char* producer;  // Operators and their places, for people.
    const char* consumer;
  };

  const char* identity;         // Equal for two programs only if their nodes can work together.
  std::span<const Part> parts;  // The first is `main`.
  std::span<const Fragment> fragments;
  std::span<const Channel> channels;
};

// On a Δ± channel each item is followed by its weight.
template <class T>
class Outlet {
 public:
  Outlet(Host& host, size_t channel) : out_(static_cast<PartHost&>(host).outlet(channel)) {}

  template <class... Weight>
  void write(const T& item, Weight... weight) {
    put(out_.buffers[0], item, weight...);
  }

  template <class Key, class... Weight>
  void write_by(const Key& key, const T& item, Weight... weight) {
    // Mixed again, or all the keys of an instance would crowd one end of its tables.
    const u64 bits = mix(1, mix(1, hf::hash(key))) >> 32;
    put(out_.buffers[bits * out_.buffers.size() >> 32], item, weight...);
  }

  void seal(bool ended) { out_.seal(ended); }

 private:
  template <class... Weight>
  void put(Outbox::Buffer& buffer, const T& item, Weight... weight) {
    hf::encode(buffer.bytes, item);
    (buffer.bytes.put(weight), ...);
    ++buffer.count;
    if (buffer.bytes.size() >= out_.full_at) out_.send(buffer);
  }

  Outbox& out_;
};

// Decoding checks the bytes, which come from the network.
template <class T, bool Weighed>
class Inlet {
 public:
  Inlet(Host& host, size_t channel) : source_(static_cast<PartHost&>(host).inlet(channel)) {}

  template <class Take>
  void read(const Take& take) {
    for (Source::Chunk chunk; (chunk = source_.next()).count > 0;) {
      Reader in(chunk.bytes);
      for (size_t i = 0; i < chunk.count; ++i) {
        const T item = decoded<T>(in);
        if constexpr (Weighed) {
          take(item, in.get<i64>());
        } else {
          take(item);
        }
      }
      if (!in.done()) fail_decoding("a batch is longer than its items");
    }
  }

  // Only after read().
  bool ended() { return source_.ended(); }

 private:
  Source& source_;
};

}  // namespace hf
