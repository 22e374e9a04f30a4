#include "tests/random/generator/closures.h"

#include <fmt/format.h>

#include <algorithm>

namespace hfc::random {

std::string Ty::spell() const {
  if (kind == TypeKind::Struct) return "Row";
  if (kind == TypeKind::Enum) return "Event";
  std::vector<std::string> inner;
  for (const Ty& part : parts) inner.push_back(part.spell());
  if (kind == TypeKind::Tuple) return fmt::format("({})", fmt::join(inner, ", "));
  const std::string name(type_kind_name(kind));
  return parts.empty() ? name : fmt::format("{}<{}>", name, fmt::join(inner, ", "));
}

bool Ty::is_lattice() const {
  if (kind != TypeKind::Tuple && kind != TypeKind::Option) return kind >= TypeKind::Max;
  return !parts.empty() &&
         std::all_of(parts.begin(), parts.end(), [](const Ty& part) { return part.is_lattice(); });
}

Ty random_key_type(Dice& dice) {
  if (dice.percent(90)) return integer();
  return dice.pick<Ty>({{TypeKind::String}, integer_pair()});
}

Ty random_plain_type(Dice& dice) {
  if (dice.percent(88)) return dice.pick<Ty>({integer(), integer_pair(), integer_pair()});
  return dice.pick<Ty>({{TypeKind::String},
                        {TypeKind::Struct},
                        of(TypeKind::Option),
                        of(TypeKind::Vec),
                        tuple({integer(), {TypeKind::String}})});
}

Ty random_lattice_type(Dice& dice) {
  using enum TypeKind;
  if (dice.percent(60)) return dice.pick<Ty>({of(Max), of(Min), of(SetUnion), of(SetUnion)});
  return dice.pick<Ty>({{MapUnion, {integer(), of(SetUnion)}},
                        {MapUnion, {integer(), of(Max)}},
                        {DomPair, {integer(), of(SetUnion)}},
                        of(Conflict),
                        of(UnionFind),
                        of(Option, of(Min)),
                        tuple({of(Max), of(SetUnion)}),
                        tuple({{DomPair, {integer(), of(SetUnion)}}, of(Max)}),
                        tuple({of(SetUnion), of(Option, of(Min))})});
}

Scope::Scope(Dice& dice, const Ty& item) : dice_(dice) {
  pattern_ = bind(item);
  if (integers_.empty()) integers_.emplace_back("1");
}

std::string Scope::bind(const Ty& type) {
  if (type.kind != TypeKind::Tuple) {
    const std::string name(1, next_name_++);
    read(type, name);
    return name;
  }
  std::vector<std::string> fields;
  for (const Ty& part : type.parts) fields.push_back(bind(part));
  return fmt::format("({})", fmt::join(fields, ", "));
}

void Scope::read(const Ty& type, const std::string& value) {
  const auto add = [&](std::initializer_list<const char*> forms) {
    for (const char* form : forms) integers_.push_back(fmt::format(fmt::runtime(form), value));
  };
  switch (type.kind) {
    case TypeKind::I64:
      return add({"{}"});
    case TypeKind::Bool:
      return add({"({} as i64)"});
    case TypeKind::String:
      return add({"({}.hash() % 4)"});
    case TypeKind::Timestamp:
      return add({"{}.to_millis()"});
    case TypeKind::Struct:
      return add({"{}.id", "({}.label.hash() % 4)"});
    case TypeKind::Enum:
      return add({"(match {} {{ Event::One(n) => n, Event::Two(_, n) => n }})"});
    case TypeKind::Option:
      if (type.parts[0] == integer()) return add({"{}.unwrap_or(3)"});
      return add({"({}.is_some() as i64)"});
    case TypeKind::Vec:
      return add({"{}.len()", "{}.first().unwrap_or(0)"});
    case TypeKind::Set:
      return add({"{}.len()", "{}.last().unwrap_or(0)"});
    case TypeKind::Max:
      return add({"{}.reveal()", "({}.at_least(2) as i64)"});
    case TypeKind::Min:
      return add({"{}.reveal()", "({}.at_most(1) as i64)"});
    case TypeKind::SetUnion:
      return add({"{}.size().reveal()", "({}.contains(1) as i64)"});
    case TypeKind::DomPair:
      return add({"{}.reveal().0"});
    case TypeKind::Conflict:
      return add({"{}.reveal().unwrap_or(3)"});
    default:
      return add({"{}.reveal().len()"});
  }
}

std::string Scope::hole(char letter) {
  switch (letter) {
    case 'p':
      return pattern_;
    case 'v':
      return dice_.pick(integers_);
    case 'k':
      return std::to_string(dice_.below(4));
    case 'n':
      return fill(dice_.text({"$v", "$v", "$v", "$v", "$v", "($v + $v) % 4", "($v + 1) % 4",
                              "($v * 2 + $v) % 3", "$v % 2", "$v.min($k)"}));
    case 'c':
      return fill(dice_.text({"$v != $k", "$v != $k", "$v <= $v", "($v + $v) % 3 != 1", "$v > 0",
                              "$v % 2 == 0", "$v < 3"}));
    default:
      std::string digest = integers_[0];
      for (size_t i = 1; i < integers_.size(); ++i) {
        digest = fmt::format("({}) * 7 + {}", digest, integers_[i]);
      }
      return digest;
  }
}

std::string Scope::fill(std::string_view text) {
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    out += text[i] == '$' ? hole(text[++i]) : std::string(1, text[i]);
  }
  return out;
}

std::string Scope::make(const Ty& type) {
  std::vector<std::string> parts;
  for (const Ty& part : type.parts) parts.push_back(make(part));
  const std::string inner = fmt::format("{}", fmt::join(parts, ", "));
  const std::string name(type_kind_name(type.kind));
  switch (type.kind) {
    case TypeKind::I64:
      return fill("$n");
    case TypeKind::Bool:
      return fill("$c");
    case TypeKind::Set:
      return "SetUnion::of(" + inner + ").reveal()";
    case TypeKind::String:
      return fill("format!(\"too long a label to be kept inline: {}\", $n)");
    case TypeKind::Timestamp:
      return fill("Timestamp::from_millis($n)");
    case TypeKind::Tuple:
      return "(" + inner + ")";
    case TypeKind::Struct:
      return fill("Row { id: $n, label: ($n).to_string() }");
    case TypeKind::Enum:
      return fill("if $c { Event::Two($n, $n) } else { Event::One($n) }");
    case TypeKind::Option:
      return fill("if $c") + " { Some(" + inner + ") } else { None }";
    case TypeKind::Vec:
      return "vec![" + inner + ", " + make(type.parts[0]) + "]";
    case TypeKind::UnionFind:
      return fill("UnionFind::of($n, $n)");
    case TypeKind::SetUnion:
    case TypeKind::MapUnion:
      return name + "::of(" + inner + ")";
    default:
      return name + "::new(" + inner + ")";
  }
}

}  // namespace hfc::random
