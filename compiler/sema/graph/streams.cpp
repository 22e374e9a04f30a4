// A program's inputs, outputs and parts.
#include "compiler/sema/attributes.h"
#include "compiler/sema/graph/draft.h"

namespace hfc::sema {
namespace {

constexpr uint64_t kMaxInstances = 1024;

void declare_input(const ast::Stream& stream, Context& context) {
  InputStream input{stream.name.text, {}, stream.name.range};
  for (const ast::Attribute& attribute : stream.attributes) {
    const ast::Name& name = attribute.name;
    if (!is_one_of(name, {"ordered", "at_least_once", "allow"}, "an attribute of inputs",
                   context.reporter))
      continue;
    apply_input_attribute(attribute, input, context.reporter);
  }
  context.program.inputs.push_back(std::move(input));
  context.draft.input_attributes.push_back(&stream.attributes);
  context.types.require_complete(stream.type, context.main);
  context.draft.input_types.push_back(context.types.resolve(stream.type, context.main, nullptr));
}

void declare_output(const ast::Stream& stream, Context& context) {
  Reporter& reporter = context.reporter;
  OutputStream output{stream.name.text, {}, stream.name.range};
  for (const ast::Attribute& attribute : stream.attributes) {
    if (!is_one_of(attribute.name, {"require", "allow"}, "an attribute of outputs", reporter))
      continue;
    apply_output_attribute(attribute, output, reporter);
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
  // A view may show a table.
  std::vector<ast::Name> with_views = names;
  for (const ast::Table& table : context.main.file.tables) names.push_back(table.name);
  for (const ast::View& view : context.main.file.views) with_views.push_back(view.name);
  require_distinct(context.reporter, names);
  require_distinct(context.reporter, with_views);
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

}  // namespace hfc::sema
