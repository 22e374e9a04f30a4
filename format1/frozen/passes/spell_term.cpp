#include "format1/frozen/passes/spell_term.h"

#include <map>
#include <string>
#include <utility>

namespace frozen {
namespace {

class TermSpeller {
 public:
  TermSpeller(Program& program, const Terms& terms, SourceRange range)
      : types_(program.types), terms_(terms), bool_(types_.get(TypeKind::Bool)) {
    function_.range = range;
  }

  Function run(const std::vector<TermId>& parameters, TermId body) && {
    for (const TermId parameter : parameters) function_.params.push_back(bind(parameter));
    function_.body = spell(body);
    function_.result = function_.body.type;
    return std::move(function_);
  }

 private:
  Pattern declare(TypeId type) {
    const auto index = static_cast<uint32_t>(function_.locals.size());
    function_.locals.push_back({"v" + std::to_string(index), type});
    return {PatternKind::Bind, type, index};
  }
  Pattern bind(TermId variable) { return bound_[variable] = declare(terms_[variable].type); }

  Expr make(ExprKind kind, TypeId type, std::vector<Expr> args = {}, uint32_t index = 0) const {
    return {kind, type, function_.range, std::move(args), index};
  }
  Expr read(const Pattern& local) const {
    return make(ExprKind::Local, local.type, {}, local.index);
  }
  Expr constant(TypeId type, Literal value) const {
    Expr expr = make(ExprKind::Literal, type);
    expr.literal = std::move(value);
    return expr;
  }

  Expr spell(TermId id) {
    const Term& term = terms_[id];
    const TypeId type = term.type ? term.type : bool_;
    const auto like = [&](ExprKind kind) {
      Expr expr = make(kind, type, {}, term.index);
      for (const TermId arg : term.args) expr.args.push_back(spell(arg));
      expr.builtin = term.builtin;
      if (term.range.file) expr.range = term.range;
      return expr;
    };
    switch (term.kind) {
      case TermKind::Literal:
        return constant(type, term.literal);
      case TermKind::Global:
        return like(ExprKind::Global);
      case TermKind::Record:
        return like(ExprKind::Record);
      case TermKind::Variant:
        return like(ExprKind::Variant);
      case TermKind::List:
        return like(ExprKind::List);
      case TermKind::Field:
        return like(ExprKind::Field);
      case TermKind::If:
        return like(ExprKind::If);
      case TermKind::Call:
        return like(ExprKind::Call);
      case TermKind::IsVariant:
      case TermKind::Payload:
        return match_variant(term);
      case TermKind::Builtin:
        if (builtin_effect(term.builtin) != Effect::Mutates) return like(ExprKind::Builtin);
        return on_copy(like(ExprKind::Builtin), false);
      case TermKind::Changed: {
        Expr call = like(ExprKind::Builtin);
        call.type = TypeId(std::exchange(call.index, 0));
        return on_copy(std::move(call), true);
      }
      case TermKind::Lambda: {
        Expr lambda = make(ExprKind::Lambda, type);
        for (size_t i = 0; i + 1 < term.args.size(); ++i)
          lambda.patterns.push_back(bind(term.args[i]));
        lambda.args.push_back(spell(term.args.back()));
        return lambda;
      }
      default:
        return read(bound_.at(id));
    }
  }

  // { let copy = receiver; copy.method(…) }, and then `copy` if that is wanted.
  Expr on_copy(Expr call, bool give_copy) {
    const Pattern copy = declare(call.args[0].type);
    Expr let = make(ExprKind::Let, types_.unit(), {std::exchange(call.args[0], read(copy))});
    let.patterns = {copy};
    Expr block = make(ExprKind::Block, give_copy ? copy.type : call.type, {std::move(let), call});
    if (give_copy) block.args.push_back(read(copy));
    return block;
  }

  Expr match_variant(const Term& term) {
    Expr subject = spell(term.args[0]);
    const bool tests = term.kind == TermKind::IsVariant;
    const TypeId type = tests ? bool_ : term.type;
    if (types_.kind(subject.type) == TypeKind::Option) {
      Expr call = make(ExprKind::Builtin, type, {std::move(subject)});
      call.builtin = tests ? Builtin::IsSome : Builtin::Unwrap;
      return call;
    }
    const Pattern payload = declare(types_.part(subject.type, term.index));
    Expr otherwise = constant(bool_, int64_t{0});
    if (!tests) {
      otherwise = make(ExprKind::Builtin, type,
                       {constant(types_.get(TypeKind::String), std::string("another variant"))});
      otherwise.builtin = Builtin::Panic;
    }
    const Expr yes = constant(bool_, int64_t{1});
    Expr hit = make(ExprKind::Arm, type, {yes, tests ? yes : read(payload)});
    hit.patterns = {{PatternKind::Variant, subject.type, term.index, {}, {payload}}};
    Expr miss = make(ExprKind::Arm, type, {yes, std::move(otherwise)});
    miss.patterns = {{PatternKind::Wildcard, subject.type}};
    return make(ExprKind::Match, type, {std::move(subject), std::move(hit), std::move(miss)});
  }

  Types& types_;
  const Terms& terms_;
  TypeId bool_;
  Function function_;
  std::map<TermId, Pattern> bound_;
};

}  // namespace

FunctionId spell_term(Program& program, const Terms& terms, const std::vector<TermId>& parameters,
                      TermId body, SourceRange range) {
  return program.functions.add(TermSpeller(program, terms, range).run(parameters, body));
}

}  // namespace frozen
