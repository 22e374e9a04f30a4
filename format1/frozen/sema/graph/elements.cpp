// Makes a node for each operator, expands each use of a flow, and resolves the names of streams.
#include "format1/frozen/sema/graph/elements.h"

#include <algorithm>

#include "format1/frozen/sema/exprs/library.h"

namespace frozen::sema {
namespace {

constexpr size_t kMaxOperators = 100'000;
constexpr size_t kMaxStages = 4 * kMaxOperators;

// A named pipeline, or a flow's port as its body sees it.
struct NamedStream {
  ast::Name name;
  Element* first;
  Element* last;
};

// Where a list of pipelines stands: at the top of the main file, or in one use of a flow.
struct Surroundings {
  Scope scope;
  const Surroundings* caller = nullptr;
  const ast::Flow* flow = nullptr;
  size_t depth = 0;
  Node model = {};  // What every node made here starts as.
  std::map<std::string, NamedStream, std::less<>> streams = {};
};

bool names_a_stream(const ast::Stage& stage) {
  return !stage.is_call && stage.path.names.size() == 1;
}

class Expander {
 public:
  explicit Expander(Context& context) : context_(context), reporter_(context.reporter) {
    const Program& program = context.program;
    for (size_t i = 0; i < program.inputs.size(); ++i) inputs_.emplace(program.inputs[i].name, i);
    for (size_t i = 0; i < program.outputs.size(); ++i)
      outputs_.emplace(program.outputs[i].name, i);
  }

  Expansion run() {
    top_.scope.module = &context_.main;
    expand(context_.main.file.pipelines, top_);
    return std::move(result_);
  }

 private:
  using StreamIndex = std::map<std::string, uint32_t, std::less<>>;

  Element* new_element(const ast::Stage* stage, SourceRange at) {
    if (result_.elements.size() == kMaxStages) too_many(at);
    return &result_.elements.emplace_back(Element{.stage = stage});
  }

  [[noreturn]] void too_many(SourceRange at) {
    reporter_.too_large(
        at, fmt::format("with its flows expanded, the program has more than {} operators",
                        kMaxOperators));
  }

  // Names may be used before they are defined, so all are declared first.
  void expand(const std::vector<ast::Pipeline>& pipelines, Surroundings& here) {
    const size_t first_chain = result_.chains.size();
    for (const ast::Pipeline& pipeline : pipelines) {
      Expansion::Chain chain{{}, reporter_.site(), pipeline.name};
      for (const ast::Stage& stage : pipeline.stages)
        chain.elements.push_back(new_element(&stage, stage.range));
      if (!pipeline.name.empty()) declare(pipeline, chain, here);
      result_.chains.push_back(std::move(chain));
    }
    for (size_t i = 0; i < pipelines.size(); ++i) {
      const ast::Pipeline& pipeline = pipelines[i];
      Node model = here.model;
      if (!pipeline.name.empty() && (model.name.empty() || here.flow == nullptr))
        model.name = pipeline.name.text;
      if (pipeline.part) model.part = Id<Part>(*pipeline.part);
      // Before a stream's name, an attribute is meant for the operators that follow.
      const ast::Stage& head = pipeline.stages.front();
      if (!head.is_call) apply_attributes(head.attributes, model, reporter_);
      for (size_t at = 0; at < pipeline.stages.size(); ++at) {
        build(*result_.chains[first_chain + i].elements[at], pipeline, model, here);
      }
    }
  }

  void declare(const ast::Pipeline& pipeline, const Expansion::Chain& chain, Surroundings& here) {
    const ast::Name& name = pipeline.name;
    if (!add_stream({name, chain.elements.front(), chain.elements.back()}, here) ||
        here.flow != nullptr)
      return;
    // `edges = source_stream(edges) -> ...` may take over the name of the stream that it wraps.
    const bool is_input = inputs_.contains(name.text);
    if (!is_input && !outputs_.contains(name.text)) return;
    const ast::Stage& end = is_input ? pipeline.stages.front() : pipeline.stages.back();
    if (end.args.size() == 1 && end.args[0].kind == ast::Expr::Kind::Path &&
        end.args[0].path.last().text == name.text) {
      return;
    }
    reporter_.report(
        diag::kDuplicateName, name.range,
        fmt::format("`{}` is already the name of an {}", name.text, is_input ? "input" : "output"));
  }

  bool add_stream(const NamedStream& stream, Surroundings& here) {
    const auto [at, added] = here.streams.try_emplace(stream.name.text, stream);
    if (!added) report_duplicate(reporter_, stream.name, at->second.name);
    return added;
  }

