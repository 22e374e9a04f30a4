#include "hf/workers/team.h"

#include <algorithm>
#include <set>

#include "hf/workers/shares.h"

namespace hf {

// The leader reads alone where the input cannot be cut into stretches, such as at its start and
// end.
void Team::deal(u32 stage, size_t input) {
  DealtSource& source = leader().host().input(input);
  source.awaits_stretches = true;
  source.in_order = leader().keeps_order();
  for (;;) {
    source.stretches = nullptr;
    perform({Order::Kind::Run, stage});
    Stretches* stretches = source.stretches;
    if (stretches == nullptr) return;
    for (; stretches != nullptr; stretches = host_.input(input).stretches(source.in_order)) {
      const std::string place = stretches->cut(size());
      perform_on({Order::Kind::Deal, stage, static_cast<i64>(input)}, *stretches, place);
      stretches->pass_over(leader().dealt());
      source.count_dealt(leader().dealt().is_uncounted ? ask_dealt_items(input)
                                                       : leader().dealt().items);
    }
  }
}

uint64_t Team::ask_dealt_items(size_t input) {
  uint64_t items = 0;
  for (const Bytes& answer : ask({Order::Kind::Dealt, 0, static_cast<i64>(input)}))
    items += Reader(answer.view()).get<uint64_t>();
  return items;
}

i64 Team::least(u32 stage) {
  i64 found = INT64_MAX;
  for (const Bytes& answer : ask({Order::Kind::Least, stage}))
    found = std::min(found, Reader(answer.view()).get<i64>());
  return found;
}

void Team::checkpoint_shares(Stages& stages, u32 store, Stores& stores) {
  move_all_shares(*this, stages, store, stores);
}

// A warning comes with an example, and one worker's is enough.
void Team::finish() {
  if (!leader().has_stages()) return leader().flow().finish();
  std::set<std::string> earlier_sites;
  for (const Bytes& answer : ask({Order::Kind::Finish})) {
    std::set<std::string> sites;
    for (Reader in(answer.view()); !in.done();) {
      const std::string& site = *sites.emplace(take_sized(in)).first;
      const std::string_view message = take_sized(in);
      if (!earlier_sites.contains(site)) host_.warn(site.c_str(), message);
    }
    earlier_sites.merge(sites);
  }
}

std::vector<OperatorStats> Team::stats() const {
  std::vector<OperatorStats> all = leader().flow().stats();
  if (!leader().has_stages()) return all;
  for (const Bytes& answer : leader().team().ask({Order::Kind::Stats})) {
    for (Reader in(answer.view()); !in.done();) {
      OperatorStats unknown;
      const auto found = std::ranges::find(all, in.get<u64>(), &OperatorStats::index);
      OperatorStats& sum = found == all.end() ? unknown : *found;
      for (u64* const count : {&sum.items, &sum.state_bytes, &sum.nanos}) *count += in.get<u64>();
    }
  }
  return all;
}

}  // namespace hf
