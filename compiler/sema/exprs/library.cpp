#include "compiler/sema/exprs/library.h"

#include <algorithm>
#include <array>

namespace hfc::sema {
namespace {

std::vector<Method> builtin_methods() {
  using B = Builtin;
  constexpr bool kAssociated = true;
  // clang-format off
  return {
    {"any", "min", {"S"}, "S", B::Min},
    {"any", "max", {"S"}, "S", B::Max},
    {"any", "to_string", {}, "String", B::ToString},
    {"any", "hash", {}, "i64", B::Hash},
    {"any", "to_json", {}, "Json", B::AsJson},
    {"any", "merge", {"S"}, "S", B::Merge},

    {"number", "abs", {}, "S", B::Abs},
    {"integer", "abs_diff", {"S"}, "D", B::AbsDiff},
    {"integer", "wrapping_add", {"S"}, "S", B::WrappingAdd},
    {"integer", "wrapping_sub", {"S"}, "S", B::WrappingSub},
    {"integer", "wrapping_mul", {"S"}, "S", B::WrappingMul},
    {"f64", "to_f32", {}, "S", B::ToF32},
    {"f64", "to_precision", {"i64"}, "String", B::ToPrecision},
    {"integer", "pow", {"integer"}, "S", B::Pow},
    {"f64", "pow", {"E"}, "S", B::Pow},
    {"f64", "powi", {"integer"}, "S", B::Pow},
    {"f64", "powf", {"S"}, "S", B::Pow},
    {"f64", "sqrt", {}, "S", B::Sqrt},
    {"f64", "ln", {}, "S", B::Ln},
    {"f64", "exp", {}, "S", B::Exp},
    {"f64", "floor", {}, "S", B::Floor},
    {"f64", "ceil", {}, "S", B::Ceil},
    {"f64", "round", {}, "S", B::Round},

    {"char", "is_lowercase", {}, "bool", B::IsLowercase},
    {"char", "is_uppercase", {}, "bool", B::IsUppercase},
    {"char", "is_alphabetic", {}, "bool", B::IsAlphabetic},
    {"char", "is_numeric", {}, "bool", B::IsNumeric},

    {"Decimal", "abs", {}, "S", B::Abs},
    {"Decimal", "round", {}, "", B::Round},
    {"Decimal", "round", {"places"}, "", B::Round},

    {"String", "len", {}, "usize", B::Len},
    {"String", "is_empty", {}, "bool", B::IsEmpty},
    {"String", "contains", {"text"}, "bool", B::Contains},
    {"String", "starts_with", {"text"}, "bool", B::StartsWith},
    {"String", "ends_with", {"text"}, "bool", B::EndsWith},
    {"String", "split", {"text"}, "Vec<String>", B::Split},
    {"String", "split_whitespace", {}, "Vec<String>", B::SplitWhitespace},
    {"String", "split_ascii_whitespace", {}, "Vec<String>", B::SplitAsciiWhitespace},
    {"String", "trim", {}, "S", B::Trim},
    {"String", "replace", {"text", "text"}, "S", B::Replace},
    {"String", "to_lowercase", {}, "S", B::ToLowercase},
    {"String", "to_uppercase", {}, "S", B::ToUppercase},
    {"String", "chars", {}, "Vec<char>", B::Chars},
    {"String", "parse", {}, "Option<T>", B::Parse},
    {"String", "like", {"S"}, "bool", B::Like},
    {"String", "is_match", {"S"}, "bool", B::IsMatch},
    {"String", "captures", {"S"}, "Option<Vec<String>>", B::Captures},
    {"String", "replace_all", {"S", "S"}, "S", B::ReplaceAll},

    {"Json", "parse", {}, "Option<T>", B::ReadJson},
    {"Json", "items", {}, "Vec<Json>", B::JsonItems},
    {"Json", "is_null", {}, "bool", B::IsNull},

    {"Option<T>", "is_some", {}, "bool", B::IsSome},
    {"Option<T>", "is_none", {}, "bool", B::IsNone},
    {"Option<T>", "unwrap", {}, "T", B::Unwrap},
    {"Option<T>", "unwrap_or", {"T"}, "T", B::UnwrapOr},
    {"Option<T>", "map", {"|T| U"}, "Option<U>", B::Map},
    {"Option<T>", "filter", {"|T| bool"}, "S", B::Filter},
    {"Option<T>", "and_then", {"|T| Option<U>"}, "Option<U>", B::AndThen},

    {"Vec<T>", "new", {}, "S", B::New, kAssociated},
    {"Vec<T>", "len", {}, "usize", B::Len},
    {"Vec<T>", "count", {}, "usize", B::Len},
    {"Vec<T>", "is_empty", {}, "bool", B::IsEmpty},
    {"Vec<T>", "push", {"T"}, "()", B::Push},
    {"Vec<T>", "push_back", {"T"}, "()", B::Push},
    {"Vec<T>", "pop", {}, "Option<T>", B::Pop},
    {"Vec<T>", "pop_back", {}, "Option<T>", B::Pop},
    {"Vec<T>", "insert", {"i64", "T"}, "()", B::Insert},
    {"Vec<T>", "remove", {"i64"}, "T", B::Remove},
    {"Vec<T>", "get", {"i64"}, "Option<T>", B::Get},
    {"Vec<T>", "nth", {"i64"}, "Option<T>", B::Get},
    {"Vec<T>", "first", {}, "Option<T>", B::First},
    {"Vec<T>", "front", {}, "Option<T>", B::First},
    {"Vec<T>", "last", {}, "Option<T>", B::Last},
    {"Vec<T>", "back", {}, "Option<T>", B::Last},
    {"Vec<T>", "contains", {"T"}, "bool", B::Contains},
    {"Vec<T>", "take", {"i64"}, "S", B::Take},
    {"Vec<T>", "skip", {"i64"}, "S", B::Skip},
    {"Vec<T>", "reverse", {}, "()", B::Reverse},
    {"Vec<T>", "sort", {}, "()", B::Sort},
    {"Vec<T>", "sort_unstable", {}, "()", B::Sort},
    {"Vec<T>", "sort_by_key", {"|T| K"}, "()", B::SortByKey},
    {"Vec<T>", "sort_unstable_by_key", {"|T| K"}, "()", B::SortByKey},
    {"Vec<T>", "map", {"|T| U"}, "Vec<U>", B::Map},
    {"Vec<T>", "filter", {"|T| bool"}, "S", B::Filter},
    {"Vec<T>", "any", {"|T| bool"}, "bool", B::Any},
    {"Vec<T>", "all", {"|T| bool"}, "bool", B::All},
    {"Vec<T>", "sum", {}, "T", B::Sum},
    {"Vec<String>", "join", {"text"}, "String", B::Join},

    {"Set<T>", "new", {}, "S", B::New, kAssociated},
    {"Set<T>", "len", {}, "usize", B::Len},
    {"Set<T>", "is_empty", {}, "bool", B::IsEmpty},
    {"Set<T>", "insert", {"T"}, "bool", B::Insert},
    {"Set<T>", "remove", {"T"}, "bool", B::Remove},
    {"Set<T>", "contains", {"T"}, "bool", B::Contains},
    {"Set<T>", "first", {}, "Option<T>", B::First},
    {"Set<T>", "last", {}, "Option<T>", B::Last},

    {"Map<K, V>", "new", {}, "S", B::New, kAssociated},
    {"Map<K, V>", "len", {}, "usize", B::Len},
    {"Map<K, V>", "is_empty", {}, "bool", B::IsEmpty},
    {"Map<K, V>", "insert", {"K", "V"}, "Option<V>", B::Insert},
    {"Map<K, V>", "remove", {"K"}, "Option<V>", B::Remove},
    {"Map<K, V>", "get", {"K"}, "Option<V>", B::Get},
    {"Map<K, V>", "contains_key", {"K"}, "bool", B::ContainsKey},
    {"Map<K, V>", "keys", {}, "Vec<K>", B::Keys},
    {"Map<K, V>", "into_keys", {}, "Vec<K>", B::Keys},
    {"Map<K, V>", "values", {}, "Vec<V>", B::Values},
    {"Map<K, V>", "into_values", {}, "Vec<V>", B::Values},

    {"Timestamp", "from_millis", {"i64"}, "S", B::FromMillis, kAssociated},
    {"Timestamp", "to_millis", {}, "i64", B::ToMillis},
    {"Timestamp", "year", {}, "i64", B::Year},
    {"Timestamp", "month", {}, "i64", B::Month},
    {"Timestamp", "day", {}, "i64", B::Day},
    {"Timestamp", "hour", {}, "i64", B::Hour},
    {"Timestamp", "minute", {}, "i64", B::Minute},
    {"Timestamp", "weekday", {}, "i64", B::Weekday},
    {"Timestamp", "date", {"String"}, "Date", B::LocalDate},
    {"Timestamp", "time_of_day", {"String"}, "Duration", B::TimeOfDay},
    {"Timestamp", "format", {"String", "String"}, "String", B::FormatTime},
    {"Date", "year", {}, "i64", B::Year},
    {"Date", "month", {}, "i64", B::Month},
    {"Date", "day", {}, "i64", B::Day},
    {"Date", "weekday", {}, "i64", B::Weekday},
    {"Date", "add_days", {"i64"}, "S", B::AddDays},
    {"Date", "add_months", {"i64"}, "S", B::AddMonths},
    {"Date", "at", {"Duration", "String"}, "Timestamp", B::AtTime},
    {"Duration", "from_millis", {"i64"}, "S", B::FromMillis, kAssociated},
    {"Duration", "to_millis", {}, "i64", B::ToMillis},
    {"Duration", "as_millis", {}, "i64", B::ToMillis},

    {"Max<T>", "new", {"T"}, "S", B::LatticeNew, kAssociated},
    {"Max<T>", "reveal", {}, "T", B::Reveal},
    {"Max<T>", "at_least", {"T"}, "bool", B::AtLeast},
    {"Min<T>", "new", {"T"}, "S", B::LatticeNew, kAssociated},
    {"Min<T>", "reveal", {}, "T", B::Reveal},
    {"Min<T>", "at_most", {"T"}, "bool", B::AtMost},
    {"SetUnion<T>", "of", {"T"}, "S", B::LatticeOf, kAssociated},
    {"SetUnion<T>", "new", {"[Set<T>]"}, "S", B::LatticeNew, kAssociated},
    {"SetUnion<T>", "reveal", {}, "Set<T>", B::Reveal},
    {"SetUnion<T>", "size", {}, "Max<i64>", B::Size},
    {"SetUnion<T>", "contains", {"T"}, "bool", B::Contains},
    {"MapUnion<K, L>", "of", {"K", "L"}, "S", B::LatticeOf, kAssociated},
    {"MapUnion<K, L>", "new", {"[Map<K, L>]"}, "S", B::LatticeNew, kAssociated},
    {"MapUnion<K, L>", "get", {"K"}, "Option<L>", B::Get},
    {"MapUnion<K, L>", "reveal", {}, "Map<K, L>", B::Reveal},
    {"DomPair<K, L>", "new", {"K", "L"}, "S", B::LatticeNew, kAssociated},
    {"DomPair<K, L>", "reveal", {}, "(K, L)", B::Reveal},
    {"Conflict<T>", "new", {"T"}, "S", B::LatticeNew, kAssociated},
    {"Conflict<T>", "reveal", {}, "Option<T>", B::Reveal},
    {"UnionFind<T>", "of", {"T", "T"}, "S", B::LatticeOf, kAssociated},
    {"UnionFind<T>", "reveal", {}, "Map<T, T>", B::Reveal},
    {"Merged<T, K>", "new", {"T"}, "S", B::LatticeNew, kAssociated},
    {"Merged<T, K>", "reveal", {}, "T", B::Reveal},
  };
  // clang-format on
}

constexpr std::string_view kWrittenMethods =
#include "compiler/sema/exprs/library.inc"
    ;

Method written_method(std::string_view owner, std::string_view source) {
  const size_t open = source.find('(');
  const std::string_view params = source.substr(open + 1, source.find(')') - open - 1);
  Method method{owner, source.substr(3, source.find_first_of("<(") - 3)};
  method.associated = params.find("self") == std::string_view::npos;
  method.params.resize(static_cast<size_t>(std::ranges::count(params, ',')) +
                       (method.associated && !params.empty() ? 1 : 0));
  method.source = source;
  return method;
}

const std::vector<Method>& all_methods() {
  static const std::vector<Method> kAll = [] {
    std::vector<Method> all = builtin_methods();
    std::string_view owner;
    for (std::string_view rest = kWrittenMethods.substr(1); !rest.empty();) {
      const std::string_view entry = rest.substr(0, std::min(rest.find("\nfn "), rest.find("\n[")));
      rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
      if (entry.starts_with('[')) {
        owner = entry.substr(1, entry.size() - 2);
      } else {
        all.push_back(written_method(owner, entry));
      }
    }
    return all;
  }();
  return kAll;
}

bool belongs_to(const Method& method, TypeKind kind) {
  if (method.owner == "number") return is_number(kind);
  if (method.owner == "integer") return is_integer(kind);
  return method.owner == "any" ||
         method.owner.substr(0, method.owner.find('<')) == type_kind_name(kind);
}

constexpr std::array kFreeFunctions = {"bar", "timestamp", "date", "now", "random", "current_tick"};

constexpr std::pair<std::string_view, std::string_view> kWrittenAggregates[] = {
    {"arg_min", "aggregate fn arg_min(x, by) { min((by, x)).1 }"},
    {"arg_max", "aggregate fn arg_max(x, by) { max((by, x)).1 }"},
    {"sample_variance",
     "aggregate fn sample_variance(x) { variance(x) * count(x) as f64 / (count(x) - 1) as f64 }"},
    {"sample_stddev", "aggregate fn sample_stddev(x) { sample_variance(x).sqrt() }"},
    {"quantile", R"hf(aggregate fn quantile(q: f64, x) {
    assert!(0.0 <= q && q <= 1.0, "a quantile is from 0 to 1, not {}", q);
    let all = bottom(i64::MAX, x as f64);
    let place = q * (all.len() - 1) as f64;
    let below = place as i64;
    let low = if below == 0 { min(x as f64) } else { all[below] };
    let share = place - below as f64;
    if share == 0.0 || low == all[below + 1] { low } else {
        low * (1.0 - share) + all[below + 1] * share
    }
})hf"},
};

}  // namespace

