// Statements: expressions whose value goes straight to a target, or nowhere.
#include "compiler/codegen/values/function_emitter.h"

namespace hfc::values {

void FunctionEmitter::statement(const Expr& expr, const Target& target) {
  switch (expr.kind) {
    case ExprKind::Block:
      for (size_t i = 0; i + 1 < expr.args.size(); ++i) {
        // A scope of its own ends a block's copies, which would make later changes copy too.
        const bool scoped = expr.args[i].kind == ExprKind::Block;
        if (scoped) out_.open("");
        statement(expr.args[i], {Target::Discard});
        if (scoped) out_.close();
      }
      return statement(expr.args.back(), target);
    case ExprKind::If:
      return if_statement(expr, target, expression(expr.args[0], Use::Read));
    case ExprKind::Match:
      return match(expr, target);
    case ExprKind::Break:
      return out_.line("break;");
    case ExprKind::Continue:
      return out_.line("continue;");
    case ExprKind::Return:
      return return_statement(expr.args[0]);
    case ExprKind::Let:
      let(expr);
      break;
    case ExprKind::Assign:
    case ExprKind::Update:
      assignment(expr);
      break;
    case ExprKind::For:
      for_loop(expr);
      break;
    case ExprKind::While:
      while_loop(expr);
      break;
    default:
      if (!expr.is(Builtin::Panic)) return deliver(expr, target);
      const Code message = expression(expr.args[0], Use::Read);
      return out_.line("hf::fail({}, {});", site(expr.range), message.text);
  }
  if (target.kind != Target::Discard) deliver({"", {type(expr.type) + "{}"}, {}}, target);
}

void FunctionEmitter::return_statement(const Expr& value) {
  if (in_lambda_ || !signature_.folds || !function_.in_place) {
    return statement(value, {Target::Return});
  }
  statement(value, {Target::Discard});
  out_.line("return;");
}

void FunctionEmitter::deliver(const Expr& expr, const Target& target) {
  Use use = target.kind == Target::Discard ? Use::Read : Use::Consume;
  if (target.kind == Target::Return) {
    const bool is_result = !in_lambda_;
    if (is_result && signature_.iterated) use = Use::Iterate;
    // C++ moves a variable that is returned, and an accumulator is where it belongs already.
    if (expr.kind == ExprKind::Local) {
      const Variable& variable = variables_[expr.index];
      const bool folds = is_result && signature_.folds;
      if (folds ? variable.name == accumulator_ : !variable.is_reference) use = Use::Read;
    }
  }
  deliver(capture(expr, use), target);
}

void FunctionEmitter::deliver(const Fragment& value, const Target& target) {
  const Code code = place(value);
  if (target.kind == Target::Variable) {
    out_.line("{} = {};", target.variable, code.text);
  } else if (target.kind == Target::Discard) {
    if (value.footprint.effects && code.text != "hf::Unit{}") {
      const bool is_call =
          !code.infix && code.text.ends_with(')') && !code.text.starts_with("std::");
      out_.lines(is_call ? code.text + ";" : fmt::format("static_cast<void>({});", code.text));
    }
  } else if (signature_.folds && !in_lambda_) {
    if (code.text != accumulator_) out_.line("{} = {};", accumulator_, code.text);
    out_.line("return;");
  } else {
    out_.line("return {};", code.text);
  }
}

void FunctionEmitter::if_statement(const Expr& expr, const Target& target, const Code& condition) {
  out_.open("if ({})", condition.text);
  statement(expr.args[1], target);
  const Expr* rest = &expr.args[2];
  size_t open_blocks = 1;
  for (; rest->kind == ExprKind::If; rest = &rest->args[2]) {
    const Fragment next = capture(rest->args[0], Use::Read);
    if (next.statements.empty()) {
      out_.reopen(fmt::format("else if ({})", next.code.text));
    } else {
      out_.reopen("else");
      out_.open("if ({})", place(next).text);
      ++open_blocks;
    }
    statement(rest->args[1], target);
  }
  const Fragment otherwise = capture([&] { return statement(*rest, target), Code{}; });
  if (!otherwise.statements.empty()) {
    out_.reopen("else");
    place(otherwise);
  }
  while (open_blocks-- > 0) out_.close();
}

void FunctionEmitter::for_loop(const Expr& expr) {
  const Expr& source = expr.args[0];
  std::string items;
  std::string setup;
  if (source.is(Builtin::Range) || source.is(Builtin::RangeInclusive)) {
    items = range(source, false).text;
  } else {
    items = expression(source, Use::Iterate).text;
    const Expr& root = path_root(source);
    const bool steady = root.kind == ExprKind::Local ? !variables_[root.index].owned
                                                     : root.kind == ExprKind::Global;
    if (!steady) {  // The loop goes over a copy, whatever its body does to the original.
      const std::string copy = names_.local("items");
      setup = fmt::format("const auto {} = {}; ", copy, std::exchange(items, copy));
    }
  }
  std::string item = name_item(expr.patterns[0]);
  const std::string_view attribute = item.empty() ? "[[maybe_unused]] " : "";
  if (item.empty()) item = names_.local("item");
  out_.open("for ({}{}const auto& {} : {})", setup, attribute, item, items);
  bind(expr.patterns[0], {item, Subject::Borrow});
  statement(expr.args[1], {Target::Discard});
  out_.close();
}

void FunctionEmitter::while_loop(const Expr& expr) {
  const Fragment condition = capture(expr.args[0], Use::Read);
  if (condition.statements.empty()) {
    out_.open("while ({})", condition.code.text);
  } else {
    out_.open("while (true)");
    out_.line("if (!{}) break;", place(condition).operand());
  }
  statement(expr.args[1], {Target::Discard});
  out_.close();
}

std::vector<FunctionEmitter::Operand> FunctionEmitter::indexes_of(const Expr& place) {
  if (place.kind == ExprKind::Local) return {};
  std::vector<Operand> indexes = indexes_of(place.args[0]);
  if (place.kind != ExprKind::Field) indexes.push_back({&place.args[1], Use::Read});
  return indexes;
}

// Takes the place's indexes off the end of `indexes`.
std::string FunctionEmitter::changed_place(const Expr& place, Codes& indexes) {
  if (place.kind == ExprKind::Local) {
    footprint_.effects = true;
    footprint_.mentions.set(place.index);
    footprint_.writes.set(place.index);
    return variables_[place.index].name;
  }
  const Expr& whole = place.args[0];
  if (place.kind == ExprKind::Field) {
    return changed_place(whole, indexes) + "." + speller_.field(whole.type, place.index);
  }
  const Code index = std::move(indexes.back());
  indexes.pop_back();
  return checked_call(place, "at", {{changed_place(whole, indexes)}, index}).text;
}

void FunctionEmitter::assignment(const Expr& expr) {
  const Expr& target = expr.args[0];
  const bool updates = expr.kind == ExprKind::Update;
  std::vector<Operand> parts = indexes_of(target);
  const bool indexed = !parts.empty();
  parts.insert(parts.begin(), {&expr.args[1], updates ? Use::Read : Use::Consume});
  const uint32_t root = place_root(target).index;
  const bool apart = indexed || (updates && written_in(function_, expr.args[1])[root]);
  Codes codes = operands(parts, apart ? std::optional(root) : std::nullopt);
  std::string slot = changed_place(target, codes);
  if (!updates) return out_.line("{} = {};", slot, codes[0].text);
  if (kind(target) == TypeKind::String) return out_.line("{}.append({});", slot, codes[0].text);
  if (indexed) {
    const std::string reference = names_.local("slot");
    out_.line("auto& {} = {};", reference, std::exchange(slot, reference));
  }
  out_.line("{} = {};", slot, arithmetic(expr, target.type, {{slot}, codes[0]}).text);
}

}  // namespace hfc::values
