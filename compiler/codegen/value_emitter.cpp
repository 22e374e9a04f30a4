#include "compiler/codegen/value_emitter.h"

#include <set>

#include "compiler/codegen/values/function_emitter.h"
#include "compiler/ir/own_lattices.h"

namespace hfc {

struct ValueEmitter::Names {
  Names(const Program& program, const std::vector<FunctionUse>& uses)
      : types(program.types), members(program, types, uses) {
    std::vector<FunctionUse> merging;
    for (const auto& [lattice, merge] : merge_functions(program))
      merging.push_back({merge, "merge"});
    if (!merging.empty()) merges.emplace(program, types, merging);
  }

  values::TypeSpeller types;
  values::Members members;
  std::optional<values::Members> merges;  // Of the program's own lattices.
};

namespace {

// Globals are set in order, since each may read those before it.
void write_functions_constructor(Writer& out, std::string_view name, const Program& program,
                                 const values::TypeSpeller& types, const values::Members& members) {
  out.open("explicit {}(hf::Host& given) : host(given)", name);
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

// g++ searches a class's members one by one. So where a program has very many closures that only
// its operators call, most of them stand in further classes, each derived from the one before.
std::vector<std::vector<FunctionId>> further_classes(const Program& program,
                                                     const values::Members& members) {
  constexpr size_t kMostInOne = 512;
  std::set<FunctionId> of_globals;
  for (const Global& global : program.globals) of_globals.insert(global.value);
  std::vector<std::vector<FunctionId>> classes(1);
  for (const FunctionId id : program.functions.ids()) {
    if (!members[id].used || members[id].called || of_globals.contains(id)) continue;
    if (classes.back().size() == kMostInOne) classes.emplace_back();
    classes.back().push_back(id);
  }
  classes.erase(classes.begin());
  return classes;
}

// Gives the text of each further class's members.
std::vector<Writer> write_members(Writer& out, const Program& program,
                                  const values::TypeSpeller& types, const values::Members& members,
                                  const std::vector<std::vector<FunctionId>>& further = {}) {
  values::ConstantPool constants(program.functions.size());
  std::vector<Writer> texts(further.size());
  std::vector<Writer*> homes(program.functions.size(), &out);
  for (size_t i = 0; i < further.size(); ++i) {
    for (const FunctionId id : further[i]) homes[id.index] = &texts[i];
  }
  for (const FunctionId id : program.functions.ids()) {
    if (!members[id].used) continue;
    Writer& home = *homes[id.index];
    home.blank();
    if (const uint32_t line = program.functions[id].range.line) home.line("// Line {}.", line);
    values::FunctionEmitter(program, types, members, constants, id).write(home);
  }
  out.blank();
  out.lines(constants.declarations());
  for (size_t i = 0; i < program.globals.size(); ++i) {
    const TypeId held = program.functions[program.globals[i].value].result;
    out.line("{} {}{{}};", types.name(held), members.global(i));
  }
  return texts;
}

// A store merges with no Functions at hand. Merges need no host, so each thread has its own.
void write_merges(Writer& out, const Program& program, const values::TypeSpeller& types,
                  const values::Members& members) {
  const std::map<TypeId, FunctionId> merges = merge_functions(program);
  const auto signature = [&](TypeId lattice) {
    return fmt::format("[[maybe_unused]] inline {0} merge_values(const {0}& a, const {0}& b)",
                       types.name(lattice));
  };
  std::set<uint32_t> globals;
  for (const auto& [lattice, merge] : merges) {
    out.line("{};", signature(lattice));
    globals.merge(globals_read_by(program, merge));
  }
  out.open("struct Merges");
  out.open("Merges()");
  for (const uint32_t i : globals)
    out.line("{} = {}();", members.global(i), members[program.globals[i].value].name);
  out.close();
  write_members(out, program, types, members);
  out.close(";");
  for (const auto& [lattice, merge] : merges) {
    out.open("{}", signature(lattice));
    out.line("thread_local Merges merges;");
    out.line("return merges.{}(a, b);", members[merge].name);
    out.close();
  }
  out.blank();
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
    if (!names_->members[id].used && !(names_->merges && (*names_->merges)[id].used)) continue;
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
  if (names_->merges) write_merges(out, program_, names_->types, *names_->merges);
  const std::vector<std::vector<FunctionId>> further = further_classes(program_, members);
  const auto name = [&](size_t index) {
    return index == further.size() ? "Functions" : fmt::format("Functions{}", index);
  };
  out.open("struct {}", name(0));
  out.line("hf::Host& host;");
  write_functions_constructor(out, name(0), program_, names_->types, members);
  const std::vector<Writer> texts = write_members(out, program_, names_->types, members, further);
  out.close(";");
  for (size_t i = 0; i < texts.size(); ++i) {
    out.open("struct {} : {}", name(i + 1), name(i));
    out.line("explicit {}(hf::Host& given) : {}(given) {{}}", name(i + 1), name(i));
    out.lines(texts[i].text());
    out.close(";");
  }
  out.line("#undef HF_AT");
}

}  // namespace hfc
