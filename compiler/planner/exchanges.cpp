#include "compiler/planner/exchanges.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <map>
#include <span>

#include "compiler/analysis/columns.h"
#include "compiler/plan/sharing.h"
#include "compiler/planner/hot_keys.h"

namespace hfc::planner {
namespace {

using plan::Path;
using plan::PathId;
using plan::Step;
using plan::StepKind;
using plan::StoreId;
using plan::StoreKind;

// Where the rows of a path must be.
struct Need {
  enum class Kind : uint8_t { Anywhere, AtOwner, AtLeader, Copied, OnAll };
  Kind kind = Kind::Anywhere;
  SplitKey key = {};
};

// Where they are.
struct Whereabouts {
  bool spread = false;               // If not, all are with the leader.
  bool dealt = false;                // Some may come straight from a stretch of an input.
  std::optional<SplitKey> key = {};  // If each is with the owner of these columns or variables.
  std::set<PathId> owed_to = {};     // The paths whose exchanges make that so.
  bool computed = false;             // Since then, a closure has worked on them.
  bool relayed = false;              // Some have been gathered by the leader.
};

class Exchanger {
 public:
  explicit Exchanger(Draft& draft)
      : draft_(draft),
        flow_(draft.flow),
        program_(draft.plan.declarations),
        purity_(draft.program),
        order_(draft.program, draft.graph, purity_),
        senders_(flow_.paths.size()),
        known_(flow_.paths.size()),
        transits_(draft),
        reliances_(flow_.paths.size()) {}

  void run(const NodeMap<bool>& teamed) {
    split_stores(draft_, purity_, order_, teamed);
    for (const PathId id : flow_.paths.ids()) {
      needs_.add(need_of(flow_.paths[id]));
      for (size_t position = 0; position < flow_.paths[id].steps.size(); ++position) {
        for (const PathId to : flow_.paths[id].steps[position].paths)
          senders_[to].emplace_back(id, position);
      }
    }
    for (const PathId id : flow_.paths.ids()) {
      if (!flow_.paths[id].row) flow_.paths[id].on_all_workers = runs_on_all(id);
    }
    for (const PathId id : flow_.paths.ids()) {
      if (needs_[id].kind == Need::Kind::OnAll) {
        share_clock(id);
      } else if (needs_[id].kind != Need::Kind::Anywhere) {
        bring_rows_to(id);
      }
    }
    if (!flow_.teamed) share_hot_keys(draft_, transits_, reliances_);
  }

 private:
  static NodeId node_of(const Path& path) { return NodeId(path.origin.index); }
  std::string& why_not_shared(const Step& step) {
    return flow_.origins[step.origin].why_not_shared;
  }

  // Any worker can count a failure in a region that they share, or admit a row to it.
  bool needs_leader(const Step& step) {
    if (step.function && !purity_.of(step.function).pure())
      why_not_shared(step) = "a closure is impure";
    const bool writes =
        step.kind == StepKind::Emit || (step.kind == StepKind::Exchange && !step.endpoints.empty());
    return writes || (step.function && !purity_.of(step.function).pure()) ||
           (step.kind != StepKind::IfEnded && llvm::any_of(step.stores, [&](StoreId id) {
              const plan::Store& store = flow_.stores[id];
              return !store.split ||
                     (store.kind == StoreKind::Region && step.kind == StepKind::Advance);
            }));
  }

  Need need_of(const plan::Store& store) const {
    return {store.copied ? Need::Kind::Copied : Need::Kind::AtOwner,
            split_key(program_.types, store)};
  }

  Need need_of(const Path& path) {
    if (!path.row) return {};
    if (path.queue && !flow_.stores[path.queue].split) return {Need::Kind::AtLeader};
    if (path.queue && flow_.stores[path.queue].kind != StoreKind::Waiting)
      return need_of(flow_.stores[path.queue]);
    for (const Step& step : path.steps) {
      if (needs_leader(step)) return {Need::Kind::AtLeader};
      if (step.stores.empty()) continue;
      const plan::Store& store = flow_.stores[step.stores[0]];
      if (step.kind == StepKind::Advance)  // An Expiring passes its clock on by itself.
        return {store.kind == StoreKind::Expiring ? Need::Kind::Anywhere : Need::Kind::OnAll};
      if (store.kind == StoreKind::History && step.side == 1) return {Need::Kind::Copied};
      // The store's row is the path's, or its first columns.
      if (store.row) return need_of(store);
    }
    return {};
  }

