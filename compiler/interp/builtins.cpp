#include "compiler/interp/builtins.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>
#include <optional>
#include <stdexcept>

#include "compiler/interp/arithmetic.h"
#include "compiler/interp/decimals.h"
#include "compiler/interp/encoding.h"
#include "compiler/interp/lattice.h"
#include "compiler/interp/runtime_builtins.h"
#include "hf/values/string_builtins.h"
#include "hf/values/text.h"

namespace hfc::interp {
namespace {

namespace text = hf::text;

constexpr Wide kNanosPerMilli = 1'000'000;
constexpr Wide kLongestRange = 100'000'000;

Value some_if(bool present, const Items& items, size_t index) {
  return present ? Value::some(items[index]) : Value();
}

Value list_of_texts(const std::vector<std::string_view>& pieces) {
  Items out;
  for (const std::string_view piece : pieces) out.push_back(Value::text(std::string(piece)));
  return Value::list(std::move(out));
}

Value parse_scalar(TypeKind kind, const std::string& source) {
  const auto whole = [&](const auto& parsed) {
    return parsed && fits(*parsed, kind) ? Value::some(Value::integer(*parsed)) : Value();
  };
  switch (kind) {
    case TypeKind::String:
      return Value::some(Value::text(source));
    case TypeKind::F64: {
      const std::optional<double> parsed = text::parse_float(source);
      return parsed ? Value::some(Value::real(*parsed)) : Value();
    }
    case TypeKind::Bool:
      return whole(text::parse_bool(source));
    case TypeKind::Char:
      return whole(text::parse_char(source));
    case TypeKind::Timestamp:
      return whole(text::parse_timestamp(source));
    case TypeKind::Duration:
      return whole(text::parse_duration(source));
    default:
      return is_signed(kind) ? whole(text::parse_signed(source))
                             : whole(text::parse_unsigned(source));
  }
}

// Each function here knows one family of builtins, and hands the rest to the next.
class Applier {
 public:
  explicit Applier(BuiltinCall& call)
      : call_(call),
        args_(call.arguments),
        builtin_(call.expr.builtin),
        at_{call.evaluator, call.expr.range, call.expr.type} {}

  Value operators() {
    using enum Builtin;
    switch (builtin_) {
        // clang-format off
      case Add: case Sub: case Mul: case Div: case Rem: case Pow:
      case BitAnd: case BitOr: case BitXor: case Shl: case Shr:
        return binary(at_, builtin_, args_[0], args_[1]);
      case Cast: case Widen:
        if (!receiver_is(TypeKind::Decimal) && at_.kind() != TypeKind::Decimal) return unary(at_, Cast, args_[0]);
        return decimal_cast(at_, at_.types()[receiver()], args_[0]);
      case CompareDecimals: return Value::integer(compare_decimals(args_[0], scale(0), args_[1], scale(1)));
      case Neg: case Not: case Abs:
      case Sqrt: case Ln: case Exp: case Floor: case Ceil: case Round:
        return unary(at_, builtin_, args_[0]);
      case Eq: return Value::boolean(args_[0] == args_[1]);
      case Ne: return Value::boolean(args_[0] != args_[1]);
      case Lt: return Value::boolean(args_[0] < args_[1]);
      case Le: return Value::boolean(args_[0] <= args_[1]);
      case Gt: return Value::boolean(args_[0] > args_[1]);
      case Ge: return Value::boolean(args_[0] >= args_[1]);
      case Min: return std::min(args_[0], args_[1]);
      case Max: return std::max(args_[0], args_[1]);
      case AbsDiff: return checked(at_, std::max(args_[0], args_[1]).integer() - std::min(args_[0], args_[1]).integer());
      case WrappingAdd: case WrappingSub: case WrappingMul: return wrapping(at_, builtin_, args_[0].integer(), args_[1].integer());
      case ToF32: return Value::real(static_cast<float>(args_[0].real()));
      case ToPrecision: return Value::text(text::significant(args_[0].real(), args_[1].i64()));
      case Reversed: return Value::reversed(args_[0]);
      case Unreversed: return args_[0][0];
      case Range: return range(args_[0].integer(), args_[1].integer());
      case RangeInclusive: return range(args_[0].integer(), args_[1].integer() + 1);
      case Convert: return convert();
      case Index: return element();
      default: return strings();
        // clang-format on
    }
  }

