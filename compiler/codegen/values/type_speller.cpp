#include "compiler/codegen/values/type_speller.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

#include "compiler/codegen/value_emitter.h"
#include "compiler/codegen/values/identifiers.h"

namespace hfc::values {
namespace {

constexpr size_t kLongestTypeName = 64;
constexpr size_t kWidestRuntimeTuple = 32;

// The runtime has no template for such a tuple, so it is declared as a struct is.
bool is_wide_tuple(const Type& type) {
  return type.kind == TypeKind::Tuple && type.parts.size() > kWidestRuntimeTuple;
}

bool owns_heap_itself(TypeKind kind) {
  using enum TypeKind;
  return kind == String || kind == Json || kind == Vec || kind == Set || kind == Map ||
         kind == SetUnion || kind == MapUnion || kind == UnionFind;
}

std::string float_literal(double value) {
  if (std::isnan(value)) return "hf::kNaN";
  if (std::isinf(value)) return value < 0 ? "-hf::kInfinity" : "hf::kInfinity";
  const std::string digits = fmt::format("{}", value + 0.0);
  return digits.find_first_of(".e") == digits.npos ? digits + ".0" : digits;
}

std::string char_literal(int64_t code) {
  const char c = static_cast<char>(code);
  const bool plain = code < 0x80 && llvm::isPrint(c) && c != '\'' && c != '\\';
  return plain ? fmt::format("U'{}'", c) : fmt::format("U'\\x{:x}'", code);
}

std::string string_literal(const std::string& text) {
  if (text.find('\0') == text.npos) return fmt::format("hf::String({})", cpp_literal(text));
  return fmt::format("hf::String(std::string_view({}, {}))", cpp_literal(text), text.size());
}

}  // namespace

TypeSpeller::TypeSpeller(const Types& types) : types_(types) {
  for (const TypeId id : types.ids()) spellings_.add(spell(id));
}

TypeSpeller::Spelling TypeSpeller::spell(TypeId id) const {
  const Type& type = types_[id];
  Spelling spelling;
  std::vector<std::string_view> parts;
  for (const TypeId part : type.parts) {
    parts.push_back(name(part));
    spelling.owners += owners(part);
  }
  if (!is_record(type.kind)) spelling.owners = owns_heap_itself(type.kind) || spelling.owners > 0;

  if (type.kind == TypeKind::Struct || type.kind == TypeKind::Enum) {
    spelling.name = fmt::format("{}_{}", camel_case(type.name), id.index);
    NameScope scope = type.kind == TypeKind::Struct
                          ? NameScope({"fields", "visit", "shape"})
                          : NameScope({"fields", "visit", "shape", "tag", "encode", "decode"});
    for (const std::string& label : type.labels) spelling.members.push_back(scope.field(label));
    return spelling;
  }
  if (is_wide_tuple(type)) {
    spelling.name = fmt::format("Tuple_{}", id.index);
    for (size_t i = 0; i < parts.size(); ++i) spelling.members.push_back(field(id, i));
    return spelling;
  }
  const std::string_view head = type.kind == TypeKind::Tuple ? "Tuple" : type_kind_name(type.kind);
  if (type.kind == TypeKind::Bool || type.kind == TypeKind::Char) {
    spelling.name = type.kind == TypeKind::Bool ? "bool" : "char32_t";
  } else if (parts.empty()) {
    spelling.name =
        fmt::format("hf::{}{}", types_.is_unit(id) ? "Unit" : head, type.digits.spell());
  } else {
    spelling.name = fmt::format("hf::{}<{}>", head, fmt::join(parts, ", "));
  }
  if (spelling.name.size() > kLongestTypeName) {
    spelling.aliased = std::exchange(spelling.name, fmt::format("{}_{}", head, id.index));
  }
  return spelling;
}

std::string TypeSpeller::field(TypeId type, size_t index) const {
  if (types_.kind(type) == TypeKind::Tuple) return fmt::format("_{}", index);
  return spellings_[type].members.at(index);
}

std::string TypeSpeller::literal(TypeId type, const Literal& value) const {
  if (const auto* text = std::get_if<std::string>(&value)) return string_literal(*text);
  if (const auto* real = std::get_if<double>(&value)) return float_literal(*real);
  const int64_t number = std::get<int64_t>(value);
  const std::string digits = number == INT64_MIN ? "INT64_MIN" : std::to_string(number);
  switch (types_.kind(type)) {
    case TypeKind::Bool:
      return number != 0 ? "true" : "false";
    case TypeKind::Char:
      return char_literal(number);
    case TypeKind::I64:
      return number == INT64_MIN ? digits : digits + "L";
    case TypeKind::U64:
      return fmt::format("{}UL", static_cast<uint64_t>(number));
    default:
      return fmt::format("{}{{{}}}", name(type), digits);
  }
}

void TypeSpeller::write_declarations(Writer& out) const {
  for (const TypeId id : types_.ids()) {
    if (types_.kind(id) == TypeKind::Struct || is_wide_tuple(types_[id])) {
      write_struct(out, id);
    } else if (types_.kind(id) == TypeKind::Enum) {
      write_enum(out, id);
    } else if (!spellings_[id].aliased.empty()) {
      out.line("using {} = {};", name(id), spellings_[id].aliased);
    } else {
      continue;
    }
    out.blank();
  }
}

void TypeSpeller::write_struct(Writer& out, TypeId id) const {
  const std::vector<std::string>& members = spellings_[id].members;
  out.open("struct {}", name(id));
  for (size_t i = 0; i < members.size(); ++i) {
    out.line("{} {};", name(types_.part(id, i)), members[i]);
  }
  out.line("HF_FIELDS({})", fmt::join(members, ", "));
  write_shape(out, id);
  out.close(";");
}

// The payloads lie side by side, and all but the tag's keep their default. So an enum compares and
// hashes as a record does.
void TypeSpeller::write_enum(Writer& out, TypeId id) const {
  const std::vector<std::string>& members = spellings_[id].members;
  std::vector<std::string> stored = {"tag"};
  Writer encode, decode;
  out.open("struct {}", name(id));
  out.line("hf::u32 tag{{}};");
  for (size_t i = 0; i < members.size(); ++i) {
    const TypeId payload = types_.part(id, i);
    const std::string_view storage = types_.is_unit(payload) ? "static constexpr " : "";
    out.line("{}{} {}{{}};  // {}", storage, name(payload), members[i], i);
    if (types_.is_unit(payload)) continue;
    stored.push_back(members[i]);
    encode.line("if (tag == {}) hf::encode(out_, {});", i, members[i]);
    decode.line("if (tag == {}) hf::decode(in_, {});", i, members[i]);
  }
  out.line("HF_FIELDS({})", fmt::join(stored, ", "));
  out.open("void encode(hf::Bytes& out_) const");
  out.line("out_.put(tag);");
  out.lines(encode.text());
  out.close();
  out.open("void decode(hf::Reader& in_)");
  out.line("*this = {{in_.get<hf::u32>()}};");
  out.line("if (tag >= {}) hf::fail_decoding(\"no such variant\");", members.size());
  out.lines(decode.text());
  out.close();
  write_shape(out, id);
  out.close(";");
}

void TypeSpeller::write_shape(Writer& out, TypeId id) const {
  const Type& type = types_[id];
  std::vector<std::string> parts, labels;
  for (const TypeId part : type.parts) parts.push_back(fmt::format("hf::shape_of<{}>", name(part)));
  for (const std::string& label : type.labels) labels.push_back(cpp_literal(label));
  out.open("static hf::Shape shape()");
  out.line("return hf::make_shape(hf::Shape::Kind::{},", type.kind == TypeKind::Enum     ? "Enum"
                                                         : type.kind == TypeKind::Struct ? "Struct"
                                                                                         : "Tuple");
  out.line("    {{{}}},", fmt::join(parts, ", "));
  std::vector<std::string> json;
  for (const std::string& style : type.json) json.push_back(cpp_literal(style));
  out.line("    {}, {{{}}}{});", cpp_literal(type.name), fmt::join(labels, ", "),
           json.empty() ? "" : fmt::format(", {{{}}}", fmt::join(json, ", ")));
  out.close();
}

}  // namespace hfc::values
