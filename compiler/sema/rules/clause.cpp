#include "compiler/sema/rules/clause.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/sema/exprs/library.h"

namespace hfc::sema::rules {
namespace {

using Kind = ast::Expr::Kind;

class Resolver {
 public:
  Resolver(const ast::Rule& rule, const Surroundings& around, Reporter& reporter)
      : rule_(rule), around_(around), module_(around.module), reporter_(reporter), clause_{&rule} {}

  std::optional<Clause> run() && {
    const size_t errors_before = reporter_.error_count();
    for (const ast::Expr& column : rule_.head) note_head(column);
    std::vector<std::optional<StreamShape>> shapes;
    for (const ast::Premise& premise : rule_.body) {
      const size_t errors = reporter_.error_count();
      shapes.push_back(premise.pattern ? std::nullopt : shape_of(unnegated(premise.value)));
      if (reporter_.error_count() == errors) note_variables(premise, shapes.back().has_value());
    }
    if (reporter_.error_count() != errors_before) return std::nullopt;
    for (const auto [premise, shape] : llvm::zip(rule_.body, shapes)) {
      if (shape) add_atom(premise.value, *shape);
      if (!shape && premise.pattern) clause_.lets.push_back(premise);
      if (!shape && !premise.pattern) clause_.conditions.push_back(premise.value);
    }
    if (reporter_.error_count() == errors_before) require_bound();
    if (reporter_.error_count() != errors_before) return std::nullopt;
    warn_of_single_uses();
    return std::move(clause_);
  }

 private:
  static const ast::Expr& unnegated(const ast::Expr& expr) {
    return expr.kind == Kind::Unary && expr.op.text == "!" ? expr.args[0] : expr;
  }

  // How many files away it is defined.
  template <class Has>
  std::optional<size_t> distance(const Has& has) const {
    for (size_t depth = 0; depth < module_.layers.size(); ++depth) {
      if (llvm::any_of(module_.layers[depth], has)) return depth;
    }
    return std::nullopt;
  }
  template <class Decl>
  const Decl* visible(Namespace<Decl> Module::*space, const std::string& name) const {
    const Decl* found = nullptr;
    distance([&](const Module* module) {
      if ((module->*space).contains(name)) found = (module->*space).at(name);
      return found != nullptr;
    });
    return found;
  }

  bool is_parameter(const std::string& name) const {
    const auto is_it = [&](const ast::Slot& slot) { return slot.name.text == name; };
    return around_.flow != nullptr && llvm::any_of(around_.flow->params, is_it);
  }
  bool is_value(const std::string& name) const {
    const ast::TypeDecl* const type = visible(&Module::types, name);
    return name == "None" || is_parameter(name) || visible(&Module::constants, name) != nullptr ||
           (type != nullptr && type->kind == ast::TypeDecl::Kind::Struct &&
            type->fields.types.empty());
  }
  const std::string* variable_in(const ast::Expr& expr) const {
    const std::string* const name = bare_name(expr);
    return name != nullptr && *name != "_" && !is_value(*name) ? name : nullptr;
  }

  std::optional<StreamShape> shape_of(const ast::Expr& expr) {
    if ((expr.kind != Kind::Call && expr.kind != Kind::Struct) || expr.path.names.size() != 1)
      return std::nullopt;
    const ast::Name& name = expr.path.last();
    std::optional<StreamShape> shape;
    const std::optional<size_t> to_stream = distance([&](const Module* module) {
      const Streams& streams =
          around_.flow != nullptr ? around_.own_streams : around_.streams_by_file.at(module);
      if (streams.contains(name.text)) shape = streams.at(name.text);
      return shape.has_value();
    });
    const std::optional<size_t> to_function =
        is_parameter(name.text)
            ? 0
            : distance([&](const Module* module) { return module->functions.contains(name.text); });
    if (to_stream && to_stream == to_function) {
      reporter_
          .report(diag::kAmbiguousName, name.range,
                  fmt::format("`{}` is both a stream and a function", name.text))
          .help("rename one of them");
    } else if (!to_stream && !to_function && !is_free_function(name.text)) {
      NameList known;
      for (const auto& [stream, its_shape] : around_.own_streams) known.push_back(stream);
      reporter_
          .report(diag::kUnknownName, name.range,
                  fmt::format("there is no relation or function `{}`", name.text))
          .help(suggest(name.text, known, "declare it as a table, or give it a rule"));
    }
    return to_function && to_function < to_stream ? std::nullopt : shape;
  }

  void note_head(const ast::Expr& column) {
    const bool is_call = column.kind == Kind::Call;
    const ast::Function* const own =
        is_call ? visible(&Module::functions, column.path.last().text) : nullptr;
    const bool aggregates = own != nullptr
                                ? own->is_aggregate
                                : is_call && (find_aggregate(column.path, column.args.size()) ||
                                              !written_aggregate(column.path).empty());
    clause_.aggregated.push_back(aggregates);
    if (aggregates && column.path.last().text != "min" && column.path.last().text != "max")
      clause_.counts_matches = true;
    note_uses(column, false);
  }

  void note_uses(const ast::Expr& expr, bool may_be_blank) {
    for (const ast::Name& name : free_names(expr)) {
      if (name.text != "_") {
        if (!is_value(name.text)) uses_.push_back(name);
      } else if (!may_be_blank) {
        reporter_.report(diag::kBadRule, name.range, "`_` can only be a whole argument of an atom")
            .help("to take a value apart, write `let PATTERN = variable`");
      }
    }
  }