 private:
  Value strings() {
    using enum Builtin;
    if (std::optional<Value> value = apply_runtime_builtin(call_)) return std::move(*value);
    switch (builtin_) {
        // clang-format off
      case ToString: return Value::text(to_text(at_.types(), receiver(), args_[0]));
      case Debug: return Value::text(to_json(at_.types(), receiver(), args_[0]));
      case Hash: return Value::integer(text::stable_hash(encode(at_.types(), receiver(), args_[0])));
      case Fixed: return Value::text(text::fixed(args_[0].real(), width(1)));
      case Concat: return joined(args_, "");
      case Join: return joined(args_[0].items(), string(1));
      case Pad: return Value::text(text::pad(string(0), width(1), character(2), character(3)));
      case StartsWith: return Value::boolean(string(0).starts_with(string(1)));
      case EndsWith: return Value::boolean(string(0).ends_with(string(1)));
      case Split: return list_of_texts(text::split(string(0), string(1)));
      case SplitWhitespace: return list_of_texts(text::split_whitespace(string(0)));
      case SplitAsciiWhitespace: return ascii_words();
      case Trim: return Value::text(std::string(text::trim(string(0))));
      case Replace: return Value::text(text::replace(string(0), string(1), string(2)));
      case ToLowercase: return Value::text(text::to_lowercase(string(0)));
      case ToUppercase: return Value::text(text::to_uppercase(string(0)));
      case IsLowercase: return Value::boolean(hf::is_lowercase(character(0)));
      case IsUppercase: return Value::boolean(hf::is_uppercase(character(0)));
      case IsAlphabetic: return Value::boolean(hf::is_alphabetic(character(0)));
      case IsNumeric: return Value::boolean(hf::is_numeric(character(0)));
      case Chars: return chars();
      case Parse: return parse_scalar(at_.types().kind(at_.types().part(at_.type, 0)), string(0));
      default: return collections();
        // clang-format on
    }
  }

  // An Option is a list too, so Map and Filter need not tell it from a Vec.
  Value collections() {
    using enum Builtin;
    switch (builtin_) {
        // clang-format off
      case IsSome: return Value::boolean(length() != 0);
      case IsNone: case IsEmpty: return Value::boolean(length() == 0);
      case Unwrap: return length() != 0 ? items()[0] : (at_.fail("unwrap() of None"), Value());
      case UnwrapOr: return length() != 0 ? items()[0] : args_[1];
      case AndThen: return length() != 0 ? call_.lambda(items()[0]) : Value();
      case New: return {};
      case Len: case Size: return Value::integer(length());
      case Get: return get();
      case First: return some_if(length() != 0, items(), 0);
      case Last: return some_if(length() != 0, items(), length() - 1);
      case Contains: return Value::boolean(contains());
      case ContainsKey: return Value::boolean(find_key(args_[0], args_[1]).found);
      case Keys: return mapped([](const Value& pair) { return pair[0]; });
      case Values: return mapped([](const Value& pair) { return pair[1]; });
      case Take: return Value::list({items().begin(), after(args_[1])});
      case Skip: return Value::list({after(args_[1]), items().end()});
      case LastUpTo: return last_up_to(args_[1]);
      case Map: return mapped(call_.lambda);
      case Filter: return filtered();
      case Any: return Value::boolean(finds(true));
      case All: return Value::boolean(!finds(false));
      case Sum: return sum(at_, items());
      case Push: case Pop: case Reverse: case Sort: case SortByKey: return rearrange();
      case Insert: return insert();
      case Remove: return remove();
      default: return times();
        // clang-format on
    }
  }

  Value times() {
    using enum Builtin;
    const auto civil = [&] { return text::to_civil(args_[0].i64()); };
    switch (builtin_) {
        // clang-format off
      case FromMillis: return checked(at_, args_[0].integer() * kNanosPerMilli);
      case ToMillis: return Value::integer(round_down(args_[0].integer(), kNanosPerMilli) / kNanosPerMilli);
      case Year: return Value::integer(civil().year);
      case Month: return Value::integer(civil().month);
      case Day: return Value::integer(civil().day);
      case Hour: return Value::integer(civil().hour);
      case Minute: return Value::integer(civil().minute);
      case Weekday: return Value::integer(civil().weekday);
      // clang-format on
      case Bar:
        if (args_[1].integer() <= 0) at_.fail("the width of a bar must be positive");
        return checked(at_, round_down(args_[0].integer(), args_[1].integer()));
      default:
        return lattices_and_effects();
    }
  }

