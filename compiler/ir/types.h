// The types of values. They are interned, so equal IDs mean equal types, and never recursive.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/support/id.h"

namespace hfc {

// clang-format off
enum class TypeKind : uint8_t {
  Bool, Char, String, I8, I16, I32, I64, U8, U16, U32, U64, F64, Timestamp, Duration, Date,
  Decimal, Json,
  Tuple, Struct, Enum, Option, Vec, Set, Map, Reverse,
  Max, Min, SetUnion, MapUnion, DomPair, Conflict, UnionFind,
  Merged,  // A lattice of the program's own: what it reveals, and an empty struct of its name.
};
// clang-format on

inline constexpr int kTypeKindCount = static_cast<int>(TypeKind::Merged) + 1;

// Of a Decimal: how many digits it has at most, and how many of them are after the point.
struct Digits {
  static constexpr int kMost = 38;

  int precision = 0;
  int scale = 0;

  int before_point() const { return precision - scale; }
  bool valid() const { return precision >= 1 && precision <= kMost && before_point() >= 0; }
  // Whether it has room for every value of `other`.
  bool holds(Digits other) const {
    return scale >= other.scale && before_point() >= other.before_point();
  }
  // As it follows the word Decimal. Empty for any other type.
  std::string spell() const;

  friend auto operator<=>(const Digits&, const Digits&) = default;
};

struct Type;
using TypeId = Id<Type>;

struct Type {
  TypeKind kind = TypeKind::Tuple;
  // Fields, type arguments, or one payload per variant: (), its one value, or a tuple or struct.
  std::vector<TypeId> parts = {};
  std::string name = {};                 // Of a struct or enum; unique in a program.
  std::vector<std::string> labels = {};  // Names of the fields or variants.
  Digits digits = {};
  std::vector<std::string> json = {};  // Of a struct or enum, as Shape::json.

  friend auto operator<=>(const Type&, const Type&) = default;
};

constexpr bool is_integer(TypeKind kind) { return kind >= TypeKind::I8 && kind <= TypeKind::U64; }
constexpr bool is_signed(TypeKind kind) { return kind >= TypeKind::I8 && kind <= TypeKind::I64; }
constexpr bool is_number(TypeKind kind) { return is_integer(kind) || kind == TypeKind::F64; }
constexpr bool is_primitive(TypeKind kind) { return kind < TypeKind::Tuple; }
constexpr bool is_collection(TypeKind kind) {
  return kind >= TypeKind::Vec && kind <= TypeKind::Map;
}
constexpr bool is_iterable(TypeKind kind) {
  return kind == TypeKind::Option || is_collection(kind);
}
constexpr bool is_lattice_kind(TypeKind kind) { return kind >= TypeKind::Max; }
constexpr bool is_record(TypeKind kind) {
  return kind == TypeKind::Tuple || kind == TypeKind::Struct;
}

// How programs spell a built-in kind: "i64", "Vec". Empty for tuples, structs and enums.
std::string_view type_kind_name(TypeKind kind);
std::optional<TypeKind> find_type_kind(std::string_view name);
size_t type_argument_count(TypeKind kind);

// A type's parts always have smaller IDs than the type.
class Types {
 public:
  TypeId intern(const Type& type);
  TypeId get(TypeKind kind, std::vector<TypeId> parts = {}) {
    return intern({kind, std::move(parts)});
  }
  TypeId tuple(std::vector<TypeId> parts) { return get(TypeKind::Tuple, std::move(parts)); }
  TypeId unit() { return tuple({}); }

  const Type& operator[](TypeId id) const { return types_[id]; }  // Lasts until intern().
  TypeKind kind(TypeId id) const { return types_[id].kind; }
  TypeId part(TypeId id, size_t index) const { return types_[id].parts.at(index); }
  IdRange<Type> ids() const { return types_.ids(); }

  bool is_unit(TypeId id) const { return kind(id) == TypeKind::Tuple && types_[id].parts.empty(); }
  // A lattice type, or an Option, struct or non-empty tuple of lattices.
  bool is_lattice(TypeId id) const;
  // Whether `test` accepts the kind of the type, or of any type inside it.
  template <class Test>
  bool holds(TypeId id, const Test& test) const {
    return test(kind(id)) ||
           std::ranges::any_of(types_[id].parts, [&](TypeId part) { return holds(part, test); });
  }
  // As a program would write it.
  std::string spell(TypeId id) const;

 private:
  Store<Type> types_;
  std::map<Type, TypeId> interned_;
};

}  // namespace hfc
