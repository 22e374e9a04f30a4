// The built-in methods that are written in .hf. Each is inlined where it is used.
//
// A line in brackets names the type of the functions after it. `ref self` changes the receiver, a
// parameter called `f` or `g` is a closure, and a result of type `&mut _` is a place. Those of
// [iterator] take the place of a Vec's on a variable that is one; see iterators.h.
R"hf(
[f64]
fn clamp(self, low, high) { if self.is_nan() { self } else { self.max(low).min(high) } }

[any]
fn clamp(self, low, high) { self.max(low).min(high) }
fn cmp(self, other) -> i64 { if self < other { -1 } else { (self > other) as i64 } }
fn total_cmp(self, other) { self.cmp(other) }
fn partial_cmp(self, other) { Some(self.cmp(other)) }

[bool]
fn then(self, f) { if self { Some(f()) } else { None } }
fn then_some(self, value) { if self { Some(value) } else { None } }

[integer]
fn signum(self) { if self > 0 { self / self } else if self < 0 { 0 - self / self } else { self } }
fn is_positive(self) { self > 0 }
fn is_negative(self) { self < 0 }
fn rem_euclid(self, by) {
    let r = self % by;
    if r >= 0 { r } else if by < 0 { r - by } else { r + by }
}
fn div_euclid(self, by) {
    let q = self / by;
    if self % by >= 0 { q } else if by > 0 { q - 1 } else { q + 1 }
}
fn div_ceil(self, by) { self / by + if self % by != 0 && (self < 0) == (by < 0) { 1 } else { 0 } }
fn checked_div<T>(self: T, by: T) {
    if by == 0 || (by < 0 && by + 1 == 0 && self == T::MIN) { None } else { Some(self / by) }
}
fn checked_add<T>(self: T, by: T) {
    let fits = if by < 0 { self >= T::MIN - by } else { self <= T::MAX - by };
    fits.then(|| self + by)
}
fn checked_sub<T>(self: T, by: T) {
    let fits = if by < 0 { self <= T::MAX + by } else { self >= T::MIN + by };
    fits.then(|| self - by)
}
fn checked_mul<T>(self: T, by: T) {
    let fits = if self == 0 || by == 0 { true }
        else if self > 0 && by > 0 { self <= T::MAX / by }
        else if self < 0 && by < 0 { self >= T::MAX / by }
        else { self.min(by) >= T::MIN / self.max(by) };
    fits.then(|| self * by)
}
fn saturating_add<T>(self: T, by: T) {
    self.checked_add(by).unwrap_or(if by < 0 { T::MIN } else { T::MAX })
}
fn saturating_sub<T>(self: T, by: T) {
    if by < 0 { self.min(T::MAX + by) - by } else { self.max(T::MIN + by) - by }
}
fn saturating_mul<T>(self: T, by: T) {
    self.checked_mul(by).unwrap_or(if (self < 0) == (by < 0) { T::MAX } else { T::MIN })
}
fn wrapping_neg<T>(self: T) { T::default().wrapping_sub(self) }
fn wrapping_div(self, by) { if by < 0 && by + 1 == 0 { self.wrapping_neg() } else { self / by } }
fn wrapping_rem(self, by) { if by < 0 && by + 1 == 0 { 0 } else { self % by } }
fn wrapping_abs(self) { if self < 0 { self.wrapping_neg() } else { self } }
fn wrapping_pow<T>(self: T, exponent) {
    let (result, square, left): (T, T, u64) = (1, self, exponent as u64);
    for _ in 0..64 {
        if left == 0 { break; }
        if left & 1 == 1 { result = result.wrapping_mul(square); }
        square = square.wrapping_mul(square);
        left >>= 1;
    }
    result
}
fn wrapping_shl<T>(self: T, by) { self << (by as i64 & (T::MAX as f64 + 1.0).log2().round() as i64 - (T::MIN == 0) as i64) }
fn wrapping_shr<T>(self: T, by) { self >> (by as i64 & (T::MAX as f64 + 1.0).log2().round() as i64 - (T::MIN == 0) as i64) }
fn then(self, other) { if self != 0 { self } else { other } }
fn then_with(self, f) { if self != 0 { self } else { f() } }

[f64]
fn is_nan(self) { self == f64::NAN }
fn is_infinite(self) { self.abs() == f64::INFINITY }
fn is_finite(self) { self.abs() < f64::INFINITY }
fn signum(self) { if self.is_nan() { self } else if self < 0.0 { -1.0 } else { 1.0 } }
fn round(self, places: i64) {
    let scaled = self * 10.0.powi(places);
    if scaled.abs() < 1e15 { scaled.round() / 10.0.powi(places) } else { self }
}
fn trunc(self) { if self < 0.0 { self.ceil() } else { self.floor() } }
fn fract(self) { self - self.trunc() }
fn recip(self) { 1.0 / self }
fn log(self, base: f64) {
    let x = self.ln() / base.ln();
    if base.pow(x.round()) == self { x.round() } else { x }
}
fn log2(self) { self.log(2.0) }
fn log10(self) { self.log(10.0) }

