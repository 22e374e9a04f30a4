// From the solver's types to the IR's.
#include <fmt/core.h>

#include <algorithm>

#include "compiler/sema/lower/lowering.h"

namespace hfc::sema {

TypeId Lowering::type(Ty inferred, SourceRange at) { return type(inferred, at, 0); }

TypeId Lowering::type(Ty inferred, SourceRange at, size_t depth) {
  inferred = Solver::resolve(inferred);
  if (const auto known = types_.find(inferred); known != types_.end()) return known->second;
  if (depth > kMaxTypeDepth) type_too_large(reporter_, at);
  Type made{Solver::known(inferred) ? inferred->kind : TypeKind::Tuple};
  made.digits = inferred->digits;
  for (Ty arg : inferred->args) made.parts.push_back(type(arg, at, depth + 1));

  const Nominal* const nominal = inferred->nominal;
  const std::pair key(nominal, made.parts);
  if (nominal != nullptr) {
    if (nominal_types_.contains(key)) return types_[inferred] = nominal_types_[key];
    made.parts.clear();
    for (size_t i = 0; i < nominal->members.size(); ++i) {
      made.parts.push_back(type(solver_.member(inferred, i),
                                key.second.empty() ? nominal->label_ranges[i] : at, depth + 1));
    }
    made = nominal->positional
               ? Type{nominal->reverses ? TypeKind::Reverse : TypeKind::Tuple, made.parts}
               : Type{made.kind,       made.parts, type_name(*nominal, key.second),
                      nominal->labels, {},         nominal->json};
    check_flattened(made, *nominal);
  }
  const TypeId id = program_.types.intern(made);
  // Types that were interned directly are measured here too; their parts come before them.
  while (extents_.size() <= id.index) {
    Extent extent;
    for (const TypeId part : program_.types[TypeId(extents_.size())].parts) {
      extent = {extent.size + extents_[part].size,
                std::max(extent.depth, extents_[part].depth + 1)};
    }
    if (extent.size > kMaxTypeSize || extent.depth > kMaxTypeDepth) type_too_large(reporter_, at);
    check_lattice_parts(program_.types[extents_.add(extent)], at);
  }
  if (nominal != nullptr) nominal_types_[key] = id;
  return types_[inferred] = id;
}

// Each use of a generic type, and each file's type of one name, gets a name of its own.
std::string Lowering::type_name(const Nominal& nominal, const std::vector<TypeId>& args) {
  std::string base = nominal.name;
  for (const TypeId arg : args) {
    const Type& part = program_.types[arg];
    if (is_primitive(part.kind) && !nominal.is_row)
      base += fmt::format("_{}", type_kind_name(part.kind));
  }
  // Programs that had a Date of their own before there was one keep its name, for C++ to use.
  const std::optional<TypeKind> kind = find_type_kind(base);
  const bool is_free =
      !kind || kind == TypeKind::Merged || (kind >= TypeKind::Date && kind <= TypeKind::Json);
  if (is_free && type_names_.insert(base).second) return base;
  for (size_t number = type_names_.size();; ++number) {
    std::string name = fmt::format("{}_{}", base, number);
    if (type_names_.insert(name).second) return name;
  }
}

void Lowering::check_flattened(const Type& made, const Nominal& nominal) {
  for (size_t i = 1; i < made.json.size(); ++i) {
    const Type& part = program_.types[made.parts[i - 1]];
    const bool is_object =
        part.kind == TypeKind::Struct ||
        (part.kind == TypeKind::Enum && !part.json.empty() && !part.json[0].empty());
    if ((made.json[i][0] & 2) == 0 || is_object) continue;
    reporter_.report(diag::kBadAttribute, nominal.label_ranges[i - 1],
                     "only a struct, or an enum with a `tag`, can be flattened");
  }
}

void Lowering::check_lattice_parts(const Type& made, SourceRange at) {
  const Types& types = program_.types;
  if (made.kind != TypeKind::MapUnion && made.kind != TypeKind::DomPair) return;
  if (!types.is_lattice(made.parts[1])) {
    reporter_
        .report(diag::kNotALattice, at,
                fmt::format("a {} holds a lattice, and `{}` is not one", type_kind_name(made.kind),
                            types.spell(made.parts[1])))
        .help("say how it merges: wrap it in Max::new, Min::new, SetUnion::of or the like");
  } else if (made.kind == TypeKind::DomPair && types.is_lattice(made.parts[0])) {
    reporter_
        .report(diag::kNotALattice, at,
                fmt::format("a DomPair's key is a plain value, not the lattice `{}`",
                            types.spell(made.parts[0])))
        .help("use the value itself, such as a number or a tuple of numbers");
  }
}

}  // namespace hfc::sema
