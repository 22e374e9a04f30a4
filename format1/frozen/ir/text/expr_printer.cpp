#include "format1/frozen/ir/text/expr_printer.h"

#include <fmt/core.h>

#include <cmath>
#include <span>

#include "format1/frozen/ir/text/spelling.h"

namespace frozen::ir_text {
namespace {

// Whether its text ends in another expression, which would take a suffix for its own.
bool is_open_ended(ExprKind kind) {
  using enum ExprKind;
  return kind == Lambda || kind == If || kind == Let || kind == Assign || kind == Update ||
         kind == For || kind == While || kind == Return;
}

// Writes as it goes, since locals are numbered in the order in which the text binds them.
class FunctionPrinter {
 public:
  FunctionPrinter(const Program& program, FunctionId id, const Labels& labels, Types& types)
      : program_(program),
        function_(program.functions[id]),
        labels_(labels),
        types_(types),
        locals_(function_.locals.size()),
        text_("fn " + labels.functions[id]) {}

  std::string print() {
    list("(", function_.params, ")", [&](const Pattern& param) { typed_pattern(param); });
    text_ += " -> " + spell_type(types_, function_.result);
    if (function_.in_place) text_ += " in_place";
    if (function_.assumed_pure) text_ += " pure";
    if (function_.header.empty()) {
      text_ += " = ";
      expr(function_.body);
    } else {
      text_ += " extern " + quote(function_.header);
    }
    return text_ + ";\n";
  }

 private:
  template <class Items, class Print>
  void list(std::string_view open, const Items& items, std::string_view close, const Print& print) {
    text_ += open;
    for (const auto& item : items) {
      if (&item != items.data()) text_ += ", ";
      print(item);
    }
    text_ += close;
  }

  void exprs(std::string_view open, const std::vector<Expr>& items, std::string_view close) {
    list(open, items, close, [&](const Expr& item) { expr(item); });
  }

  void patterns(std::string_view open, const std::vector<Pattern>& items) {
    list(open, items, ")", [&](const Pattern& item) { pattern(item); });
  }

  void lines(std::span<const Expr> items, std::string_view separator) {
    text_ += "{";
    ++depth_;
    for (const Expr& item : items) {
      if (&item != items.data()) text_ += separator;
      text_ += "\n" + std::string(2 * depth_, ' ');
      expr(item);
    }
    --depth_;
    text_ += "\n" + std::string(2 * depth_, ' ') + "}";
  }

  void local(uint32_t index) {
    std::string& label = locals_[index];
    if (label.empty()) label = numbering_.next(spell_unreserved(function_.locals[index].name));
    text_ += label;
  }

  void literal(const Literal& value, TypeId type) {
    if (const auto* string = std::get_if<std::string>(&value)) {
      text_ += quote(*string);
    } else if (const auto* real = std::get_if<double>(&value)) {
      const std::string digits = std::isnan(*real) ? "nan" : fmt::format("{}", *real);
      text_ += digits + (digits.find_first_of(".en") == std::string::npos ? ".0" : "");
    } else if (const int64_t bits = std::get<int64_t>(value); types_.kind(type) == TypeKind::Bool) {
      text_ += bits != 0 ? "true" : "false";
    } else {
      text_ += types_.kind(type) == TypeKind::U64 ? std::to_string(static_cast<uint64_t>(bits))
                                                  : std::to_string(bits);
    }
  }

  void variant_name(TypeId type, uint32_t index) {
    if (types_.kind(type) == TypeKind::Option) {
      text_ += index == 0 ? "None" : "Some";
    } else {
      text_ += spell_type(types_, type) + "::" + spell_name(types_[type].labels[index]);
    }
  }

  void typed_pattern(const Pattern& p) {
    pattern(p);
    text_ += ": " + spell_type(types_, p.type);
  }

  void pattern(const Pattern& p) {
    switch (p.kind) {
      case PatternKind::Wildcard:
        text_ += "_";
        return;
      case PatternKind::Bind:
        local(p.index);
        if (p.parts.empty()) return;
        text_ += " @ ";
        return pattern(p.parts[0]);
      case PatternKind::Literal:
        return literal(p.literal, p.type);
      case PatternKind::Range:
        return patterns("range(", p.parts);
      case PatternKind::Or:
        return patterns("or(", p.parts);
      case PatternKind::Record:
        return patterns("(", p.parts);
      case PatternKind::Variant:
        variant_name(p.type, p.index);
        if (!p.parts.empty()) patterns("(", p.parts);
        return;
    }
  }

  // Whether the text of the expression alone gives its type.
  bool shows_type(const Expr& e) {
    const TypeKind kind = types_.kind(e.type);
    return (e.kind == ExprKind::Literal && kind == TypeKind::Bool) ||
           (e.kind == ExprKind::Record && kind == TypeKind::Struct) ||
           (e.kind == ExprKind::Variant && kind == TypeKind::Enum) || e.kind == ExprKind::Arm ||
           implied_type(e, function_, program_, types_) == e.type;
  }