  bool runs_on_all(PathId id) {
    const Path& path = flow_.paths[id];
    if (path.steps.empty()) return false;
    if (path.steps[0].kind == StepKind::Read) {
      plan::Endpoint& source = flow_.endpoints[path.steps[0].endpoints[0]];
      source.dealt = source.kind == plan::EndpointKind::Input && is_worth_dealing(id);
      return source.dealt;
    }
    const auto has_store = [](const Step& step) {
      return step.kind != StepKind::IfEnded && !step.stores.empty();
    };
    return llvm::any_of(path.steps, has_store) &&
           llvm::none_of(path.steps, [&](const Step& step) { return needs_leader(step); });
  }

  bool may_combine(const Path& path) const {
    const NodeId id = node_of(path);
    return path.queue && merges_partial_results(flow_.stores[path.queue]) &&
           family(draft_.program.nodes[id].op) == Family::Reduction && !draft_.graph.in_cycle(id) &&
           purity_.of(draft_.program.nodes[id]).pure();
  }

  // A worker runs ahead, over rows that an earlier error would have spared it. And each path gets
  // its rows in order, but not in turn with those of another.
  bool is_worth_dealing(PathId source) const {
    llvm::SetVector<const Path*> reached;
    reached.insert(&flow_.paths[source]);
    std::set<PathId> ordered_ends;
    bool gains = false;
    for (size_t next = 0; next < reached.size(); ++next) {
      for (const Step& step : reached[next]->steps) {
        for (const PathId id : step.paths) {
          const Path& path = flow_.paths[id];
          const Effects effects = purity_.of(draft_.program.nodes[node_of(path)]);
          if (!effects.pure() || effects.may_not_end) return false;
          if (needs_[id].kind == Need::Kind::Anywhere) {
            reached.insert(&path);
          } else if (needs_[id].kind != Need::Kind::AtLeader ||
                     (may_combine(path) && has_small_partial_results(flow_.stores[path.queue]))) {
            gains = true;
          } else {
            gains |= draft_.program.nodes[node_of(path)].op == Op::DestSink;
            if (order_.tells(node_of(path))) ordered_ends.insert(id);
          }
        }
      }
    }
    return gains && ordered_ends.size() <= 1;
  }

  // At the start of a path. Those that rows reach without a queue lie on no loop.
  const Whereabouts& at_start(PathId id) {
    if (known_[id]) return *known_[id];
    const Path& path = flow_.paths[id];
    Whereabouts found;
    if (!path.row) {
      found = {path.on_all_workers, path.on_all_workers && path.steps[0].kind == StepKind::Read};
    } else if (needs_[id].kind == Need::Kind::AtOwner) {
      found = {true, false, needs_[id].key, {id}};
    } else if (needs_[id].kind == Need::Kind::OnAll || needs_[id].kind == Need::Kind::Copied) {
      found = {true};
    } else if (needs_[id].kind == Need::Kind::AtLeader) {
      found.relayed = true;
    } else {
      for (size_t i = 0; i < senders_[id].size(); ++i) {
        Whereabouts more = as_sent(senders_[id][i]);
        more.owed_to.merge(found.owed_to);
        found = {found.spread || more.spread,
                 found.dealt || more.dealt,
                 i == 0 || found.key == more.key ? more.key : std::nullopt,
                 more.owed_to,
                 found.computed || more.computed,
                 found.relayed || more.relayed};
      }
    }
    return known_[id].emplace(std::move(found));
  }

