// Makes a node for each operator, expands each use of a flow, and resolves the names of streams.
#include "compiler/sema/graph/elements.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <utility>

#include "compiler/sema/advice.h"
#include "compiler/sema/attributes.h"
#include "compiler/sema/exprs/library.h"

namespace hfc::sema {
namespace {

constexpr size_t kMaxOperators = 100'000;
constexpr size_t kMaxStages = 4 * kMaxOperators;

// A named pipeline, a table, or a flow's port as its body sees it.
struct NamedStream {
  ast::Name name;
  Element* first;
  Element* last;
  bool is_exported = false;          // Files that use this one see it.
  std::function<void()> build = {};  // If it is left until something reads it.
};

// Where a list of pipelines stands: at the top of a file, or in one use of a flow.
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
    const Module& main = context_.main;
    Surroundings& top = top_of(main);
    expand(main.file.pipelines, top);
    for (const ast::View& view : main.file.views) add_view(view, top);
    for (; !wanted_.empty(); wanted_.pop_front()) wanted_.front()();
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
      result_.chains.push_back(chain_of(pipeline));
      if (!pipeline.name.empty()) declare(pipeline, result_.chains.back(), here);
    }
    for (size_t i = 0; i < pipelines.size(); ++i)
      build(result_.chains[first_chain + i], pipelines[i], here);
  }

  Expansion::Chain chain_of(const ast::Pipeline& pipeline) {
    Expansion::Chain chain{{}, reporter_.site(), pipeline.name};
    for (const ast::Stage& stage : pipeline.stages)
      chain.elements.push_back(new_element(&stage, stage.range));
    return chain;
  }

  void build(const Expansion::Chain& chain, const ast::Pipeline& pipeline,
             const Surroundings& here) {
    Node model = here.model;
    if (!pipeline.name.empty() && (model.name.empty() || here.flow == nullptr))
      model.name = pipeline.name.text;
    if (!pipeline.relation.empty()) model.name = pipeline.relation;
    if (pipeline.part && here.scope.module == &context_.main) model.part = Id<Part>(*pipeline.part);
    // Before a stream's name, an attribute is meant for the operators that follow.
    const ast::Stage& head = pipeline.stages.front();
    if (!head.is_call) apply_attributes(head.attributes, model, reporter_);
    for (Element* element : chain.elements) build(*element, pipeline, model, here);
  }

  // Of a used file, only what the program reads is built.
  Surroundings& top_of(const Module& module) {
    const auto [at, added] = tops_.try_emplace(&module, Surroundings{{&module}});
    Surroundings& top = at->second;
    if (!added) return top;
    const auto site = reporter_.within(nullptr);
    for (const ast::Table& table : module.file.tables) declare_table({&table, &module}, top);
    if (&module == &context_.main) return top;
    for (const ast::Pipeline& pipeline : module.file.pipelines) {
      if (pipeline.name.empty()) continue;
      const Expansion::Chain chain = chain_of(pipeline);
      const bool is_view = std::ranges::any_of(module.file.views, [&](const ast::View& view) {
        return view.name.text == pipeline.name.text;
      });
      add_stream({pipeline.name, chain.elements.front(), chain.elements.back(),
                  is_view || pipeline.name.text == pipeline.relation,
                  [=, this, &pipeline, &top] { build_used(chain, pipeline, top); }},
                 top);
    }
    return top;
  }

  // With the pipelines that end in it.
  void build_used(const Expansion::Chain& chain, const ast::Pipeline& pipeline, Surroundings& top) {
    build(result_.chains.emplace_back(chain), pipeline, top);
    for (const ast::Pipeline& other : top.scope.module->file.pipelines) {
      const ast::Stage& end = other.stages.back();
      if (other.stages.size() == 1 || !names_a_stream(end) ||
          end.path.last().text != pipeline.name.text)
        continue;
      if (other.name.empty()) {
        build(result_.chains.emplace_back(chain_of(other)), other, top);
      } else {
        want(top.streams.at(other.name.text));
      }
    }
  }

  void want(const NamedStream& stream) {
    if (stream.build && built_.insert(stream.first).second) wanted_.push_back(stream.build);
  }

  // The main file's tables are inputs even if nothing reads them.
  void declare_table(Declared<ast::Table> decl, Surroundings& top) {
    Element* element = new_element(nullptr, decl->name.range);
    const std::optional<uint32_t> declared =
        decl.module == &context_.main ? std::optional(add_input(decl)) : std::nullopt;
    add_stream(
        {decl->name, element, element, decl->declared,
         [=, this, &top] { build_table(*element, declared ? *declared : add_input(decl), top); }},
        top);
  }

  // A path in a program is always that of a file, whatever it would mean after --in.
  std::string file_of(const ast::Name& path) const {
    namespace fs = std::filesystem;
    if (path.empty() || path.text == "-") return path.text;
    fs::path file =
        fs::path(context_.program.sources[path.range.file].path).parent_path() / path.text;
    if (context_.options.absolute_paths) file = fs::absolute(file);
    const std::string text = file.string();
    return file.is_relative() && text.find(':') != std::string::npos ? "./" + text : text;
  }

  uint32_t add_input(Declared<ast::Table> decl) {
    Draft& draft = context_.draft;
    std::vector<InputStream>& inputs = context_.program.inputs;
    const auto same = std::ranges::find(inputs, decl->name.text, &InputStream::name);
    if (same != inputs.end()) report_duplicate(reporter_, decl->name, {same->name, same->range});
    Table& table =
        draft.tables.emplace_back(decl, file_of(decl->path), context_.options, context_.checker);
    tables_[inputs.size()] = &table;
    inputs.push_back(table.input());
    draft.input_types.push_back(table.input_item());
    draft.input_attributes.push_back(&decl->attributes);
    return static_cast<uint32_t>(inputs.size() - 1);
  }

  void build_table(Element& element, uint32_t input, const Surroundings& top) {
    Table& table = *tables_.at(input);
    const InputStream& declared = table.input();
    const Node model{.range = declared.range, .stream = input, .name = declared.name};
    const NodeId source =
        add_node(table.is_batch() ? Op::SourceBatch : Op::SourceStream, model, nullptr, top);
    context_.draft.nodes[source].declared = table.input_item();
    const NodeId id = add_sugar(
        element, table, fmt::format("the table `{}`", declared.name),
        {.range = declared.range, .name = declared.name, .is_volatile = table.is_volatile()}, top);
    link({source}, id, add_feed(id));
    reporter_.name_stream(declared.range, id);
  }

  void add_view(const ast::View& decl, const Surroundings& top) {
    View& view = context_.draft.views.emplace_back(decl, context_.options, context_.checker);
    Node model{.range = decl.name.range};
    const NodeId id = add_sugar(*new_element(nullptr, model.range), view,
                                fmt::format("the view `{}`", decl.name.text), model, top);
    context_.draft.nodes[id].view = &view;
    read_into(id, decl.name, top);
    model.stream = static_cast<uint32_t>(context_.program.outputs.size());
    context_.program.outputs.push_back(view.output());
    context_.draft.output_types.push_back(view.item);
    const NodeId sink = add_node(Op::DestSink, model, nullptr, top);
    context_.draft.nodes[sink].declared = view.item;
    link({id}, sink, 0);
  }

  void add_query(Element& element, const Node& model, const Surroundings& here) {
    const ast::Query& clauses = element.stage->query;
    Query& query = context_.draft.queries.emplace_back(clauses, here.scope, context_.checker);
    const NodeId id = add_sugar(element, query, "this query", model, here);
    for (const ast::Clause& clause : clauses) {
      if (!clause.source.empty()) read_into(id, clause.source, here);
    }
  }

  NodeId add_sugar(Element& element, Sugar& sugar, std::string label, const Node& model,
                   const Surroundings& here) {
    element.kind = Element::Kind::Operator;
    element.node = add_node(Op::Union, model, nullptr, here);
    DraftNode& draft = context_.draft.nodes[element.node];
    draft.label = std::move(label);
    draft.declared = sugar.item;
    draft.sugar = &sugar;
    return element.node;
  }

  uint32_t add_feed(NodeId reader) {
    DraftNode& draft = context_.draft.nodes[reader];
    draft.sugar->feeds.push_back({{{}, context_.solver.unknown()}});
    draft.inputs.emplace_back();
    context_.program.nodes[reader].inputs.emplace_back();
    return static_cast<uint32_t>(draft.inputs.size() - 1);
  }

  void link(Edge from, NodeId to, uint32_t port) {
    context_.program.nodes[to].inputs[port].from = from;
    context_.draft.nodes[to].inputs[port].range = context_.program.nodes[to].range;
    context_.draft.nodes[from.node].outputs[from.port].is_read = true;
  }

  // As the pipeline `name -> [next feed]reader`.
  void read_into(NodeId reader, const ast::Name& name, const Surroundings& here) {
    const ast::Stage& mention =
        result_.mentions.emplace_back(ast::Stage{.range = name.range, .path = {{name}}});
    Element* stream = new_element(&mention, name.range);
    Element* feed = new_element(&mention, name.range);
    *feed = {Element::Kind::Feed, &mention, reader, add_feed(reader)};
    Node model = here.model;
    model.range = name.range;
    if (!resolve_name(*stream, model, here)) report_unknown(mention, false, here);
    result_.chains.push_back({{stream, feed}, reporter_.site(), {}});
  }

  void declare(const ast::Pipeline& pipeline, const Expansion::Chain& chain, Surroundings& here) {
    const ast::Name& name = pipeline.name;
    if (!add_stream({name, chain.elements.front(), chain.elements.back()}, here) ||
        here.flow != nullptr || (!pipeline.relation.empty() && takes_edits(name.text)))
      return;
    // `edges = source_stream(edges) -> ...` may take over the name of the stream that it wraps.
    const bool is_input = inputs_.contains(name.text);
    if (!is_input && !outputs_.contains(name.text)) return;
    const ast::Stage& end = is_input ? pipeline.stages.front() : pipeline.stages.back();
    if (end.args.size() == 1 && end.args[0].kind == ast::Expr::Kind::Path &&
        end.args[0].path.last().text == name.text) {
      return;
    }
    const Program& program = context_.program;
    reporter_
        .report(diag::kDuplicateName, name.range,
                fmt::format("`{}` is already the name of an {}", name.text,
                            is_input ? "input" : "output"))
        .note(is_input ? program.inputs[inputs_.at(name.text)].range
                       : program.outputs[outputs_.at(name.text)].range,
              "declared here")
        .help(is_input ? "rename the pipeline"
                       : fmt::format("to feed it, end a pipeline with `-> {}`", name.text));
  }

  bool takes_edits(const std::string& name) const {
    return inputs_.contains(name) &&
           context_.program.inputs[inputs_.at(name)].table != TableKind::None;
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
    if (!stage.query.empty()) return add_query(element, model, here);
    if (names_a_stream(stage) && resolve_name(element, model, here)) {
      if (element.kind == Element::Kind::Name && &stage != pipeline.stages.data() &&
          !stage.attributes.empty()) {
        reporter_
            .report(diag::kBadAttribute, stage.attributes[0].name.range,
                    "this is not before an operator")
            .help(fmt::format("move it to where `{}` is defined", stage.path.last().text));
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
      report_unknown(stage, flow || built_in, here);
    } else if (flow) {
      use_flow(element, flow, std::move(model), here);
    } else {
      use_operator(element, *op, std::move(model), here);
    }
  }

  const NamedStream* own_stream(const ast::Name& name, const Surroundings& here) {
    const Surroundings& top = top_of(*here.scope.module);
    for (const Surroundings* where : {&here, &top}) {
      const auto named = where->streams.find(name.text);
      if (named != where->streams.end()) return &named->second;
    }
    return nullptr;
  }

  const NamedStream* used_stream(const ast::Name& name, const Surroundings& here) {
    const NamedStream* found = nullptr;
    for (const std::vector<const Module*>& layer : here.scope.module->layers) {
      for (const Module* module : layer) {
        const auto& streams = top_of(*module).streams;
        const auto named = streams.find(name.text);
        if (named == streams.end() || !named->second.is_exported) continue;
        if (found != nullptr)
          report_ambiguous(reporter_, name, found->name, named->second.name)
              .help("rename one of them");
        found = &named->second;
      }
      if (found != nullptr) break;
    }
    return found;
  }

  bool resolve_name(Element& element, const Node& model, const Surroundings& here) {
    const ast::Stage& stage = *element.stage;
    const ast::Name& name = stage.path.last();
    const bool sees_top = here.scope.module == &context_.main;
    const bool is_input = inputs_.contains(name.text);
    const bool is_boundary = sees_top && (is_input || outputs_.contains(name.text));
    const NamedStream* named = own_stream(name, here);
    if (named == nullptr && !is_boundary) named = used_stream(name, here);
    if (named == nullptr && !is_boundary) return false;
    if (!stage.path.lifetimes.empty() || !stage.path.types.empty()) refuse_lifetimes(name);
    if (named != nullptr) {
      want(*named);
      reporter_.refer(name.range, named->name.range);
      element.kind = Element::Kind::Name;
      element.first = named->first;
      element.last = named->last;
      return true;
    }
    element.kind = Element::Kind::Operator;
    element.node = add_node(is_input ? Op::SourceStream : Op::DestSink, model, nullptr, here);
    attach_stream(element.node, name);
    return true;
  }

  void refuse_lifetimes(const ast::Name& name) {
    reporter_.report(diag::kBadLifetime, name.range, "a stream's name takes no lifetimes or types")
        .help("put them on the operator, or add `-> persist()`");
  }

  NodeId add_node(Op op, Node node, const ast::Stage* stage, const Surroundings& here) {
    if (context_.program.nodes.size() == kMaxOperators) too_many(node.range);
    const OpInfo& entry = info(op);
    node.op = op;
    node.inputs.resize(entry.has(kManyInputs) ? 0 : entry.inputs.size());
    DraftNode draft{stage, here.scope, reporter_.site(), fmt::format("`{}`", entry.name)};
    if (stage != nullptr && !stage->label.empty()) draft.label = stage->label;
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
      reporter_
          .report(diag::kUnknownName, name.range,
                  fmt::format("there is no {} `{}`", what, name.text))
          .help(suggest(name.text, names, fmt::format("declare it: `{} {}: T;`", what, name.text)));
      return false;
    }
    node.stream = at->second;
    node.part = {};
    draft.label = fmt::format("the {} `{}`", sink ? "output" : "input", name.text);
    draft.declared = (sink ? context_.draft.output_types : context_.draft.input_types)[node.stream];
    reporter_.refer(name.range, sink ? context_.program.outputs[node.stream].range
                                     : context_.program.inputs[node.stream].range);
    return true;
  }

  // One for each of `ports` ports. A single lifetime is for all of them.
  std::vector<Lifetime> lifetimes(const ast::Stage& stage, size_t ports) {
    const std::vector<ast::Name>& written = stage.path.lifetimes;
    std::vector<Lifetime> all(ports, Lifetime::Tick);
    if (written.size() > 1 && written.size() != ports) {
      reporter_
          .report(diag::kBadLifetime, written[1].range,
                  fmt::format("`{}` takes {}, not {}", stage.path.last().text,
                              count_of(ports, "lifetime"), written.size()))
          .help("give one for each input port, or one for all");
      return all;
    }
    for (size_t i = 0; i < ports && !written.empty(); ++i) {
      const ast::Name& name = written[std::min(i, written.size() - 1)];
      if (name.text == "'static") {
        all[i] = Lifetime::Static;
      } else if (name.text != "'tick") {
        reporter_
            .report(diag::kBadLifetime, name.range,
                    fmt::format("there is no lifetime {}", name.text))
            .help("a port is 'tick or 'static");
      }
    }
    return all;
  }

  bool require_arguments(const ast::Stage& stage, size_t wanted, const std::string& fix) {
    if (stage.args.size() == wanted) return true;
    reporter_
        .report(diag::kArgumentCount, stage.path.last().range,
                fmt::format("`{}` takes {}, not {}", stage.path.last().text,
                            count_of(wanted, "argument"), stage.args.size()))
        .help(fix);
    return false;
  }

  void use_operator(Element& element, Op op, Node model, const Surroundings& here) {
    const ast::Stage& stage = *element.stage;
    const OpInfo& entry = info(op);
    std::string usage;
    for (const ArgumentInfo& argument : entry.arguments) {
      usage += fmt::format("{}{}", usage.empty() ? "" : ", ",
                           argument.kind == ArgumentKind::Stream ? "name" : argument.type);
    }
    if (!require_arguments(stage, entry.arguments.size(),
                           fmt::format("it is {}({})", entry.name, usage)))
      return;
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
      reporter_
          .report(diag::kRecursiveDefinition, name.range,
                  fmt::format("the flow `{}` uses itself", name.text))
          .help("a flow is expanded where it is used; to iterate, make a cycle inside it");
      throw Abandoned{};
    }
    if (here.depth == ast::kMaxNesting) {
      reporter_.too_large(name.range,
                          fmt::format("flows are nested more than {} deep", ast::kMaxNesting));
    }
    std::vector<std::string> params;
    for (const ast::Slot& param : flow->params) params.push_back(param.name.text);
    if (!require_arguments(stage, params.size(),
                           params.empty() ? "" : "it takes " + list_of(params)))
      return;

    Names& names = context_.names;
    Surroundings inside{{flow.module, names.instantiate(flow->generics, stage.path, here.scope)},
                        &here,
                        flow.decl,
                        here.depth + 1,
                        std::move(model)};
    const bool is_consistent =
        std::exchange(inside.model.assumed.consistent, false) || flow->assumed_consistent;
    if (!inside.model.flow_use.file) inside.model.flow_use = name.range;
    for (size_t i = 0; i < params.size(); ++i) {
      Argument argument = names.unchecked(stage.args[i], here.scope);
      if (flow->params[i].type.range.file)
        argument.declared = names.type(flow->params[i].type, inside.scope);
      inside.scope.names = names.bind(flow->params[i].name, argument, inside.scope.names);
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
    for (const NodeId output : element.outputs)
      context_.program.nodes[output].assumed.consistent = is_consistent;
    const auto site = reporter_.within(reporter_.new_site(name.text, name.range));
    expand(flow->pipelines, inside);
  }

  NodeId add_port(const ast::Slot& port, Lifetime lifetime, Surroundings& inside) {
    const NodeId id = add_node(lifetime == Lifetime::Static ? Op::Persist : Op::Identity,
                               inside.model, nullptr, inside);
    DraftNode& draft = context_.draft.nodes[id];
    draft.label = fmt::format("port [{}] of `{}`", port.name.text, inside.flow->name.text);
    draft.declared = context_.names.type(port.type, inside.scope);
    draft.wrote_static = lifetime == Lifetime::Static;
    Element* element = new_element(nullptr, port.name.range);
    element->kind = Element::Kind::Operator;
    element->node = id;
    add_stream({port.name, element, element}, inside);
    reporter_.name_stream(port.name.range, id);
    return id;
  }

  void report_unknown(const ast::Stage& stage, bool is_operator, const Surroundings& here) {
    const ast::Name& name = stage.path.last();
    std::vector<std::string> streams;
    for (const auto& entry : here.streams) streams.push_back(entry.first);
    for (const auto& [module, top] : tops_) {
      for (const auto& [text, stream] : top.streams) {
        if (stream.is_exported) streams.push_back(text);
      }
    }
    std::ranges::sort(streams);
    for (const StreamIndex* index : {&inputs_, &outputs_}) {
      for (const auto& entry : *index) streams.push_back(entry.first);
    }
    if (!stage.is_call) {
      reporter_
          .report(diag::kUnknownName, name.range, fmt::format("there is no stream `{}`", name.text))
          .help(is_operator
                    ? fmt::format("an operator has parentheses: `{}()`", name.text)
                    : suggest(name.text, streams,
                              "declare it as a table, an input, an output or a named pipeline"));
      return;
    }
    std::vector<std::string> names;
    add_visible_names(*here.scope.module, &Module::flows, names);
    for (const OpInfo& entry : all_operators()) {
      if (entry.has(kInternal)) continue;
      names.emplace_back(entry.name);
      names.insert(names.end(), entry.aliases.begin(), entry.aliases.end());
    }
    std::string fix = advise_on_operator(*here.scope.module, name.text, names);
    if (std::ranges::count(streams, name.text) != 0) fix = "a stream's name has no parentheses";
    if (is_free_function(name.text)) fix = fmt::format("write `aggregate(|x| {}(...))`", name.text);
    if (here.scope.module->functions.contains(name.text))
      fix = fmt::format("write `map({})`", name.text);
    reporter_
        .report(diag::kUnknownOperator, name.range,
                fmt::format("there is no operator or flow `{}`", name.text))
        .help(fix);
  }

  Context& context_;
  Reporter& reporter_;
  StreamIndex inputs_;
  StreamIndex outputs_;
  std::map<const Module*, Surroundings> tops_;
  std::map<size_t, Table*> tables_;  // By the index of their input.
  std::set<const Element*> built_;
  std::deque<std::function<void()>> wanted_;
  Expansion result_;
};

}  // namespace

Expansion expand_pipelines(Context& context) { return Expander(context).run(); }

}  // namespace hfc::sema
