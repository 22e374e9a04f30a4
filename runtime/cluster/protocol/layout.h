// Numbers the instances of a program's parts. `main` is 0; one with nothing to run is left out.
#pragma once

#include <string>
#include <vector>

#include "hf/host/parts.h"

namespace hf::cluster {

// Consecutive instances.
struct InstanceRange {
  size_t first = 0, size = 1;

  bool has(size_t instance) const { return instance - first < size; }
};

class Layout {
 public:
  // A program without parts has only `main`.
  explicit Layout(const Definition& definition);

  const Definition& definition() const { return definition_; }
  const Wiring& wiring() const { return *definition_.wiring; }
  size_t size() const { return names_.size(); }
  // "PART/N"
  const std::string& name(size_t instance) const { return names_[instance]; }

  InstanceRange runners(size_t fragment) const { return runners_[fragment]; }
  // Those, and the others that keep shares of its stores.
  InstanceRange workers(size_t fragment) const { return workers_[fragment]; }
  // Those at the other end of a channel, for an instance at one end.
  InstanceRange senders(size_t channel, size_t receiver) const;
  InstanceRange receivers(size_t channel, size_t sender) const;

  // A buffer is sent once it holds this much.
  size_t batch_bytes = size_t{1} << 16;

 private:
  const Definition& definition_;
  std::vector<std::string> names_;
  std::vector<InstanceRange> runners_, workers_;
};

}  // namespace hf::cluster
