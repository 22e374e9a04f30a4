// The C++ for a program's types and for literals of them.
#pragma once

#include <string>
#include <vector>

#include "compiler/codegen/writer.h"
#include "compiler/ir/expr.h"

namespace hfc::values {

// bool, char, a number or a time.
constexpr bool is_scalar(TypeKind kind) {
  return kind <= TypeKind::Decimal && kind != TypeKind::String;
}

class TypeSpeller {
 public:
  explicit TypeSpeller(const Types& types);

  const std::string& name(TypeId type) const { return spellings_[type].name; }
  // The member that holds a field of a tuple or struct, or the payload of a variant.
  std::string field(TypeId type, size_t index) const;
  std::string literal(TypeId type, const Literal& value) const;

  // How many separately movable parts of a value may own heap memory. Fields of records count one
  // by one. With none, a move is no better than a copy.
  size_t owners(TypeId type) const { return spellings_[type].owners; }

  // Structs, enums, and short names for types with long ones.
  void write_declarations(Writer& out) const;

 private:
  struct Spelling {
    std::string name;
    std::string aliased;  // What `name` is short for, if anything.
    std::vector<std::string> members;
    size_t owners = 0;
  };

  Spelling spell(TypeId id) const;
  void write_struct(Writer& out, TypeId id) const;
  void write_enum(Writer& out, TypeId id) const;
  void write_shape(Writer& out, TypeId id) const;

  const Types& types_;
  Store<Spelling, Type> spellings_;
};

}  // namespace hfc::values
