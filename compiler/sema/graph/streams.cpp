// A program's inputs, outputs and parts.
#include "compiler/sema/attributes.h"
#include "compiler/sema/graph/draft.h"

namespace hfc::sema {
namespace {

constexpr uint64_t kMaxInstances = 1024;

template <class Stream>
void set_lines(const ast::Attribute& attribute, Stream& stream, Reporter& reporter) {
  stream.lines = true;
  stream.path = attribute.text.value_or("");
  if (stream.path.empty())
    reporter.report(diag::kBadAttribute, attribute.name.range, "#[lines] needs a path in quotes");
}

// Its rows are read as a table's are, and there are none unless it is given a source.
void set_edits(const ast::Attribute& attribute, Ty row, InputStream& input, Context& context) {
  require_arguments(attribute, false, context.reporter);
  input.table = TableKind::Changes;
  input.ordered = true;
  input.path = "/dev/null";
  const size_t fields = Solver::has_named_fields(row) ? Solver::member_count(row) : 0;
  Solver& solver = context.solver;
  if (fields == 0 || Solver::resolve(row)->nominal->labels.back() != "_diff" ||
      !solver.unify(solver.member(row, fields - 1), solver.option(solver.make(TypeKind::I64)),
                    input.range)) {
    context.reporter.report(diag::kBadAttribute, attribute.name.range,
                            "#[edits] needs a struct whose last field is `_diff: Option<i64>`");
  }
}

void declare_input(const ast::Stream& stream, Context& context) {
  InputStream input{stream.name.text, {}, stream.name.range};
  context.types.require_complete(stream.type, context.main);
  Ty row = context.types.resolve(stream.type, context.main, nullptr);
  for (const ast::Attribute& attribute : stream.attributes) {
    const ast::Name& name = attribute.name;
    if (name.text == "lines") {
      set_lines(attribute, input, context.reporter);
    } else if (name.text == "edits") {
      set_edits(attribute, row, input, context);
    } else if (is_one_of(name, {"ordered", "at_least_once", "allow", "lines", "edits"},
                         "an attribute of inputs", context.reporter)) {
      apply_input_attribute(attribute, input, context.reporter);
    }
  }
  context.program.inputs.push_back(std::move(input));
  context.draft.input_attributes.push_back(&stream.attributes);
  context.draft.input_types.push_back(row);
}

void declare_output(const ast::Stream& stream, Context& context) {
  Reporter& reporter = context.reporter;
  OutputStream output{stream.name.text, {}, stream.name.range};
  for (const ast::Attribute& attribute : stream.attributes) {
    if (!is_one_of(attribute.name, {"require", "allow", "lines"}, "an attribute of outputs",
                   reporter))
      continue;
    attribute.name.text == "lines" ? set_lines(attribute, output, reporter)
                                   : apply_output_attribute(attribute, output, reporter);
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
  // A view may show a table, or have the name of the input that edits it.
  std::vector<ast::Name> with_views;
  for (size_t i = 0; i < names.size(); ++i) {
    const std::vector<InputStream>& inputs = context.program.inputs;
    if (i >= inputs.size() || inputs[i].table == TableKind::None) with_views.push_back(names[i]);
  }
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
