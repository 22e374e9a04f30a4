#include "compiler/souffle/spelling.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hfc::souffle {
namespace {

using Sort = Type::Kind;

// With the names that hf's own types and functions have.
constexpr std::string_view kReserved =
    " as break const continue else enum extern false fn for if impl in let loop match matches move "
    "mut "
    "pub ref return struct true type use while None Some Option Vec Set Map String Max Min Date "
    "Json "
    "Decimal Duration Timestamp Reverse bool char i8 i16 i32 i64 u8 u16 u32 u64 f64 usize isize ";

}  // namespace

const std::string& Identifiers::operator()(const std::string& name) {
  const auto [at, is_new] = given_.try_emplace(name);
  if (!is_new) return at->second;
  std::string stem = name.substr(0, name.find(" #"));
  std::ranges::replace_if(
      stem, [](char c) { return !llvm::isAlnum(c); }, '_');
  stem.erase(0, stem.find_first_not_of('_'));
  if (stem.empty() || llvm::isDigit(stem[0])) stem.insert(0, "v");
  if (kReserved.find(" " + stem + " ") != kReserved.npos) stem += '_';
  at->second = stem;
  for (int n = 2; !taken_.insert(at->second).second; ++n)
    at->second = fmt::format("{}_{}", stem, n);
  return at->second;
}

std::string string_literal(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '\t' || c == '\n') {
      result += c == '\t' ? "\\t" : "\\n";
    } else if (static_cast<unsigned char>(c) < ' ') {
      result += fmt::format("\\u{{{:x}}}", static_cast<int>(c));
    } else {
      result.append(c == '"' || c == '\\' ? 1 : 0, '\\') += c;
    }
  }
  return result + '"';
}

std::string tuple_of(const std::vector<std::string>& parts) {
  return fmt::format("({}{})", fmt::join(parts, ", "), parts.size() == 1 ? "," : "");
}

std::string row_of(const std::vector<std::string>& parts) {
  return parts.size() == 1 ? parts[0] : tuple_of(parts);
}

std::string Spelling::type(Type type) {
  if (type.declared != nullptr) return type_names(type.declared->name);
  if (type.kind == Sort::Symbol) return "String";
  return type.kind == Sort::Float
             ? "f64"
             : fmt::format("{}{}", type.kind == Sort::Number ? 'i' : 'u', bits());
}

std::string Spelling::branch(Type type, const std::string& name) { return branches_[type](name); }

std::string Spelling::helper(std::string_view name, const std::vector<std::string>& args) const {
  return fmt::format("souffle::{}({})", name, fmt::join(args, ", "));
}

std::string Spelling::term(const DatalogTerm& term, bool is_typed) {
  std::vector<std::string> parts;
  if (term.kind == DatalogTerm::Kind::Record || term.kind == DatalogTerm::Kind::Branch) {
    for (const DatalogTerm& arg : term.args)
      parts.push_back(this->term(arg, term.kind == DatalogTerm::Kind::Branch || is_typed));
  }
  switch (term.kind) {
    case DatalogTerm::Kind::Variable:
      return variables.at(term.text);
    case DatalogTerm::Kind::Blank:
      return "_";
    case DatalogTerm::Kind::Integer:
    case DatalogTerm::Kind::Float:
      return number(term, is_typed);
    case DatalogTerm::Kind::Symbol:
      return string_literal(term.text);
    case DatalogTerm::Kind::Nil:
      return "None";
    case DatalogTerm::Kind::Record:
      return "Some(" + tuple_of(parts) + ")";
    case DatalogTerm::Kind::Branch:
      return fmt::format("{}::{}{}", type(types.of(term)), branch(types.of(term), term.text),
                         parts.empty() ? "" : fmt::format("({})", fmt::join(parts, ", ")));
    case DatalogTerm::Kind::Cast:
      return this->term(term.args[0], is_typed);
    case DatalogTerm::Kind::Functor:
      return functor(term);
    case DatalogTerm::Kind::Aggregate:  // None is left.
    case DatalogTerm::Kind::Summary:
      break;
  }
  return summary(term);
}

std::string Spelling::number(const DatalogTerm& term, bool is_typed) {
  const Type its_type = types.of(term);
  llvm::StringRef digits = term.text;
  digits.consume_back("u");
  const bool negative = digits.consume_front("-");
  const auto with_sign = [&](const std::string& text) {
    return !negative ? text : is_typed ? "-" + text : "(-" + text + ")";
  };
  if (its_type.kind == Sort::Float) {
    double value = 0;
    digits.getAsDouble(value);
    const std::string text = digits.str() + (term.kind == DatalogTerm::Kind::Integer ? ".0" : "");
    if (wide_words || static_cast<float>(value) == value) return with_sign(text);
    return rounded(negative ? "(-" + text + ")" : text);
  }
  const uint64_t greatest = UINT64_MAX >> (64 - bits() + (its_type.kind == Sort::Number));
  uint64_t value = 0;
  digits.getAsInteger(10, value);
  if (its_type.kind == Sort::Unsigned ? value > greatest || (negative && value != 0)
                                      : value > greatest + negative) {
    fail(term.range, fmt::format("{} does not fit this type in {} bits", term.text, bits()),
         wide_words ? "" : "for 64 bits, give --word-size 64");
  }
  return with_sign(digits.str() + (is_typed ? "" : type(its_type)));
}

