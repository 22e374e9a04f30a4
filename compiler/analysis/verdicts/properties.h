// The fixpoint of the transfer rules over a program as written, and the verdicts read off it.
#pragma once

#include <string_view>
#include <vector>

#include "compiler/analysis/verdicts/transfer.h"

namespace hfc {

// Outputs and for_each(): what gets a verdict.
constexpr bool is_judged(Op op) { return op == Op::DestSink || op == Op::ForEach; }

// Whether an operator that #[allow(inconsistent)] excuses passes for a sound one, which shows the
// causes of inconsistency that lie behind it.
enum class Excuses : bool { Ignored, Accepted };

class Properties {
 public:
  explicit Properties(const Program& program, Excuses excuses = Excuses::Ignored);
  Properties(const Properties&) = delete;
  Properties& operator=(const Properties&) = delete;

  const Program& program() const { return program_; }
  const Graph& graph() const { return graph_; }
  const Summaries& summaries() const { return summaries_; }

  const EdgeFacts& operator[](Edge edge) const { return facts_[edge]; }
  std::vector<EdgeFacts> seen_by(NodeId node) const;

  Verdict verdict(Edge edge) const { return judge(facts_[edge]); }
  // Of a node that is_judged().
  Verdict verdict(NodeId sink) const { return judge(seen_by(sink)[0]); }

  // For an inconsistent edge or sink: an operator where timing first matters.
  NodeId cause(Edge edge) const { return causes_[edge]; }
  NodeId cause(NodeId sink) const;

 private:
  Verdict judge(const EdgeFacts& facts) const;
  void solve(Excuses excuses, std::vector<Edge>& fallen);
  void find_causes(const std::vector<Edge>& fallen);

  const Program& program_;
  Graph graph_;
  Summaries summaries_;
  EdgeMap<EdgeFacts> facts_;
  EdgeMap<NodeId> causes_;
  bool same_ticks_ = false;  // Nothing outside starts a tick, so all runs have the same number.
};

}  // namespace hfc