[char]
fn is_ascii(self) { self <= '\x7F' }
fn is_ascii_digit(self) { '0' <= self && self <= '9' }
fn is_ascii_lowercase(self) { 'a' <= self && self <= 'z' }
fn is_ascii_uppercase(self) { 'A' <= self && self <= 'Z' }
fn is_ascii_alphabetic(self) { self.is_ascii_lowercase() || self.is_ascii_uppercase() }
fn is_ascii_alphanumeric(self) { self.is_ascii_alphabetic() || self.is_ascii_digit() }
fn is_ascii_punctuation(self) { '!' <= self && self <= '~' && !self.is_ascii_alphanumeric() }
fn is_whitespace(self) { self.to_string().trim().is_empty() }
fn is_alphanumeric(self) { self.is_alphabetic() || self.is_numeric() }
fn is_control(self) { self < ' ' || ('\x7F' <= self && self <= '\u{9F}') }
fn to_lowercase(self) { self.to_string().to_lowercase() }
fn to_uppercase(self) { self.to_string().to_uppercase() }
fn to_ascii_lowercase(self) {
    if self.is_ascii_uppercase() { (self as u8 + 32) as char } else { self }
}
fn to_ascii_uppercase(self) {
    if self.is_ascii_lowercase() { (self as u8 - 32) as char } else { self }
}
fn len_utf8(self) { self.to_string().len() }
fn is_digit(self, radix: i64) { self.to_digit(radix).is_some() }
fn to_digit(self, radix: i64) {
    let c = self.to_ascii_lowercase();
    let n = c as i64 - if c.is_ascii_digit() { 48 } else { 87 };
    (c.is_ascii_alphanumeric() && n < radix).then_some(n)
}

[String]
fn new() { "" }
fn with_capacity(n: i64) { "" }
fn from(text) { text.to_string() }
fn push(ref self, c: char) { self += c.to_string(); }
fn push_str(ref self, text: String) { self += text; }
fn clear(ref self) { self = ""; }
fn pop(ref self) { let mut all = self.chars(); let last = all.pop(); self = all.collect(); last }
fn repeat(self, n: i64) { (0..n).map(|_| self).join("") }
fn lines(self) {
    let mut all = self.replace("\r\n", "\n").split("\n");
    if all.last() == Some("") { all.pop(); }
    all
}
fn split_once(self, by) {
    let all = self.split(by);
    if all.len() < 2 { None } else { Some((all[0], all.skip(1).join(by))) }
}
fn rsplit_once(self, by) {
    let mirror = |text| text.to_string().chars().rev().collect::<String>();
    mirror(self).split_once(mirror(by)).map(|(after, before)| (mirror(before), mirror(after)))
}
fn splitn(self, n: i64, by) {
    let all = self.split(by);
    if all.len() <= n || n == 0 { all.take(n) } else {
        all.take(n - 1).chain([all.skip(n - 1).join(by)])
    }
}
fn find(self, text) {
    if text.to_string() == "" { Some(0) } else {
        self.split_once(text).map(|(before, _)| before.len())
    }
}
fn strip_prefix(self, text) {
    let n = text.to_string().chars().len();
    self.starts_with(text).then(|| self.chars().skip(n).collect::<String>())
}
fn strip_suffix(self, text) {
    let n = self.chars().len() - text.to_string().chars().len();
    self.ends_with(text).then(|| self.chars().take(n).collect::<String>())
}
fn trim_start(self) { self.chars().skip_while(|c| c.is_whitespace()).collect::<String>() }
fn trim_end(self) { self.chars().rev().skip_while(|c| c.is_whitespace()).rev().collect::<String>() }
fn trim_start_matches(self, text) {
    let mut rest = self;
    while let Some(less) = rest.strip_prefix(text).filter(|less| less != rest) { rest = less; }
    rest
}
fn trim_end_matches(self, text) {
    let mut rest = self;
    while let Some(less) = rest.strip_suffix(text).filter(|less| less != rest) { rest = less; }
    rest
}
fn trim_matches(self, c: char) { self.trim_start_matches(c).trim_end_matches(c) }
fn to_ascii_lowercase(self) { self.chars().map(|c| c.to_ascii_lowercase()).collect::<String>() }
fn to_ascii_uppercase(self) { self.chars().map(|c| c.to_ascii_uppercase()).collect::<String>() }
fn eq_ignore_ascii_case(self, other: String) {
    self.to_ascii_lowercase() == other.to_ascii_lowercase()
}