std::string Spelling::summary(const DatalogTerm& term) {
  if (term.args.empty()) return "count()";
  std::string value = this->term(term.args[0]);
  const Sort sort = types.of(term.args[0]).kind;
  if (term.text == "sum" && sort != Sort::Float && !wide_words) value += " as i64";
  return fmt::format("{}({})", term.text, value);
}

std::string Spelling::functor(const DatalogTerm& term) {
  const std::string& name = term.text;
  if (name.starts_with("to_") || name == "ord" || name == "narrow") return conversion(term);
  std::vector<std::string> args;
  for (const DatalogTerm& arg : term.args)
    args.push_back(this->term(arg, !args.empty() && !arg.text.starts_with('-')));
  const std::string result = type(types.of(term));
  if (name == "cat" || (name == "+" && types.of(term).kind == Sort::Symbol))
    return fmt::format("format!(\"{}\", {})",
                       fmt::join(std::vector<std::string>(args.size(), "{}"), ""),
                       fmt::join(args, ", "));
  if (name == "strlen") return fmt::format("({}.len() as {})", args[0], result);
  if (name == "substr") return helper(name, {args[0], args[1] + " as i64", args[2] + " as i64"});
  if (name == "range") {
    const std::string next = rounded("(at + step)");
    if (types.of(term).kind == Sort::Float) {
      if (args.size() == 2)
        args.push_back(fmt::format("if {} <= {} {{ 1.0 }} else {{ -1.0 }}", args[0], args[1]));
      args.push_back("|at, step| " + next);
      return helper("steps", args);
    }
    if (args.size() == 3) args.emplace_back("|at, step| at.saturating_add(step)");
    return helper(args.size() == 2 ? "span" : "steps", args);
  }
  if (name != "min" && name != "max") return arithmetic(term, args);
  std::string all = args[0];
  for (const std::string& other : llvm::drop_begin(args))
    all += fmt::format(".{}({})", name, other);
  return all;
}

std::string Spelling::arithmetic(const DatalogTerm& term, const std::vector<std::string>& args) {
  // {0} and {1} are the operands, {2} is their type, and {3} its bits.
  static const std::map<std::string, std::string_view> kOfIntegers = {
      {"+", "{0}.wrapping_add({1})"},
      {"-", "{0}.wrapping_sub({1})"},
      {"*", "{0}.wrapping_mul({1})"},
      {"/", "{0}.wrapping_div({1})"},
      {"%", "{0}.wrapping_rem({1})"},
      {"^", "souffle::power({0}, {1})"},
      {"neg", "{0}.wrapping_neg()"},
      {"band", "({0} & {1})"},
      {"bor", "({0} | {1})"},
      {"bxor", "({0} ^ {1})"},
      {"bnot", "(!{0})"},
      {"bshl", "({0} << ({1} & ({3} - 1)))"},
      {"bshr", "({0} >> ({1} & ({3} - 1)))"},
      {"bshru", "souffle::signed{3}(souffle::unsigned{3}({0}) >> ({1} & ({3} - 1)))"},
      {"land", "(({0} != 0 && {1} != 0) as {2})"},
      {"lor", "(({0} != 0 || {1} != 0) as {2})"},
      {"lxor", "((({0} != 0) != ({1} != 0)) as {2})"},
      {"lnot", "(({0} == 0) as {2})"}};
  const Type result = types.of(term);
  if (result.kind == Sort::Float) {
    if (term.text == "neg") return "(-" + args[0] + ")";
    return rounded(term.text == "^" ? fmt::format("{}.powf({})", args[0], args[1])
                                    : fmt::format("({} {} {})", args[0], term.text, args[1]));
  }
  const bool shifts_unsigned = term.text == "bshru" && result.kind == Sort::Unsigned;
  return fmt::format(fmt::runtime(kOfIntegers.at(shifts_unsigned ? "bshr" : term.text)), args[0],
                     args.back(), type(result), bits());
}

std::string Spelling::conversion(const DatalogTerm& term) {
  const Type to = types.of(term), from = types.of(term.args[0]);
  std::string value = this->term(term.args[0]);
  const std::string wrap = fmt::format("{}signed{}", to.kind == Sort::Unsigned ? "un" : "", bits());
  if (term.text == "narrow") {
    return to.kind == Sort::Float ? rounded(value) : wide_words ? value : helper(wrap, {value});
  }
  if (from == to) return value;
  if (from.kind == Sort::Symbol) return read(to, value);
  if (to.kind == Sort::Symbol)
    return fmt::format("format!(\"{{{}}}\", {})", from.kind == Sort::Float ? ":.6" : "", value);
  if (to.kind == Sort::Float) return rounded("(" + value + " as f64)");
  return from.kind == Sort::Float ? fmt::format("({} as {})", value, type(to))
                                  : helper(wrap, {value});
}

std::string Spelling::read(Type type, const std::string& text) {
  if (type.kind == Sort::Symbol) return text;
  if (type.kind == Sort::Float) return rounded(helper("parsed::<f64>", {text}));
  if (type.declared == nullptr)
    return helper(fmt::format("integer::<{}>", this->type(type)), {text});
  read_types.insert(type);
  return fmt::format("read_{}({})", this->type(type), text);
}

std::string Spelling::shown(Type type, const std::string& value) {
  if (type.kind == Sort::Float)
    return fmt::format("{}.to_precision({})", value, wide_words ? 17 : 9);
  if (type.declared == nullptr) return value;
  shown_types.insert(type);
  return fmt::format("show_{}({})", this->type(type), value);
}

}  // namespace hfc::souffle
