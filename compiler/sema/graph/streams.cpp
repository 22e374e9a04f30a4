// A program's inputs, outputs and parts, and the attributes of streams and operators.
#include <algorithm>

#include "compiler/sema/graph/draft.h"

namespace hfc::sema {
namespace {

constexpr uint64_t kMaxInstances = 1024;

// The index of `name` among `known`, or else an error.
std::optional<size_t> choose(const ast::Name& name, const std::vector<std::string>& known,
                             std::string_view what, Reporter& reporter) {
  const auto at = std::ranges::find(known, name.text);
  if (at != known.end()) return static_cast<size_t>(at - known.begin());
  reporter.report(diag::kBadAttribute, name.range, fmt::format("`{}` is not {}", name.text, what))
      .help(suggest(name.text, known, "there are " + list_of(known)));
  return std::nullopt;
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
    const auto which = choose(attribute.name, {"ordered", "at_least_once", "allow"},
                              "an attribute of inputs", context.reporter);
    if (!which) continue;
    require_arguments(attribute, which == 2U, context.reporter);
    input.ordered |= which == 0U;
    input.at_least_once |= which == 1U;
    for (const ast::Name& warning : attribute.args) {
      choose(warning, {std::string(diag::kUnreadStream.name)}, "a warning about inputs",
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
    const auto which =
        choose(attribute.name, {"require", "allow"}, "an attribute of outputs", reporter);
    if (!which) continue;
    require_arguments(attribute, true, reporter);
    for (const ast::Name& argument : attribute.args) {
      if (which == 1U) {
        output.allow_inconsistent =
            choose(argument, {"inconsistent"}, "a warning about outputs", reporter).has_value();
      } else if (const auto verdict =
                     choose(argument, {"convergent", "consistent", "deterministic"},
                            "a verdict that can be required", reporter)) {
        output.required = std::max(output.required, static_cast<Verdict>(*verdict + 1));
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
      context.reporter
          .report(diag::kBadPart, part.name.range,
                  "`main` is the part of all that is outside any other")
          .help("choose another name");
    }
    context.program.parts.add({part.name.text,
                               part.instances ? instance_count(*part.instances, context) : 1,
                               part.name.range});
  }
  require_distinct(context.reporter, names);
}

void apply_attributes(const ast::Attributes& attributes, Node& node, Reporter& reporter) {
  for (const ast::Attribute& attribute : attributes) {
    const auto which =
        choose(attribute.name, {"assume", "allow"}, "an attribute of operators", reporter);
    if (!which) continue;
    require_arguments(attribute, true, reporter);
    for (const ast::Name& argument : attribute.args) {
      if (which == 0U) {
        const auto law = choose(argument, {"commutative", "associative", "idempotent", "monotone"},
                                "a law that can be assumed", reporter);
        node.assumed.commutative |= law == 0U;
        node.assumed.associative |= law == 1U;
        node.assumed.idempotent |= law == 2U;
        node.assumed.monotone |= law == 3U;
      } else if (choose(
                     argument,
                     {"inconsistent", "never_rests", "scan_never_changes", "set_join_merges_rows",
                      "static_behind_integrate", std::string(diag::kUnreadStream.name)},
                     "a warning", reporter)) {
        node.allowed.push_back(argument.text);
      }
    }
  }
}

}  // namespace hfc::sema