  void note_variables(const ast::Premise& premise, bool is_atom) {
    if (std::optional<ast::Pattern> pattern = premise.pattern) {
      for (const ast::Name* name : names_in(*pattern)) {
        if (is_value(name->text)) continue;
        clause_.variables.insert(name->text);
        uses_.push_back(*name);
      }
    }
    if (!is_atom) return note_uses(premise.value, false);
    for (const ast::Expr& argument : unnegated(premise.value).args) {
      note_uses(argument, bare_name(argument) != nullptr);
      if (const std::string* name = variable_in(argument)) clause_.variables.insert(*name);
    }
  }

  void add_atom(const ast::Expr& premise, StreamShape shape) {
    const ast::Expr& written = unnegated(premise);
    const bool negated = &written != &premise;
    Atom atom = {written.path.last(), shape, {}, written.labels, {}, written.is_open};
    check_arguments(written, shape);
    const bool names_all = clause_.counts_matches && !negated;
    if (names_all && atom.is_open) atom.whole_row = clause_.fresh_variable();
    for (const ast::Expr& argument : written.args) {
      const std::string* const variable = variable_in(argument);
      const bool is_blank = bare_name(argument) != nullptr && *bare_name(argument) == "_";
      const bool binds =
          variable != nullptr && !negated && !llvm::is_contained(atom.columns, *variable);
      atom.columns.push_back(binds                    ? *variable
                             : is_blank && !names_all ? ""
                                                      : clause_.fresh_variable());
      const Syntax make = {argument.range};
      if (negated) {
        atom.values.push_back(argument);
      } else if (!binds && !is_blank) {
        clause_.conditions.push_back(make.equal(make.name(atom.columns.back()), argument));
      }
    }
    (negated ? clause_.negations : clause_.atoms).push_back(std::move(atom));
  }

  void check_arguments(const ast::Expr& atom, StreamShape shape) {
    const ast::Name& name = atom.path.last();
    if (atom.kind == Kind::Struct && atom.args.size() != atom.labels.size()) {
      reporter_.report(diag::kBadRule, atom.args.back().range, "in an atom, `..` stands alone");
    } else if (atom.kind == Kind::Struct && shape.arity && shape.declared == nullptr) {
      reporter_
          .report(diag::kUnknownField, name.range,
                  fmt::format("the columns of `{}` have no names", name.text))
          .help(fmt::format("declare them: `relation {}(a: A, b: B);`", name.text));
    } else if (atom.kind == Kind::Call && shape.arity && *shape.arity != atom.args.size()) {
      reporter_.report(diag::kArgumentCount, name.range,
                       fmt::format("`{}` has {}, not {}", name.text,
                                   count_of(*shape.arity, "column"), atom.args.size()));
    }
  }

  bool is_function(const std::string& name) const {
    return !clause_.variables.contains(name) &&
           (visible(&Module::functions, name) != nullptr || name == "Some");
  }

  void require_bound() {
    NameSet bound;
    for (const Atom& atom : clause_.atoms) bound.insert(atom.columns.begin(), atom.columns.end());
    for (size_t before = SIZE_MAX; std::exchange(before, bound.size()) != bound.size();) {
      for (const ast::Premise& let : clause_.lets) {
        if (std::ranges::includes(bound, clause_.reads(let.value))) bound.merge(clause_.binds(let));
      }
    }
    for (const ast::Name& use : uses_) {
      if (is_function(use.text) || !bound.insert(use.text).second) continue;
      reporter_
          .report(diag::kUnboundVariable, use.range,
                  fmt::format("nothing gives the variable `{}` a value", use.text))
          .help(
              "make it an argument of an atom that is not negated, or write `let`; for any value, "
              "write `_`");
    }
  }

  void warn_of_single_uses() {
    std::map<std::string, size_t> counts;
    for (const ast::Name& use : uses_) ++counts[use.text];
    for (const ast::Name& use : uses_) {
      if (counts[use.text] > 1 || use.text.starts_with('_') || is_function(use.text) ||
          use.range.file != kMainFile) {
        continue;
      }
      reporter_
          .report(diag::kSingleUse, use.range,
                  fmt::format("the variable `{}` is used only once", use.text))
          .help("if that is meant, write `_`");
    }
  }

  const ast::Rule& rule_;
  const Surroundings& around_;
  const Module& module_;
  Reporter& reporter_;
  Clause clause_;
  std::vector<ast::Name> uses_;
};

}  // namespace

ast::Expr Clause::revealed(ast::Expr expr) const {
  if (const std::string* name = bare_name(expr); name != nullptr && lattices.contains(*name))
    return Syntax{expr.range}.method(expr, "reveal");
  for (ast::Expr& part : expr.args) part = revealed(std::move(part));
  return expr;
}

NameSet Clause::reads(const ast::Expr& expr) const {
  NameSet found;
  for (const ast::Name& name : free_names(expr)) {
    if (variables.contains(name.text)) found.insert(name.text);
  }
  return found;
}

NameSet Clause::binds(const ast::Premise& let) const {
  NameSet found;
  ast::Pattern pattern = let.pattern.value_or(ast::Pattern());
  for (const ast::Name* name : names_in(pattern)) {
    if (variables.contains(name->text)) found.insert(name->text);
  }
  return found;
}

std::string Clause::fresh_variable() {
  for (size_t number = variables.size();; ++number) {
    const auto [name, is_new] = variables.insert(fmt::format("_column{}", number));
    if (is_new) return *name;
  }
}

std::optional<Clause> resolve(const ast::Rule& rule, const Surroundings& around,
                              Reporter& reporter) {
  return Resolver(rule, around, reporter).run();
}

}  // namespace hfc::sema::rules
