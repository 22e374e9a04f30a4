// Operators and methods. Most become a call of the function of that name in hf/values/builtins.h.
#include "compiler/codegen/values/function_emitter.h"

namespace hfc::values {
namespace {

std::string_view infix_symbol(Builtin builtin) {
  using enum Builtin;
  constexpr std::pair<Builtin, std::string_view> kSymbols[] = {
      {Add, "+"}, {Sub, "-"}, {Mul, "*"}, {BitAnd, "&"}, {BitOr, "|"}, {BitXor, "^"},
      {Eq, "=="}, {Ne, "!="}, {Lt, "<"},  {Le, "<="},    {Gt, ">"},    {Ge, ">="},
  };
  for (const auto& [each, symbol] : kSymbols) {
    if (each == builtin) return symbol;
  }
  return "";
}

bool is_extremum(TypeKind kind) { return kind == TypeKind::Max || kind == TypeKind::Min; }

bool is_range(const Expr& expr) {
  return expr.is(Builtin::Range) || expr.is(Builtin::RangeInclusive);
}

std::string parser_of(TypeKind kind, const std::string& type) {
  if (kind == TypeKind::Date) return "parse_date";
  if (kind == TypeKind::Json) return "parse_json";
  return (kind == TypeKind::Decimal ? "parse_decimal<" : "parse<") + type + ">";
}

// Whether a builtin may keep its argument, or build its result out of it.
bool consumes(const Expr& call, size_t argument) {
  using enum Builtin;
  switch (call.builtin) {
      // clang-format off
    case Add: case Concat: case Merge: case Unwrap:
      return argument == 0;
    case Min: case Max: case UnwrapOr: case LatticeNew: case LatticeOf: case Push: case Insert:
      return true;
    default:
      return false;
      // clang-format on
  }
}

// Whether it only goes through the items of its first argument.
bool iterates(Builtin builtin) {
  using enum Builtin;
  return builtin == Map || builtin == Filter || builtin == Any || builtin == All ||
         builtin == Sum || builtin == Convert || builtin == Len;
}

}  // namespace

FunctionEmitter::Code FunctionEmitter::builtin(const Expr& expr, Use use) {
  if (expr.is(Builtin::And) || expr.is(Builtin::Or)) return short_circuit(expr);
  if (builtin_effect(expr.builtin) == Effect::Mutates) return mutation(expr);
  if (is_range(expr)) {
    const Code items = range(expr, true);
    return use == Use::Iterate ? items : Code{fmt::format("{}({})", type(expr.type), items.text)};
  }
  if (expr.is(Builtin::Contains) && is_range(expr.args[0])) {
    const std::string bounds = save(range(expr.args[0], false), "bounds");
    return {fmt::format("{}.contains({})", bounds, expression(expr.args[1], Use::Read).text)};
  }
  if (expr.is(Builtin::Get) && expr.args[0].is(Builtin::Reveal) &&
      kind(expr.args[0].args[0]) == TypeKind::UnionFind) {
    const Codes both =
        operands({{expr.args[0].args.data(), Use::Read}, {&expr.args[1], Use::Read}});
    return {fmt::format("{}.least_with({})", both[0].operand(), both[1].text)};
  }
  std::vector<Operand> arguments;
  for (size_t i = 0; i < expr.args.size(); ++i) {
    arguments.push_back({&expr.args[i], consumes(expr, i) ? Use::Consume : Use::Read});
  }
  if (iterates(expr.builtin) && kind(expr) != TypeKind::String) arguments[0].use = Use::Iterate;
  if (builtin_effect(expr.builtin) == Effect::Impure) footprint_.effects = true;
  return apply(expr, operands(arguments));
}

FunctionEmitter::Code FunctionEmitter::apply(const Expr& expr, const Codes& args) {
  using enum Builtin;
  const std::string& result = type(expr.type);
  const auto function = [&](std::string_view name) {
    return Code{fmt::format("hf::{}({})", name, list(args))};
  };
  const auto method = [&](std::string_view name) {
    const Codes rest(args.begin() + 1, args.end());
    return Code{fmt::format("{}.{}({})", args[0].operand(), name, list(rest))};
  };
  const auto extremum = [&](Builtin how) {
    return comparison(how, expr.args[1].type, {args[0].operand() + ".value"}, args[1]);
  };
  const std::string_view name = builtin_name(expr.builtin);
  switch (expr.builtin) {
      // clang-format off
    case Add: case Sub: case Mul: case Div: case Rem: case Pow: case Neg: case Abs:
    case Not: case BitAnd: case BitOr: case BitXor: case Shl: case Shr:
      return arithmetic(expr, expr.type, args);
    case Eq: case Ne: case Lt: case Le: case Gt: case Ge:
      return comparison(expr.builtin, expr.args[0].type, args[0], args[1]);
    case Cast: case Convert: return conversion(expr, args[0]);
    case ToString: case Debug: return text_of(expr, args[0]);
    case Index: case Fixed: case Pad: case Unwrap: case Take: case Skip: case Bar:
    case AddDays: case AddMonths: case LocalDate: case TimeOfDay: case AtTime: case LocalBar:
    case FormatTime: case IsMatch: case Captures: case ReplaceAll:
      return checked_call(expr, name, args);
    case Sum: return checked_call(expr, kind(expr) == TypeKind::Decimal ? "sum_decimals" : name, args);
    case WrappingAdd: case WrappingSub: case WrappingMul: return function(fmt::format("{}<{}>", name, result));
    case Widen: return function("widen<" + result + ">");
    case ReadJson: return function("read_json<" + type(types_.part(expr.type, 0)) + ">");
    case FromMillis: return checked_call(expr, "from_millis<" + result + ">", args);
    case AbsDiff: return checked_call(expr, "abs_diff<" + result + ">", args);
    case Reversed: return {result + "{" + list(args) + "}"};
    case Unreversed: return {args[0].operand() + ".value"};
    case Hash: return function("stable_hash");
    case Concat: return args.empty() ? Code{"hf::String()"} : function(name);
    case Parse: return function(parser_of(types_.kind(types_.part(expr.type, 0)), type(types_.part(expr.type, 0))));
    case IsSome: return method("has_value");
    case IsNone: return {"!" + method("has_value").text, true};
    case New: return {result + "()"};
    case IsEmpty: return method("empty");
    case First: case Last: return {"hf::option_of(" + method(name).text + ")"};
    case Contains: case ContainsKey:
      return kind(expr.args[0]) == TypeKind::String ? function("contains") : method("contains");
    case LatticeNew:
      if (kind(expr) == TypeKind::Conflict) return {result + "{" + function("some").text + "}"};
      return {result + "{" + list(args) + "}"};
    case LatticeOf: return {result + "::of(" + list(args) + ")"};
    case Reveal: return method(name);
    case Size: return {fmt::format("{}{{hf::len({})}}", result, method("reveal").text)};
    case AtLeast: return extremum(Ge);
    case AtMost: return extremum(Le);
    case Now: return {"hf::Timestamp{host.now()}"};
    case Random: return {"host.random()"};
    case CurrentTick: return {"host.tick()"};
    case Restarts: return {"host.restarts()"};
    case WakeAt: return out_.line("host.wake_at({}.nanos);", args[0].operand()), Code{"hf::Unit{}"};
    case Reject: return out_.line("host.reject({});", list(args)), Code{"hf::Unit{}"};
    case Print: return out_.line("host.print({});", args[0].text), Code{"hf::Unit{}"};
    case PrintError: return out_.line("hf::print_error({});", args[0].text), Code{"hf::Unit{}"};
    default: return function(name);
      // clang-format on
  }
}

FunctionEmitter::Code FunctionEmitter::checked_call(const Expr& expr, std::string_view function,
                                                    const Codes& args) {
  return {fmt::format("hf::{}({}, {})", function, list(args), site(expr.range))};
}

// `expr` is the builtin, or an Update with it.
FunctionEmitter::Code FunctionEmitter::arithmetic(const Expr& expr, TypeId result,
                                                  const Codes& args) {
  using enum Builtin;
  const Builtin op = expr.builtin;
  const TypeKind of = types_.kind(result);
  if (is_extremum(of)) {
    Codes plain = args;
    for (size_t i = 0; i < args.size(); ++i) {
      if (expr.args[i].type == result) plain[i] = {args[i].operand() + ".value"};
    }
    const Code lifted = arithmetic(expr, types_.part(result, 0), plain);
    return {fmt::format("{}{{{}}}", type(result), lifted.text)};
  }
  if (of == TypeKind::String) return {fmt::format("hf::concat({})", list(args))};
  if (op == Mul && of == TypeKind::Decimal)
    return checked_call(expr, "multiply<" + type(result) + ">", args);
  if (op == Not && of == TypeKind::Bool) return {"!" + args[0].operand(), true};

  const bool bitwise = op == Not || op == BitAnd || op == BitOr || op == BitXor;
  if (!bitwise && of != TypeKind::F64) return checked_call(expr, builtin_name(op), args);
  std::string text;
  if (op == Not || op == Neg) {
    text = (op == Not ? "~" : "-") + args[0].operand();
  } else if (!infix_symbol(op).empty()) {
    text = fmt::format("{} {} {}", args[0].operand(), infix_symbol(op), args[1].operand());
  } else {
    return {fmt::format("hf::{}({})", builtin_name(op), list(args))};
  }
  const bool promoted = bitwise && of != TypeKind::I64 && of != TypeKind::U64;
  if (promoted) return {fmt::format("static_cast<{}>({})", type(result), text)};
  return {text, true};
}

FunctionEmitter::Code FunctionEmitter::comparison(Builtin builtin, TypeId type, const Code& a,
                                                  const Code& b) const {
  using enum Builtin;
  const TypeKind of = types_.kind(type);
  if (is_integer(of) || of == TypeKind::Bool || of == TypeKind::Char) {
    return {fmt::format("{} {} {}", a.operand(), infix_symbol(builtin), b.operand()), true};
  }
  const bool negated = builtin == Ne || builtin == Le || builtin == Ge;
  const bool swapped = builtin == Gt || builtin == Le;
  return {fmt::format("{}hf::{}({})", negated ? "!" : "",
                      builtin == Eq || builtin == Ne ? "equal" : "less",
                      swapped ? list({b, a}) : list({a, b})),
          negated};
}

FunctionEmitter::Code FunctionEmitter::conversion(const Expr& expr, const Code& from) {
  const std::string& to = type(expr.type);
  if (expr.is(Builtin::Convert)) {
    if (kind(expr) == TypeKind::String) return {fmt::format("hf::join({})", from.text)};
    if (expr.type == expr.args[0].type) return {fmt::format("{}({})", to, from.text)};
    return {fmt::format("hf::convert<{}>({})", to, from.text)};
  }
  if (expr.type == expr.args[0].type) return from;
  if (kind(expr) == TypeKind::Decimal || kind(expr.args[0]) == TypeKind::Decimal)
    return checked_call(expr, "cast_decimal<" + to + ">", {from});
  if (kind(expr) == TypeKind::F64) return {fmt::format("static_cast<hf::f64>({})", from.text)};
  return checked_call(expr, "cast<" + to + ">", {from});
}

FunctionEmitter::Code FunctionEmitter::text_of(const Expr& expr, const Code& value) const {
  if (!is_spelled_as_json(types_, expr)) {
    std::string plain = value.operand();
    TypeId id = expr.args[0].type;
    for (; is_extremum(types_.kind(id)); id = types_.part(id, 0)) plain += ".value";
    if (types_.kind(id) == TypeKind::String) return {plain};
    return {fmt::format("hf::to_string({})", plain)};
  }
  return {fmt::format("hf::json_of({})", value.text)};
}

FunctionEmitter::Code FunctionEmitter::range(const Expr& expr, bool limited) {
  const Codes bounds = operands({{&expr.args[0], Use::Read}, {&expr.args[1], Use::Read}});
  const std::string text = fmt::format("hf::{}({})", builtin_name(expr.builtin), list(bounds));
  return {limited ? fmt::format("{}.limited({})", text, site(expr.range)) : text};
}

// The receiver's indexes are evaluated first, then the arguments; only then is it reached.
FunctionEmitter::Code FunctionEmitter::mutation(const Expr& expr) {
  const Expr& receiver = expr.args[0];
  const bool is_place = place_root(receiver).kind == ExprKind::Local;
  std::string place = is_place ? "" : save(expression(receiver, Use::Consume));
  std::vector<Operand> parts = is_place ? indexes_of(receiver) : std::vector<Operand>();
  const size_t index_count = parts.size();
  for (size_t i = 1; i < expr.args.size(); ++i) {
    parts.push_back({&expr.args[i], consumes(expr, i) ? Use::Consume : Use::Read});
  }
  const uint32_t root = place_root(receiver).index;
  Codes indexes = operands(parts, index_count > 0 ? std::optional(root) : std::nullopt);
  Codes args(indexes.begin() + static_cast<ptrdiff_t>(index_count), indexes.end());
  indexes.resize(index_count);
  if (is_place) place = changed_place(receiver, indexes);

  std::string call = fmt::format("{}.{}({})", place, builtin_name(expr.builtin), list(args));
  if (expr.is(Builtin::SortByKey)) {
    call = fmt::format("{0} = hf::sorted_by_key({0}, {1})", place, args[0].text);
  } else if (kind(receiver) == TypeKind::String) {
    const bool is_char = kind(expr.args[1]) == TypeKind::Char;
    call = fmt::format("{}.append({})", place,
                       is_char ? "hf::to_string(" + args[0].text + ")" : args[0].text);
  } else if (kind(receiver) == TypeKind::Vec && !expr.is(Builtin::Push) && !args.empty()) {
    args.insert(args.begin(), {place});
    call = checked_call(expr, builtin_name(expr.builtin), args).text;
  }
  if (!types_.is_unit(expr.type)) return {call};
  out_.line("{};", call);
  return {"hf::Unit{}"};
}

bool is_spelled_as_json(const Types& types, const Expr& expr) {
  if (!expr.is(Builtin::ToString)) return expr.is(Builtin::Debug);
  TypeId id = expr.args[0].type;
  while (is_extremum(types.kind(id))) id = types.part(id, 0);
  return !is_scalar(types.kind(id)) && types.kind(id) != TypeKind::String;
}

}  // namespace hfc::values
