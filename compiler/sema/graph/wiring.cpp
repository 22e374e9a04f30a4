// Connects each stage to the next, and checks that every port is fed once and every stream read.
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "compiler/sema/graph/elements.h"

namespace hfc::sema {
namespace {

constexpr uint32_t kMaxNumberedPorts = 4096;

enum class Side : uint8_t { In, Out };

class Wirer {
 public:
  explicit Wirer(Context& context)
      : program_(context.program),
        drafts_(context.draft.nodes),
        reporter_(context.reporter),
        input_attributes_(context.draft.input_attributes) {}

  void connect(const Expansion::Chain& chain) {
    const auto site = reporter_.within(chain.site);
    const std::vector<Element*>& all = chain.elements;
    for (size_t i = 1; i < all.size(); ++i) {
      const std::optional<Edge> from = find_port(*all[i - 1], Side::Out);
      const std::optional<Edge> to = find_port(*all[i], Side::In);
      if (from) drafts_[from->node].outputs[from->port].is_read = true;
      if (from && to) feed(*to, *from, all[i]->stage->range);
    }
    for (const Element* element : all) {
      if (element->kind == Element::Kind::Flow)
        name_outputs(element->stage->path.last().range, element);
    }
    name_outputs(chain.name.range, all.back());
    if (!chain.name.empty()) return;
    refuse_loose_port(all.front()->stage->in, "nothing comes before this input port");
    refuse_loose_port(all.back()->stage->out, "nothing comes after this output port");
  }

  // What is missing is only worth saying if all that is written made sense.
  void check_completeness(bool wired) {
    std::vector<NodeId> source_of(program_.inputs.size());
    std::vector<NodeId> sink_of(program_.outputs.size());
    for (const NodeId id : program_.nodes.ids()) {
      const auto site = reporter_.within(drafts_[id].site);
      const Node& node = program_.nodes[id];
      if (wired) check_ports(node, drafts_[id]);
      if (drafts_[id].declared == nullptr) continue;
      if (node.op == Op::DestSink && (wired || node.inputs[0].from))
        check_sink(id, sink_of[node.stream]);
      if (reads_input(node.op)) check_source(id, source_of[node.stream]);
    }
    if (!wired) return;
    for (size_t i = 0; i < sink_of.size(); ++i) {
      const OutputStream& output = program_.outputs[i];
      if (sink_of[i]) continue;
      reporter_
          .report(diag::kUnfedOutput, output.range,
                  fmt::format("nothing feeds the output `{}`", output.name))
          .help(fmt::format("end a pipeline with `-> {}`", output.name));
    }
    for (size_t i = 0; i < source_of.size(); ++i) {
      const InputStream& input = program_.inputs[i];
      const auto allows = [](const ast::Attribute& attribute) {
        return attribute.name.text == "allow";
      };
      if (source_of[i] || std::ranges::any_of(*input_attributes_[i], allows)) continue;
      warn_unread(input.range,
                  fmt::format("the {} `{}`", input.table == TableKind::None ? "input" : "table",
                              input.name));
    }
  }

 private:
  void refuse_loose_port(const ast::Name& port, const char* message) {
    if (port.empty()) return;
    reporter_.report(diag::kUnknownPort, port.range, message)
        .help("an input port is written `-> [port]name`, and an output port `name[port] ->`");
  }

  void name_outputs(SourceRange name, const Element* element) {
    for (size_t hops = 0; element->kind == Element::Kind::Name && hops < ast::kMaxNesting; ++hops) {
      element = element->last;
    }
    if (element->node) reporter_.name_stream(name, element->node);
    for (const NodeId output : element->outputs) reporter_.name_stream(name, output);
  }

  // An input port is an Edge too: a node and a number.
  std::optional<Edge> find_port(const Element& start, Side side) {
    const Element* element = &start;
    ast::Name port;
    for (size_t hops = 0;; ++hops) {
      const ast::Stage* const stage = element->stage;
      const ast::Name& own = stage == nullptr   ? ast::Name()
                             : side == Side::In ? stage->in
                                                : stage->out;
      if (!own.empty() && !port.empty()) {
        reporter_
            .report(diag::kUnknownPort, port.range,
                    fmt::format("this stream is already port [{}]", own.text))
            .note(own.range, "chosen here");
        return std::nullopt;
      }
      if (!own.empty()) port = own;
      if (element->kind != Element::Kind::Name) break;
      if (hops == ast::kMaxNesting) {
        reporter_.report(diag::kRecursiveDefinition, start.stage->range,
                         "this name leads only to other names, and never to an operator");
        return std::nullopt;
      }
      element = side == Side::In ? element->first : element->last;
    }
    if (port.empty()) port.range = start.stage->range;
    if (element->kind == Element::Kind::Feed) return Edge{element->node, element->port};
    if (element->kind == Element::Kind::Operator) return operator_port(element->node, port, side);
    if (element->kind == Element::Kind::Flow) return flow_port(*element, port, side);
    return std::nullopt;
  }

