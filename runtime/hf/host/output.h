// An output as generated code sees it. Items are encoded, and handed to the host in runs.
#pragma once

#include "hf/host/flow.h"
#include "hf/values/generic.h"

namespace hf {

template <class T>
class Output {
 public:
  Output(Host& host, size_t index) : sink_(host.output(index)) {}

  void write(const T& item) {
    hf::encode(bytes_, item);
    if (++count_ == kMostItems || bytes_.view().size() >= kMostBytes) flush();
  }

  // Call at the end of each tick.
  void flush() {
    if (count_ == 0) return;
    sink_.write(bytes_.view(), count_);
    bytes_.clear();
    count_ = 0;
  }

 private:
  static constexpr size_t kMostItems = 1024, kMostBytes = 1 << 15;

  Sink& sink_;
  Bytes bytes_;
  size_t count_ = 0;
};

}  // namespace hf