  // With the key in columns of the row that is sent.
  Whereabouts as_sent(Sender sender) {
    Whereabouts found = at_start(sender.first);
    const std::vector<Step>& steps = flow_.paths[sender.first].steps;
    std::map<uint32_t, uint32_t> originals;  // Of variables that are copies.
    const auto original = [&](plan::Variable variable) {
      return originals.try_emplace(variable.index, variable.index).first->second;
    };
    for (const Step& step : std::span(steps).first(sender.second)) {
      if (step.kind == StepKind::Flush || step.kind == StepKind::Scan)
        found.key = found.spread ? key_given_by(step) : std::nullopt;
      found.computed |= step.kind == StepKind::Filter;
      if (step.kind != StepKind::Evaluate || program_.functions[step.function].params.size() != 1)
        continue;
      const ColumnUse use = column_use(program_, step.function);
      for (const auto [copied, variable] : llvm::zip(use.result, step.out)) {
        if (copied != ColumnUse::kComputed) originals[variable.index] = original(step.in[copied]);
        found.computed |= copied == ColumnUse::kComputed;
      }
    }
    // Until its probe, a join's rows are with their owner even if they are hot.
    if (std::ranges::count(std::span(steps).subspan(sender.second), StepKind::Probe, &Step::kind) !=
        0)
      found.owed_to.clear();
    const Step& send = steps[sender.second];
    if (send.kind != StepKind::Send && send.kind != StepKind::Exchange) found.key.reset();
    for (size_t i = 0; found.key && i < found.key->columns.size(); ++i) {
      uint32_t& column = found.key->columns[i];
      column = std::ranges::find(send.in, column, original) - send.in.begin();
      if (column == send.in.size()) found.key.reset();
    }
    return found;
  }

  // A store gives its key first, but a History after the time that was asked for.
  std::optional<SplitKey> key_given_by(const Step& step) const {
    const plan::Store& store = flow_.stores[step.stores[0]];
    SplitKey key = split_key(program_.types, store);
    const size_t first =
        store.kind == StoreKind::History ? step.out.size() - key.columns.size() : 0;
    for (size_t i = 0; i < key.columns.size(); ++i) key.columns[i] = step.out[first + i].index;
    return key;
  }

  void bring_rows_to(PathId id) {
    const Need& need = needs_[id];
    const Path& path = flow_.paths[id];
    std::vector<Sender> away;
    bool dealt = false, relayed = false;
    for (const Sender& sender : senders_[id]) {
      const Whereabouts rows = as_sent(sender);
      if (need.kind == Need::Kind::AtLeader && !rows.spread) continue;
      if (need.kind == Need::Kind::AtOwner && rows.key == need.key) {
        for (const PathId feeder : rows.owed_to)
          reliances_[feeder].push_back({sender, id, need.key, may_combine(path), rows.computed});
        continue;
      }
      away.push_back(sender);
      dealt |= rows.dealt;
      relayed |= rows.relayed;
    }
    if (away.empty()) return;
    const bool tells = order_.tells(node_of(path)) && !looked_up_by(flow_, path);
    if (may_combine(path) && has_small_partial_results(flow_.stores[path.queue])) {
      flow_.stores[path.queue].combines = true;
      flow_.stores[path.queue].in_order = dealt && tells;
      return;
    }
    plan::Store& rows = transits_.add(id, need.key);
    rows.copied = need.kind == Need::Kind::Copied;
    rows.in_order = dealt && (tells || need.kind == Need::Kind::AtLeader);
    for (const Sender& sender : away) transits_.route(sender, transits_.to(id));
    if (window_of(flow_, path) && need.kind == Need::Kind::AtOwner)
      rows.combines = dealt && !relayed;
    if (may_combine(path) && !flow_.teamed && !rows.in_order) {
      plan::Store& groups = flow_.stores[path.queue];
      rows.evens_out = groups.combines = groups.for_strays = groups.split || groups.key.empty();
    }
  }

  // It goes with the window's rows, which come in order and so from one sender at a time.
  void share_clock(PathId clock) {
    StoreId transit(flow_.stores.size() - 1);
    while (flow_.stores[transit].origin != flow_.paths[clock].origin ||
           flow_.stores[transit].key.empty())
      transit = StoreId(transit.index - 1);
    flow_.stores[transit].time = flow_.paths[clock].row;
    for (const Sender& sender : senders_[clock]) transits_.route(sender, transit).side = 1;
  }

  Draft& draft_;
  plan::Dataflow& flow_;
  Program& program_;
  const Purity purity_;
  const OrderNeeds order_;
  plan::List<Need, Path> needs_;
  plan::List<std::vector<Sender>, Path> senders_;
  plan::List<std::optional<Whereabouts>, Path> known_;
  Transits transits_;
  Reliances reliances_;
};

}  // namespace

void place_exchanges(Draft& draft, const NodeMap<bool>& teamed) {
  if (!draft.program.skips_errors) return Exchanger(draft).run(teamed);
  for (const plan::Store& store : draft.flow.stores)
    draft.flow.origins[store.origin].why_not_shared =
        "--on-error skip rejects items in their order";
}

}  // namespace hfc::planner
