#include "compiler/interp/lattice.h"

#include <algorithm>
#include <map>

namespace hfc::interp {
namespace {

Value with_field(Value record, size_t index, Value field) {
  record.edit()[index] = std::move(field);
  return record;
}

void merge_maps(Evaluator& evaluator, TypeId lattice, Value& total, const Value& more) {
  for (const Value& pair : more.items()) {
    const Slot slot = find_key(total, pair[0]);
    Items& pairs = total.edit();
    if (slot.found) {
      merge_into(evaluator, lattice, pairs[slot.index].edit()[1], pair[1]);
    } else {
      pairs.insert(pairs.begin() + static_cast<ptrdiff_t>(slot.index), pair);
    }
  }
}

// For a value inside another, where even the bottom says something: that its key is there.
Items atoms_or_itself(const Types& types, TypeId type, const Value& value) {
  const Items found = atoms(types, type, value);
  return found.empty() ? Items{value} : found;
}

// Each atom of each field, beside as little of the other fields as can be given.
Items record_atoms(const Types& types, TypeId type, const Value& value) {
  const Value least = delta(types, type, value, value);
  Items found;
  for (size_t i = 0; i < value.size(); ++i) {
    for (const Value& atom : atoms(types, types.part(type, i), value[i])) {
      if (atom != least[i]) found.push_back(with_field(least, i, atom));
    }
  }
  if (found.empty() && !bottom(types, type)) found.push_back(value);
  return found;
}

Items class_atoms(const Value& classes) {
  std::map<Value, size_t> sizes;
  for (const Value& pair : classes.items()) ++sizes[pair[1]];
  Items found;
  for (const Value& pair : classes.items()) {
    if (pair[0] != pair[1] || sizes[pair[1]] == 1) found.push_back(classes_of({pair}));
  }
  return found;
}

}  // namespace

Value lattice_new(TypeKind kind, const Items& arguments) {
  if (kind == TypeKind::DomPair) return Value::list(arguments);
  if (arguments.empty()) return {};
  return kind == TypeKind::Conflict ? Value::some(arguments[0]) : arguments[0];
}

Value lattice_of(TypeKind kind, const Items& arguments) {
  if (kind == TypeKind::SetUnion) return Value::list(arguments);
  const Items pairs = {Value::list(arguments)};
  return kind == TypeKind::UnionFind ? classes_of(pairs) : Value::list(pairs);
}

Value classes_of(const Items& pairs) {
  std::map<Value, Value> parent;
  const auto root = [&](Value member) {
    parent.try_emplace(member, member);
    while (parent[member] != member) member = parent[member];
    return member;
  };
  for (const Value& pair : pairs) {
    const Value a = root(pair[0]);
    const Value b = root(pair[1]);
    parent[std::max(a, b)] = std::min(a, b);
  }
  Items classes;
  for (auto& [member, least] : parent) {
    least = root(member);
    classes.push_back(Value::pair(member, least));
  }
  return Value::list(std::move(classes));
}

std::optional<Value> bottom(const Types& types, TypeId type) {
  using enum TypeKind;
  const TypeKind kind = types.kind(type);
  if (kind == Max || kind == Min || kind == DomPair || kind == Conflict || kind == Merged)
    return std::nullopt;
  if (!is_record(kind)) return Value();
  Items fields;
  for (const TypeId part : types[type].parts) {
    const std::optional<Value> field = bottom(types, part);
    if (!field) return std::nullopt;
    fields.push_back(*field);
  }
  return Value::list(std::move(fields));
}

void merge_into(Evaluator& evaluator, TypeId type, Value& total, const Value& more) {
  const Types& types = evaluator.program().types;
  switch (types.kind(type)) {
    case TypeKind::Merged:
      total = evaluator.merge(type, total, more);
      return;
    case TypeKind::Max:
      if (more > total) total = more;
      return;
    case TypeKind::Min:
      if (more < total) total = more;
      return;
    case TypeKind::SetUnion:
      for (const Value& item : more.items()) {
        const Slot slot = find_member(total, item);
        Items& items = total.edit();
        if (!slot.found) items.insert(items.begin() + static_cast<ptrdiff_t>(slot.index), item);
      }
      return;
    case TypeKind::MapUnion:
      return merge_maps(evaluator, types.part(type, 1), total, more);
    case TypeKind::DomPair:
      if (more[0] == total[0]) merge_into(evaluator, types.part(type, 1), total.edit()[1], more[1]);
      if (more[0] > total[0]) total = more;
      return;
    case TypeKind::Conflict:
      if (more != total) total = {};
      return;
    case TypeKind::UnionFind: {
      Items pairs = total.items();
      pairs.insert(pairs.end(), more.items().begin(), more.items().end());
      total = classes_of(pairs);
      return;
    }
    default:  // An Option or a record.
      if (total.empty()) total = more;
      for (size_t i = 0; i < more.size(); ++i) {
        merge_into(evaluator, types.part(type, i), total.edit()[i], more[i]);
      }
  }
}

Value delta(const Types& types, TypeId type, const Value& after, const Value& before) {
  const TypeKind kind = types.kind(type);
  Items grown;
  if (is_record(kind)) {
    for (size_t i = 0; i < after.size(); ++i) {
      grown.push_back(delta(types, types.part(type, i), after[i], before[i]));
    }
    return Value::list(std::move(grown));
  }
  if (kind == TypeKind::DomPair && after[0] == before[0]) {
    return Value::pair(after[0], delta(types, types.part(type, 1), after[1], before[1]));
  }
  if (after == before) return bottom(types, type).value_or(after);
  switch (kind) {
    case TypeKind::SetUnion:
      for (const Value& item : after.items()) {
        if (!find_member(before, item).found) grown.push_back(item);
      }
      return Value::list(std::move(grown));
    case TypeKind::MapUnion:
      for (const Value& pair : after.items()) {
        const Slot old = find_key(before, pair[0]);
        if (!old.found) {
          grown.push_back(pair);
        } else if (before[old.index] != pair) {
          const Value& was = before[old.index][1];
          grown.push_back(Value::pair(pair[0], delta(types, types.part(type, 1), pair[1], was)));
        }
      }
      return Value::list(std::move(grown));
    case TypeKind::Option:
      if (before.empty()) return after;
      return Value::some(delta(types, types.part(type, 0), after[0], before[0]));
    default:
      return after;
  }
}

Items atoms(const Types& types, TypeId type, const Value& value) {
  Items found;
  switch (types.kind(type)) {
    case TypeKind::SetUnion:
      for (const Value& item : value.items()) found.push_back(Value::list({item}));
      return found;
    case TypeKind::MapUnion:
      for (const Value& pair : value.items()) {
        for (const Value& atom : atoms_or_itself(types, types.part(type, 1), pair[1])) {
          found.push_back(Value::list({Value::pair(pair[0], atom)}));
        }
      }
      return found;
    case TypeKind::DomPair:
      for (const Value& atom : atoms_or_itself(types, types.part(type, 1), value[1])) {
        found.push_back(Value::pair(value[0], atom));
      }
      return found;
    case TypeKind::Option:
      if (value.empty()) return found;
      for (const Value& atom : atoms_or_itself(types, types.part(type, 0), value[0])) {
        found.push_back(Value::some(atom));
      }
      return found;
    case TypeKind::UnionFind:
      return class_atoms(value);
    case TypeKind::Tuple:
    case TypeKind::Struct:
      return record_atoms(types, type, value);
    default:
      return {value};
  }
}

}  // namespace hfc::interp
