#include "hf/program/lanes.h"

#include <utility>

#include "hf/connectors/chunk_encoder.h"

namespace hf::host {
namespace {

// The copy's host, and the source of each of its inputs. What runs in a lane is pure, so the rest
// of a host is needed only to make the copy.
class FlowLane final : public io::Lane, Host, Source, Timer {
 public:
  FlowLane(const Definition& definition, size_t input, Flow& flow, Host& host)
      : input_(input),
        flow_(flow),
        host_(host),
        encoder_(definition.inputs[input].shape),
        copy_(definition.make(*this)) {}

  void take(const io::Block& block) override {
    waiting_ = {block.bytes, block.count, block.cells};
    rows_ += block.count;
    copy_->run_lane(input_);
  }
  bool hand_in() override {
    constexpr size_t kRowsPerGroup = 3;
    return flow_.adopt_lane(input_, *copy_) * kRowsPerGroup <= std::exchange(rows_, 0);
  }

 private:
  Chunk next_in_any_form() override { return std::exchange(waiting_, {}); }
  Chunk next() override { return encoder_(next_in_any_form()); }
  bool ended() override { return false; }
  std::optional<int64_t> take() override { return {}; }

  Source& input(size_t) override { return *this; }
  Sink& output(size_t index) override { return host_.output(index); }
  std::optional<std::string_view> param(size_t index) override { return host_.param(index); }
  Timer& add_timer(int64_t, const char*) override { return *this; }
  int64_t tick() const override { return 0; }
  int64_t now() override { return 0; }
  double random() override { return 0; }
  void print(std::string_view) override {}
  void warn(const char*, std::string_view) override {}
  uint64_t max_rounds() const override { return 0; }
  bool wants_stats() const override { return false; }
  Threads threads() override { return {host_.threads().workers, true}; }

  size_t input_;
  Flow& flow_;
  Host& host_;
  ChunkEncoder encoder_;
  Chunk waiting_;
  size_t rows_ = 0;
  std::unique_ptr<Flow> copy_;
};

}  // namespace

io::LaneMaker lanes_for(const Definition& definition, size_t input, Flow& flow, Host& host) {
  return [&, input] { return std::make_unique<FlowLane>(definition, input, flow, host); };
}

}  // namespace hf::host
