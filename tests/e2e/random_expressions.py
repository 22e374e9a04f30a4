"""Makes random well-typed expressions, with every type and builtin, and programs that run them.

A type is a tuple: its name, then its arguments. In RULES and STATEMENTS, `$[T]` is an expression of
type T, `@[T]` a place that holds one, and `#[T, U]` a closure from T to U; `#[U]` takes nothing, and
`#[T, T, U]` two arguments. A type variable that a line's own type does not fix is chosen at random.
"""

import contextlib
import random
import re

SIGNED = ["i8", "i16", "i32", "i64"]
INTEGERS = SIGNED + ["u8", "u16", "u32", "u64"]
SCALARS = INTEGERS + ["f64", "bool", "char", "String", "Timestamp", "Duration"]
# What a type variable may stand for. L is a lattice and K is not; any other capital letter is any type.
FAMILIES = {"I": INTEGERS, "J": INTEGERS, "S": SIGNED + ["f64"], "N": INTEGERS + ["f64"], "P": SCALARS}

PRELUDE = (
    "struct Row { " + ", ".join(f"{name.lower()}_: {name}" for name in SCALARS) + " }\n"
    "struct Bag { class: String, errno: Vec<i64>, size: u8 }\n"
    "struct Seen { high: Max<i64>, names: SetUnion<String> }\n"
    "enum Shape { Dot, Text(String), Line(i64, Vec<i64>), Box { this: i8, tag: String } }\n"
    'fn traced<T>(x: T) -> T { println!("{:?}", x); x }\n'
    "fn with<T>(mut items: Vec<T>, item: T) -> Vec<T> { items.push(item); items }\n"
    "fn second<T, U>(_: T, x: U) -> U { x }\n"
    'fn repeat(s: String, n: i64) -> String { if n <= 0 { s } else { repeat(s + "ab", n - 1) } }\n'
    "input calls: (i64, Row);\n#[allow(inconsistent)] output out: (i64, String);\nall = union() -> out;\n"
)
FIELDS = {"Bag": {"class": "String", "errno": "Vec<i64>", "size": "u8"}, "Seen": {"high": "Max<i64>"}}

