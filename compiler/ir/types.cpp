#include "compiler/ir/types.h"

#include <algorithm>
#include <array>

namespace hfc {

std::string Digits::spell() const {
  return precision == 0 ? "" : "<" + std::to_string(precision) + ", " + std::to_string(scale) + ">";
}

std::string_view type_kind_name(TypeKind kind) {
  static constexpr std::array kNames = {
      "bool",     "char",    "String",   "i8",        "i16",   "i32",       "i64",
      "u8",       "u16",     "u32",      "u64",       "f64",   "Timestamp", "Duration",
      "Date",     "Decimal", "Json",     "",          "",      "",          "Option",
      "Vec",      "Set",     "Map",      "Reverse",   "Max",   "Min",       "SetUnion",
      "MapUnion", "DomPair", "Conflict", "UnionFind", "Merged"};
  return kNames.at(static_cast<size_t>(kind));
}

std::optional<TypeKind> find_type_kind(std::string_view name) {
  for (int at = 0; !name.empty() && at < kTypeKindCount; ++at) {
    if (type_kind_name(static_cast<TypeKind>(at)) == name) return static_cast<TypeKind>(at);
  }
  return std::nullopt;
}

size_t type_argument_count(TypeKind kind) {
  if (kind == TypeKind::Map || kind == TypeKind::MapUnion || kind == TypeKind::DomPair ||
      kind == TypeKind::Merged)
    return 2;
  return kind >= TypeKind::Option ? 1 : 0;
}

TypeId Types::intern(const Type& type) {
  const auto [at, added] = interned_.try_emplace(type);
  if (added) at->second = types_.add(type);
  return at->second;
}

bool Types::is_lattice(TypeId id) const {
  const Type& type = types_[id];
  if (is_lattice_kind(type.kind)) return true;
  if (!is_record(type.kind) && type.kind != TypeKind::Option) return false;
  return !type.parts.empty() && std::all_of(type.parts.begin(), type.parts.end(),
                                            [&](TypeId part) { return is_lattice(part); });
}

std::string Types::spell(TypeId id) const {
  const Type& type = types_[id];
  if (!type.name.empty()) return type.name;
  if (type.kind == TypeKind::Merged) return spell(type.parts[1]);
  std::string parts;
  for (const TypeId part : type.parts) parts += (parts.empty() ? "" : ", ") + spell(part);
  if (type.kind == TypeKind::Tuple) return "(" + parts + (type.parts.size() == 1 ? ",)" : ")");
  const std::string name(type_kind_name(type.kind));
  return parts.empty() ? name + type.digits.spell() : name + "<" + parts + ">";
}

}  // namespace hfc
