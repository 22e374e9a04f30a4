// A program's inputs, outputs and parts, and the attributes of streams and operators.
#include <algorithm>

#include "format1/frozen/sema/graph/draft.h"

namespace frozen::sema {
namespace {

constexpr uint64_t kMaxInstances = 1024;

// Reports a name that is not among `known`.
bool is_one_of(const ast::Name& name, const std::vector<std::string>& known, std::string_view what,
               Reporter& reporter) {
  if (std::ranges::count(known, name.text) != 0) return true;
  reporter.report(diag::kBadAttribute, name.range, fmt::format("`{}` is not {}", name.text, what));
  return false;
}

void require_arguments(const ast::Attribute& attribute, bool wanted, Reporter& reporter) {
  if (attribute.args.empty() != wanted) return;
  reporter.report(diag::kBadAttribute, attribute.name.range,
                  fmt::format("#[{}] {}", attribute.name.text,
                              wanted ? "needs a name in parentheses" : "takes no arguments"));
}

void declare_input(const ast::Stream& stream, Context& context) {
  InputStream input{stream.name.text, {}, stream.name.range};
  for (const ast::Attribute& attribute : stream.attributes) {
    const ast::Name& name = attribute.name;
    if (!is_one_of(name, {"ordered", "at_least_once", "allow"}, "an attribute of inputs",
                   context.reporter))
      continue;
    require_arguments(attribute, name.text == "allow", context.reporter);
    input.ordered |= name.text == "ordered";
    input.at_least_once |= name.text == "at_least_once";
    for (const ast::Name& warning : attribute.args) {
      is_one_of(warning, {std::string(diag::kUnreadStream.name)}, "a warning about inputs",
                context.reporter);
    }
  }
  context.program.inputs.push_back(std::move(input));
  context.types.require_complete(stream.type, context.main);
  context.draft.input_types.push_back(context.types.resolve(stream.type, context.main, nullptr));
}

void declare_output(const ast::Stream& stream, Context& context) {
  Reporter& reporter = context.reporter;
  OutputStream output{stream.name.text, {}, stream.name.range};
  for (const ast::Attribute& attribute : stream.attributes) {
    if (!is_one_of(attribute.name, {"require", "allow"}, "an attribute of outputs", reporter))
      continue;
    require_arguments(attribute, true, reporter);
    for (const ast::Name& argument : attribute.args) {
      if (attribute.name.text == "allow") {
        output.allow_inconsistent =
            is_one_of(argument, {"inconsistent"}, "a warning about outputs", reporter);
      } else if (is_one_of(argument, {kVerdictNames.begin() + 1, kVerdictNames.end()},
                           "a verdict that can be required", reporter)) {
        const auto verdict =
            std::ranges::find(kVerdictNames, argument.text) - kVerdictNames.begin();
        output.required = std::max(output.required, static_cast<Verdict>(verdict));
      }
    }
  }
  context.program.outputs.push_back(std::move(output));
  context.draft.output_types.push_back(context.types.resolve(stream.type, context.main, nullptr));
}

uint32_t instance_count(const ast::Expr& written, Context& context) {
  const ast::Expr* count = &written;
  if (count->kind == ast::Expr::Kind::Path) {
    const auto constant =
        look_up(context.main, &Module::constants, count->path.last(), context.reporter);
    if (constant && !constant->is_param) count = &constant->value;
  }
  const ast::Literal& value = count->literal;
  if (count->kind == ast::Expr::Kind::Literal && value.kind == ast::Literal::Kind::Integer &&
      !value.negative && value.magnitude >= 1 && value.magnitude <= kMaxInstances) {
    return static_cast<uint32_t>(value.magnitude);
  }
  context.reporter.report(
      diag::kBadPart, written.range,
      fmt::format("a part has from 1 to {} instances, given as a number", kMaxInstances));
  return 1;
}

}  // namespace

void declare_streams(Context& context) {
  std::vector<ast::Name> names;
  for (const ast::Stream& stream : context.main.file.inputs) {
    names.push_back(stream.name);
    declare_input(stream, context);
  }
  for (const ast::Stream& stream : context.main.file.outputs) {
    names.push_back(stream.name);
    declare_output(stream, context);
  }
  require_distinct(context.reporter, names);
}

void declare_parts(Context& context) {
  std::vector<ast::Name> names;
  for (const ast::Part& part : context.main.file.parts) {
    names.push_back(part.name);
    if (part.name.text == "main") {
      context.reporter.report(diag::kBadPart, part.name.range,
                              "`main` is the part of all that is outside any other");
    }
    context.program.parts.add({part.name.text,
                               part.instances ? instance_count(*part.instances, context) : 1,
                               part.name.range});
  }
  require_distinct(context.reporter, names);
}

void apply_attributes(const ast::Attributes& attributes, Node& node, Reporter& reporter) {
  for (const ast::Attribute& attribute : attributes) {
    if (!is_one_of(attribute.name, {"assume", "allow"}, "an attribute of operators", reporter))
      continue;
    require_arguments(attribute, true, reporter);
    for (const ast::Name& argument : attribute.args) {
      if (attribute.name.text == "assume") {
        std::vector<std::string> names;
        for (const auto& [name, law] : kLaws) {
          names.emplace_back(name);
          node.assumed.*law |= name == argument.text;
        }
        is_one_of(argument, names, "a law that can be assumed", reporter);
      } else if (is_one_of(
                     argument,
                     {"inconsistent", "never_rests", "scan_never_changes", "set_join_merges_rows",
                      "static_behind_integrate", std::string(diag::kUnreadStream.name)},
                     "a warning", reporter)) {
        node.allowed.push_back(argument.text);
      }
    }
  }
}

}  // namespace frozen::sema