# These need nothing of their own type, so every expression can end in them.
CONSTRUCTORS = """
Unit: ()
Pair<T, U>: ($[T], $[U])
Triple<T, U, V>: ($[T], $[U], $[V])
Bag: Bag { size: $[u8], class: $[String], errno: $[Vec<i64>] }
Seen: Seen { high: $[Max<i64>], names: $[SetUnion<String>] }
Shape: Shape::Dot ;; Shape::Text($[String]) ;; Shape::Line($[i64], $[Vec<i64>]) ;; Shape::Box { this: $[i8], tag: $[String] }
Option<T>: Some($[T]) ;; Some($[T]) ;; { let none: Option<%T> = None; none }
Vec<T>: [$[T]] ;; vec![$[T], $[T]] ;; [$[T], $[T], $[T]] ;; Vec::<%T>::new()
Set<T>: $[Vec<T>].collect::<Set<%T>>()
Map<T, V>: $[Vec<Pair<T, V>>].collect::<Map<%T, %V>>()
Reverse<T>: Reverse($[T])
Max<T>: Max::new($[T])
Min<T>: Min::new($[T])
Conflict<T>: Conflict::new($[T])
SetUnion<T>: SetUnion::of($[T]) ;; SetUnion::new($[Vec<T>]) ;; SetUnion::new($[Set<T>])
MapUnion<T, L>: MapUnion::of($[T], $[L]) ;; MapUnion::new($[Map<T, L>])
DomPair<K, L>: DomPair::new($[K], $[L])
UnionFind<T>: UnionFind::of($[T], $[T])
"""
RULES = """
T: $[T].min($[T]) ;; $[T].max($[T]) ;; $[Option<T>].unwrap_or($[T]) ;; $[Pair<U, T>].1 ;; traced($[T])
T: second($[U], $[T]) ;; $[Max<T>].reveal() ;; $[Min<T>].reveal() ;; if $[bool] { $[T] } else { $[T] }
I: $[I] & $[I] ;; $[I] | $[I] ;; $[I] ^ $[I] ;; !$[I] ;; $[I] >> ($[J] & 7) ;; $[I] << ($[J] & 7)
I: $[I] / 4 + $[I] / 4 ;; $[I] % 8 * ($[I] % 8) ;; bar($[I] / 2, 7) ;; ($[I] % 3).pow($[J] & 3)
N: $[bool] as %N ;; ($[I] & 127) as %N
S: -($[S] / $[S].max(2 as %S)) ;; ($[S] % (9 as %S)).abs()
f64: $[f64] + $[f64] ;; $[f64] - $[f64] ;; $[f64] * $[f64] ;; $[f64] / $[f64] ;; $[f64] % $[f64] ;; -$[f64]
f64: $[f64].sqrt() ;; $[f64].ln().floor() ;; $[f64].exp().min(99.0).round() ;; $[f64].ceil() ;; $[I] as f64
f64: $[f64].pow(-1) ;; $[f64].round().pow(2.0) ;; $[Vec<f64>].sum() ;; 1.0 / $[f64]
bool: $[T] == $[T] ;; $[T] != $[T] ;; $[T] < $[T] ;; $[T] <= $[T] ;; $[T] > $[T] ;; $[T] >= $[T] ;; !$[bool]
bool: $[bool] && $[bool] ;; $[bool] || $[bool] ;; $[bool] ^ $[bool] ;; $[bool] & $[bool] ;; $[bool] | $[bool]
bool: $[String].contains($[String]) ;; $[String].starts_with($[String]) ;; $[String].ends_with($[String])
bool: $[Option<T>].is_some() ;; $[Option<T>].is_none() ;; $[String].is_empty() ;; $[Map<K, V>].is_empty()
bool: $[Vec<T>].contains($[T]) ;; $[Set<T>].contains($[T]) ;; $[Map<K, V>].contains_key($[K])
bool: $[Vec<T>].any(#[T, bool]) ;; $[Set<T>].all(#[T, bool]) ;; @[Set<T>].insert($[T]) ;; @[Set<T>].remove($[T])
bool: $[Max<T>].at_least($[T]) ;; $[Min<T>].at_most($[T]) ;; $[SetUnion<T>].contains($[T]) ;; ($[I]..$[I]).contains($[I])
i64: $[String].len() ;; $[Vec<T>].len() ;; $[Set<T>].len() ;; $[Map<K, V>].len() ;; $[T].hash() ;; $[char] as i64
i64: $[Timestamp].year() ;; $[Timestamp].month() ;; $[Timestamp].day() ;; $[Timestamp].hour() ;; current_tick()
i64: $[Timestamp].minute() ;; $[Timestamp].weekday() ;; $[Timestamp].to_millis() ;; $[Duration].to_millis() ;; $[Duration] / 7ms
char: $[u8] as char
String: $[String] + $[String] ;; $[T].to_string() ;; format!("{}|{:?}", $[T], $[U]) ;; format!("{:.2}", $[f64])
String: format!("{:*^9}{:>4}{:05}", $[String], $[P], $[I]) ;; $[String].trim() ;; $[String].replace($[String], "é")
String: $[String].to_lowercase() ;; $[String].to_uppercase() ;; $[Vec<String>].join(", ") ;; $[Bag].class
String: $[Vec<char>].collect::<String>() ;; repeat($[String], $[i64] % 12)
Timestamp: $[Timestamp] + $[Duration] / 1000 ;; $[Timestamp] - $[Duration] / 1000 ;; bar($[Timestamp], 5m) ;; Timestamp::from_millis($[i32] as i64)
Duration: $[Duration] / 2 + $[Duration] / 3 ;; $[Duration] / 4 * 3 ;; -($[Duration] / 2) ;; $[Timestamp] - $[Timestamp]
Option<P>: $[String].parse::<%P>() ;; $[N].to_string().parse::<%P>() ;; $[P].to_string().parse::<%P>()
Option<T>: $[Option<U>].map(#[U, T]) ;; $[Option<U>].and_then(#[U, Option<T>]) ;; $[Option<T>].filter(#[T, bool])
Option<T>: $[Vec<T>].get($[i64]) ;; $[Vec<T>].first() ;; $[Vec<T>].last() ;; $[Set<T>].first() ;; $[Set<T>].last()
Option<T>: @[Vec<T>].pop() ;; $[Map<K, T>].get($[K]) ;; @[Map<K, T>].insert($[K], $[T]) ;; @[Map<K, T>].remove($[K])
Option<T>: $[Conflict<T>].reveal()
Vec<T>: $[Vec<U>].map(#[U, T]) ;; $[Vec<T>].filter(#[T, bool]) ;; $[Vec<T>].take($[i64] & 3) ;; $[Vec<T>].skip($[i64] & 1)
Vec<T>: $[Map<T, V>].keys() ;; $[Map<K, T>].values() ;; $[Set<T>].collect::<Vec<%T>>() ;; with($[Vec<T>], $[T])
Vec<I>: ($[I] % 4)..($[I] % 5) ;; ($[I] % 4)..=($[I] % 5)
Vec<String>: $[String].split($[String]) ;; $[String].split_whitespace()
Vec<char>: $[String].chars()
Vec<Pair<K, V>>: $[Map<K, V>].collect::<Vec<(%K, %V)>>()
Set<T>: $[SetUnion<T>].reveal()
Map<K, L>: $[MapUnion<K, L>].reveal()
Option<L>: $[MapUnion<K, L>].get($[K])
Map<T, T>: $[UnionFind<T>].reveal()
Pair<K, L>: $[DomPair<K, L>].reveal()
Bag: Bag { class: $[String], ..$[Bag] }
L: $[L].merge($[L]) ;; $[L].merge($[L]).merge($[L])
Max<i64>: $[SetUnion<T>].size()
Min<f64>: $[Min<f64>] + $[f64]
T: $[T].clamp($[T], $[T]) ;; $[Option<U>].map_or($[T], #[U, T]) ;; *@[Map<K, T>].entry($[K]).or_insert($[T])
Option<T>: @[Option<T>].take() ;; @[Option<T>].replace($[T]) ;; @[Vec<T>].pop_front() ;; $[Vec<T>].max_by_key(#[T, U])
Option<T>: $[Vec<T>].find(#[T, bool]) ;; $[Vec<U>].find_map(#[U, Option<T>]) ;; $[Option<T>].or($[Option<T>])
Vec<T>: $[Vec<U>].flat_map(#[U, Option<T>]) ;; $[Vec<T>].rev() ;; $[Vec<T>].skip_while(#[T, bool]) ;; [$[T]; 2]
Set<T>: $[Set<T>].union($[Set<T>]) ;; $[Set<T>].difference($[Set<T>])
bool: matches!($[Shape], Shape::Dot | Shape::Line(0..=9, _)) ;; $[f64].is_nan() ;; $[char].is_whitespace()
T: $[Option<T>].unwrap_or_else(#[T]) ;; $[Vec<U>].fold($[T], #[T, U, T])
P: $[Option<P>].unwrap_or_default() ;; %P::default() ;; *@[Map<K, P>].entry($[K]).or_default()
I: $[I].signum() ;; ($[I] / 4).abs_diff($[I] / 4) ;; $[I].rem_euclid(7) ;; $[I].div_euclid(7) ;; %I::MAX ;; %I::MIN
I: $[I].saturating_add($[I]) ;; $[I].saturating_sub($[I]) ;; min($[I], $[I]) ;; max($[I], $[I])
f64: $[f64].signum() ;; $[f64].trunc() ;; $[f64].fract() ;; $[f64].recip() ;; $[Vec<f64>].product() ;; $[Duration].as_secs_f64()
f64: $[f64].log2().round() ;; $[f64].log10().round() ;; $[f64].log(3.0).round() ;; $[f64].round().powi(2) ;; $[f64].powf(1.0)
bool: $[I].is_positive() ;; $[I].is_negative() ;; $[f64].is_finite() ;; $[f64].is_infinite() ;; $[char].is_ascii()
bool: $[char].is_ascii_digit() ;; $[char].is_ascii_lowercase() ;; $[char].is_ascii_uppercase() ;; $[char].is_ascii_alphabetic()
bool: $[char].is_ascii_alphanumeric() ;; $[char].is_ascii_punctuation() ;; $[char].is_lowercase() ;; $[char].is_uppercase()
bool: $[char].is_alphabetic() ;; $[char].is_alphanumeric() ;; $[char].is_numeric() ;; $[char].is_control()
bool: $[String].eq_ignore_ascii_case($[String]) ;; $[String].contains($[char]) ;; $[Option<T>].is_ok() ;; $[Option<T>].is_err()
bool: $[Option<T>].is_some_and(#[T, bool]) ;; $[Option<T>].is_none_or(#[T, bool]) ;; $[Set<T>].is_subset($[Set<T>])
bool: $[Set<T>].is_superset($[Set<T>]) ;; $[Set<T>].is_disjoint($[Set<T>])
i64: $[T].cmp($[T]) ;; $[T].total_cmp($[T]) ;; $[Vec<T>].count() ;; $[Timestamp].second() ;; $[Duration].as_secs()
i64: $[Duration].as_millis() ;; $[Duration].as_micros() ;; $[Duration].as_nanos()
char: $[char].to_ascii_lowercase() ;; $[char].to_ascii_uppercase()
String: $[String].repeat($[i64] & 3) ;; $[String].trim_start() ;; $[String].trim_end() ;; $[char].to_uppercase() ;; String::new()
String: $[String].to_ascii_lowercase() ;; $[String].to_ascii_uppercase() ;; String::from($[String]) ;; String::with_capacity($[i64])
Duration: Duration::from_secs($[i16] as i64) ;; Duration::from_millis($[i32] as i64) ;; Duration::from_micros($[i32] as i64)
Duration: Duration::from_nanos($[i32] as i64) ;; ($[Duration] / 2).abs()
I: $[I].wrapping_add($[I]) ;; $[I].wrapping_sub($[I]) ;; $[I].wrapping_mul($[I]) ;; $[I].wrapping_neg() ;; $[I].wrapping_abs()
I: $[I].wrapping_div($[I] | 1) ;; $[I].wrapping_rem($[I] | 1) ;; $[I].wrapping_pow($[u8] as u32)
I: $[I].wrapping_shl($[u8] as u32) ;; $[I].wrapping_shr($[u8] as u32)
f64: $[f64].to_f32()
String: $[f64].to_precision(9)
Option<I>: $[I].checked_add($[I]) ;; $[I].checked_sub($[I]) ;; $[I].checked_mul($[I]) ;; $[I].checked_div($[I])
Option<i64>: $[T].partial_cmp($[T]) ;; $[char].to_digit(16) ;; $[String].find($[String]) ;; $[Vec<T>].position(#[T, bool])
Option<String>: $[String].strip_prefix($[String]) ;; $[String].strip_suffix($[char])
Option<Pair<String, String>>: $[String].split_once($[String]) ;; $[String].rsplit_once($[String])
String: $[String].trim_start_matches($[String]) ;; $[String].trim_end_matches($[String]) ;; $[String].trim_matches($[char])
I: $[I].saturating_mul($[I]) ;; $[I].div_ceil(7)
i64: $[char].len_utf8() ;; $[i64].then_with(#[i64])
bool: $[char].is_digit(16)
T: $[Option<U>].map_or_else(#[T], #[U, T])
Option<T>: @[Set<T>].pop_first() ;; @[Set<T>].pop_last()
Option<Pair<T, U>>: $[Option<T>].zip($[Option<U>])
Option<T>: $[bool].then(#[T]) ;; $[bool].then_some($[T]) ;; $[Option<T>].ok() ;; $[Option<T>].or_else(#[Option<T>])
Option<T>: $[Option<U>].and($[Option<T>]) ;; $[Option<Option<T>>].flatten() ;; $[Vec<T>].reduce(#[T, T, T]) ;; $[Vec<T>].min()
Option<T>: $[Vec<T>].max() ;; $[Vec<T>].min_by_key(#[T, U]) ;; $[Vec<T>].min_by(#[T, T, i64]) ;; $[Vec<T>].max_by(#[T, T, i64])
Option<T>: $[Vec<T>].nth($[i64] & 1) ;; $[Vec<T>].front() ;; $[Vec<T>].back() ;; @[Vec<T>].pop_back() ;; @[Vec<T>].next()
Vec<T>: $[Vec<T>].chain($[Set<T>]) ;; $[Vec<T>].step_by(2) ;; $[Vec<T>].take_while(#[T, bool]) ;; $[Vec<T>].to_vec()
Vec<T>: $[Vec<U>].filter_map(#[U, Option<T>]) ;; $[Vec<Option<T>>].flatten() ;; $[Vec<T>].windows(2).concat() ;; Vec::from($[Set<T>])
Vec<T>: $[Vec<T>].chunks(2).rev().concat() ;; $[Vec<T>].partition(#[T, bool]).1 ;; $[Vec<Pair<T, U>>].unzip().0
Vec<T>: $[Map<T, V>].into_keys() ;; $[Map<K, T>].into_values() ;; Vec::<%T>::with_capacity($[i64])
Vec<Pair<T, U>>: $[Vec<T>].zip($[Vec<U>])
Vec<Pair<i64, T>>: $[Vec<T>].enumerate()
Vec<String>: $[String].lines() ;; $[String].splitn($[i64] & 3, $[String]) ;; $[String].split_ascii_whitespace()
Set<T>: $[Set<T>].intersection($[Set<T>]) ;; Set::from($[Vec<T>])
Map<K, V>: Map::from($[Vec<Pair<K, V>>])
T: $[Reverse<T>].0
u64: $[I].abs_diff($[I]) as u64
i64: $[Timestamp].date().add_days($[i8] as i64).start_of_week().day() ;; $[Vec<P>].to_json().items().len()
Timestamp: $[Timestamp].date().add_months($[i64] % 9).start_of_month().at($[Timestamp].time_of_day(), "Europe/Paris")
bool: $[String].like("%a_") ;; $[String].is_match("a+b?") ;; $[Option<P>].to_json().is_null()
String: $[Timestamp].format("%d/%m/%y %j") ;; $[String].replace_all("[a-c]", "<>")
Option<Vec<String>>: $[String].captures("(a)(b)?")
Option<T>: { let mut rest = $[Vec<T>].iter(); rest.nth($[i64] & 1); rest.next() }
Vec<T>: { let mut rest = $[Set<T>].iter(); rest.find(#[T, bool]); rest.collect::<Vec<%T>>() }
Vec<T>: { let mut rest = $[Vec<T>].rev(); rest.all(#[T, bool]); rest.position(#[T, bool]); rest }
Vec<T>: { let mut rest = $[Vec<T>].iter(); rest.any(#[T, bool]); rest.find_map(#[T, Option<U>]); rest }
String: { let x = $[T]; (x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, $[U]).to_string() }
"""
# These often fail, and only some functions use them: an error hides the rest of the result.
RISKY_RULES = """
T: $[Option<T>].unwrap() ;; $[Vec<T>][$[i64] % 3] ;; $[Map<bool, T>][$[bool]] ;; @[Vec<T>].remove($[i64] % 3)
T: if $[bool] { $[T] } else { panic!("{}", $[P]) } ;; $[Option<T>].expect($[String])
T: { assert!($[bool] || $[bool]); $[T] } ;; { assert_ne!($[U], $[U]); $[T] }
T: @[Vec<T>].swap_remove($[i64] % 3)
Vec<T>: $[Vec<T>].split_at($[i64] & 1).1
I: $[I].rem_euclid($[I]) ;; $[I].div_euclid($[I]) ;; $[I].abs_diff($[I]) ;; $[Vec<I>].product()
I: $[I] + $[I] ;; $[I] - $[I] ;; $[I] * $[I] ;; $[I] / $[I] ;; $[I] % $[I] ;; $[I] << $[J] ;; $[I] >> $[J]
I: $[I].pow($[J]) ;; $[I].abs() ;; $[N] as %I ;; $[f64] as %I ;; $[char] as %I ;; $[Vec<I>].sum() ;; bar($[I], $[I])
S: -$[S]
char: $[I] as char
Timestamp: $[Timestamp] + $[Duration] ;; bar($[Timestamp], $[Duration]) ;; Timestamp::from_millis($[i64])
Duration: $[Duration] * $[i64] ;; $[Duration] / $[i64] ;; $[Duration] - $[Duration] ;; $[Vec<Duration>].sum()
Vec<T>: $[Vec<T>][1..($[i64] % 4)] ;; $[Vec<T>].take($[i64]) ;; $[Vec<T>].skip($[i64]) ;; $[Vec<T>].step_by($[i64] % 3)
Max<I>: $[Max<I>] + $[I]
"""
STATEMENTS = """
T: @[T] = $[T]
I: @[I] ^= $[I] ;; @[I] /= 3 ;; @[I] >>= $[J] & 7
f64: @[f64] += $[f64] ;; @[f64] /= $[f64]
String: @[String] += $[String] ;; @[String].push($[char])
Vec<T>: @[Vec<T>].push($[T]) ;; @[Vec<T>].reverse() ;; @[Vec<T>].sort() ;; @[Vec<T>].sort_by_key(#[T, U])
Vec<T>: @[Vec<T>].insert(0, $[T]) ;; @[Vec<T>].pop() ;; @[Vec<T>].extend($[Option<T>]) ;; @[Vec<T>].retain(#[T, bool]) ;; @[Vec<T>].dedup()
Set<T>: @[Set<T>].insert($[T]) ;; @[Set<T>].remove($[T])
Map<K, V>: @[Map<K, V>].insert($[K], $[V]) ;; @[Map<K, V>].remove($[K]) ;; *@[Map<K, V>].entry($[K]).or_insert($[V]) = $[V]
String: @[String].push_str($[String]) ;; @[String].clear()
Vec<T>: @[Vec<T>].resize($[i64] & 3, $[T])
Vec<T>: @[Vec<T>].push_front($[T]) ;; @[Vec<T>].push_back($[T]) ;; @[Vec<T>].truncate($[i64] & 3) ;; @[Vec<T>].sort_by(#[T, T, i64])
Vec<T>: @[Vec<T>].extend_from_slice($[Vec<T>]) ;; @[Vec<T>].sort_unstable() ;; @[Vec<T>].sort_unstable_by_key(#[T, U])
Vec<T>: { let mut other = with($[Vec<T>], $[T]); other.swap(0, other.len() - 1); @[Vec<T>].append(&mut other) }
Vec<T>: $[Vec<T>].for_each(|each| @[Vec<T>].push(each))
Set<T>: @[Set<T>].extend($[Vec<T>]) ;; @[Set<T>].retain(#[T, bool]) ;; @[Set<T>].clear()
Map<K, V>: @[Map<K, V>].extend($[Map<K, V>]) ;; @[Map<K, V>].retain(#[K, V, bool]) ;; *@[Map<K, V>].entry($[K]).or_insert_with(#[V]) = $[V]
"""
HOLE = re.compile(r"([$@#])\[([^\]]*)\]|%([A-Z])")
SAMPLES = {
    "f64": [0.0, 1.0, -1.5, 0.1, 2.5, 255.9, -128.9, 1e18, 1e300],
    "bool": [True, False],
    "char": ["a", "é", "'", "🙂", "\\"],
    "String": ["", "a", " a b ", "12", "-7", "Straße\u00a0ΟΔΟΣ", 'a string "too long" to lie inline??/', "a\0b"],
    "Timestamp": ["1970-01-01T00:00:00Z", "1969-12-31T23:59:59.5Z", "2024-02-29T13:45:10Z"],
    "Duration": ["0s", "1ns", "90s", "250ms", "100000d"],
}


