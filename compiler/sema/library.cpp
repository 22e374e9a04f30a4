#include "compiler/sema/library.h"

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
    {"any", "merge", {"S"}, "S", B::Merge},

    {"number", "abs", {}, "S", B::Abs},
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

    {"String", "len", {}, "i64", B::Len},
    {"String", "is_empty", {}, "bool", B::IsEmpty},
    {"String", "contains", {"text"}, "bool", B::Contains},
    {"String", "starts_with", {"text"}, "bool", B::StartsWith},
    {"String", "ends_with", {"text"}, "bool", B::EndsWith},
    {"String", "split", {"text"}, "Vec<String>", B::Split},
    {"String", "split_whitespace", {}, "Vec<String>", B::SplitWhitespace},
    {"String", "split_ascii_whitespace", {}, "Vec<String>", B::SplitWhitespace},
    {"String", "trim", {}, "S", B::Trim},
    {"String", "replace", {"text", "text"}, "S", B::Replace},
    {"String", "to_lowercase", {}, "S", B::ToLowercase},
    {"String", "to_uppercase", {}, "S", B::ToUppercase},
    {"String", "chars", {}, "Vec<char>", B::Chars},
    {"String", "parse", {}, "Option<T>", B::Parse},

    {"Option<T>", "is_some", {}, "bool", B::IsSome},
    {"Option<T>", "is_none", {}, "bool", B::IsNone},
    {"Option<T>", "unwrap", {}, "T", B::Unwrap},
    {"Option<T>", "unwrap_or", {"T"}, "T", B::UnwrapOr},
    {"Option<T>", "map", {"|T| U"}, "Option<U>", B::Map},
    {"Option<T>", "filter", {"|T| bool"}, "S", B::Filter},
    {"Option<T>", "and_then", {"|T| Option<U>"}, "Option<U>", B::AndThen},

    {"Vec<T>", "new", {}, "S", B::New, kAssociated},
    {"Vec<T>", "len", {}, "i64", B::Len},
    {"Vec<T>", "count", {}, "i64", B::Len},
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
    {"Set<T>", "len", {}, "i64", B::Len},
    {"Set<T>", "is_empty", {}, "bool", B::IsEmpty},
    {"Set<T>", "insert", {"T"}, "bool", B::Insert},
    {"Set<T>", "remove", {"T"}, "bool", B::Remove},
    {"Set<T>", "contains", {"T"}, "bool", B::Contains},
    {"Set<T>", "first", {}, "Option<T>", B::First},
    {"Set<T>", "last", {}, "Option<T>", B::Last},

    {"Map<K, V>", "new", {}, "S", B::New, kAssociated},
    {"Map<K, V>", "len", {}, "i64", B::Len},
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
    {"MapUnion<K, L>", "reveal", {}, "Map<K, L>", B::Reveal},
    {"DomPair<K, L>", "new", {"K", "L"}, "S", B::LatticeNew, kAssociated},
    {"DomPair<K, L>", "reveal", {}, "(K, L)", B::Reveal},
    {"Conflict<T>", "new", {"T"}, "S", B::LatticeNew, kAssociated},
    {"Conflict<T>", "reveal", {}, "Option<T>", B::Reveal},
    {"UnionFind<T>", "of", {"T", "T"}, "S", B::LatticeOf, kAssociated},
    {"UnionFind<T>", "reveal", {}, "Map<T, T>", B::Reveal},
  };
  // clang-format on
}