const Method* find_method(TypeKind owner, std::string_view name, bool associated,
                          std::optional<size_t> param_count) {
  for (const Method& method : all_methods()) {
    if (method.name == name && method.associated == associated && belongs_to(method, owner) &&
        param_count.value_or(method.params.size()) == method.params.size()) {
      return &method;
    }
  }
  return nullptr;
}

const Method* find_advancing_method(std::string_view name, size_t param_count) {
  for (const Method& method : all_methods()) {
    if (method.owner == "iterator" && method.name == name && method.params.size() == param_count)
      return &method;
  }
  return nullptr;
}

std::vector<std::string> method_names(TypeKind owner, bool associated) {
  std::vector<std::string> names;
  for (const Method& method : all_methods()) {
    if (method.associated == associated && belongs_to(method, owner))
      names.emplace_back(method.name);
  }
  return names;
}

std::optional<AggregateKind> find_aggregate(const ast::Path& path, size_t argument_count) {
  const auto* const at = std::ranges::find(kAggregateNames, path.last().text);
  if (path.names.size() != 1 || at == kAggregateNames.end()) return std::nullopt;
  const auto kind = static_cast<AggregateKind>(at - kAggregateNames.begin());
  const bool of_two = kind == AggregateKind::Min || kind == AggregateKind::Max;
  return of_two && argument_count == 2 ? std::nullopt : std::optional(kind);
}