  Value lattices_and_effects() {
    using enum Builtin;
    hf::Host& host = call_.evaluator.host();
    switch (builtin_) {
        // clang-format off
      case LatticeNew: return lattice_new(at_.kind(), args_);
      case LatticeOf: return lattice_of(at_.kind(), args_);
      case Merge: return merge_into(call_.evaluator, at_.type, args_[0], args_[1]), args_[0];
      case Reveal: return args_[0];
      case AtLeast: return Value::boolean(args_[0] >= args_[1]);
      case AtMost: return Value::boolean(args_[0] <= args_[1]);
      case Panic: at_.fail(string(0));
      case Now: return Value::integer(host.now());
      case Random: return Value::real(host.random());
      case CurrentTick: return Value::integer(host.tick());
      case Restarts: return Value::integer(host.restarts());
      case WakeAt: return host.wake_at(args_[0].i64()), Value();
      case Reject: return host.reject(string(0), string(1)), Value();
      case Attempt: return attempt();
      case Print: return host.print(string(0)), Value();
      case PrintError: return fmt::print(stderr, "{}\n", string(0)), Value();
      default: throw std::logic_error("a builtin that the interpreter does not know");
        // clang-format on
    }
  }

  Value attempt() const try {
    return Value::pair(Value::some(call_.lambda(args_[0])), Value::text(""));
  } catch (const hf::ProgramError& error) {
    return Value::pair(Value(), Value::text(error.what()));
  }

  TypeId receiver() const { return call_.expr.args[0].type; }
  bool receiver_is(TypeKind kind) const { return at_.types().kind(receiver()) == kind; }
  int scale(size_t index) const { return at_.types()[call_.expr.args[index].type].digits.scale; }
  const std::string& string(size_t index) const { return args_[index].text(); }
  char32_t character(size_t index) const { return static_cast<char32_t>(args_[index].i64()); }
  const Items& items() const { return args_[0].items(); }
  size_t length() const {
    return receiver_is(TypeKind::String) ? string(0).size() : items().size();
  }

  int64_t width(size_t index) const {
    const int64_t width = args_[index].i64();
    if (width >= 0 && width <= text::kMaxWidth) return width;
    at_.fail(fmt::format("a width or precision must be from 0 to {}", text::kMaxWidth));
  }

  Items::const_iterator after(const Value& count) const {
    if (count.integer() < 0) at_.fail("the number of items must not be negative");
    return items().begin() + static_cast<ptrdiff_t>(std::min<Wide>(count.integer(), length()));
  }

  Value range(Wide from, Wide to) const {
    if (to - from > kLongestRange) {
      at_.fail(fmt::format("the interpreter holds a range of at most {} numbers", kLongestRange));
    }
    Items out;
    for (; from < to; ++from) out.push_back(Value::integer(from));
    return Value::list(std::move(out));
  }

  static Value joined(const Items& pieces, std::string_view separator) {
    std::string out;
    for (const Value& piece : pieces) {
      if (&piece != pieces.data()) out += separator;
      out += piece.kind() == Value::Kind::Text ? piece.text()
                                               : text::of_char(static_cast<char32_t>(piece.i64()));
    }
    return Value::text(std::move(out));
  }

  Value convert() const {
    if (at_.kind() == TypeKind::String) return joined(items(), "");
    if (at_.kind() == TypeKind::Set) return Value::set(items());
    return at_.kind() == TypeKind::Map ? Value::map(items()) : args_[0];
  }

  Value ascii_words() const {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(string(0), words, " \t\n\f\r");
    return list_of_texts({words.begin(), words.end()});
  }

  Value chars() const {
    Items out;
    for (std::string_view rest = string(0); !rest.empty();) {
      out.push_back(Value::integer(text::take_char(rest)));
    }
    return Value::list(std::move(out));
  }

  Value element() const {
    const Value& found = items()[locate(call_.evaluator, call_.expr, args_[0], args_[1])];
    return receiver_is(TypeKind::Map) ? found[1] : found;
  }

  Value get() const {
    if (receiver_is(TypeKind::Map) || receiver_is(TypeKind::MapUnion)) {
      const Slot slot = find_key(args_[0], args_[1]);
      return slot.found ? Value::some(items()[slot.index][1]) : Value();
    }
    const Wide index = args_[1].integer();
    return some_if(index >= 0 && index < Wide{length()}, items(), static_cast<size_t>(index));
  }