  void build(Element& element, const ast::Pipeline& pipeline, Node model,
             const Surroundings& here) {
    const ast::Stage& stage = *element.stage;
    model.range = stage.path.last().range;
    if (stage.is_call || &stage != pipeline.stages.data())
      apply_attributes(stage.attributes, model, reporter_);
    if (names_a_stream(stage) && resolve_name(element, model, here)) {
      if (element.kind == Element::Kind::Name && &stage != pipeline.stages.data() &&
          !stage.attributes.empty()) {
        reporter_.report(diag::kBadAttribute, stage.attributes[0].name.range,
                         "this is not before an operator");
      }
      return;
    }

    const Module* module = here.scope.module;
    if (stage.path.names.size() > 1) module = find_module(*module, stage.path.names.end()[-2].text);
    const auto flow = module != nullptr
                          ? look_up(*module, &Module::flows, stage.path.last(), reporter_)
                          : Declared<ast::Flow>();
    const std::optional<Op> op = find_operator(stage.path.last().text);
    const bool built_in = op && !info(*op).has(kInternal) && stage.path.names.size() == 1;
    if (!stage.is_call || (!flow && !built_in)) {
      reporter_.report(diag::kUnknownName, stage.range,
                       fmt::format("there is no `{}`", stage.path.last().text));
    } else if (flow) {
      use_flow(element, flow, std::move(model), here);
    } else {
      use_operator(element, *op, std::move(model), here);
    }
  }

  bool resolve_name(Element& element, const Node& model, const Surroundings& here) {
    const ast::Stage& stage = *element.stage;
    const ast::Name& name = stage.path.last();
    const bool sees_top = here.scope.module == &context_.main;
    for (const Surroundings* where : {&here, sees_top ? &top_ : &here}) {
      const auto named = where->streams.find(name.text);
      if (named == where->streams.end()) continue;
      element.kind = Element::Kind::Name;
      element.first = named->second.first;
      element.last = named->second.last;
      if (!stage.path.lifetimes.empty() || !stage.path.types.empty()) refuse_lifetimes(name);
      return true;
    }
    const bool is_input = inputs_.contains(name.text);
    if (!sees_top || (!is_input && !outputs_.contains(name.text))) return false;
    if (!stage.path.lifetimes.empty() || !stage.path.types.empty()) refuse_lifetimes(name);
    element.kind = Element::Kind::Operator;
    element.node = add_node(is_input ? Op::SourceStream : Op::DestSink, model, nullptr, here);
    attach_stream(element.node, name);
    return true;
  }

  void refuse_lifetimes(const ast::Name& name) {
    reporter_.report(diag::kBadLifetime, name.range, "a stream's name takes no lifetimes or types");
  }

  NodeId add_node(Op op, Node node, const ast::Stage* stage, const Surroundings& here) {
    if (context_.program.nodes.size() == kMaxOperators) too_many(node.range);
    const OpInfo& entry = info(op);
    node.op = op;
    node.inputs.resize(entry.has(kManyInputs) ? 0 : entry.inputs.size());
    DraftNode draft{stage, here.scope, reporter_.site(), fmt::format("`{}`", entry.name)};
    draft.inputs.resize(node.inputs.size());
    draft.outputs.resize(entry.has(kManyOutputs) ? 0 : entry.outputs.size());
    context_.draft.nodes.add(std::move(draft));
    return context_.program.nodes.add(std::move(node));
  }

  // Inputs and outputs belong to the part `main`, wherever they are named.
  bool attach_stream(NodeId id, const ast::Name& name) {
    Node& node = context_.program.nodes[id];
    DraftNode& draft = context_.draft.nodes[id];
    const bool sink = node.op == Op::DestSink;
    const StreamIndex& index = sink ? outputs_ : inputs_;
    const auto at = index.find(name.text);
    if (at == index.end() || draft.scope.module != &context_.main) {
      std::vector<std::string> names;
      for (const auto& entry : index) names.push_back(entry.first);
      const char* const what = sink ? "output" : "input";
      reporter_.report(diag::kUnknownName, name.range,
                       fmt::format("there is no {} `{}`", what, name.text));
      return false;
    }
    node.stream = at->second;
    node.part = {};
    draft.label = fmt::format("the {} `{}`", sink ? "output" : "input", name.text);
    draft.declared = (sink ? context_.draft.output_types : context_.draft.input_types)[node.stream];
    return true;
  }

  // One for each of `ports` ports. A single lifetime is for all of them.
  std::vector<Lifetime> lifetimes(const ast::Stage& stage, size_t ports) {
    const std::vector<ast::Name>& written = stage.path.lifetimes;
    std::vector<Lifetime> all(ports, Lifetime::Tick);
    if (written.size() > 1 && written.size() != ports) {
      reporter_.report(diag::kBadLifetime, written[1].range,
                       fmt::format("`{}` takes {}, not {}", stage.path.last().text,
                                   count_of(ports, "lifetime"), written.size()));
      return all;
    }
    for (size_t i = 0; i < ports && !written.empty(); ++i) {
      const ast::Name& name = written[std::min(i, written.size() - 1)];
      if (name.text == "'static") {
        all[i] = Lifetime::Static;
      } else if (name.text != "'tick") {
        reporter_.report(diag::kBadLifetime, name.range,
                         fmt::format("there is no lifetime {}", name.text));
      }
    }
    return all;
  }

