// What the transfer rules need to know about each operator's closures and types. None of it
// depends on timing, so it is worked out once, before the fixpoint.
#pragma once

#include <optional>
#include <vector>

#include "compiler/analysis/closures/trend.h"
#include "compiler/analysis/exclusive.h"
#include "compiler/analysis/purity.h"
#include "compiler/analysis/verdicts/horizons.h"
#include "compiler/analysis/verdicts/partials.h"

namespace hfc {

struct Movement {
  Trend trend = {};            // How one tick's items differ from their later versions.
  bool keeps_presence = true;  // Its operator still gives an item once the inputs have risen.
  bool only_lattices = true;   // The trend moves nothing else.
};

struct EdgeTraits {
  Movement lattices = {};  // What kCover goes by.
  Movement plain = {};     // What kPlainCover goes by.
  bool has_lattices = false;
  Exclusive exclusive = Exclusive::No;
};

// A persist() spelled out: a union() whose output comes back to it through defer_tick_lazy().
struct Carry {
  size_t port;
  bool distinct;  // There is a unique() on the way.
};

class Summaries {
 public:
  Summaries(const Program& program, const Graph& graph);

  const Program& program() const { return program_; }
  const Graph& graph() const { return graph_; }
  const Horizons& horizons() const { return horizons_; }
  const RowKeys& keys() const { return keys_; }
  const Partials& partials() const { return partials_; }
  const EdgeTraits& operator[](Edge edge) const { return edges_[edge]; }
  Varies varies(NodeId node) const { return varies_[node]; }
  std::optional<Carry> carry(NodeId node) const;
  bool sees_whole_groups(NodeId node) const { return whole_groups_[node]; }
  // Proved or assumed.
  Laws laws(NodeId node) const { return laws_[node]; }

 private:
  void find_trends(Movement EdgeTraits::*which, Follows follows);

  const Program& program_;
  const Graph& graph_;
  Horizons horizons_;
  RowKeys keys_;
  Partials partials_;
  EdgeMap<EdgeTraits> edges_;
  NodeMap<Varies> varies_;
  NodeMap<Laws> laws_;
  NodeMap<bool> whole_groups_;
};

// Whether a stateless operator hands on the difference that ends each item, and lets nothing else
// depend on it.
bool keeps_differences(const Program& program, const Node& node);

}  // namespace hfc