  std::optional<Edge> operator_port(NodeId id, const ast::Name& port, Side side) {
    Node& node = program_.nodes[id];
    DraftNode& draft = drafts_[id];
    const OpInfo& entry = info(node.op);
    uint32_t number = 0;
    const bool numbered = llvm::to_integer(port.text, number, 10);
    if (draft.sugar != nullptr) {
      const auto index = choose(std::vector<std::string>(side == Side::In ? 0 : 1), port, false,
                                draft.label, side);
      return index ? std::optional(Edge{id}) : std::nullopt;
    }
    const bool any_number = node.op == Op::Tee || node.op == Op::Union;
    if (side == Side::In && entry.has(kManyInputs) && (numbered || port.empty())) {
      node.inputs.push_back({.lifetime = draft.wrote_static ? Lifetime::Static : Lifetime::Tick});
      draft.inputs.emplace_back();
      return Edge{id, static_cast<uint32_t>(node.inputs.size() - 1)};
    }
    if (any_number && numbered) return Edge{id};
    if (side == Side::Out && entry.has(kManyOutputs)) return chosen_output(id, port);
    std::vector<std::string> names;
    for (const PortInfo& each : side == Side::In ? entry.inputs : entry.outputs)
      names.emplace_back(each.name);
    const auto index = choose(names, port, entry.has(kDefaultPorts), draft.label, side);
    return index ? std::optional(Edge{id, *index}) : std::nullopt;
  }

  // partition and demux have the outputs that are asked for.
  std::optional<Edge> chosen_output(NodeId id, const ast::Name& port) {
    std::vector<DraftPort>& outputs = drafts_[id].outputs;
    uint32_t number = 0;
    const bool numbered = llvm::to_integer(port.text, number, 10);
    if (program_.nodes[id].op == Op::Partition) {
      if (numbered && number < kMaxNumberedPorts) {
        if (outputs.size() <= number) outputs.resize(number + 1);
        return Edge{id, number};
      }
      reporter_
          .report(diag::kUnknownPort, port.range,
                  fmt::format("the ports of `partition` are numbers below {}", kMaxNumberedPorts))
          .help("name the pipeline, and read `name[0]`, `name[1]` and so on");
    } else if (numbered || port.empty()) {
      reporter_
          .report(diag::kUnknownPort, port.range,
                  "the ports of `demux` are named after the enum's variants")
          .help("name the pipeline, and read `name[Variant]`");
    } else {
      outputs.push_back({.variant = port});
      return Edge{id, static_cast<uint32_t>(outputs.size() - 1)};
    }
    return std::nullopt;
  }

  std::optional<Edge> flow_port(const Element& use, const ast::Name& port, Side side) {
    std::vector<std::string> names;
    for (const ast::Slot& slot : side == Side::In ? use.flow->inputs : use.flow->outputs) {
      names.push_back(slot.name.text);
      if (slot.name.text == port.text) reporter_.refer(port.range, slot.name.range);
    }
    const auto index = choose(names, port, false, fmt::format("`{}`", use.flow->name.text), side);
    if (!index) return std::nullopt;
    return Edge{(side == Side::In ? use.inputs : use.outputs)[*index]};
  }

  // A port is given by name or by position, or not at all if there is no doubt.
  std::optional<uint32_t> choose(const std::vector<std::string>& names, const ast::Name& port,
                                 bool has_default, const std::string& label, Side side) {
    uint32_t index = 0;
    if (port.empty() ? names.size() == 1 || has_default
                     : llvm::to_integer(port.text, index, 10) && index < names.size()) {
      return index;
    }
    const auto named = std::ranges::find(names, port.text);
    if (!port.empty() && named != names.end()) return static_cast<uint32_t>(named - names.begin());

    const bool in = side == Side::In;
    const char* const direction = in ? "input" : "output";
    const std::string all = list_of(names, "[", "]");
    if (names.empty()) {
      reporter_
          .report(diag::kUnknownPort, port.range,
                  fmt::format("{} {}", label, in ? "takes no stream" : "gives no stream"))
          .help(in ? "it can only start a pipeline; to add to a stream, use `union()`"
                   : "it can only end a pipeline; name the stream before it to read that twice");
    } else if (port.empty()) {
      reporter_
          .report(diag::kUnknownPort, port.range,
                  fmt::format("{} has the {} ports {}", label, direction, all))
          .help(in ? fmt::format("say which, as in `-> [{}]name`", names[0])
                   : fmt::format("say which, as in `name[{}] ->`", names[0]));
    } else {
      reporter_
          .report(diag::kUnknownPort, port.range,
                  fmt::format("{} has no {} port [{}]", label, direction, port.text))
          .help(names[0].empty() ? "it has only one, which needs no name"
                                 : fmt::format("its {} ports are {}", direction, all));
    }
    return std::nullopt;
  }