// Each line is an owner and a function. `ref self` changes the receiver, a parameter called `f` is
// a closure, and a result of type `&mut _` is a place.
constexpr std::string_view kWrittenMethods = R"hf(
any fn clamp(self, low, high) { self.max(low).min(high) }
bool fn then(self, f) { if self { Some(f()) } else { None } }
bool fn then_some(self, value) { if self { Some(value) } else { None } }
integer fn signum(self) { if self > 0 { self / self } else if self < 0 { 0 - self / self } else { self } }
integer fn is_positive(self) { self > 0 }
integer fn is_negative(self) { self < 0 }
integer fn abs_diff(self, other) { self.max(other) - self.min(other) }
integer fn rem_euclid(self, by) { let r = self % by; if r >= 0 { r } else if by < 0 { r - by } else { r + by } }
integer fn div_euclid(self, by) { let q = self / by; if self % by >= 0 { q } else if by > 0 { q - 1 } else { q + 1 } }
integer fn checked_div(self, by) { if by == 0 { None } else { Some(self / by) } }
f64 fn is_nan(self) { self == f64::NAN }
f64 fn is_infinite(self) { self.abs() == f64::INFINITY }
f64 fn is_finite(self) { self.abs() < f64::INFINITY }
f64 fn signum(self) { if self.is_nan() { self } else if self < 0.0 { -1.0 } else { 1.0 } }
f64 fn trunc(self) { if self < 0.0 { self.ceil() } else { self.floor() } }
f64 fn fract(self) { self - self.trunc() }
f64 fn recip(self) { 1.0 / self }
f64 fn log(self, base: f64) { let x = self.ln() / base.ln(); if base.pow(x.round()) == self { x.round() } else { x } }
f64 fn log2(self) { self.log(2.0) }
f64 fn log10(self) { self.log(10.0) }
char fn is_ascii(self) { self <= '\x7F' }
char fn is_ascii_digit(self) { '0' <= self && self <= '9' }
char fn is_ascii_lowercase(self) { 'a' <= self && self <= 'z' }
char fn is_ascii_uppercase(self) { 'A' <= self && self <= 'Z' }
char fn is_ascii_alphabetic(self) { self.is_ascii_lowercase() || self.is_ascii_uppercase() }
char fn is_ascii_alphanumeric(self) { self.is_ascii_alphabetic() || self.is_ascii_digit() }
char fn is_ascii_punctuation(self) { '!' <= self && self <= '~' && !self.is_ascii_alphanumeric() }
char fn is_whitespace(self) { self.to_string().trim().is_empty() }
char fn is_lowercase(self) { self.to_uppercase() != self.to_string() }
char fn is_uppercase(self) { self.to_lowercase() != self.to_string() }
char fn to_lowercase(self) { self.to_string().to_lowercase() }
char fn to_uppercase(self) { self.to_string().to_uppercase() }
char fn to_ascii_lowercase(self) { if self.is_ascii_uppercase() { (self as u8 + 32) as char } else { self } }
char fn to_ascii_uppercase(self) { if self.is_ascii_lowercase() { (self as u8 - 32) as char } else { self } }
char fn to_digit(self, radix: i64) { let c = self.to_ascii_lowercase(); let n = if c.is_ascii_digit() { c as i64 - 48 } else if c.is_ascii_lowercase() { c as i64 - 87 } else { radix }; (n < radix).then_some(n) }
String fn new() { "" }
String fn with_capacity(n: i64) { "" }
String fn from(text) { text.to_string() }
String fn push(ref self, c: char) { self += c.to_string(); }
String fn push_str(ref self, text: String) { self += text; }
String fn clear(ref self) { self = ""; }
String fn repeat(self, n: i64) { (0..n).map(|_| self).join("") }
String fn lines(self) { let mut all = self.replace("\r\n", "\n").split("\n"); if all.last() == Some("") { all.pop(); } all }
String fn split_once(self, by) { let all = self.split(by); if all.len() < 2 { None } else { Some((all[0], all.skip(1).join(by))) } }
String fn splitn(self, n: i64, by) { let all = self.split(by); if all.len() <= n || n == 0 { all.take(n) } else { all.take(n - 1).chain([all.skip(n - 1).join(by)]) } }
String fn find(self, text) { if text.to_string() == "" { Some(0) } else { self.split_once(text).map(|(before, _)| before.len()) } }
String fn strip_prefix(self, text) { self.starts_with(text).then(|| self.chars().skip(text.to_string().chars().len()).collect::<String>()) }
String fn strip_suffix(self, text) { self.ends_with(text).then(|| self.chars().take(self.chars().len() - text.to_string().chars().len()).collect::<String>()) }
String fn trim_start(self) { self.chars().skip_while(|c| c.is_whitespace()).collect::<String>() }
String fn trim_end(self) { self.chars().rev().skip_while(|c| c.is_whitespace()).rev().collect::<String>() }
String fn to_ascii_lowercase(self) { self.chars().map(|c| c.to_ascii_lowercase()).collect::<String>() }
String fn to_ascii_uppercase(self) { self.chars().map(|c| c.to_ascii_uppercase()).collect::<String>() }
String fn eq_ignore_ascii_case(self, other: String) { self.to_ascii_lowercase() == other.to_ascii_lowercase() }
Option fn ok(self) { self }
Option fn is_ok(self) { self.is_some() }
Option fn is_err(self) { self.is_none() }
Option fn expect(self, message: String) { match self { Some(x) => x, None => panic!("{}", message) } }
Option fn unwrap_or_else(self, f) { match self { Some(x) => x, None => f() } }
Option fn unwrap_or_default(self) { self.unwrap_or(Default::default()) }
Option fn map_or(self, otherwise, f) { match self { Some(x) => f(x), None => otherwise } }
Option fn is_some_and(self, f) { match self { Some(x) => f(x), None => false } }
Option fn is_none_or(self, f) { match self { Some(x) => f(x), None => true } }
Option fn or(self, other) { if self.is_some() { self } else { other } }
Option fn or_else(self, f) { if self.is_some() { self } else { f() } }
Option fn and(self, other) { self.and_then(|_| other) }
Option fn zip(self, other) { self.and_then(|a| other.map(|b| (a, b))) }
Option fn flatten(self) { self.and_then(|inner| inner) }
Option fn take(ref self) { let old = self; self = None; old }
Option fn replace(ref self, value) { let old = self; self = Some(value); old }
Vec fn with_capacity(n: i64) { Vec::new() }
Vec fn from(items) { items.collect::<Vec<_>>() }
Vec fn to_vec(self) { self }
Vec fn clear(ref self) { self = Vec::new(); }
Vec fn extend(ref self, items) { for x in items { self.push(x); } }
Vec fn extend_from_slice(ref self, items) { self.extend(items); }
Vec fn append(ref self, ref items) { self.extend(items); items.clear(); }
Vec fn retain(ref self, f) { self = self.filter(f); }
Vec fn truncate(ref self, n: i64) { self = self.take(n); }
Vec fn swap(ref self, i: i64, j: i64) { let x = self[i]; self[i] = self[j]; self[j] = x; }
Vec fn dedup(ref self) { let mut out = Vec::new(); for x in self { if out.last() != Some(x) { out.push(x); } } self = out; }
Vec fn push_front(ref self, x) { self.insert(0, x); }
Vec fn pop_front(ref self) { if self.is_empty() { None } else { Some(self.remove(0)) } }
Vec fn next(ref self) { self.pop_front() }
Vec fn rev(self) { let mut out = self; out.reverse(); out }
Vec fn chain(self, items) { let mut out = self; out.extend(items); out }
Vec fn enumerate(self) { (0..self.len()).map(|i| (i, self[i])) }
Vec fn zip(self, items) { let other: Vec<_> = items.collect(); (0..self.len().min(other.len())).map(|i| (self[i], other[i])) }
Vec fn unzip(self) { (self.map(|(a, _)| a), self.map(|(_, b)| b)) }
Vec fn step_by(self, n: i64) { assert!(n > 0, "a step must be positive"); (0..(self.len() + n - 1) / n).map(|i| self[i * n]) }
Vec fn windows(self, n: i64) { assert!(n > 0, "a window must not be empty"); (0..self.len() - n + 1).map(|i| (i..i + n).map(|j| self[j])) }
Vec fn chunks(self, n: i64) { (0..self.len()).step_by(n).map(|i| (i..self.len().min(i + n)).map(|j| self[j])) }
Vec fn flat_map(self, f) { let mut out = Vec::new(); for x in self { out.extend(f(x)); } out }
Vec fn filter_map(self, f) { self.flat_map(f) }
Vec fn flatten(self) { self.flat_map(|inner| inner) }
Vec fn concat(self) { self.flatten() }
Vec fn partition(self, f) { let mut yes = Vec::new(); let mut no = Vec::new(); for x in self { if f(x) { yes.push(x); } else { no.push(x); } } (yes, no) }
Vec fn for_each(self, f) { for x in self { f(x) } }
Vec fn fold(self, first, f) { let mut acc = first; for x in self { acc = f(acc, x); } acc }
Vec fn reduce(self, f) { self.first().map(|first| self.skip(1).fold(first, f)) }
Vec fn product<T>(self: Vec<T>) -> T { self.fold(T::from(1), |a, b| a * b) }
Vec fn min(self) { self.reduce(|a, b| a.min(b)) }
Vec fn max(self) { self.reduce(|a, b| a.max(b)) }
Vec fn min_by_key(self, f) { self.map(|x| (f(x), x)).reduce(|a, b| if b.0 < a.0 { b } else { a }).map(|best| best.1) }
Vec fn max_by_key(self, f) { self.map(|x| (f(x), x)).reduce(|a, b| if b.0 >= a.0 { b } else { a }).map(|best| best.1) }
Vec fn position(self, f) { let mut i: i64 = 0; while i < self.len() && !f(self[i]) { i += 1; } (i < self.len()).then_some(i) }
Vec fn find(self, f) { self.position(f).map(|i| self[i]) }
Vec fn find_map(self, f) { let mut found = None; for x in self { found = f(x); if found.is_some() { break; } } found }
Vec fn take_while(self, f) { self.take(self.position(|x| !f(x)).unwrap_or(self.len())) }
Vec fn skip_while(self, f) { self.skip(self.position(|x| !f(x)).unwrap_or(self.len())) }
Set fn from(items) { items.collect::<Set<_>>() }
Set fn clear(ref self) { self = Set::new(); }
Set fn extend(ref self, items) { for x in items { self.insert(x); } }
Set fn retain(ref self, f) { self = self.filter(f).collect(); }
Set fn union(self, other) { let mut out = self; out.extend(other); out }
Set fn intersection(self, other) { self.filter(|x| other.contains(x)).collect::<Set<_>>() }
Set fn difference(self, other) { self.filter(|x| !other.contains(x)).collect::<Set<_>>() }
Set fn is_subset(self, other) { self.all(|x| other.contains(x)) }
Set fn is_superset(self, other) { other.all(|x| self.contains(x)) }
Set fn is_disjoint(self, other) { !self.any(|x| other.contains(x)) }
Map fn from(items) { items.collect::<Map<_, _>>() }
Map fn clear(ref self) { self = Map::new(); }
Map fn extend(ref self, items) { for (key, value) in items { self.insert(key, value); } }
Map fn retain(ref self, f) { self = self.filter(|(key, value)| f(key, value)).collect(); }
Map fn entry_or_insert(ref self, key, value) -> &mut _ { if !self.contains_key(key) { self.insert(key, value); } self[key] }
Map fn entry_or_insert_with(ref self, key, f) -> &mut _ { if !self.contains_key(key) { self.insert(key, f()); } self[key] }
Map fn entry_or_default(ref self, key) -> &mut _ { self.entry_or_insert(key, Default::default()) }
Timestamp fn second(self) { (self - bar(self, 1m)) / 1s }
Duration fn from_secs(n: i64) { 1s * n }
Duration fn from_micros(n: i64) { 1us * n }
Duration fn from_nanos(n: i64) { 1ns * n }
Duration fn as_secs(self) { self / 1s }
Duration fn as_micros(self) { self / 1us }
Duration fn as_nanos(self) { self / 1ns }
Duration fn as_secs_f64(self) { (self / 1ns) as f64 / 1e9 }
Duration fn abs(self) { self.max(-self) }
SetUnion fn new() { SetUnion::default() }
MapUnion fn new() { MapUnion::default() }
)hf";

