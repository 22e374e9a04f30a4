#include <algorithm>
#include <string>
#include <utility>

#include "compiler/sema/rules/syntax.h"
#include "compiler/sema/shorthands/shorthands.h"

namespace hfc::sema {
namespace {

std::string sent_name(const ast::Stream& network) { return network.name.text + " (sent)"; }
std::string gathered_name(const ast::Stream& network) { return network.name.text + " (to send)"; }

// A flow's own port or pipeline of that name hides the network.
bool hides(const ast::Flow& flow, const std::string& name) {
  const auto has_name = [&](const auto& each) { return each.name.text == name; };
  return std::ranges::any_of(flow.inputs, has_name) ||
         std::ranges::any_of(flow.outputs, has_name) ||
         std::ranges::any_of(flow.pipelines, has_name);
}

// Gives whether there were any.
bool redirect_writers(std::vector<ast::Pipeline>& pipelines, const ast::Stream& network) {
  bool found = false;
  for (ast::Pipeline& pipeline : pipelines) {
    ast::Name* const end = pipeline.stages.size() > 1 ? stream_of(pipeline.stages.back()) : nullptr;
    if (end == nullptr || end->text != network.name.text) continue;
    end->text = gathered_name(network);
    found = true;
  }
  return found;
}

}  // namespace

void expand_networks(ast::File& main) {
  for (const ast::Stream& network : main.networks) {
    const SourceRange at = network.name.range;
    const rules::Syntax syntax{at};
    const ast::Type node = {ast::Type::Kind::Named, at, {"String", at}};
    const ast::Type item = {ast::Type::Kind::Tuple, at, {}, {node, network.type}};
    main.inputs.push_back({network.name, item, network.attributes});
    main.inputs.back().attributes.push_back(syntax.attribute("allow", "unread_stream"));
    main.outputs.push_back(
        {{sent_name(network), at}, item, {syntax.attribute("allow", "inconsistent")}});

    const bool is_written = redirect_writers(main.pipelines, network);
    for (ast::Flow& flow : main.flows) {
      if (!hides(flow, network.name.text)) redirect_writers(flow.pipelines, network);
    }
    main.pipelines.push_back(
        {{gathered_name(network), at}, {syntax.op("union"), syntax.stream(sent_name(network))}});
    if (is_written) continue;
    const ast::Expr nothing = {ast::Expr::Kind::List, at};
    main.pipelines.push_back(
        {{}, {syntax.op("source_iter", {nothing}), syntax.stream(gathered_name(network))}});
  }
}

void mark_networks(const ast::File& main, Program& program) {
  for (const ast::Stream& network : main.networks) {
    for (InputStream& input : program.inputs) input.is_network |= input.name == network.name.text;
    for (OutputStream& output : program.outputs) {
      if (output.name == sent_name(network)) output.name = network.name.text;
    }
  }
}

}  // namespace hfc::sema
