#include "compiler/sema/attributes.h"

#include <fmt/core.h>

#include <algorithm>

namespace hfc::sema {

bool is_one_of(const ast::Name& name, const std::vector<std::string>& known, std::string_view what,
               Reporter& reporter) {
  if (std::ranges::count(known, name.text) != 0) return true;
  reporter.report(diag::kBadAttribute, name.range, fmt::format("`{}` is not {}", name.text, what))
      .help(suggest(name.text, known, "there are " + list_of(known)));
  return false;
}

void require_arguments(const ast::Attribute& attribute, bool wanted, Reporter& reporter) {
  if (attribute.args.empty() != wanted && !attribute.text) return;
  reporter.report(diag::kBadAttribute, attribute.name.range,
                  fmt::format("#[{}] {}", attribute.name.text,
                              wanted ? "needs a name in parentheses" : "takes no arguments"));
}

void apply_input_attribute(const ast::Attribute& attribute, InputStream& input,
                           Reporter& reporter) {
  const ast::Name& name = attribute.name;
  require_arguments(attribute, name.text == "allow", reporter);
  input.ordered |= name.text == "ordered";
  input.at_least_once |= name.text == "at_least_once";
  for (const ast::Name& warning : attribute.args) {
    is_one_of(warning, {std::string(diag::kUnreadStream.name)}, "a warning about inputs", reporter);
  }
}

void apply_output_attribute(const ast::Attribute& attribute, OutputStream& output,
                            Reporter& reporter) {
  require_arguments(attribute, true, reporter);
  for (const ast::Name& argument : attribute.args) {
    if (attribute.name.text == "allow") {
      output.allow_inconsistent =
          is_one_of(argument, {"inconsistent"}, "a warning about outputs", reporter);
    } else if (is_one_of(argument, {kVerdictNames.begin() + 1, kVerdictNames.end()},
                         "a verdict that can be required", reporter)) {
      const auto verdict = std::ranges::find(kVerdictNames, argument.text) - kVerdictNames.begin();
      output.required = std::max(output.required, static_cast<Verdict>(verdict));
    }
  }
}

void apply_attributes(const ast::Attributes& attributes, Node& node, Reporter& reporter) {
  for (const ast::Attribute& attribute : attributes) {
    if (!is_one_of(attribute.name, {"assume", "allow", "volatile"}, "an attribute of operators",
                   reporter))
      continue;
    const bool is_volatile = attribute.name.text == "volatile";
    node.is_volatile |= is_volatile;
    require_arguments(attribute, !is_volatile, reporter);
    if (is_volatile) continue;
    for (const ast::Name& argument : attribute.args) {
      if (attribute.name.text == "assume") {
        std::vector<std::string> names;
        for (const auto& [name, law] : kLaws) {
          names.emplace_back(name);
          node.assumed.*law |= name == argument.text;
        }
        is_one_of(argument, names, "a law that can be assumed", reporter);
      } else if (is_one_of(argument,
                           {"inconsistent", "never_rests", "never_taken_back", "replay_into_static",
                            "scan_never_changes", "set_join_merges_rows", "static_behind_integrate",
                            std::string(diag::kUnreadStream.name)},
                           "a warning", reporter)) {
        node.allowed.push_back(argument.text);
      }
    }
  }
}

}  // namespace hfc::sema