[Option]
fn ok(self) { self }
fn is_ok(self) { self.is_some() }
fn is_err(self) { self.is_none() }
fn expect(self, message: String) { match self { Some(x) => x, None => panic!("{}", message) } }
fn unwrap_or_else(self, f) { match self { Some(x) => x, None => f() } }
fn unwrap_or_default(self) { self.unwrap_or(Default::default()) }
fn map_or(self, otherwise, f) { match self { Some(x) => f(x), None => otherwise } }
fn map_or_else(self, g, f) { match self { Some(x) => f(x), None => g() } }
fn is_some_and(self, f) { match self { Some(x) => f(x), None => false } }
fn is_none_or(self, f) { match self { Some(x) => f(x), None => true } }
fn or(self, other) { if self.is_some() { self } else { other } }
fn or_else(self, f) { if self.is_some() { self } else { f() } }
fn and(self, other) { self.and_then(|_| other) }
fn zip(self, other) { self.and_then(|a| other.map(|b| (a, b))) }
fn flatten(self) { self.and_then(|inner| inner) }
fn take(ref self) { let old = self; self = None; old }
fn replace(ref self, value) { let old = self; self = Some(value); old }

[Vec]
fn with_capacity(n: i64) { Vec::new() }
fn from(items) { items.collect::<Vec<_>>() }
fn to_vec(self) { self }
fn clear(ref self) { self = Vec::new(); }
fn extend(ref self, items) { for x in items { self.push(x); } }
fn extend_from_slice(ref self, items) { self.extend(items); }
fn append(ref self, ref items) { self.extend(items); items.clear(); }
fn retain(ref self, f) { self = self.filter(f); }
fn truncate(ref self, n: i64) { self = self.take(n); }
fn swap(ref self, i: i64, j: i64) { let x = self[i]; self[i] = self[j]; self[j] = x; }
fn swap_remove(ref self, i: i64) { self.swap(i, self.len() - 1); self.remove(self.len() - 1) }
fn resize(ref self, n: i64, x) { self.truncate(n); while self.len() < n { self.push(x); } }
fn split_at(self, i: i64) { (self[..i], self[i..]) }
fn dedup(ref self) {
    let mut out = Vec::new();
    for x in self { if out.last() != Some(x) { out.push(x); } }
    self = out;
}
fn push_front(ref self, x) { self.insert(0, x); }
fn pop_front(ref self) { if self.is_empty() { None } else { Some(self.remove(0)) } }
fn next(ref self) { self.pop_front() }
fn rev(self) { let mut out = self; out.reverse(); out }
fn chain(self, items) { let mut out = self; out.extend(items); out }
fn enumerate(self) { (0..self.len()).map(|i| (i, self[i])) }
fn zip(self, items) {
    let other: Vec<_> = items.collect();
    (0..self.len().min(other.len())).map(|i| (self[i], other[i]))
}
fn unzip(self) { (self.map(|(a, _)| a), self.map(|(_, b)| b)) }
fn step_by(self, n: i64) {
    assert!(n > 0, "a step must be positive");
    (0..self.len().div_ceil(n)).map(|i| self[i * n])
}
fn windows(self, n: i64) {
    assert!(n > 0, "a window must not be empty");
    (0..self.len() - n + 1).map(|i| (i..i + n).map(|j| self[j]))
}
fn chunks(self, n: i64) {
    (0..self.len()).step_by(n).map(|i| (i..i + n.min(self.len() - i)).map(|j| self[j]))
}
fn flat_map(self, f) { let mut out = Vec::new(); for x in self { out.extend(f(x)); } out }
fn filter_map(self, f) { self.flat_map(f) }
fn flatten(self) { self.flat_map(|inner| inner) }
fn concat(self) { self.flatten() }
fn partition(self, f) {
    let mut yes = Vec::new();
    let mut no = Vec::new();
    for x in self { if f(x) { yes.push(x); } else { no.push(x); } }
    (yes, no)
}
fn for_each(self, f) { for x in self { f(x) } }
fn fold(self, first, f) { let mut acc = first; for x in self { acc = f(acc, x); } acc }
fn reduce(self, f) { self.first().map(|first| self.skip(1).fold(first, f)) }
fn product<T>(self: Vec<T>) -> T { self.fold(T::from(1), |a, b| a * b) }
fn min(self) { self.reduce(|a, b| a.min(b)) }
fn max(self) { self.reduce(|a, b| a.max(b)) }
fn min_by_key(self, f) {
    self.map(|x| (f(x), x)).reduce(|a, b| if b.0 < a.0 { b } else { a }).map(|best| best.1)
}
fn max_by_key(self, f) {
    self.map(|x| (f(x), x)).reduce(|a, b| if b.0 >= a.0 { b } else { a }).map(|best| best.1)
}
fn position(self, f) {
    let mut i: usize = 0;
    while i < self.len() && !f(self[i]) { i += 1; }
    (i < self.len()).then_some(i)
}
fn find(self, f) { self.position(f).map(|i| self[i]) }
fn find_map(self, f) {
    let mut found = None;
    for x in self { found = f(x); if found.is_some() { break; } }
    found
}
fn take_while(self, f) { self.take(self.position(|x| !f(x)).unwrap_or(self.len())) }
fn skip_while(self, f) { self.skip(self.position(|x| !f(x)).unwrap_or(self.len())) }
fn min_by(self, f) { self.reduce(|a, b| if f(a, b) > 0 { b } else { a }) }
fn max_by(self, f) { self.reduce(|a, b| if f(a, b) > 0 { a } else { b }) }
fn sort_by(ref self, f) {
    let mut runs = self.map(|x| [x]);
    while runs.len() > 1 {
        runs = runs.chunks(2).map(|two| two[0].merged_by(two.skip(1).concat(), f));
    }
    self = runs.concat();
}
fn merged_by(self, other, f) {
    let mut out = Vec::new();
    let mut j: i64 = 0;
    for x in self {
        while j < other.len() && f(x, other[j]) > 0 { out.push(other[j]); j += 1; }
        out.push(x);
    }
    out.chain(other.skip(j))
}