def parse_types(text):
    stack = [[]]
    for token in re.findall(r"\w+|[<>]", text):
        if token == "<":
            stack.append(list(stack[-1].pop()))
        else:
            done = tuple(stack.pop()) if token == ">" else (token,)
            stack[-1].append(done)
    return stack[0]


def parse_rules(text):
    lines = (line.split(": ", 1) for line in text.strip().splitlines())
    return [(parse_types(result)[0], form) for result, forms in lines for form in forms.split(" ;; ")]


def spell(type_):
    name, parts = type_[0], ", ".join(map(spell, type_[1:]))
    if name in ("Unit", "Pair", "Triple"):
        return f"({parts})"
    return f"{name}<{parts}>" if parts else name


def is_lattice(type_):
    if type_[0] in ("Option", "Pair"):
        return all(map(is_lattice, type_[1:]))
    return type_[0] in ("Max", "Min", "Conflict", "SetUnion", "MapUnion", "DomPair", "UnionFind", "Seen")


def unify(pattern, type_, bound):
    name = pattern[0]
    if len(name) > 1:
        return name == type_[0] and all(unify(p, t, bound) for p, t in zip(pattern[1:], type_[1:]))
    fits = is_lattice(type_) == (name == "L") if name in "KL" else type_[0] in FAMILIES.get(name, type_[:1])
    return fits and bound.setdefault(name, type_) == type_


