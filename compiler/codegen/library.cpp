#include "compiler/codegen/library.h"

#include <set>

#include "compiler/codegen/codegen.h"
#include "compiler/codegen/value_emitter.h"
#include "compiler/codegen/values/identifiers.h"

namespace hfc {
namespace {

// The generated names of structs and enums carry a number that changes as the program does.
void write_type_aliases(Writer& out, const Program& program, const ValueEmitter& emitter,
                        const std::string& class_name) {
  std::set<std::string> taken = {class_name};
  for (const TypeId id : program.types.ids()) {
    if (program.types[id].name.empty()) continue;
    const std::string alias = values::camel_case(program.types[id].name);
    if (taken.insert(alias).second) out.line("using {} = {};", alias, emitter.type(id));
  }
  if (taken.size() > 1) out.blank();
}

void write_stream_members(Writer& out, const plan::Plan& plan, const ValueEmitter& emitter) {
  const Program& program = plan.declarations;
  values::NameScope names;
  for (size_t at = 0; at < program.inputs.size(); ++at) {
    const InputStream& input = program.inputs[at];
    out.line("void {}(const {}& item) {{ push({}, item); }}", names.field("push_" + input.name),
             emitter.type(input.type), at);
    if (plan.batch_inputs[at]) continue;
    out.line("void {}() {{ close({}); }}", names.field("close_" + input.name), at);
  }
  for (size_t at = 0; at < program.outputs.size(); ++at) {
    const OutputStream& output = program.outputs[at];
    out.open("void {}(std::function<void(const {}&)> callback)", names.field("on_" + output.name),
             emitter.type(output.type));
    out.line("subscribe({}, std::move(callback));", at);
    out.close();
  }
  size_t params = 0;
  for (const Global& global : program.globals) {
    if (!global.is_param) continue;
    out.line("void {}(const {}& value) {{ set_param({}, value); }}",
             names.field("set_param_" + global.name),
             emitter.type(program.functions[global.value].result), params++);
  }
}

}  // namespace

std::string library_class_name(std::string_view file_stem) {
  return values::camel_case(file_stem) + "Flow";
}

std::string emit_library(const plan::Plan& plan, const std::string& class_name) {
  const Program& program = plan.declarations;
  const std::string name_space = "hf_" + class_name;
  const ValueEmitter emitter(program, {});
  Writer members;
  members.open("struct {} : hf::Embedded", class_name);
  write_type_aliases(members, program, emitter, class_name);
  members.line("{}() : hf::Embedded(definition()) {{}}", class_name);
  members.blank();
  write_stream_members(members, plan, emitter);
  members.close(";");

  return fmt::format(
      "#pragma once\n\n"
      "#include \"hf/embed/embedded.h\"\n\n"
      "{0}\n"
      "namespace {1}::library {{\n\n"
      "// See hf/embed/embedded.h for run_tick(), finish() and the rest.\n"
      "{2}\n"
      "}}  // namespace {1}::library\n\n"
      "using {1}::library::{3};\n",
      emit_cpp(plan, {name_space, /*with_main=*/false}), name_space, members.text(), class_name);
}

}  // namespace hfc