  bool contains() const {
    if (receiver_is(TypeKind::String)) return string(0).find(string(1)) != std::string::npos;
    if (!receiver_is(TypeKind::Vec)) return find_member(args_[0], args_[1]).found;
    return std::find(items().begin(), items().end(), args_[1]) != items().end();
  }

  Value mapped(const std::function<Value(const Value&)>& function) const {
    Items out;
    for (const Value& item : items()) out.push_back(function(item));
    return Value::list(std::move(out));
  }

  Value last_up_to(const Value& bound) const {
    const auto after = std::upper_bound(items().begin(), items().end(), bound);
    return after == items().begin() ? Value() : Value::some(after[-1]);
  }

  Value filtered() const {
    Items out;
    for (const Value& item : items()) {
      if (call_.lambda(item).truth()) out.push_back(item);
    }
    return Value::list(std::move(out));
  }

  bool finds(bool answer) const {
    return std::any_of(items().begin(), items().end(),
                       [&](const Value& item) { return call_.lambda(item).truth() == answer; });
  }

  Value rearrange() {
    if (receiver_is(TypeKind::String)) {  // push() of a char or a string.
      args_[0] = joined(args_, "");
      return {};
    }
    Items& items = args_[0].edit();
    if (builtin_ == Builtin::Push) items.push_back(args_[1]);
    if (builtin_ == Builtin::Reverse) std::reverse(items.begin(), items.end());
    if (builtin_ == Builtin::Sort) std::sort(items.begin(), items.end());
    if (builtin_ == Builtin::SortByKey) {
      std::multimap<Value, Value> by_key;
      for (const Value& item : items) by_key.emplace(call_.lambda(item), item);
      items.clear();
      for (const auto& [key, item] : by_key) items.push_back(item);
    }
    return builtin_ == Builtin::Pop && !items.empty() ? Value::some(take(items.size() - 1))
                                                      : Value();
  }

  void put(size_t index, const Value& item) {
    Items& items = args_[0].edit();
    items.insert(items.begin() + static_cast<ptrdiff_t>(index), item);
  }

  Value take(size_t index) {
    Items& items = args_[0].edit();
    Value taken = items[index];
    items.erase(items.begin() + static_cast<ptrdiff_t>(index));
    return taken;
  }

  Value insert() {
    if (receiver_is(TypeKind::Set)) {
      const Slot slot = find_member(args_[0], args_[1]);
      if (!slot.found) put(slot.index, args_[1]);
      return Value::boolean(!slot.found);
    }
    if (receiver_is(TypeKind::Map)) {
      const Slot slot = find_key(args_[0], args_[1]);
      Value old = slot.found ? Value::some(take(slot.index)[1]) : Value();
      put(slot.index, Value::pair(args_[1], args_[2]));
      return old;
    }
    const bool at_end = args_[1].integer() == Wide{length()};
    put(at_end ? length() : locate(call_.evaluator, call_.expr, args_[0], args_[1]), args_[2]);
    return {};
  }

  Value remove() {
    if (receiver_is(TypeKind::Set)) {
      const Slot slot = find_member(args_[0], args_[1]);
      if (slot.found) take(slot.index);
      return Value::boolean(slot.found);
    }
    if (receiver_is(TypeKind::Map)) {
      const Slot slot = find_key(args_[0], args_[1]);
      return slot.found ? Value::some(take(slot.index)[1]) : Value();
    }
    return take(locate(call_.evaluator, call_.expr, args_[0], args_[1]));
  }

  BuiltinCall& call_;
  Items& args_;
  Builtin builtin_;
  Operation at_;
};

}  // namespace

Value apply_builtin(BuiltinCall& call) { return Applier(call).operators(); }

size_t locate(const Evaluator& evaluator, const Expr& indexing, const Value& collection,
              const Value& index) {
  if (evaluator.program().types.kind(indexing.args[0].type) == TypeKind::Map) {
    const Slot slot = find_key(collection, index);
    if (!slot.found) evaluator.fail(indexing.range, "bad index: the map has no such key");
    return slot.index;
  }
  if (index.integer() < 0 || index.integer() >= Wide{collection.size()}) {
    evaluator.fail(indexing.range, fmt::format("index {} is out of range for a length of {}",
                                               index.integer(), collection.size()));
  }
  return static_cast<size_t>(index.i64());
}

}  // namespace hfc::interp