  void expr(const Expr& e, bool takes_suffix = false) {
    const bool annotated = !shows_type(e);
    const bool wrapped = (annotated || takes_suffix) && is_open_ended(e.kind);
    if (wrapped) text_ += "(";
    bare(e);
    if (wrapped) text_ += ")";
    if (annotated) text_ += ": " + spell_type(types_, e.type);
  }

  void then(std::string_view words, const Expr& e) {
    text_ += words;
    expr(e);
  }

  void record(const Expr& e) {
    if (types_.kind(e.type) != TypeKind::Struct) {
      return exprs("(", e.args, e.args.size() == 1 ? ",)" : ")");
    }
    list(spell_type(types_, e.type) + "{", e.args, "}", [&](const Expr& field) {
      then(spell_name(types_[e.type].labels[&field - e.args.data()]) + " = ", field);
    });
  }

  void field(const Expr& e) {
    expr(e.args[0], /*takes_suffix=*/true);
    const Type& base = types_[e.args[0].type];
    text_ += ".";
    text_ +=
        base.kind == TypeKind::Struct ? spell_name(base.labels[e.index]) : std::to_string(e.index);
  }

  void arm(const Expr& e) {
    pattern(e.patterns[0]);
    const Expr& guard = e.args[0];
    if (guard.kind != ExprKind::Literal || guard.literal != Literal(int64_t{1}))
      then(" if ", guard);
    then(" => ", e.args[1]);
  }

  void bare(const Expr& e) {
    switch (e.kind) {
      case ExprKind::Literal:
        return literal(e.literal, e.type);
      case ExprKind::Local:
        return local(e.index);
      case ExprKind::Global:
        text_ += labels_.globals[e.index];
        return;
      case ExprKind::Record:
        return record(e);
      case ExprKind::Variant:
        variant_name(e.type, e.index);
        if (!e.args.empty()) exprs("(", e.args, ")");
        return;
      case ExprKind::List:
        return exprs("[", e.args, "]");
      case ExprKind::Field:
        return field(e);
      case ExprKind::Call:
        return exprs(labels_.functions[FunctionId(e.index)] + "(", e.args, ")");
      case ExprKind::Builtin:
        return exprs(std::string(builtin_name(e.builtin)) + "(", e.args, ")");
      case ExprKind::Lambda:
        list("|", e.patterns, "| ", [&](const Pattern& param) { typed_pattern(param); });
        return expr(e.args[0]);
      case ExprKind::If:
        then("if (", e.args[0]);
        then(") ", e.args[1]);
        return then(" else ", e.args[2]);
      case ExprKind::Match:
        then("match (", e.args[0]);
        text_ += ") ";
        return lines(std::span(e.args).subspan(1), ",");
      case ExprKind::Arm:
        return arm(e);
      case ExprKind::Block:
        return lines(e.args, ";");
      case ExprKind::Let:
        text_ += "let ";
        pattern(e.patterns[0]);
        return then(" = ", e.args[0]);
      case ExprKind::Assign:
        then("set ", e.args[0]);
        return then(" = ", e.args[1]);
      case ExprKind::Update:
        then("set ", e.args[0]);
        return then(fmt::format(" {}= ", builtin_name(e.builtin)), e.args[1]);
      case ExprKind::For:
        text_ += "for (";
        typed_pattern(e.patterns[0]);
        then(" in ", e.args[0]);
        return then(") ", e.args[1]);
      case ExprKind::While:
        then("while (", e.args[0]);
        return then(") ", e.args[1]);
      case ExprKind::Break:
        text_ += "break";
        return;
      case ExprKind::Continue:
        text_ += "continue";
        return;
      case ExprKind::Return:
        return then("return ", e.args[0]);
    }
  }

  const Program& program_;
  const Function& function_;
  const Labels& labels_;
  Types& types_;
  Numbering numbering_;
  std::vector<std::string> locals_;
  std::string text_;
  size_t depth_ = 0;
};

}  // namespace

Labels::Labels(const Program& program) {
  Numbering numbering;
  for (const Function& function : program.functions) {
    functions.add(function.name.empty() ? "&" + std::to_string(functions.size())
                                        : numbering.next("&" + spell_name(function.name)));
  }
  for (const Global& global : program.globals) {
    globals.push_back(numbering.next("$" + spell_name(global.name)));
  }
}

std::string print_function(const Program& program, FunctionId id, const Labels& labels,
                           Types& types) {
  return FunctionPrinter(program, id, labels, types).print();
}

}  // namespace frozen::ir_text
