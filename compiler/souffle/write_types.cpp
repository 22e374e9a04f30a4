#include "compiler/souffle/write_types.h"

namespace hfc::souffle {
namespace {

using Branch = TypeDeclaration::Branch;

std::string as_format(const std::string& text) {
  std::string doubled;
  for (const char c : text) doubled.append(c == '{' || c == '}' ? 2 : 1, c);
  return doubled;
}

// A value or a pattern of the branch, from those of its fields.
std::string constructed(Type type, const Branch& branch, const std::vector<std::string>& parts,
                        Spelling& s) {
  if (type.kind == Type::Kind::Record) return "Some(" + tuple_of(parts) + ")";
  const std::string name = s.type(type) + "::" + s.branch(type, branch.name);
  return parts.empty() ? name : fmt::format("{}({})", name, fmt::join(parts, ", "));
}

void write_show(Type type, Spelling& s, Lines& out) {
  const SourceRange at = type.declared->range;
  const bool is_record = type.kind == Type::Kind::Record;
  out.add(at, "fn show_{0}(value: {0}) -> String {{", s.type(type));
  out.add(at, "    match value {{");
  if (is_record) out.add(at, "        None => \"nil\",");
  for (const Branch& branch : type.declared->branches) {
    const bool has_fields = !branch.fields.empty();
    const std::string before = is_record ? "[" : "$" + branch.name + (has_fields ? "(" : "");
    out.add(at, "        {} => {},", constructed(type, branch, names_of(branch.fields), s),
            formatted(branch.fields, names_of(branch.fields), before, ", ",
                      is_record    ? "]"
                      : has_fields ? ")"
                                   : "",
                      s));
  }
  out.add(at, "    }}");
  out.add(at, "}}");
}

void write_read(Type type, Spelling& s, Lines& out) {
  const SourceRange at = type.declared->range;
  out.add(at, "fn read_{0}(text: String) -> {0} {{", s.type(type));
  out.add(at, "    let (name, parts) = souffle::taken_apart(text);");
  out.add(at, "    match (name, parts.len()) {{");
  if (type.kind == Type::Kind::Record) out.add(at, "        (\"nil\", 0) => None,");
  for (const Branch& branch : type.declared->branches) {
    std::vector<std::string> parts;
    for (const Field& field : branch.fields)
      parts.push_back(s.read(s.types.of(field), fmt::format("parts[{}]", parts.size())));
    out.add(at, "        ({}, {}) => {},",
            string_literal(branch.name.empty() ? "" : "$" + branch.name), parts.size(),
            constructed(type, branch, parts, s));
  }
  out.add(at, "        _ => panic!(\"{{:?}} is no {{}}\", text, {}),",
          string_literal(type.declared->name));
  out.add(at, "    }}");
  out.add(at, "}}");
}

}  // namespace

std::vector<std::string> names_of(const std::vector<Field>& fields) {
  Identifiers identifiers;
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field& field : fields)
    names.push_back(identifiers(fmt::format("{} #{}", field.name, names.size())));
  return names;
}

std::string formatted(const std::vector<Field>& fields, std::vector<std::string> values,
                      const std::string& before, const std::string& separator,
                      const std::string& after, Spelling& spelling) {
  if (fields.empty()) return string_literal(before + after);
  for (size_t i = 0; i < fields.size(); ++i)
    values[i] = spelling.shown(spelling.types.of(fields[i]), values[i]);
  const std::string holes = fmt::to_string(
      fmt::join(std::vector<std::string>(fields.size(), "{}"), as_format(separator)));
  return fmt::format("format!({}, {})",
                     string_literal(as_format(before) + holes + as_format(after)),
                     fmt::join(values, ", "));
}

void write_types(const Component& program, Spelling& spelling, Lines& out) {
  for (const TypeDeclaration& declared : program.types) {
    const Type type = spelling.types.of(Field{"", declared.name, declared.range});
    if (type.declared != &declared) continue;
    std::vector<std::string> branches;
    for (const Branch& branch : declared.branches) {
      std::vector<std::string> parts;
      for (const Field& field : branch.fields)
        parts.push_back(spelling.type(spelling.types.of(field)));
      branches.push_back(
          type.kind == Type::Kind::Record
              ? tuple_of(parts)
              : constructed(type, branch, parts, spelling).substr(spelling.type(type).size() + 2));
    }
    type.kind == Type::Kind::Record
        ? out.add(declared.range, "type {} = Option<{}>;", spelling.type(type), branches[0])
        : out.add(declared.range, "enum {} {{ {} }}", spelling.type(type),
                  fmt::join(branches, ", "));
  }
}

void write_text_functions(Spelling& spelling, Lines& out) {
  const auto write_all = [&](const std::set<Type>& wanted, auto write) {
    for (std::set<Type> done; done != wanted;) {
      for (const Type type : std::set(wanted)) {
        if (done.insert(type).second) out.add_blank(), write(type, spelling, out);
      }
    }
  };
  write_all(spelling.read_types, write_read);
  write_all(spelling.shown_types, write_show);
}

}  // namespace hfc::souffle
