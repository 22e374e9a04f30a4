#include "compiler/ir/checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <string>
#include <utility>

#include "compiler/sema/diagnostic_kinds.h"
#include "compiler/sema/rules/syntax.h"
#include "compiler/sema/shorthands/shorthands.h"

namespace hfc::sema {
namespace {

class CheckWriter {
 public:
  CheckWriter(ast::File& main, size_t part, Reporter& reporter)
      : main_(main), part_(part), reporter_(reporter) {
    for (const ast::Pipeline& pipeline : main.pipelines) {
      if (pipeline.part != part) outside_.insert(pipeline.name.text);
    }
    for (const ast::Stream& input : main.inputs) outside_.insert(input.name.text);
    for (const ast::Stream& output : main.outputs) outside_.insert(output.name.text);
    for (const ast::Table& table : main.tables) outside_.insert(table.name.text);
  }

  void run() {
    for (ast::Pipeline& pipeline : main_.pipelines) {
      if (pipeline.part != part_) continue;
      spell_claim(pipeline);
      ast::Stage& head = pipeline.stages.front();
      if (ast::Name* const name = stream_of(head)) see_on_all_nodes(*name, head.out);
      for (ast::Clause& clause : head.query) {
        ast::Name no_port;
        if (!clause.source.empty()) see_on_all_nodes(clause.source, no_port);
      }
      const ast::Name* const end =
          pipeline.stages.size() > 1 ? stream_of(pipeline.stages.back()) : nullptr;
      if (end != nullptr && outside_.contains(end->text)) {
        reporter_
            .report(diag::kBadPart, end->range, "a check cannot write to the program's own streams")
            .help("name the pipeline, and say `never(NAME);` or `eventually(NAME);`");
      }
    }
    std::ranges::move(added_, std::back_inserter(main_.pipelines));
  }

 private:
  // `never(x);` becomes `x -> identity() -> OUTPUT;`.
  void spell_claim(ast::Pipeline& pipeline) {
    const ast::Stage claim = pipeline.stages.front();
    const std::string& word = claim.path.last().text;
    if (!claim.is_call || (word != "never" && word != "eventually")) return;
    const std::string* const stream =
        claim.args.size() == 1 ? rules::bare_name(claim.args[0]) : nullptr;
    if (stream == nullptr || pipeline.stages.size() != 1 || !pipeline.name.empty()) {
      reporter_
          .report(diag::kBadArgument, claim.range,
                  fmt::format("`{}` stands alone, and takes a stream's name", word))
          .help(fmt::format("write `NAME = ...; {}(NAME);`", word));
      return;
    }
    const rules::Syntax syntax{claim.range};
    const std::string output =
        fmt::format("{}{})", word == "never" ? kNeverPrefix : kEventuallyPrefix, *stream);
    main_.outputs.push_back(
        {{output, claim.range}, {}, {syntax.attribute("allow", "inconsistent")}});
    pipeline.stages = {rules::Syntax{claim.args[0].range}.stream(*stream), syntax.op("identity"),
                       syntax.stream(output)};
  }

  void see_on_all_nodes(ast::Name& stream, ast::Name& port) {
    if (!outside_.contains(stream.text)) return;
    const rules::Syntax syntax{stream.range};
    const std::string seen =
        fmt::format("{}{} of all nodes", stream.text, port.empty() ? "" : "[" + port.text + "]");
    if (made_.insert(seen).second) {
      ast::Stage source = syntax.stream(readable(stream));
      source.out = port;
      const ast::Expr labelled =
          syntax.tuple({syntax.call({"_this_node"}, {}), syntax.name("item")});
      added_.push_back(
          {{seen, stream.range}, {source, syntax.op("map", syntax.binder("item"), labelled)}});
    }
    stream.text = seen;
    port = {};
  }

  // An output cannot be read, so a stream is put before it.
  std::string readable(const ast::Name& stream) {
    const auto is_named = [&](const auto& each) { return each.name.text == stream.text; };
    if (std::ranges::none_of(main_.outputs, is_named) ||
        std::ranges::any_of(main_.pipelines, is_named))
      return stream.text;
    std::string written = stream.text + " as written";
    for (ast::Pipeline& pipeline : main_.pipelines) {
      ast::Name* const end =
          pipeline.stages.size() > 1 ? stream_of(pipeline.stages.back()) : nullptr;
      if (end != nullptr && end->text == stream.text) end->text = written;
    }
    const rules::Syntax syntax{stream.range};
    added_.push_back({{written, stream.range}, {syntax.op("identity")}});
    added_.push_back({{}, {syntax.stream(written), syntax.stream(stream.text)}});
    return written;
  }

  ast::File& main_;
  size_t part_;
  Reporter& reporter_;
  std::set<std::string> outside_, made_;
  std::vector<ast::Pipeline> added_;
};

}  // namespace

std::optional<size_t> part_of_checks(const ast::File& file) {
  for (size_t i = 0; i < file.parts.size(); ++i) {
    if (file.parts[i].name.text == ast::kCheckPart) return i;
  }
  return std::nullopt;
}

void remove_checks(ast::File& main) {
  const std::optional<size_t> part = part_of_checks(main);
  if (!part) return;
  const auto remove_from = [&](auto& items) {
    std::erase_if(items, [&](const auto& item) { return item.part == part; });
    for (auto& item : items) {
      if (item.part && *item.part > *part) --*item.part;
    }
  };
  remove_from(main.pipelines);
  remove_from(main.rules);
  main.parts.erase(main.parts.begin() + static_cast<ptrdiff_t>(*part));
}

void expand_checks(ast::File& main, Reporter& reporter) {
  if (const std::optional<size_t> part = part_of_checks(main))
    CheckWriter(main, *part, reporter).run();
}

}  // namespace hfc::sema