  bool require_arguments(const ast::Stage& stage, size_t wanted) {
    if (stage.args.size() == wanted) return true;
    reporter_.report(diag::kArgumentCount, stage.path.last().range,
                     fmt::format("`{}` takes {}, not {}", stage.path.last().text,
                                 count_of(wanted, "argument"), stage.args.size()));
    return false;
  }

  void use_operator(Element& element, Op op, Node model, const Surroundings& here) {
    const ast::Stage& stage = *element.stage;
    const OpInfo& entry = info(op);
    if (!require_arguments(stage, entry.arguments.size())) return;
    const NodeId id = add_node(op, std::move(model), &stage, here);
    const std::vector<Lifetime> written =
        lifetimes(stage, std::max<size_t>(entry.inputs.size(), 1));
    context_.draft.nodes[id].wrote_static = std::ranges::count(written, Lifetime::Static) != 0;
    std::vector<Input>& inputs = context_.program.nodes[id].inputs;
    for (size_t i = 0; i < inputs.size() && entry.static_means != StaticMeans::Nothing; ++i) {
      inputs[i].lifetime = written[i];
    }
    if (!entry.arguments.empty() && entry.arguments[0].kind == ArgumentKind::Stream) {
      const ast::Expr& stream = stage.args[0];
      if (stream.kind != ast::Expr::Kind::Path) {
        reporter_.report(diag::kBadArgument, stream.range,
                         fmt::format("`{}` takes a stream's name", entry.name));
        return;
      }
      if (!attach_stream(id, stream.path.last())) return;
    }
    element.kind = Element::Kind::Operator;
    element.node = id;
  }

  void use_flow(Element& element, Declared<ast::Flow> flow, Node model, const Surroundings& here) {
    const ast::Stage& stage = *element.stage;
    const ast::Name& name = stage.path.last();
    for (const Surroundings* outer = &here; outer != nullptr; outer = outer->caller) {
      if (outer->flow != flow.decl) continue;
      reporter_.report(diag::kRecursiveDefinition, name.range,
                       fmt::format("the flow `{}` uses itself", name.text));
      throw Abandoned{};
    }
    if (here.depth == ast::kMaxNesting) {
      reporter_.too_large(name.range,
                          fmt::format("flows are nested more than {} deep", ast::kMaxNesting));
    }
    if (!require_arguments(stage, flow->params.size())) return;

    Checker& checker = context_.checker;
    Surroundings inside{{flow.module, checker.instantiate(flow->generics, stage.path, here.scope)},
                        &here,
                        flow.decl,
                        here.depth + 1,
                        std::move(model)};
    if (!inside.model.flow_use.file) inside.model.flow_use = name.range;
    for (size_t i = 0; i < flow->params.size(); ++i) {
      Argument argument = checker.unchecked(stage.args[i], here.scope);
      if (flow->params[i].type.range.file)
        argument.declared = checker.type(flow->params[i].type, inside.scope);
      inside.scope.names = checker.bind(flow->params[i].name, argument, inside.scope.names);
    }
    element.kind = Element::Kind::Flow;
    element.flow = flow.decl;
    const std::vector<Lifetime> written =
        lifetimes(stage, std::max<size_t>(flow->inputs.size(), 1));
    for (const ast::Slot& port : flow->inputs) {
      element.inputs.push_back(add_port(port, written[element.inputs.size()], inside));
    }
    for (const ast::Slot& port : flow->outputs)
      element.outputs.push_back(add_port(port, Lifetime::Tick, inside));
    const auto site = reporter_.within(reporter_.new_site(name.text, name.range));
    expand(flow->pipelines, inside);
  }

  NodeId add_port(const ast::Slot& port, Lifetime lifetime, Surroundings& inside) {
    const NodeId id = add_node(lifetime == Lifetime::Static ? Op::Persist : Op::Identity,
                               inside.model, nullptr, inside);
    DraftNode& draft = context_.draft.nodes[id];
    draft.label = fmt::format("port [{}] of `{}`", port.name.text, inside.flow->name.text);
    draft.declared = context_.checker.type(port.type, inside.scope);
    draft.wrote_static = lifetime == Lifetime::Static;
    Element* element = new_element(nullptr, port.name.range);
    element->kind = Element::Kind::Operator;
    element->node = id;
    add_stream({port.name, element, element}, inside);
    return id;
  }

  Context& context_;
  Reporter& reporter_;
  StreamIndex inputs_;
  StreamIndex outputs_;
  Surroundings top_{};
  Expansion result_;
};

}  // namespace

Expansion expand_pipelines(Context& context) { return Expander(context).run(); }

}  // namespace frozen::sema
