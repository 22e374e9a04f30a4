#include "cluster/protocol/layout.h"

#include <algorithm>

namespace hf::cluster {

Layout::Layout(const Definition& definition) : definition_(definition), names_{"main/0"} {
  if (!definition.wiring) return;
  std::vector<InstanceRange> teams(wiring().parts.size(), InstanceRange{0, 0});
  for (const Wiring::Fragment& fragment : wiring().fragments) {
    size_t& size = teams[fragment.part].size;
    const bool is_wide = fragment.sharded || fragment.teamed;
    size = std::max<size_t>(size, is_wide ? wiring().parts[fragment.part].instances : 1);
  }
  for (size_t part = 1; part < teams.size(); ++part) {
    teams[part].first = names_.size();
    for (size_t i = 0; i < teams[part].size; ++i)
      names_.push_back(wiring().parts[part].name + ("/" + std::to_string(i)));
  }
  for (const Wiring::Fragment& fragment : wiring().fragments) {
    const InstanceRange team = teams[fragment.part];
    runners_.push_back({team.first, fragment.sharded ? team.size : 1});
    workers_.push_back(fragment.teamed ? team : runners_.back());
  }
}

InstanceRange Layout::senders(size_t channel, size_t receiver) const {
  const Wiring::Channel& wire = wiring().channels[channel];
  return wire.route == Route::Stay ? InstanceRange{receiver} : runners(wire.from);
}

InstanceRange Layout::receivers(size_t channel, size_t sender) const {
  const Wiring::Channel& wire = wiring().channels[channel];
  return wire.route == Route::Stay ? InstanceRange{sender} : runners(wire.to);
}

}  // namespace hf::cluster