  void feed(Edge port, Edge from, SourceRange at) {
    Input& input = program_.nodes[port.node].inputs[port.port];
    DraftPort& draft = drafts_[port.node].inputs[port.port];
    if (input.from) {
      report_fed_twice(at, draft.range,
                       port_label(program_.nodes[port.node], drafts_[port.node], port.port));
      return;
    }
    input.from = from;
    draft.range = at;
  }

  void report_fed_twice(SourceRange second, SourceRange first, const std::string& label) {
    reporter_.report(diag::kPortFedTwice, second, fmt::format("two streams feed {}", label))
        .note(first, "the first one is here")
        .help("send both into a `union()`, and that into the port");
  }

  void check_ports(const Node& node, const DraftNode& draft) {
    const OpInfo& entry = info(node.op);
    if (entry.has(kManyInputs) && node.inputs.empty() && draft.sugar == nullptr) {
      reporter_.report(diag::kOpenPort, node.range, fmt::format("nothing feeds {}", draft.label));
    }
    for (uint32_t i = 0; i < node.inputs.size(); ++i) {
      if (node.inputs[i].from || entry.input(i).optional) continue;
      const std::string_view port = entry.input(i).name;
      reporter_
          .report(diag::kOpenPort, node.range,
                  fmt::format("nothing feeds {}", port_label(node, draft, i)))
          .help(port.empty() ? "connect a stream to it with `->`"
                             : fmt::format("connect a stream to it: `... -> [{}]{};`", port,
                                           node.name.empty() ? "name" : node.name));
    }
    // A library's flows may leave things unread; their users cannot help that.
    const bool own = node.range.file == kMainFile;
    if (!own || allows(node, diag::kUnreadStream.name)) return;
    if (entry.has(kManyOutputs) && draft.outputs.empty()) warn_unread(node.range, draft.label);
    for (size_t i = 0; i < draft.outputs.size(); ++i) {
      const bool many = entry.has(kManyOutputs);
      if (draft.outputs[i].is_read || (!many && entry.outputs[i].optional)) continue;
      const std::string port = many ? std::to_string(i) : std::string(entry.outputs[i].name);
      warn_unread(node.range,
                  port.empty() ? draft.label : fmt::format("port [{}] of {}", port, draft.label));
    }
  }

  void warn_unread(SourceRange at, const std::string& label) {
    reporter_.report(diag::kUnreadStream, at, fmt::format("nothing reads {}", label))
        .help("send it to an output, or to `null()` to drop it");
  }

  void check_sink(NodeId id, NodeId& first) {
    if (first)
      report_fed_twice(program_.nodes[id].range, program_.nodes[first].range, drafts_[id].label);
    if (!first) first = id;
  }

  void check_source(NodeId id, NodeId& first) {
    if (!first) first = id;
    if (program_.nodes[first].op == program_.nodes[id].op) return;
    reporter_
        .report(diag::kMixedSources, program_.nodes[id].range,
                fmt::format("{} is read both as a live stream and by `source_batch`",
                            drafts_[id].label))
        .note(program_.nodes[first].range, "the other use is here")
        .help("name one `source_batch(...)` pipeline, and read that everywhere");
  }

  Program& program_;
  Store<DraftNode, Node>& drafts_;
  Reporter& reporter_;
  const std::vector<const ast::Attributes*>& input_attributes_;
};

}  // namespace

std::string port_label(const Node& node, const DraftNode& draft, size_t input) {
  const std::string_view port = info(node.op).input(input).name;
  return port.empty() ? draft.label : fmt::format("port [{}] of {}", port, draft.label);
}

Store<std::vector<NodeId>, Node> find_readers(const Program& program) {
  Store<std::vector<NodeId>, Node> readers(program.nodes.size());
  for (const NodeId id : program.nodes.ids()) {
    for (const Input& input : program.nodes[id].inputs) {
      if (!input.from) continue;
      std::vector<NodeId>& all = readers[input.from.node];
      if (all.empty() || all.back() != id) all.push_back(id);
    }
  }
  return readers;
}

void wire_graph(Context& context) {
  const size_t errors_before = context.reporter.error_count();
  const Expansion expansion = expand_pipelines(context);
  Wirer wirer(context);
  for (const Expansion::Chain& chain : expansion.chains) wirer.connect(chain);
  wirer.check_completeness(context.reporter.error_count() == errors_before);
}

}  // namespace hfc::sema
