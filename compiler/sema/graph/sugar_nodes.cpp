// The nodes that stand for tables, views and queries, until they are written out.
#include <algorithm>

#include "compiler/sema/graph/draft.h"

namespace hfc::sema {
namespace {

bool comes_sorted(const Context& context, Edge edge) {
  const Store<Node>& nodes = context.program.nodes;
  for (size_t hops = 0; edge && hops < nodes.size(); ++hops) {
    const Node& node = nodes[edge.node];
    const Sugar* const sugar = context.draft.nodes[edge.node].sugar;
    if (sugar != nullptr) return hops != 0 && sugar->ordering() != nullptr;
    if (info(node.op).family == Family::Sort) return true;
    if (info(node.op).order != OutputOrder::Keeps || node.inputs.empty()) break;
    edge = node.inputs[0].from;
  }
  return false;
}

// Whether nothing in the program can cause a tick after the first.
bool ends_after_one_tick(const Program& program) {
  return std::none_of(program.nodes.begin(), program.nodes.end(), [](const Node& node) {
    return node.op == Op::SourceStream || node.op == Op::SourceInterval ||
           info(node.op).family == Family::Defer;
  });
}

class SugarWriter {
 public:
  explicit SugarWriter(Context& context)
      : context_(context), nodes_(context.program.nodes), drafts_(context.draft.nodes) {}

  // Views go last, since they may sort what a query has left unsorted.
  void run() {
    const IdRange<Node> written = nodes_.ids();
    const Store<std::vector<NodeId>, Node> readers = find_readers(context_.program);
    for (const NodeId id : written) {
      if (drafts_[id].sugar == nullptr || drafts_[id].view != nullptr) continue;
      write(id);
      sort_for_pipelines(id, readers[id]);
    }
    for (const NodeId id : written) {
      if (drafts_[id].view != nullptr) write_view(id, *drafts_[id].view, readers[id].front());
    }
    for (const NodeId id : written) convert_inputs(id);
  }

 private:
  // Adds the operators that `make` writes. They are of the same part and flow as `model`.
  template <class Make>
  Stream append(NodeId model, const Make& make) {
    PipelineWriter out(context_.exprs, NodeId(nodes_.size()));
    out.at = nodes_[model].range;
    const Stream result = make(out);
    for (const WrittenOperator& made : out.operators()) {
      Node node = nodes_[model];
      node.op = made.op;
      node.range = made.range;
      node.inputs.clear();
      for (const Stream& input : made.inputs) node.inputs.push_back({input.edge});
      node.allowed.emplace_back("set_join_merges_rows");
      DraftNode draft{.site = drafts_[model].site, .outputs = {{made.output}}};
      const std::vector<ArgumentInfo>& wanted = info(made.op).arguments;
      if (!wanted.empty() && wanted[0].kind == ArgumentKind::Aggregation) {
        draft.aggregation = made.arguments[0];
      } else {
        draft.routines = made.arguments;
      }
      drafts_.add(std::move(draft));
      nodes_.add(std::move(node));
    }
    return result;
  }

  Stream write(NodeId id) {
    Sugar& sugar = *drafts_[id].sugar;
    const auto site = context_.reporter.within(drafts_[id].site);
    const Stream result = append(id, [&](PipelineWriter& out) { return sugar.write(out); });
    nodes_[id].op = Op::Identity;
    nodes_[id].inputs = {{result.edge}};
    drafts_[id].outputs[0].type = result.item;
    return result;
  }

  void sort_for_pipelines(NodeId id, const std::vector<NodeId>& readers) {
    const Ordering* const ordering = drafts_[id].sugar->ordering();
    Edge sorted;
    for (const NodeId reader : readers) {
      if (ordering == nullptr || drafts_[reader].sugar != nullptr) continue;
      const auto sort = [&](PipelineWriter& out) {
        return write_sorted(*ordering, ordering->rows, out);
      };
      if (!sorted) sorted = append(id, sort).edge;
      for (Input& input : nodes_[reader].inputs) {
        if (input.from.node == id) input.from = sorted;
      }
    }
  }

  void convert_inputs(NodeId id) {
    for (size_t port = 0; port < drafts_[id].inputs.size(); ++port) {
      Routine* const conversion = drafts_[id].inputs[port].conversion;
      if (conversion == nullptr) continue;
      const Stream rows{nodes_[id].inputs[port].from};
      const Stream converted = append(id, [&](PipelineWriter& out) {
        return out.add(Op::Map, {rows}, conversion->result, {conversion});
      });
      nodes_[id].inputs[port].from = converted.edge;
    }
  }

  void write_view(NodeId id, View& view, NodeId sink) {
    view.feeds[0].is_sorted = comes_sorted(context_, view.feeds[0].stream.edge);
    context_.draft.output_types[nodes_[sink].stream] = write(id).item;
    if (view.output().emit != Emit::Chosen) return;
    context_.draft.params.push_back(&view.mode_param());
    for (const Emit mode : {Emit::Changes, Emit::Full}) {
      Node other = nodes_[sink];
      other.inputs = {{view.branch(mode).edge}};
      other.stream = static_cast<uint32_t>(context_.program.outputs.size());
      context_.program.outputs.push_back(
          {mode_output_name(mode, view.output().name), {}, view.output().range});
      context_.draft.output_types.push_back(view.branch(mode).item);
      nodes_.add(std::move(other));
      drafts_.add({});
    }
  }

  Context& context_;
  Store<Node>& nodes_;
  Store<DraftNode, Node>& drafts_;
};

}  // namespace

void describe_feeds(Context& context) {
  for (const NodeId id : context.program.nodes.ids()) {
    Sugar* const sugar = context.draft.nodes[id].sugar;
    for (size_t i = 0; sugar != nullptr && i < sugar->feeds.size(); ++i) {
      const Edge from = context.program.nodes[id].inputs[i].from;
      sugar->feeds[i].stream.edge = from;
      if (from) sugar->feeds[i].maker = context.draft.nodes[from.node].sugar;
    }
  }
}

void write_sugar(Context& context) {
  const bool runs_once =
      context.options.one_tick || context.program.sources[kMainFile].is_translated();
  if (runs_once && ends_after_one_tick(context.program)) {
    for (Table& table : context.draft.tables) table.forget();
    for (Node& node : context.program.nodes) {
      if (node.op == Op::RepeatIter) node.op = Op::SourceIter;
    }
  }
  SugarWriter(context).run();
}

}  // namespace hfc::sema
