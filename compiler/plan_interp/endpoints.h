// Where a plan's rows enter and leave.
#pragma once

#include <llvm/ADT/STLExtras.h>

#include <string>

#include "compiler/interp/encoding.h"
#include "compiler/plan_interp/structure.h"

namespace hfc::plan_interp {

class Endpoint {
 public:
  Endpoint(Context& context, const plan::Endpoint& endpoint)
      : host_(context.host), types_(context.program.types), endpoint_(endpoint) {
    if (endpoint.kind != plan::EndpointKind::Timer) return;
    timer_ = &host_.add_timer(context.evaluator.call(endpoint.interval).i64(),
                              context.site(endpoint.origin));
  }

  void read(llvm::function_ref<void(const Value&)> take) {
    if (timer_ != nullptr) {
      while (const std::optional<int64_t> time = timer_->take()) take(Value::integer(*time));
      return;
    }
    hf::Source& source = host_.input(endpoint_.index);
    for (hf::Source::Chunk chunk = source.next(); chunk.count != 0; chunk = source.next()) {
      for (size_t i = 0; i < chunk.count; ++i)
        take(interp::decode(types_, endpoint_.row, chunk.bytes));
    }
  }
  bool ended() const {
    return timer_ != nullptr ? timer_->ended() : host_.input(endpoint_.index).ended();
  }

  void write(const Value& item) {
    written_ += interp::encode(types_, endpoint_.row, item);
    ++count_;
  }
  // Only a tick that succeeds writes anything.
  void end_tick() {
    if (count_ != 0) host_.output(endpoint_.index).write(written_, std::exchange(count_, 0));
    written_.clear();
  }

 private:
  hf::Host& host_;
  const Types& types_;
  const plan::Endpoint& endpoint_;
  hf::Timer* timer_ = nullptr;
  std::string written_;
  size_t count_ = 0;
};

}  // namespace hfc::plan_interp
