#include "hf/skew/scattering.h"

#include <vector>

namespace hf {

Scatterer::Scatterer(Host& host, u32 number, Tuning tuning)
    : tuning_(tuning),
      transit_(host, number, /*in_order=*/false),
      hot_{{tuning.parts_for_hot_key, tuning.sampling},
           {tuning.parts_for_hot_key, tuning.sampling}} {}

Scatterer::~Scatterer() = default;

void Scatterer::restart_sampling() {
  for (HotKeys& side : hot_) side.restart();
  samples_ = 0;
}

size_t Scatterer::choose_sample(int side, size_t rows) {
  return hot_[side].count(rows) ? (mix(++samples_, 0) >> 32) % rows : rows;
}

bool Scatterer::sample(int side, u64 key) {
  hot_[side].sample(key);
  return hot_[side].has(key);
}

Bytes& Scatterer::post(size_t worker, Message message, int side) {
  Bytes& out = transit_.add_row_quietly(worker);
  pack(out, message, static_cast<u8>(side));
  return out;
}

// The hint has a number for each byte.
void Scatterer::checkpoint_keys(Stores& stores, int side, std::string_view keys) {
  Bytes& waiting = to_restore_[side];
  std::vector<u32> numbers;
  for (const char byte : waiting.empty() ? keys : waiting.view())
    numbers.push_back(static_cast<u8>(byte));
  for (const u32 number : stores.hint({numbers.data(), numbers.size()}))
    waiting.put(static_cast<u8>(number));
}

}  // namespace hf
