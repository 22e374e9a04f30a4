#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include "compiler/sema/diagnostic_kinds.h"
#include "compiler/sema/rules/syntax.h"
#include "compiler/sema/shorthands/shorthands.h"

namespace hfc::sema {
namespace {

bool is_timeout(const ast::Stage& stage) {
  return stage.is_call && stage.path.names.size() == 1 && stage.path.last().text == "timeout";
}

// The flow takes a closure of the item. It may be given a duration, or a closure of nothing or of
// the key and the value.
void give_closure(ast::Expr& delay, const Module& module, Reporter& reporter) {
  const rules::Syntax syntax{delay.range};
  if (delay.kind != ast::Expr::Kind::Closure) {
    const bool is_function = rules::bare_name(delay) != nullptr &&
                             look_up(module, &Module::functions, delay.path.last(), reporter);
    if (!is_function) delay = syntax.closure(syntax.binder(""), delay);
  } else if (delay.params.empty()) {
    delay.params = {{syntax.binder("")}};
  } else if (delay.params.size() == 2) {
    delay.params = {{syntax.pair(delay.params[0].pattern, delay.params[1].pattern)}};
  }
}

void find_only_items(const ast::Expr& expr, std::vector<ast::Name>& found) {
  const std::string* const name = rules::bare_name(expr);
  if (name != nullptr && name->starts_with('#') &&
      std::ranges::count(found, *name, &ast::Name::text) == 0)
    found.push_back(expr.path.last());
  for (const ast::Expr& arg : expr.args) find_only_items(arg, found);
}

// `map(|x| x + #n)` becomes `[items]paired -> map(|(x, #n)| x + #n)`, with `n -> [only]paired`.
class OnlyItemReader {
 public:
  explicit OnlyItemReader(Reporter& reporter) : reporter_(reporter) {}

  void rewrite(std::vector<ast::Pipeline>& pipelines) {
    for (ast::Pipeline& pipeline : pipelines) {
      for (ast::Stage& stage : std::exchange(pipeline.stages, {})) add(std::move(stage), pipeline);
    }
    std::ranges::move(std::exchange(added_, {}), std::back_inserter(pipelines));
  }

 private:
  void add(ast::Stage stage, ast::Pipeline& to) {
    constexpr std::array<std::string_view, 6> kGiveResults = {"map",      "filter_map", "flat_map",
                                                              "for_each", "fold",       "scan"};
    constexpr std::array<std::string_view, 3> kGiveItems = {"filter", "inspect", "assert"};
    std::vector<ast::Name> names;
    for (const ast::Expr& arg : stage.args) find_only_items(arg, names);
    if (names.empty()) return to.stages.push_back(std::move(stage));
    const bool gives_items = std::ranges::count(kGiveItems, stage.path.last().text) != 0;
    std::vector<ast::Parameter>& params = stage.args.back().params;
    if (stage.args.back().kind != ast::Expr::Kind::Closure || params.empty() ||
        (!gives_items && std::ranges::count(kGiveResults, stage.path.last().text) == 0)) {
      reporter_
          .report(diag::kBadArgument, names[0].range,
                  fmt::format("`{}` cannot be read here", names[0].text))
          .help(fmt::format("it is for the closure of {} or {}", fmt::join(kGiveResults, ", "),
                            fmt::join(kGiveItems, ", ")));
      return to.stages.push_back(std::move(stage));
    }
    const rules::Syntax syntax{stage.range};
    ast::Pattern undone = syntax.binder("item");
    for (const ast::Name& name : names) {
      to.stages.push_back(syntax.stream(pair_with(name, to), "items"));
      params.back() = {
          syntax.pair(params.back().pattern, rules::Syntax{name.range}.binder(name.text))};
      undone = syntax.pair(undone, syntax.binder(""));
    }
    to.stages.push_back(std::move(stage));
    if (gives_items) to.stages.push_back(syntax.op("map", undone, syntax.name("item")));
  }

  std::string pair_with(const ast::Name& name, const ast::Pipeline& reader) {
    const rules::Syntax syntax{name.range};
    std::string paired = fmt::format("{} at {}:{}", name.text, name.range.line, name.range.column);
    added_.push_back({{paired, name.range}, {syntax.op("_with_only_item")}, reader.part});
    added_.push_back(
        {{}, {syntax.stream(name.text.substr(1)), syntax.stream(paired, "only")}, reader.part});
    return paired;
  }

  Reporter& reporter_;
  std::vector<ast::Pipeline> added_;
};

}  // namespace

bool needs_implicit_flows(const ast::File& file) {
  bool found = file.reads_only_items;
  each_pipeline_list(file, [&](const std::vector<ast::Pipeline>& pipelines) {
    for (const ast::Pipeline& pipeline : pipelines)
      found |= std::ranges::any_of(pipeline.stages, is_timeout);
  });
  return found;
}

void expand_implicit_flows(std::deque<Module>& modules, Reporter& reporter) {
  for (Module& module : modules) {
    each_pipeline_list(module.file, [&](std::vector<ast::Pipeline>& pipelines) {
      for (ast::Pipeline& pipeline : pipelines) {
        for (ast::Stage& stage : pipeline.stages) {
          if (!is_timeout(stage) || stage.args.size() != 1) continue;
          const auto flow = look_up(module, &Module::flows, stage.path.last(), reporter);
          if (flow && flow.module->is_implicit) give_closure(stage.args[0], module, reporter);
        }
      }
      if (module.file.reads_only_items) OnlyItemReader(reporter).rewrite(pipelines);
    });
  }
}

}  // namespace hfc::sema
