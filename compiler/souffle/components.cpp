#include "compiler/souffle/components.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include <set>

namespace hfc::souffle {
namespace {

constexpr size_t kDeepestComponent = 64, kMostCopies = 20'000;

using Renaming = std::map<std::string, std::string>;

std::string renamed(const Renaming& names, const std::string& name) {
  return names.contains(name) ? names.at(name) : name;
}

struct Renamings {
  Renaming types, relations = {}, branches = {};
};

void rename_in(Component& content, const Renamings& names) {
  const auto in_fields = [&](std::vector<Field>& fields) {
    for (Field& field : fields) field.type = renamed(names.types, field.type);
  };
  for (TypeDeclaration& type : content.types) {
    type.name = renamed(names.types, type.name);
    for (std::string& base : type.bases) base = renamed(names.types, base);
    for (TypeDeclaration::Branch& branch : type.branches) {
      branch.name = renamed(names.branches, branch.name);
      in_fields(branch.fields);
    }
  }
  for (Relation& relation : content.relations) {
    relation.name = renamed(names.relations, relation.name);
    in_fields(relation.fields);
  }
  for (Directive& each : content.directives)
    each.relation = renamed(names.relations, each.relation);
  const auto in_formula = [&](Formula& formula) {
    if (formula.kind == Formula::Kind::Atom) formula.name = renamed(names.relations, formula.name);
  };
  const auto in_term = [&](DatalogTerm& term) {
    if (term.kind == DatalogTerm::Kind::Cast) term.text = renamed(names.types, term.text);
    if (term.kind == DatalogTerm::Kind::Branch) term.text = renamed(names.branches, term.text);
  };
  for (Clause& clause : content.clauses) {
    walk_formula(clause.head, in_formula, in_term);
    walk_formula(clause.body, in_formula, in_term);
  }
}

void add_to(Component& whole, const Component& part) {
  llvm::append_range(whole.types, part.types);
  llvm::append_range(whole.relations, part.relations);
  llvm::append_range(whole.directives, part.directives);
  llvm::append_range(whole.clauses, part.clauses);
}

class Instantiator {
 public:
  explicit Instantiator(const Component& program) { note_nesting(program); }

  // With what it inherits, and its instances. `arguments` says what its parameters stand for.
  Component content(const Component& component, const Renaming& arguments, size_t depth) {
    if (depth > kDeepestComponent || ++copies_ > kMostCopies) {
      fail(component.type.range,
           fmt::format("the component `{}` contains itself, or is copied too often",
                       component.type.name));
    }
    Component whole;
    for (const ComponentType& base : component.bases)
      add_to(whole, use(base, outer_.at(&component), arguments, depth));
    // Soufflé cannot see what a base that is a parameter allows.
    const bool may_override_all = llvm::any_of(
        component.bases, [&](const ComponentType& base) { return arguments.contains(base.name); });
    for (const Field& overridden : component.overrides) {
      const auto relation = std::ranges::find(whole.relations, overridden.name, &Relation::name);
      if (relation == whole.relations.end() || !(relation->is_overridable || may_override_all)) {
        fail(overridden.range,
             fmt::format("no base declares `{}` as `overridable`", overridden.name));
      }
      std::erase_if(whole.clauses, [&](const Clause& each) {
        return each.head.name == overridden.name && !each.is_of_instance;
      });
    }
    for (const Instance& instance : component.instances) {
      Component inner = use(instance.type, &component, arguments, depth);
      rename_in(inner, prefixed(inner, instance.name + "."));
      for (Clause& clause : inner.clauses) clause.is_of_instance = true;
      add_to(whole, inner);
    }
    Component own;
    add_to(own, component);
    rename_in(own, {arguments});
    add_to(whole, own);
    return whole;
  }

 private:
  void note_nesting(const Component& outer) {
    for (const Component& inner : outer.components) {
      outer_[&inner] = &outer;
      note_nesting(inner);
    }
  }

  // Among those that it has or inherits.
  const Component* member(const Component& scope, const std::string& name, size_t depth) const {
    for (const Component& inner : scope.components) {
      if (inner.type.name == name) return &inner;
    }
    for (const ComponentType& base : scope.bases) {
      if (depth > kDeepestComponent)
        fail(base.range, fmt::format("the component `{}` inherits from itself", base.name));
      const Component* const inherited = find(base.name, outer_.at(&scope), depth + 1);
      if (const Component* found =
              inherited != nullptr ? member(*inherited, name, depth + 1) : nullptr)
        return found;
    }
    return nullptr;
  }

  const Component* find(const std::string& name, const Component* scope, size_t depth) const {
    if (const Component* found = member(*scope, name, depth)) return found;
    return outer_.contains(scope) ? find(name, outer_.at(scope), depth) : nullptr;
  }

  Component use(const ComponentType& type, const Component* scope, const Renaming& arguments,
                size_t depth) {
    const std::string name = renamed(arguments, type.name);
    const Component* const component = find(name, scope, 0);
    if (component == nullptr) fail(type.range, fmt::format("there is no component `{}`", name));
    if (component->type.args.size() != type.args.size()) {
      fail(type.range, fmt::format("the component `{}` has {} parameters, not {}", name,
                                   component->type.args.size(), type.args.size()));
    }
    Renaming inner = arguments;
    for (const auto [parameter, argument] : llvm::zip(component->type.args, type.args))
      inner[parameter] = renamed(arguments, argument);
    return content(*component, inner, depth + 1);
  }

  static Renamings prefixed(const Component& content, const std::string& prefix) {
    Renamings names;
    for (const Relation& relation : content.relations)
      names.relations[relation.name] = prefix + relation.name;
    for (const TypeDeclaration& type : content.types) {
      names.types[type.name] = prefix + type.name;
      for (const TypeDeclaration::Branch& branch : type.branches) {
        if (!branch.name.empty()) names.branches[branch.name] = prefix + branch.name;
      }
    }
    return names;
  }

  std::map<const Component*, const Component*> outer_;
  size_t copies_ = 0;
};

}  // namespace

Component instantiate(const Component& program) {
  return Instantiator(program).content(program, {}, 0);
}

}  // namespace hfc::souffle
