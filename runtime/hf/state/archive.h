// Moves state to a checkpoint or back. One function per structure serves both directions.
//
// Plain data travels as it lies in memory, values in their encoding, and a class through its own
// `archive(Archive&)`.
#pragma once

#include "hf/host/flow.h"
#include "hf/values/generic.h"

namespace hf {

class Archive {
 public:
  explicit Archive(ByteSink& sink) : sink_(&sink), in_({}) {}
  explicit Archive(std::string_view stored) : in_(stored) {}

  bool loading() const { return sink_ == nullptr; }
  void raw(void* data, size_t bytes);
  // Moves the length of a sequence, and gives it. Throws if that many items cannot follow.
  size_t length(size_t current, size_t least_item_bytes);
  // Throws if stored bytes are left over.
  void finish() const;

  template <class... Ts>
  void operator()(Ts&... parts) {
    (move(parts), ...);
  }

 private:
  template <class T>
  void move(T& part) {
    if constexpr (std::is_empty_v<T>) {
      return;
    } else if constexpr (requires { part.archive(*this); }) {
      part.archive(*this);
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      raw(&part, sizeof part);
    } else if constexpr (!requires { part.decode(in_); }) {
      part.fields(*this);
    } else if (loading()) {
      part.decode(in_);
    } else {
      scratch_.clear();
      part.encode(scratch_);
      sink_->write(scratch_.view());
    }
  }

  ByteSink* sink_ = nullptr;
  Reader in_;
  Bytes scratch_;
};

}  // namespace hf