[iterator]
fn nth(ref self, n: i64) { let x = self.get(n); self = self.skip(n.clamp(-1, self.len()) + 1); x }
fn position(ref self, f) {
    let at = self.position(f);
    self = self.skip(at.unwrap_or(self.len()) + 1);
    at
}
fn find(ref self, f) {
    let rest = self.skip_while(|x| !f(x));
    self = rest.skip(1);
    rest.first()
}
fn any(ref self, f) {
    let rest = self.skip_while(|x| !f(x));
    self = rest.skip(1);
    !rest.is_empty()
}
fn all(ref self, f) {
    let rest = self.skip_while(f);
    self = rest.skip(1);
    rest.is_empty()
}
fn find_map(ref self, f) {
    let mut found = None;
    self = self.skip_while(|x| { found = f(x); found.is_none() }).skip(1);
    found
}

[Set]
fn from(items) { items.collect::<Set<_>>() }
fn clear(ref self) { self = Set::new(); }
fn extend(ref self, items) { for x in items { self.insert(x); } }
fn retain(ref self, f) { self = self.filter(f).collect(); }
fn get(self, x) { self.contains(x).then_some(x) }
fn pop_first(ref self) { let end = self.first(); if let Some(x) = end { self.remove(x); } end }
fn pop_last(ref self) { let end = self.last(); if let Some(x) = end { self.remove(x); } end }
fn union(self, other) { let mut out = self; out.extend(other); out }
fn intersection(self, other) { self.filter(|x| other.contains(x)).collect::<Set<_>>() }
fn difference(self, other) { self.filter(|x| !other.contains(x)).collect::<Set<_>>() }
fn is_subset(self, other) { self.all(|x| other.contains(x)) }
fn is_superset(self, other) { other.all(|x| self.contains(x)) }
fn is_disjoint(self, other) { !self.any(|x| other.contains(x)) }

[Map]
fn from(items) { items.collect::<Map<_, _>>() }
fn clear(ref self) { self = Map::new(); }
fn extend(ref self, items) { for (key, value) in items { self.insert(key, value); } }
fn retain(ref self, f) { self = self.filter(|(key, value)| f(key, value)).collect(); }
fn entry_or_insert(ref self, key, value) -> &mut _ {
    if !self.contains_key(key) { self.insert(key, value); }
    self[key]
}
fn entry_or_insert_with(ref self, key, f) -> &mut _ {
    if !self.contains_key(key) { self.insert(key, f()); }
    self[key]
}
fn entry_or_default(ref self, key) -> &mut _ { self.entry_or_insert(key, Default::default()) }

[Timestamp]
fn second(self) { (self - bar(self, 1m)) / 1s }
fn date(self) { date("1970-01-01").add_days(self.to_millis().div_euclid(86_400_000)) }
fn time_of_day(self) { self - bar(self, 1d) }
fn format(self, pattern: String) { self.format(pattern, "UTC") }

[Date]
fn start_of_week(self) { self.add_days(1 - self.weekday()) }
fn start_of_month(self) { self.add_days(1 - self.day()) }

[Duration]
fn from_secs(n: i64) { 1s * n }
fn from_micros(n: i64) { 1us * n }
fn from_nanos(n: i64) { 1ns * n }
fn as_secs(self) { self / 1s }
fn as_micros(self) { self / 1us }
fn as_nanos(self) { self / 1ns }
fn as_secs_f64(self) { (self / 1ns) as f64 / 1e9 }
fn abs(self) { self.max(-self) }

[SetUnion]
fn new() { SetUnion::default() }

[MapUnion]
fn new() { MapUnion::default() }
)hf"