Method written_method(std::string_view line) {
  const std::string_view source = line.substr(line.find(' ') + 1);
  const size_t open = source.find('(');
  const std::string_view params = source.substr(open + 1, source.find(')') - open - 1);
  Method method{line.substr(0, line.find(' ')), source.substr(3, source.find_first_of("<(") - 3)};
  method.associated = params.find("self") == std::string_view::npos;
  method.params.resize(static_cast<size_t>(std::ranges::count(params, ',')) +
                       (method.associated && !params.empty() ? 1 : 0));
  method.source = source;
  return method;
}

const std::vector<Method>& all_methods() {
  static const std::vector<Method> kAll = [] {
    std::vector<Method> all = builtin_methods();
    for (std::string_view rest = kWrittenMethods.substr(1); !rest.empty();) {
      all.push_back(written_method(rest.substr(0, rest.find('\n'))));
      rest.remove_prefix(rest.find('\n') + 1);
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

// In the order of AggregateKind.
constexpr std::array kAggregateNames = {
    "count",          "sum",    "mean", "min", "max",     "variance", "stddev", "first", "last",
    "count_distinct", "median", "any",  "all", "collect", "top",      "bottom"};
constexpr std::array kFreeFunctions = {"bar", "timestamp", "now", "random", "current_tick"};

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

bool is_free_function(std::string_view name) {
  return std::ranges::count(kFreeFunctions, name) + std::ranges::count(kAggregateNames, name) != 0;
}

std::vector<std::string> free_function_names() {
  std::vector<std::string> names(kFreeFunctions.begin(), kFreeFunctions.end());
  names.insert(names.end(), kAggregateNames.begin(), kAggregateNames.end());
  names.insert(names.end(), {"Some", "None", "true", "false"});
  return names;
}

std::string_view slice_source(bool has_end, bool inclusive) {
  if (!has_end) return "fn slice(self: Vec<_>, from: i64) { self[from..self.len()] }";
  if (inclusive) return "fn slice(self: Vec<_>, from: i64, to: i64) { self[from..to + 1] }";
  return R"hf(fn slice(self: Vec<_>, from: i64, to: i64) {
    assert!(0 <= from && from <= to && to <= self.len(),
            "the index range {}..{} is out of bounds for length {}", from, to, self.len());
    (from..to).map(|i| self[i])
  })hf";
}

}  // namespace hfc::sema
