#include "compiler/sema/types/type_names.h"

#include <llvm/ADT/StringExtras.h>

#include "compiler/sema/advice.h"

namespace hfc::sema {

std::optional<TypeKind> built_in_type(std::string_view name) {
  if (name == "usize" || name == "isize") return TypeKind::I64;
  if (name == "str") return TypeKind::String;
  if (name == "HashSet" || name == "BTreeSet") return TypeKind::Set;
  if (name == "HashMap" || name == "BTreeMap") return TypeKind::Map;
  if (name == "VecDeque") return TypeKind::Vec;
  const std::optional<TypeKind> kind = find_type_kind(name);
  return kind == TypeKind::Merged ? std::nullopt : kind;
}

Ty TypeNames::resolve(const ast::Type& type, const Module& module, const Generics* generics) {
  if (type.kind == ast::Type::Kind::Inferred) return solver_.unknown();
  const Override<size_t> deeper(depth_, depth_ + 1);
  if (depth_ > 2 * kMaxTypeDepth) type_too_large(reporter_, type.range);
  if (type.kind == ast::Type::Kind::Named) {
    Ty found = find(type.name, type.args, module, generics);
    if (found != nullptr) return found;
    report_unknown(type.name, module);
    return solver_.unknown();
  }
  std::vector<Ty> parts;
  parts.reserve(type.args.size());
  for (const ast::Type& part : type.args) parts.push_back(resolve(part, module, generics));
  return solver_.make(TypeKind::Tuple, std::move(parts));
}

Ty TypeNames::find(const ast::Name& name, const std::vector<ast::Type>& args, const Module& module,
                   const Generics* generics) {
  const auto arguments = [&](size_t count) {
    if (!args.empty() && args.size() != count) {
      reporter_.report(diag::kInvalidType, name.range,
                       fmt::format("`{}` takes {}, not {}", name.text,
                                   count_of(count, "type argument"), args.size()));
    }
    std::vector<Ty> all(count);
    for (size_t i = 0; i < count; ++i) {
      all[i] = i < args.size() ? resolve(args[i], module, generics) : solver_.unknown();
    }
    return all;
  };
  if (generics != nullptr && generics->contains(name.text)) {
    arguments(0);
    return generics->at(name.text);
  }
  if (const auto decl = look_up(module, &Module::types, name, reporter_)) {
    const Template* const made = declared(decl, name.range);
    if (made == nullptr) return solver_.unknown();
    return solver_.substitute(made->type, made->parameters, arguments(made->parameters.size()));
  }
  const std::optional<TypeKind> kind = built_in_type(name.text);
  if (name.text == "usize" && args.empty()) return solver_.usize();
  if (kind == TypeKind::Decimal) return decimal(name, args);
  if (kind == TypeKind::Reverse) return reverse(arguments(1)[0]);
  return kind ? solver_.make(*kind, arguments(type_argument_count(*kind))) : nullptr;
}

Ty TypeNames::decimal(const ast::Name& name, const std::vector<ast::Type>& args) {
  Digits digits;
  if (args.size() == 2 && llvm::to_integer(args[0].name.text, digits.precision, 10) &&
      llvm::to_integer(args[1].name.text, digits.scale, 10) && digits.valid()) {
    return solver_.decimal(digits);
  }
  reporter_
      .report(diag::kInvalidType, name.range,
              "a Decimal needs its number of digits, from 1 to 38, and how many of them are places")
      .help("write `Decimal<15, 2>`, or in an expression `Decimal::<15, 2>`");
  return solver_.unknown();
}

Ty TypeNames::reverse(Ty inner) {
  if (reverse_.members.empty()) {
    reverse_.parameters = {solver_.unknown()};
    reverse_.add("0", {}, reverse_.parameters[0]);
  }
  return solver_.make(TypeKind::Struct, {inner}, &reverse_);
}

void TypeNames::report_unknown(const ast::Name& name, const Module& module) {
  std::vector<std::string> names;
  add_visible_names(module, &Module::types, names);
  for (int kind = 0; kind < static_cast<int>(TypeKind::Merged); ++kind) {
    names.emplace_back(type_kind_name(static_cast<TypeKind>(kind)));
  }
  reporter_.report(diag::kUnknownType, name.range, fmt::format("there is no type `{}`", name.text))
      .help(advise(module, name.text, names));
}

void TypeNames::require_complete(const ast::Type& type, const Module& module) {
  for (const ast::Type& arg : type.args) require_complete(arg, module);
  if (type.kind == ast::Type::Kind::Tuple || !type.args.empty()) return;
  if (type.kind == ast::Type::Kind::Inferred) {
    reporter_.report(diag::kInvalidType, type.range, "this type must be written in full");
    return;
  }
  const auto decl = look_up(module, &Module::types, type.name, reporter_);
  if (decl ? !decl->generics.empty()
           : type_argument_count(built_in_type(type.name.text).value_or(TypeKind::Bool)) != 0) {
    reporter_.report(diag::kInvalidType, type.range,
                     fmt::format("`{0}` needs type arguments here: `{0}<...>`", type.name.text));
  }
}

const TypeNames::Template* TypeNames::declared(Declared<ast::TypeDecl> decl, SourceRange use) {
  const auto [at, added] = templates_.try_emplace(decl.decl);
  Template& made = at->second;
  if (!added && made.type != nullptr) return &made;
  if (!added) {
    reporter_
        .report(diag::kRecursiveDefinition, use,
                fmt::format("the type `{}` contains itself", decl->name.text))
        .help("types are not recursive: refer to other items by an id");
    return nullptr;
  }
  const auto site = reporter_.within(nullptr);
  if (built_in_type(decl->name.text) == TypeKind::Option) {
    reporter_.report(diag::kDuplicateName, decl->name.range, "`Option` is built in");
  }
  require_distinct(reporter_, decl->generics);
  Generics generics;
  for (const ast::Name& name : decl->generics) {
    generics[name.text] = made.parameters.emplace_back(solver_.unknown());
  }
  switch (decl->kind) {
    case ast::TypeDecl::Kind::Struct:
      made.type = record(decl->name, decl->fields, *decl.module, generics, made.parameters);
      break;
    case ast::TypeDecl::Kind::Enum:
      made.type = choice(decl, generics, made.parameters);
      break;
    case ast::TypeDecl::Kind::Alias:
      made.type = member(decl->target, *decl.module, generics);
      break;
    case ast::TypeDecl::Kind::Lattice:
      made.type = solver_.make(TypeKind::Merged,
                               {member(decl->target, *decl.module, {}),
                                record(decl->name, {.braced = true}, *decl.module, {}, {})});
      break;
  }
  return &made;
}

Ty TypeNames::member(const ast::Type& type, const Module& module, const Generics& generics) {
  require_complete(type, module);
  return resolve(type, module, &generics);
}

Ty TypeNames::record(const ast::Name& name, const ast::Fields& fields, const Module& module,
                     const Generics& generics, const std::vector<Ty>& parameters) {
  require_distinct(reporter_, fields.labels);
  Nominal& made =
      nominals_.emplace_back(Nominal{TypeKind::Struct, name.text, name.range, parameters});
  made.positional = !fields.braced;
  made.json = fields.json;
  for (size_t i = 0; i < fields.types.size(); ++i) {
    made.add(fields.braced ? fields.labels[i].text : std::to_string(i),
             fields.braced ? fields.labels[i].range : fields.types[i].range,
             member(fields.types[i], module, generics));
  }
  return solver_.make(TypeKind::Struct, parameters, &made);
}

Ty TypeNames::choice(Declared<ast::TypeDecl> decl, const Generics& generics,
                     const std::vector<Ty>& parameters) {
  Nominal& made = nominals_.emplace_back(
      Nominal{TypeKind::Enum, decl->name.text, decl->name.range, parameters});
  made.json = decl->json;
  std::vector<ast::Name> names;
  for (const auto& [name, fields] : decl->variants) {
    names.push_back(name);
    made.arities.push_back(fields.braced ? Nominal::kBraced : fields.types.size());
    if (fields.braced) {
      made.add(name.text, name.range,
               record({decl->name.text + "_" + name.text, name.range}, fields, *decl.module,
                      generics, parameters));
      continue;
    }
    std::vector<Ty> parts;
    for (const ast::Type& part : fields.types)
      parts.push_back(member(part, *decl.module, generics));
    made.add(name.text, name.range,
             parts.size() == 1 ? parts.front() : solver_.make(TypeKind::Tuple, parts));
  }
  require_distinct(reporter_, names);
  return solver_.make(TypeKind::Enum, parameters, &made);
}

Ty TypeNames::row(const std::vector<ast::Name>& labels, std::vector<Ty> types,
                  const std::vector<std::string>& json) {
  std::vector<std::string> texts = json;
  for (const ast::Name& label : labels) texts.push_back(label.text);
  const Nominal*& nominal = rows_[texts];
  if (nominal == nullptr) {
    Nominal& made = nominals_.emplace_back(Nominal{.name = "Row", .is_row = true, .json = json});
    for (const ast::Name& label : labels)
      made.add(label.text, label.range, made.parameters.emplace_back(solver_.unknown()));
    nominal = &made;
  }
  return solver_.make(TypeKind::Struct, std::move(types), nominal);
}

Ty TypeNames::row(const ast::Fields& fields, const Module& module) {
  require_distinct(reporter_, fields.labels);
  std::vector<Ty> types;
  for (const ast::Type& type : fields.types) types.push_back(member(type, module, {}));
  return row(fields.labels, std::move(types), fields.json);
}

bool TypeNames::is_option(const ast::Type& type, const Module& module) {
  const auto decl = look_up(module, &Module::types, type.name, reporter_);
  const Template* const alias = decl ? declared(decl, type.range) : nullptr;
  return alias != nullptr ? Solver::is(alias->type, TypeKind::Option) : type.name.text == "Option";
}

const Nominal* TypeNames::reshaped(const Nominal* record) {
  const auto [at, added] = reshaped_.try_emplace(record);
  if (!added) return at->second;
  Nominal& made = nominals_.emplace_back(*record);
  made.name = "Revealed" + made.name;
  for (Ty& member : made.members) member = solver_.unknown();
  made.parameters = made.members;
  return at->second = &made;
}

}  // namespace hfc::sema
