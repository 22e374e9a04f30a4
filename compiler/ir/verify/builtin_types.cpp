#include "compiler/ir/verify/builtin_types.h"

#include <algorithm>
#include <vector>

#include "compiler/ir/verify/type_matcher.h"

namespace hfc {
namespace {

std::vector<std::string_view> overloads(Builtin builtin) {
  using enum Builtin;
  // clang-format off
  switch (builtin) {
    case Add: return {"|N, N| N", "|String, String| String", "|Duration, Duration| Duration",
                      "|Timestamp, Duration| Timestamp", "|Duration, Timestamp| Timestamp",
                      "|Max<T>, U| Max<T>", "|Min<T>, U| Min<T>", "|D, D| D"};
    case Sub: return {"|N, N| N", "|Duration, Duration| Duration", "|Timestamp, Duration| Timestamp",
                      "|Timestamp, Timestamp| Duration", "|D, D| D"};
    case Mul: return {"|N, N| N", "|Duration, i64| Duration", "|i64, Duration| Duration",
                      "|Decimal, Decimal| Decimal"};
    case Div: return {"|N, N| N", "|Duration, Duration| i64", "|Duration, i64| Duration"};
    case Rem: return {"|N, N| N", "|D, D| D", "|Duration, Duration| Duration"};
    case Neg: case Abs: return {"|N| N", "|D| D", "|Duration| Duration"};
    case Not: return {"|I| I", "|bool| bool"};
    case BitAnd: case BitOr: case BitXor: return {"|I, I| I", "|bool, bool| bool"};
    case Shl: case Shr: return {"|I, J| I"};
    case And: case Or: return {"|bool, bool| bool"};
    case Eq: case Ne: case Lt: case Le: case Gt: case Ge: return {"|T, T| bool"};
    case Cast: return {"|I| N", "|f64| N", "|bool| N", "|char| N", "|I| char", "|D| N", "|N| D",
                       "|Decimal| Decimal"};
    case Index: return {"|Vec<T>, i64| T", "|Map<K, V>, K| V"};
    case Range: case RangeInclusive: return {"|T, T| Vec<T>"};
    case Convert: return {"|[T]| [T]", "|Map<K, V>| Map<K, V>", "|Vec<char>| String", "|Vec<String>| String"};
    case Min: case Max: return {"|T, T| T"};
    case ToString: case Debug: return {"|T| String"};
    case Hash: return {"|T| i64"};
    case Reversed: return {"|T| Reverse<T>"};
    case Unreversed: return {"|Reverse<T>| T"};
    case WrappingAdd: case WrappingSub: case WrappingMul: return {"|I, I| I"};
    case ToF32: return {"|f64| f64"};
    case ToPrecision: return {"|f64, i64| String"};
    case AbsDiff: return {"|I, I| J"};
    case Pow: return {"|N, J| N", "|f64, f64| f64"};
    case Sqrt: case Ln: case Exp: case Floor: case Ceil: case Round: return {"|f64| f64"};
    case Fixed: return {"|f64, i64| String"};
    case Concat: return {};
    case Pad: return {"|String, i64, char, char| String"};
    case StartsWith: case EndsWith: return {"|String, String| bool"};
    case Split: return {"|String, String| Vec<String>"};
    case SplitWhitespace: case SplitAsciiWhitespace: return {"|String| Vec<String>"};
    case Trim: case ToLowercase: case ToUppercase: return {"|String| String"};
    case IsLowercase: case IsUppercase: case IsAlphabetic: case IsNumeric: return {"|char| bool"};
    case Replace: return {"|String, String, String| String"};
    case Chars: return {"|String| Vec<char>"};
    case Parse: return {"|String| Option<T>"};
    case IsSome: case IsNone: return {"|Option<T>| bool"};
    case Unwrap: return {"|Option<T>| T"};
    case UnwrapOr: return {"|Option<T>, T| T"};
    case AndThen: return {"|Option<T>, T, Option<U>| Option<U>"};
    case New: return {"|| Vec<T>", "|| Set<T>", "|| Map<K, V>"};
    case Len: return {"|String| i64", "|Vec<T>| i64", "|Set<T>| i64", "|Map<K, V>| i64"};
    case IsEmpty: return {"|String| bool", "|Vec<T>| bool", "|Set<T>| bool", "|Map<K, V>| bool"};
    case Push: return {"|Vec<T>, T| ()"};
    case Pop: return {"|Vec<T>| Option<T>"};
    case Insert: return {"|Vec<T>, i64, T| ()", "|Set<T>, T| bool", "|Map<K, V>, K, V| Option<V>"};
    case Remove: return {"|Vec<T>, i64| T", "|Set<T>, T| bool", "|Map<K, V>, K| Option<V>"};
    case Get: return {"|Vec<T>, i64| Option<T>", "|Map<K, V>, K| Option<V>", "|MapUnion<K, L>, K| Option<L>"};
    case First: case Last: return {"|Vec<T>| Option<T>", "|Set<T>| Option<T>"};
    case Contains: return {"|String, String| bool", "|Vec<T>, T| bool", "|Set<T>, T| bool", "|SetUnion<T>, T| bool"};
    case ContainsKey: return {"|Map<K, V>, K| bool"};
    case Keys: return {"|Map<K, V>| Vec<K>"};
    case Values: return {"|Map<K, V>| Vec<V>"};
    case Take: case Skip: return {"|Vec<T>, i64| Vec<T>"};
    case LastUpTo: return {"|Vec<T>, T| Option<T>"};
    case Reverse: case Sort: return {"|Vec<T>| ()"};
    case SortByKey: return {"|Vec<T>, T, K| ()"};
    case Map: return {"|Vec<T>, T, U| Vec<U>", "|Option<T>, T, U| Option<U>"};
    case Filter: return {"|Vec<T>, T, bool| Vec<T>", "|Option<T>, T, bool| Option<T>"};
    case Any: case All: return {"|Vec<T>, T, bool| bool"};
    case Sum: return {"|Vec<N>| N", "|Vec<D>| D", "|Vec<Duration>| Duration"};
    case Join: return {"|Vec<String>, String| String"};
    case FromMillis: return {"|i64| Timestamp", "|i64| Duration"};
    case ToMillis: return {"|Timestamp| i64", "|Duration| i64"};
    case Year: case Month: case Day: case Weekday: return {"|Timestamp| i64", "|Date| i64"};
    case Hour: case Minute: return {"|Timestamp| i64"};
    case AddDays: case AddMonths: return {"|Date, i64| Date"};
    case DaysBetween: return {"|Date, Date| i64"};
    case LocalDate: return {"|Timestamp, String| Date"};
    case TimeOfDay: return {"|Timestamp, String| Duration"};
    case AtTime: return {"|Date, Duration, String| Timestamp"};
    case LocalBar: return {"|Timestamp, Duration, String| Timestamp"};
    case FormatTime: return {"|Timestamp, String, String| String"};
    case Widen: return {"|I| D", "|Decimal| Decimal"};
    case CompareDecimals: return {"|Decimal, Decimal| i64"};
    case Like: case IsMatch: return {"|String, String| bool"};
    case Captures: return {"|String, String| Option<Vec<String>>"};
    case ReplaceAll: return {"|String, String, String| String"};
    case AsJson: return {"|T| Json"};
    case ReadJson: return {"|Json| Option<T>"};
    case Member: return {"|Json, String| Json", "|Json, i64| Json"};
    case JsonItems: return {"|Json| Vec<Json>"};
    case IsNull: return {"|Json| bool"};
    case Bar: return {"|I, I| I", "|Timestamp, Duration| Timestamp", "|Duration, Duration| Duration"};
    case LatticeNew: return {"|T| Max<T>", "|T| Min<T>", "|T| Conflict<T>", "|T| Merged<T, K>",
                             "|Set<T>| SetUnion<T>",
                             "|Map<K, L>| MapUnion<K, L>", "|K, L| DomPair<K, L>"};
    case LatticeOf: return {"|T| SetUnion<T>", "|K, L| MapUnion<K, L>", "|T, T| UnionFind<T>"};
    case Merge: return {"|L, L| L"};
    case Reveal: return {"|Max<T>| T", "|Min<T>| T", "|SetUnion<T>| Set<T>", "|MapUnion<K, L>| Map<K, L>",
                         "|DomPair<K, L>| (K, L)", "|Conflict<T>| Option<T>", "|UnionFind<T>| Map<T, T>",
                         "|Merged<T, K>| T"};
    case Size: return {"|L| Max<i64>"};
    case AtLeast: return {"|Max<T>, T| bool"};
    case AtMost: return {"|Min<T>, T| bool"};
    case Panic: return {"|String| T"};
    case Now: return {"|| Timestamp"};
    case Random: return {"|| f64"};
    case CurrentTick: case Restarts: return {"|| i64"};
    case WakeAt: return {"|Timestamp| ()"};
    case Reject: return {"|String, String| ()"};
    case Attempt: return {"|T, T, U| (Option<U>, String)"};
    case Print: case PrintError: return {"|String| ()"};
  }
  // clang-format on
  return {};
}

}  // namespace

bool builtin_accepts(const Types& types, Builtin builtin, std::span<const TypeId> arguments,
                     TypeId result) {
  if (builtin == Builtin::Concat) {
    return types.kind(result) == TypeKind::String &&
           std::ranges::all_of(arguments, [&](TypeId argument) { return argument == result; });
  }
  if (builtin == Builtin::Widen && arguments.size() == 1 &&
      !types[result].digits.holds(types[arguments[0]].digits)) {
    return false;
  }
  return std::ranges::any_of(overloads(builtin), [&](std::string_view overload) {
    return TypeMatcher(types).match_function(overload, arguments, result);
  });
}

bool takes_lambda(Builtin builtin) {
  using enum Builtin;
  return builtin == AndThen || builtin == SortByKey || builtin == Map || builtin == Filter ||
         builtin == Any || builtin == All || builtin == Attempt;
}

}  // namespace hfc