std::string_view written_aggregate(const ast::Path& path) {
  for (const auto& [name, source] : kWrittenAggregates) {
    if (path.names.size() == 1 && name == path.last().text) return source;
  }
  return {};
}

bool has_value_on_nothing(AggregateKind kind) {
  using enum AggregateKind;
  constexpr std::array kKinds = {Count, Sum, CountDistinct, Any, All, Collect, Top, Bottom};
  return std::ranges::count(kKinds, kind) != 0;
}

bool is_free_function(std::string_view name) {
  return std::ranges::count(kFreeFunctions, name) + std::ranges::count(kAggregateNames, name) != 0;
}

std::vector<std::string> free_function_names() {
  std::vector<std::string> names(kFreeFunctions.begin(), kFreeFunctions.end());
  names.insert(names.end(), kAggregateNames.begin(), kAggregateNames.end());
  for (const auto& [name, source] : kWrittenAggregates) names.emplace_back(name);
  names.insert(names.end(), {"Some", "None", "true", "false"});
  return names;
}

std::string_view slice_source(bool has_end, bool inclusive, bool of_text) {
  if (!has_end) return "fn slice(self, from: i64) { self[from..self.len()] }";
  if (inclusive) return "fn slice(self, from: i64, to: i64) { self[from..to + 1] }";
  if (of_text) {
    return R"hf(fn slice(self, from: i64, to: i64) {
    let mut at: i64 = 0;
    let mut out = "";
    let mut starts = from == 0;
    for c in self.chars() {
        if from <= at && at < to { out.push(c); }
        at += c.len_utf8();
        starts |= at == from;
    }
    assert!(starts && out.len() == to - from,
            "the index range {}..{} is out of bounds for length {}, or splits a character", from, to, at);
    out
})hf";
  }
  return R"hf(fn slice(self, from: i64, to: i64) {
    assert!(0 <= from && from <= to && to <= self.len(),
            "the index range {}..{} is out of bounds for length {}", from, to, self.len());
    (from..to).map(|i| self[i])
  })hf";
}

}  // namespace hfc::sema