def fields_of(type_):
    if type_[0] in ("Pair", "Triple"):
        return list(enumerate(type_[1:]))
    return [(name, parse_types(text)[0]) for name, text in FIELDS.get(type_[0], {}).items()]


class NoPlace(Exception):
    """No variable in scope has a part of the type that a rule wants to change."""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.constructors, self.statements = parse_rules(CONSTRUCTORS), parse_rules(STATEMENTS)
        self.safe_rules, self.risky_rules = parse_rules(RULES), parse_rules(RISKY_RULES)
        # Few types per program, so that variables often fit and the C++ builds quickly.
        self.types = [self.new_type(2) for _ in range(7)] + [self.new_lattice(2)]
        self.types += parse_types("String Vec<String> Vec<i64> Pair<String, Vec<i64>>")
        self.risky, self.names = False, 0
        self.scope = []  # (name, type, whether it may be changed)
        self.returns, self.loops, self.may_break = None, 0, False

    def chance(self, probability):
        return self.random.random() < probability

    def new_type(self, depth):
        if depth == 0 or self.chance(0.2):
            return (self.random.choice(SCALARS + ["String", "Bag", "Shape", "Shape", "Unit"]),)
        arity = {"Option": 1, "Vec": 1, "Set": 1, "Map": 2, "Pair": 2, "Triple": 3, "Reverse": 1}
        name = self.random.choice(list(arity))
        return (name, *(self.new_type(depth - 1) for _ in range(arity[name])))

    def new_lattice(self, depth):
        plain = ["Max", "Min", "Conflict", "SetUnion", "UnionFind", "Seen"]
        name = self.random.choice(plain + ["MapUnion", "DomPair", "Option", "Pair"] * depth)
        if name in plain:
            return (name,) if name == "Seen" else (name, self.new_type(0))
        first = {"Option": [], "Pair": [self.new_lattice(0)]}.get(name, [self.new_type(0)])
        return (name, *first, self.new_lattice(depth - 1))

    def any_type(self):
        if self.scope and self.chance(0.5):
            return self.random.choice(self.scope)[1]
        return (self.random.choice(SCALARS),) if self.chance(0.5) else self.random.choice(self.types)

    def sample(self, name):
        if name not in INTEGERS:
            return self.random.choice(SAMPLES[name])
        bits = int(name[1:]) - (name in SIGNED)
        edges = [2**bits - 1] + ([-1, -3, -(2**bits)] if name in SIGNED else [])
        return self.random.choice([0, 1, 2, 3, 7, 100] + edges)

    def literal(self, name):
        value = self.sample(name)
        if name in ("String", "char"):
            quote = '"' if name == "String" else "'"
            return quote + value.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\0", "\\0") + quote
        if name == "Timestamp":
            return f'timestamp("{value}")'
        return f"{value}{name}" if name in INTEGERS else str(value).lower()

    def row(self):
        row = {f"{name.lower()}_": self.sample(name) for name in SCALARS}
        return row | ({"f64_": self.random.choice(["NaN", "-inf", -0.0])} if self.chance(0.3) else {})

    def paths(self, changing):
        pending = [(name, type_) for name, type_, mutable in self.scope if mutable or not changing]
        for path, type_ in pending:
            pending += [(f"{path}.{field}", part) for field, part in fields_of(type_)]
            if self.risky and type_[0] == "Vec" and "[" not in path:
                pending.append((f"{path}[{self.random.choice(['0', 'r.i64_ & 1'])}]", type_[1]))
        return pending

    def substitute(self, pattern, bound):
        name = pattern[0]
        if len(name) > 1:
            return (name, *(self.substitute(part, bound) for part in pattern[1:]))
        if name not in bound:
            if name in FAMILIES:
                bound[name] = (self.random.choice(FAMILIES[name]),)
            else:
                bound[name] = self.new_lattice(1) if name == "L" else self.any_type()
            if not unify(pattern, bound[name], {}):
                bound[name] = ("String",)
        return bound[name]

    def fill(self, form, bound, depth):
        def hole(match):
            if match[3]:
                return spell(self.substitute((match[3],), bound))
            patterns = parse_types(match[2])
            if match[1] == "@":
                places = self.paths(changing=True)
                self.random.shuffle(places)
                for path, type_ in places:
                    if unify(patterns[0], type_, attempt := dict(bound)):
                        bound.update(attempt)
                        return path
                raise NoPlace
            types = [self.substitute(pattern, bound) for pattern in patterns]
            return self.closure(types[:-1], types[-1], depth) if match[1] == "#" else self.expression(types[0], depth)

        return HOLE.sub(hole, form)

    def apply(self, rules, type_, depth):
        fitting = [(form, bound, result) for result, form in rules if unify(result, type_, bound := {})]
        weights = [1 if result == ("T",) else 3 for _, _, result in fitting]
        form, bound, _ = self.random.choices(fitting, weights)[0]
        return self.fill(form, bound, depth)

    def expression(self, type_, depth):
        if depth <= 0 or self.chance(0.1):
            return self.leaf(type_)
        if self.returns[0] == "Option" and self.chance(0.15):
            return f"({self.expression(('Option', type_), depth - 1)}?)"
        if self.chance(0.25):
            return f"({self.random.choice([self.block, self.block, self.match])(type_, depth - 1)})"
        rules = self.risky_rules if self.risky and self.chance(0.3) else self.safe_rules + self.constructors
        try:
            return f"({self.apply(rules, type_, depth - 1)})"
        except NoPlace:
            return self.leaf(type_)

    def leaf(self, type_):
        paths = [path for path, held in self.paths(changing=False) if held == type_]
        if paths and self.chance(0.85):
            return self.random.choice(paths)
        if type_[0] in SCALARS:
            return f"r.{type_[0].lower()}_" if self.chance(0.6) else f"({self.literal(type_[0])})"
        return f"({self.apply(self.constructors, type_, 0)})"

    def bind(self, type_, mutable):
        self.names += 1
        name = f"{self.random.choice(['v', 'int', 't', 'item_'])}{self.names}"
        self.scope = [*self.scope, (name, type_, mutable)]
        return "mut " * mutable + name

    def pattern(self, type_, refutable):
        name = type_[0]
        if self.chance(0.1):
            return "_"
        if name in ("Pair", "Triple") and self.chance(0.7):
            return "(" + ", ".join(self.pattern(part, refutable) for part in type_[1:]) + ")"
        if name == "Bag" and self.chance(0.5):
            return f"Bag {{ class: {self.pattern(('String',), refutable)}, .. }}"
        if refutable and self.chance(0.85):
            whole = f"{self.bind(type_, False)} @ " if self.chance(0.15) else ""
            if name == "Option":
                return whole + (f"Some({self.pattern(type_[1], True)})" if self.chance(0.8) else "None")
            if name == "Shape":
                if self.chance(0.5):
                    return f"{whole}Shape::Line({self.pattern(('i64',), True)}, {self.bind(('Vec', ('i64',)), True)})"
                text = self.bind(("String",), self.chance(0.5))
                return f"{whole}(Shape::Text({text}) | Shape::Box {{ tag: {text}, .. }})"
            if name in INTEGERS:
                return whole + self.random.choice(["0", "1..=7", "(2 | 100)"])
            return whole + (self.literal(name) if name in ("String", "char", "bool") else "_")
        return self.bind(type_, self.chance(0.5))

    def scoped(self, make, **settings):
        saved = {name: getattr(self, name) for name in ["scope", *settings]}
        vars(self).update(settings)
        try:
            return make()
        finally:
            vars(self).update(saved)

    def closure(self, parameters, result, depth):
        depth = depth if self.loops < 2 else 0
        return self.scoped(
            lambda: (
                f"|{', '.join(self.pattern(given, False) for given in parameters)}| {self.expression(result, depth)}"
            ),
            returns=result,
            may_break=False,
            loops=self.loops + 1,
        )

    def match(self, type_, depth):
        subject_type = ("Shape",) if self.chance(0.2) else self.any_type()
        subject = self.expression(subject_type, depth - 1)
        if self.chance(0.25):
            taken = self.scoped(
                lambda: f"if let {self.pattern(subject_type, True)} = {subject} {{ {self.expression(type_, depth)} }}"
            )
            return f"{taken} else {{ {self.expression(type_, depth - 1)} }}"

        def arm():
            pattern = self.pattern(subject_type, True)
            guard = f" if {self.expression(('bool',), depth)}" if self.chance(0.4) else ""
            return f"{pattern}{guard} => {self.expression(type_, depth)}, "

        arms = "".join(self.scoped(arm) for _ in range(self.random.randint(1, 2)))
        return f"match {subject} {{ {arms}_ => {self.expression(type_, depth - 1)} }}"

    def block(self, type_, depth, length=2):
        def body():
            statements = [self.statement(depth) for _ in range(self.random.randint(1, length))]
            return "{ " + "; ".join([*statements, self.expression(type_, depth)]) + " }"

        return self.scoped(body)

    def statement(self, depth):
        places, roll = self.paths(changing=True), self.random.random()
        if places and roll < 0.45:
            return self.apply(self.statements, self.random.choice(places)[1], depth)
        if depth > 0 and self.loops < 2 and 0.45 <= roll < 0.6:
            return self.loop(depth - 1)
        if depth > 0 and 0.6 <= roll < 0.72:
            return f"if {self.expression(('bool',), depth - 1)} {{ {self.jump(depth - 1)}; }}"
        if depth > 0 and 0.72 <= roll < 0.82:
            # Any rule at all, since few expressions ask for the type that some of them give.
            with contextlib.suppress(NoPlace):
                return f"traced({self.fill(self.random.choice(self.safe_rules)[1], {}, min(depth - 1, 1))})"
        type_ = self.any_type()
        if depth > 0 and roll > 0.95:
            value, otherwise = self.expression(("Option", type_), depth), self.expression(self.returns, 0)
            return f"let Some({self.pattern(type_, False)}) = {value} else {{ return {otherwise}; }}"
        value = self.expression(type_, depth)
        return f"let {self.pattern(type_, False)}: {spell(type_)} = {value}"

    def jump(self, depth):
        if self.may_break and self.chance(0.7):
            return self.random.choice(["break", "continue"])
        if self.chance(0.4):
            return f"return {self.expression(self.returns, depth)}"
        return self.scoped(lambda: self.statement(depth))

    def loop(self, depth):
        def inside(head):
            return self.scoped(lambda: head() + self.block(("Unit",), depth, 3), may_break=True, loops=self.loops + 1)

        self.names += 1
        name, item, roll = f"round{self.names}", self.any_type(), self.random.random()
        if roll < 0.15:
            return f"let mut {name} = 0; " + inside(lambda: f"while {{ {name} += 1; {name} < 3 }} ")
        if roll < 0.3:
            return f"let mut {name} = 0; loop {{ {name} += 1; if {name} > 2 {{ break; }} {inside(str)} }}"
        if roll < 0.45:
            start = f"let mut {name} = {self.expression(('Vec', item), min(depth, 1))}; "
            return start + inside(lambda: f"while let Some({self.pattern(item, False)}) = {name}.pop() ")
        items = self.expression((self.random.choice(["Vec", "Vec", "Set", "Option"]), item), min(depth, 1))
        return inside(lambda: f"for {self.pattern(item, False)} in {items} ")

    def case(self, number):
        """One line of a program: an operator with a random closure, for the calls of that number."""
        self.scope, self.risky = [], self.chance(0.3)
        self.returns = result = ("Option", self.any_type()) if self.chance(0.2) else self.any_type()
        if result == ("Unit",):  # It would show nothing, and a `fn` that loses its changes is refused.
            return self.case(number)
        form, function = self.random.choice(["fn", "fn", "map", "fold", "in place", "scan", "flat_map"]), ""
        if form in ("fold", "in place", "scan"):
            start = f"|| {{ let r = FIRST; {self.leaf(result)} }}"
            if form == "fold":
                operator = f"fold_keyed({start}, |{self.pattern(result, False)}, r| {self.block(result, 3, 4)})"
            else:
                self.scope = [("acc", result, True)]
                self.returns = ("Unit",) if form == "in place" else self.any_type()
                name = "fold_keyed" if form == "in place" else "scan_keyed"
                operator = f"{name}({start}, |acc, r| {self.block(self.returns, 3, 5)})"
        elif form == "flat_map":
            self.returns = ("Vec", result)
            operator = f"flat_map(|(_, r)| {self.block(self.returns, 2)}) -> map(|x| (0, x))"
        elif form == "map":
            operator = f"map(|(_, r)| {self.block(result, 3, 5)}) -> map(|x| (0, x))"
        else:
            argument = self.leaf(given := self.any_type())
            head = f"fn f{number}(r: Row, {self.pattern(given, False)}: {spell(given)}) -> {spell(result)}"
            function = f"{head} {self.block(result, 3, 5)} "
            operator = f"map(|(n, r)| (n, f{number}(r, {argument})))"
        return f'{function}calls -> filter(|c| c.0 == {number}) -> {operator} -> map(|(_, x)| ({number}, format!("{{:?}}", x))) -> all;'

    def prelude(self):
        fields = ", ".join(f"{name.lower()}_: {self.literal(name)}" for name in SCALARS)
        return f"{PRELUDE}const FIRST: Row = Row {{ {fields} }};\n"
