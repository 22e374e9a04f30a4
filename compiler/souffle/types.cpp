#include "compiler/souffle/types.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

namespace hfc::souffle {
namespace {

using Sort = Type::Kind;

constexpr std::array<std::string_view, 4> kPrimitives = {"number", "unsigned", "float", "symbol"};
constexpr size_t kDeepestType = 64;

std::string spell(Type type) {
  return type.declared != nullptr ? type.declared->name
                                  : std::string(kPrimitives.at(static_cast<size_t>(type.kind)));
}

bool is_one_of(const std::string& word, std::initializer_list<std::string_view> words) {
  return llvm::is_contained(words, word);
}

}  // namespace

Types::Types(Component& program) {
  for (const TypeDeclaration& type : program.types) {
    if (!declared_.emplace(type.name, &type).second || llvm::is_contained(kPrimitives, type.name))
      fail(type.range, fmt::format("the type `{}` is declared twice", type.name));
    for (const TypeDeclaration::Branch& branch : type.branches) {
      if (!branch.name.empty() && !branches_.emplace(branch.name, std::pair(&type, &branch)).second)
        fail(type.range, fmt::format("the branch `{}` is declared twice", branch.name));
    }
  }
  std::vector<const TypeDeclaration*> outer;
  for (const TypeDeclaration& type : program.types) {
    named(type.name, type.range, 0);
    refuse_recursion(type, outer);
  }
  for (const Relation& relation : program.relations) {
    std::vector<uint32_t>& columns = columns_[relation.name];
    for (const Field& field : relation.fields)
      columns.push_back(relation.is_made_up ? fresh() : fresh(of(field)));
  }
  for (Clause& clause : program.clauses) {
    variables_.clear();
    infer(clause.body);
    infer(clause.head);
  }
  settle_records();
  for (const Clause& clause : program.clauses) {
    for (const Formula* part : {&clause.head, &clause.body}) {
      const auto check_order = [&](const Formula& each) {
        if (is_one_of(each.name, {"<", "<=", ">", ">="}) && of(each.args[0]).declared != nullptr)
          fail(each.range, "records have no order");
      };
      walk_formula(*part, check_order, [&](const DatalogTerm& term) { check(term); });
    }
  }
}

Type Types::named(const std::string& name, SourceRange at, size_t depth) const {
  if (const auto* found = llvm::find(kPrimitives, name); found != kPrimitives.end())
    return {static_cast<Sort>(found - kPrimitives.begin())};
  if (!declared_.contains(name)) fail(at, fmt::format("there is no type `{}`", name));
  const TypeDeclaration& type = *declared_.at(name);
  if (type.bases.empty())
    return {type.branches[0].name.empty() ? Sort::Record : Sort::Choice, &type};
  if (depth > kDeepestType) fail(type.range, fmt::format("the type `{}` is its own base", name));
  const Type first = named(type.bases[0], type.range, depth + 1);
  for (const std::string& other : llvm::drop_begin(type.bases)) {
    if (depth == 0 && named(other, type.range, depth + 1) != first)
      fail(type.range, fmt::format("the members of `{}` have different bases", name));
  }
  return first;
}

void Types::refuse_recursion(const TypeDeclaration& type,
                             std::vector<const TypeDeclaration*>& outer) {
  if (finite_.contains(&type)) return;
  if (llvm::is_contained(outer, &type) || outer.size() > kDeepestType)
    refuse(type.range, fmt::format("a type that contains itself, as `{}` does", type.name));
  outer.push_back(&type);
  for (const TypeDeclaration::Branch& branch : type.branches) {
    for (const Field& field : branch.fields) {
      if (const TypeDeclaration* inner = of(field).declared) refuse_recursion(*inner, outer);
    }
  }
  outer.pop_back();
  finite_.insert(&type);
}

uint32_t Types::fresh(std::optional<Type> type) {
  return unknowns_.emplace_back(Unknown{static_cast<uint32_t>(unknowns_.size()), type}).same_as;
}

uint32_t Types::root(uint32_t unknown) const {
  while (unknowns_[unknown].same_as != unknown)
    unknown = unknowns_[unknown].same_as = unknowns_[unknowns_[unknown].same_as].same_as;
  return unknown;
}

Type Types::solution(uint32_t unknown) const {
  return unknowns_[root(unknown)].type.value_or(Type{Sort::Number});
}

void Types::unify(uint32_t a, uint32_t b, SourceRange at) {
  Unknown &first = unknowns_[root(a)], &second = unknowns_[root(b)];
  if (first.type && second.type && *first.type != *second.type)
    fail(at,
         fmt::format("this cannot be both `{}` and `{}`", spell(*first.type), spell(*second.type)));
  if (!second.type) second.type = first.type;
  first.same_as = second.same_as;
}

void Types::require_fields(const DatalogTerm& term, const std::vector<Field>& fields) {
  if (fields.size() != term.args.size())
    fail(term.range, fmt::format("this needs {} fields, not {}", fields.size(), term.args.size()));
  for (const auto [arg, field] : llvm::zip(term.args, fields))
    unify(arg.type, fresh(of(field)), arg.range);
}

void Types::infer(Formula& formula) {
  for (Formula& part : formula.parts) infer(part);
  for (size_t i = 0; i < formula.args.size(); ++i) {
    DatalogTerm& arg = formula.args[i];
    infer(arg);
    if (formula.kind == Formula::Kind::Atom) {
      unify(arg.type, columns_.at(formula.name)[i], arg.range);
    } else if (is_one_of(formula.name, {"match", "contains"})) {
      require(arg, Sort::Symbol);
    } else {
      unify(arg.type, formula.args[0].type, arg.range);
    }
  }
}

void Types::infer(DatalogTerm& term) {
  using enum DatalogTerm::Kind;
  for (DatalogTerm& arg : term.args) infer(arg);
  term.type =
      term.kind == Variable ? variables_.emplace(term.text, fresh()).first->second : fresh();
  if (term.kind == Integer && term.text.ends_with('u')) require(term, Sort::Unsigned);
  if (term.kind == Float) require(term, Sort::Float);
  if (term.kind == Symbol) require(term, Sort::Symbol);
  if (term.kind == Record) records_.push_back(&term);
  if (term.kind == Functor || term.kind == Summary) infer_functor(term);
  if (term.kind == Cast) {
    unify(term.type, fresh(named(term.text, term.range, 0)), term.range);
    const std::optional<Type> from = unknowns_[root(term.args[0].type)].type;
    if (from && from != of(term))
      refuse(term.range, "`as` between different base types",
             "convert with `to_number` and its like");
    unify(term.args[0].type, term.type, term.range);
  }
  if (term.kind == Branch) {
    if (!branches_.contains(term.text))
      fail(term.range, fmt::format("there is no branch `{}`", term.text));
    const auto [type, branch] = branches_.at(term.text);
    unify(term.type, fresh(Type{Sort::Choice, type}), term.range);
    require_fields(term, branch->fields);
  }
}

void Types::infer_functor(const DatalogTerm& term) {
  struct Signature {
    std::vector<std::optional<Sort>> takes;
    Sort gives;
  };
  static const std::map<std::string, Signature> kFixed = {
      {"strlen", {{Sort::Symbol}, Sort::Number}},
      {"substr", {{Sort::Symbol, Sort::Number, Sort::Number}, Sort::Symbol}},
      {"ord", {{std::nullopt}, Sort::Number}},
      {"to_number", {{std::nullopt}, Sort::Number}},
      {"to_unsigned", {{std::nullopt}, Sort::Unsigned}},
      {"to_float", {{std::nullopt}, Sort::Float}},
      {"to_string", {{std::nullopt}, Sort::Symbol}},
      {"count", {{}, Sort::Number}},
      {"mean", {{std::nullopt}, Sort::Float}}};
  const auto fixed = kFixed.find(term.text);
  const size_t count = term.args.size();
  if (fixed != kFixed.end() ? count != fixed->second.takes.size()
                            : count == 0 || (term.text == "range" && count != 2 && count != 3)) {
    fail(term.range, fmt::format("`{}` cannot take {} arguments", term.text, count));
  }
  if (term.text == "cat") require(term, Sort::Symbol);
  if (fixed != kFixed.end()) require(term, fixed->second.gives);
  for (size_t i = 0; i < count; ++i) {
    if (fixed == kFixed.end()) {
      unify(term.args[i].type, term.type, term.args[i].range);
    } else if (const std::optional<Sort> wanted = fixed->second.takes[i]) {
      require(term.args[i], *wanted);
    }
  }
}

void Types::settle_records() {
  for (size_t before = SIZE_MAX; std::exchange(before, records_.size()) != records_.size();) {
    std::erase_if(records_, [&](const DatalogTerm* record) {
      const Type type = of(*record);
      if (type.kind == Sort::Record) require_fields(*record, type.declared->branches[0].fields);
      return type.kind == Sort::Record;
    });
  }
}

void Types::check(const DatalogTerm& term) const {
  using enum DatalogTerm::Kind;
  const Type type = of(term);
  const bool is_numeric = type.kind <= Sort::Float;
  const auto need = [&](bool fits, std::string_view what) {
    if (!fits) fail(term.range, fmt::format("{} cannot be of the type `{}`", what, spell(type)));
  };
  if (term.kind == Integer) need(is_numeric, "a number");
  if (term.kind == Record || term.kind == Nil) need(type.kind == Sort::Record, "a record");
  if (term.kind != Functor && term.kind != Summary) return;
  const std::string what = fmt::format("the result of `{}`", term.text);
  if (term.text == "ord" && of(term.args[0]).kind != Sort::Number) {
    refuse(term.range, "`ord`, whose result depends on the order in which Soufflé meets values",
           "symbols can be compared as they are, with `<`");
  }
  if (term.text.starts_with("to_") || term.text == "mean") {
    return need(of(term.args[0]).kind <= (term.text == "mean" ? Sort::Float : Sort::Symbol), what);
  }
  if (is_one_of(term.text, {"cat", "substr"})) return;
  if (term.kind == Functor && is_one_of(term.text, {"min", "max", "+"}))
    return need(type.declared == nullptr, what);
  const bool takes_floats =
      term.kind == Summary ||
      is_one_of(term.text, {"+", "-", "*", "/", "^", "neg", "range", "narrow"});
  need(is_numeric && (takes_floats || type.kind != Sort::Float), what);
}

}  // namespace hfc::souffle
