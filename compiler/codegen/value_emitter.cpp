#include "compiler/codegen/value_emitter.h"

#include <set>

#include "compiler/codegen/values/function_emitter.h"

namespace hfc {

struct ValueEmitter::Names {
  Names(const Program& program, const std::vector<FunctionUse>& uses)
      : types(program.types), members(program, types, uses) {}

  values::TypeSpeller types;
  values::Members members;
};

namespace {

// Globals are set in order, since each may read those before it.
void write_functions_constructor(Writer& out, const Program& program,
                                 const values::TypeSpeller& types, const values::Members& members) {
  out.open("explicit Functions(hf::Host& given) : host(given)");
  size_t params = 0;
  for (size_t i = 0; i < program.globals.size(); ++i) {
    const Global& global = program.globals[i];
    if (global.is_param) {
      out.open("if (const auto bytes = host.param({}))", params++);
      out.line("{} = hf::from_encoding<{}>(*bytes);", members.global(i),
               types.name(program.functions[global.value].result));
      out.reopen("else");
    }
    out.line("{} = {}();", members.global(i), members[global.value].name);
    if (global.is_param) out.close();
  }
  out.close();
}

}  // namespace

ValueEmitter::ValueEmitter(const Program& program, const std::vector<FunctionUse>& uses)
    : program_(program), names_(std::make_unique<Names>(program, uses)) {}

ValueEmitter::~ValueEmitter() = default;

std::string ValueEmitter::type(TypeId id) const { return names_->types.name(id); }

std::string ValueEmitter::function(FunctionId id) const { return names_->members[id].name; }

std::string ValueEmitter::field(TypeId record, size_t index) const {
  return names_->types.field(record, index);
}

void ValueEmitter::write_includes(Writer& out) const {
  std::set<std::string> runtime = {"hf/host/flow.h", "hf/values/builtins.h"};
  std::vector<std::string> foreign;
  for (const FunctionId id : program_.functions.ids()) {
    if (!names_->members[id].used) continue;
    const Function& function = program_.functions[id];
    if (!function.header.empty() && !llvm::is_contained(foreign, function.header)) {
      runtime.insert("hf/values/foreign.h");
      foreign.push_back(function.header);
    }
    walk(function.body, [&](const Expr& expr) {
      if (values::is_spelled_as_json(program_.types, expr)) runtime.insert("hf/io/json_of.h");
      if (expr.kind != ExprKind::Builtin) return;
      if (expr.builtin >= Builtin::LocalDate && expr.builtin <= Builtin::FormatTime)
        runtime.insert("hf/zones/zones.h");
      if (expr.builtin >= Builtin::IsMatch && expr.builtin <= Builtin::ReplaceAll)
        runtime.insert("hf/patterns/patterns.h");
    });
  }
  for (const TypeId type : program_.types.ids()) {
    if (program_.types.kind(type) == TypeKind::Json) runtime.insert("hf/io/json_value.h");
  }
  for (const std::string& header : runtime) out.line("#include \"{}\"", header);
  for (const std::string& header : foreign) out.line("#include \"{}\"", header);
}

void ValueEmitter::write_types(Writer& out) const { names_->types.write_declarations(out); }

void ValueEmitter::write_functions(Writer& out) const {
  const values::Members& members = names_->members;
  const std::string path = program_.sources.size() > 0 ? program_.sources[FileId(0)].path : "";
  out.line("#define HF_AT(line, column) {} #line \":\" #column", cpp_literal(path + ":"));
  out.open("struct Functions");
  write_functions_constructor(out, program_, names_->types, members);

  values::ConstantPool constants(program_.functions.size());
  for (const FunctionId id : program_.functions.ids()) {
    if (!members[id].used) continue;
    out.blank();
    if (const uint32_t line = program_.functions[id].range.line) out.line("// Line {}.", line);
    values::FunctionEmitter(program_, names_->types, members, constants, id).write(out);
  }

  out.blank();
  out.line("hf::Host& host;");
  out.lines(constants.declarations());
  for (size_t i = 0; i < program_.globals.size(); ++i) {
    const TypeId held = program_.functions[program_.globals[i].value].result;
    out.line("{} {}{{}};", type(held), members.global(i));
  }
  out.close(";");
  out.line("#undef HF_AT");
}

}  // namespace hfc
