#include "compiler/report/outline.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <functional>
#include <map>
#include <set>

#include "compiler/analysis/derivation.h"
#include "compiler/analysis/live_columns.h"
#include "compiler/analysis/naming.h"
#include "compiler/analysis/verdicts/properties.h"
#include "hf/program/outline.h"

namespace hfc {
namespace {

using hf::host::Outline;

// Which params a function's result can depend on.
class ParamsRead {
 public:
  explicit ParamsRead(const Program& program) : program_(program) {}

  const std::set<uint32_t>& by(FunctionId function) {
    const auto [entry, is_new] = found_.try_emplace(function);
    std::set<uint32_t>& params = entry->second;
    if (!is_new) return params;
    const auto add = [&](FunctionId other) {
      if (other != function) params.insert(by(other).begin(), by(other).end());
    };
    walk(program_.functions[function].body, [&](const Expr& expr) {
      if (expr.kind == ExprKind::Call) add(FunctionId(expr.index));
      if (expr.kind != ExprKind::Global) return;
      const auto global = program_.globals.begin() + expr.index;
      add(global->value);
      if (global->is_param)
        params.insert(
            std::ranges::count(program_.globals.begin(), global, true, &Global::is_param));
    });
    return params;
  }

 private:
  const Program& program_;
  std::map<FunctionId, std::set<uint32_t>> found_;
};

class OutlineMaker {
 public:
  OutlineMaker(const Program& written, const Program& running, const Identities& identities)
      : program_(running), derivation_(running), params_(running) {
    for (const Node& node : running.nodes) {
      Outline::Operator& added = outline_.operators.emplace_back(operator_of(node));
      for (const Input& input : node.inputs) {
        if (!input.from) continue;
        added.feeders.push_back(input.from.node.index);
        added.takes_deletions |= running[input.from].delivery == Delivery::Signed;
      }
    }
    outline_.outputs.resize(running.outputs.size());
    for (const NodeIdentity& each : identities.nodes) {
      const Node& node = running.nodes[each.node];
      if (node.op == Op::DestSink)
        outline_.outputs[node.stream] = {each.identity, "", each.node.index,
                                         converted(derivation_.of_sink(each.node))};
    }
    const Properties properties(written);
    for (const NodeId id : written.nodes.ids()) {
      if (written.nodes[id].op == Op::DestSink)
        outline_.outputs[written.nodes[id].stream].verdict = verdict_name(properties.verdict(id));
    }
  }

  Derives derives(NodeId node, std::optional<size_t> port = std::nullopt) const {
    return derivation_.of_state(node, port);
  }
  void add_store(const std::string& identity, NodeId owner, Derives derives) {
    outline_.stores.push_back({identity, owner.index, converted(derives)});
  }

  // `original` gives the node of the whole program that a node of the dataflow is.
  void add_stores(const plan::Dataflow& flow, const std::function<NodeId(NodeId)>& original) {
    for (const plan::StoreId id : flow.stores.ids()) {
      const plan::Store& store = flow.stores[id];
      if (store.lifetime != plan::Lifetime::Forever) continue;
      const NodeId owner = original(NodeId(store.origin.index));
      const bool is_of_port = plan::is_side_of_join(store) && is_lookup_join(program_.nodes[owner]);
      add_store(store.identity, owner,
                is_of_port ? derives(owner, plan::side_of(flow, id)) : derives(owner));
    }
  }

  void add_unread_fields() {
    const Graph graph(program_);
    const LiveColumns live(program_);
    std::vector<std::set<uint32_t>> read(program_.inputs.size());
    for (const NodeId id : program_.nodes.ids()) {
      if (!reads_input(program_.nodes[id].op)) continue;
      for (const Port reader : graph.readers_of(id))
        read[program_.nodes[id].stream].insert(live.of(reader).begin(), live.of(reader).end());
    }
    for (size_t input = 0; input < read.size(); ++input) {
      std::vector<uint32_t>& unread = outline_.unread_fields.emplace_back();
      const TypeId row = program_.inputs[input].type;
      if (program_.types.kind(row) != TypeKind::Struct) continue;
      for (uint32_t field = 0; field < program_.types[row].parts.size(); ++field) {
        if (llvm::none_of(field_columns(program_.types, row, field),
                          [&](uint32_t column) { return read[input].contains(column); }))
          unread.push_back(field);
      }
    }
  }

  std::string text() const { return outline_.text(); }

 private:
  static Outline::Derives converted(Derives derives) {
    return static_cast<Outline::Derives>(derives);
  }

  Outline::Operator operator_of(const Node& node) {
    Outline::Operator made = {title_of(program_, node), node.name,
                              place(program_.sources, node.range), node.range.line,
                              take_line(node.range)};
    std::set<uint32_t> params;
    for (const FunctionId function : functions_of(node))
      params.insert(params_.by(function).begin(), params_.by(function).end());
    made.params.assign(params.begin(), params.end());
    if (reads_input(node.op)) made.input = node.stream;
    return made;
  }

  std::string take_line(SourceRange at) {
    constexpr size_t kLongest = 300;
    if (!at.file) return "";
    const auto [entry, is_new] = lines_.try_emplace(at.file);
    if (is_new) llvm::StringRef(program_.sources[at.file].text).split(entry->second, '\n');
    if (at.line == 0 || at.line > entry->second.size()) return "";
    return std::exchange(entry->second[at.line - 1], {}).trim().take_front(kLongest).str();
  }

  const Program& program_;
  const Derivation derivation_;
  ParamsRead params_;
  std::map<FileId, llvm::SmallVector<llvm::StringRef>> lines_;
  Outline outline_;
};

}  // namespace

std::string outline_of_plan(const Program& written, const Program& compiled,
                            const plan::Plan& plan) {
  OutlineMaker maker(written, compiled, identify(compiled));
  maker.add_stores(plan.dataflows[0], std::identity());
  maker.add_unread_fields();
  return maker.text();
}

std::string outline_of_cluster(const Program& written, const Split& split, const plan::Plan& plan) {
  OutlineMaker maker(written, split.program, identify(split.program));
  for (size_t i = 0; i < split.fragments.size(); ++i)
    maker.add_stores(plan.dataflows[i],
                     [&](NodeId id) { return split.fragments[i].originals[id]; });
  maker.add_unread_fields();
  return maker.text();
}

std::string outline_for_interpreter(const Program& program, const Identities& identities) {
  OutlineMaker maker(program, program, identities);
  for (const NodeIdentity& each : identities.nodes) {
    // What only remembers the tick before loses no history by starting empty.
    const bool keeps_one_tick = family(program.nodes[each.node].op) == Family::Difference;
    maker.add_store(each.identity, each.node,
                    std::max(maker.derives(each.node),
                             keeps_one_tick ? Derives::FromUnloggedTables : Derives::FromHistory));
  }
  return maker.text();
}

}  // namespace hfc
