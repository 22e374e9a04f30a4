"""Programs with every kind of state that release 83a3462 has, over types of every layout, and input for them."""

import json
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

TICKS = 6


@dataclass
class Type:
    name: str
    make: Callable[[], object]  # A value, as JSON.
    nullable: bool = False


class Types:
    """Makes random types, and remembers the declarations that they need."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.declarations = ""
        self.declared = 0
        self.tick = 0

    def choice(self, name: str, *values: object) -> Type:
        return Type(name, lambda: self.random.choice(values))

    def below(self, bound: int, name: str = "i64") -> Type:
        return self.choice(name, *range(bound))

    def tuple(self, *parts: Type) -> Type:
        name = "(" + ", ".join(part.name for part in parts) + ("," if len(parts) == 1 else "") + ")"
        return Type(name, lambda: [part.make() for part in parts])

    def option(self, part: Type) -> Type:
        return Type(f"Option<{part.name}>", lambda: part.make() if self.random.randrange(3) else None, True)

    def several(self, name: str, item: Type) -> Type:
        return Type(name, lambda: [item.make() for _ in range(self.random.randrange(3))])

    def time(self) -> Type:
        return Type(
            "Timestamp",
            lambda: f"2020-01-01T00:{self.tick + self.random.randrange(3):02}:{self.random.randrange(60):02}Z",
        )

    def declare(self, keyword: str, members: list[str]) -> str:
        self.declared += 1
        self.declarations += f"{keyword} T{self.declared} {{ {', '.join(members)} }}\n"
        return f"T{self.declared}"

    def struct(self, parts: list[Type]) -> Type:
        name = self.declare("struct", [f"f{i}: {part.name}" for i, part in enumerate(parts)])
        return Type(name, lambda: {f"f{i}": part.make() for i, part in enumerate(parts)})

    def enum(self, parts: list[Type]) -> Type:
        def make() -> object:
            i = self.random.randrange(len(parts))
            return f"V{i}" if parts[i].name == "()" else {f"V{i}": parts[i].make()}

        members = [f"V{i}" if part.name == "()" else f"V{i}({part.name})" for i, part in enumerate(parts)]
        return Type(self.declare("enum", members), make)

    def scalar(self, plain: bool) -> Type:
        scalars = [self.tuple(), self.tuple(), self.choice("bool", True, False), self.choice("char", "a", "é", "😀")]
        scalars += [self.choice(f"i{bits}", -1, 0, 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)]
        scalars += [self.choice(f"u{bits}", 0, 7, 2**bits - 1) for bits in (8, 16, 32, 64)]
        scalars += [self.choice("f64", 0.5, -3.25, "NaN", "inf"), self.choice("Duration", "1s", "2h")]
        scalars += [self.choice("Timestamp", "1969-01-01T00:00:00Z", "2020-01-01T00:00:00Z")]
        text = self.choice("String", "", "short", "a text that is too long to lie in place")
        return self.random.choice(scalars if plain else scalars + [text] * 5)

    def any(self, depth: int, plain: bool) -> Type:
        """A plain type owns no memory, so a checkpoint holds it with its padding."""
        kind = self.random.randrange(7 if plain else 10) if depth else 0
        parts = [self.any(depth - 1, plain) for _ in range(self.random.randint(1, 3) if kind else 0)]
        match kind:
            case 0:
                return self.scalar(plain)
            case 1:
                return self.tuple(*parts)
            case 2:
                return self.tuple(
                    *self.random.sample([self.random.choice([self.tuple(), self.struct([])]), parts[0]], 2)
                )
            case 3:
                return self.struct(parts)
            case 4:
                return self.enum([*parts, self.tuple()])
            case 5:
                return parts[0] if parts[0].nullable else self.option(parts[0])
            case 6:
                return self.lattice(depth, plain)
            case 7 | 8:
                return self.several(f"{'Vec' if kind == 7 else 'Set'}<{parts[0].name}>", parts[0])
        return self.several(f"Map<{parts[0].name}, {parts[-1].name}>", self.tuple(parts[0], parts[-1]))

    def lattice(self, depth: int, plain: bool) -> Type:
        item = self.any(depth - 1, plain)
        kind = self.random.randrange(5 if plain else 8) if depth > 1 else 0
        if kind < 2 or item.nullable:
            return Type(f"{self.random.choice(['Max', 'Min'])}<{item.name}>", item.make, item.nullable)
        inner = self.lattice(depth - 1, plain)
        match kind:
            case 2:
                return Type(f"Conflict<{item.name}>", item.make, True)
            case 3:
                return Type(f"DomPair<{item.name}, {inner.name}>", self.tuple(item, inner).make)
            case 4:
                return self.tuple(inner, self.lattice(depth - 1, plain))
            case 5:
                return self.several(f"SetUnion<{item.name}>", item)
            case 6:
                return self.several(f"MapUnion<{item.name}, {inner.name}>", self.tuple(item, inner))
        return self.several(f"UnionFind<{item.name}>", self.tuple(item, item))

    def few(self, of: Type, count: int) -> Type:
        """Values repeat, so that keys meet and deletions find their rows."""
        return self.choice(of.name, *(of.make() for _ in range(count)))

    def program(self, pipelines: str, rows: int, **inputs: Type) -> dict[str, str]:
        """Declares the inputs that are used, and an output for each name that ends in `_out`."""
        inputs = {name: item for name, item in inputs.items() if re.search(rf"\b{name}\b", pipelines)}
        head = "".join(f"#[ordered] input {name}: {item.name};\n" for name, item in inputs.items())
        outputs = sorted(set(re.findall(r"\b\w+_out\b", pipelines)))
        head += "".join(f"#[allow(inconsistent)] output {name};\n" for name in outputs)
        ticks = ""
        for self.tick in range(TICKS):
            tick = {
                name: [item.make() for _ in range(self.random.randint(rows // 2, rows))]
                for name, item in inputs.items()
            }
            ticks += json.dumps(tick) + "\n"
        return {"program.hf": self.declarations + head + pipelines.lstrip("\n"), "ticks.jsonl": ticks}


# Over `pairs` and `others` of (K, V), `edits` of ((K, V), i64), `merges` of (K, L) and `events` of (K, (Timestamp, V)).
OVER_ANY_TYPE = [
    """
pairs -> unique::<'static>() -> defer_tick_lazy() -> unique_out;
j = join::<'static>() -> unpersist() -> join_out;  pairs -> [0]j;  others -> [1]j;
pairs -> persist() -> sort() -> log_out;
""",
    """
j = join_multiset() -> changes() -> join_out;  edits -> integrate() -> [0]j;  others -> persist() -> [1]j;
n = anti_join() -> changes() -> anti_out;  pairs -> persist() -> [pos]n;  edits -> integrate() -> map(|(k, _)| k) -> [neg]n;
edits -> integrate() -> defer_tick_lazy() -> changes() -> deferred_out;
""",
    """
pairs -> aggregate_keyed::<'static>(|v| (min(v), last(v), count_distinct(v), top(2, v), collect(v))) -> changes() -> added_out;
edits -> integrate() -> aggregate_keyed(|v| (max(v), count_distinct(v))) -> changes() -> retracted_out;
""",
    """
merges -> lattice_merge_keyed::<'static>() -> changes() -> merged_out;
merges -> map(|(_, l)| l) -> delta() -> delta_out;
pairs -> reduce_keyed::<'static>(|a, b| if a < b { b } else { a }) -> seal() -> greatest_out;
pairs -> sort() -> scan::<'static>(|| None, |last, p| { let was = last; *last = Some(p); was }) -> scan_out;
""",
    """
events -> rolling::<'static>(3, |(_, v)| (min(v), first(v), count_distinct(v))) -> rolling_out;
events -> hopping(2m, 1m, 1m, |(t, _)| t, |(_, v)| (first(v), max(v), collect(v))) -> hopping_out;
events -> sessions(40s, 1m, |(t, _)| t, |(_, v)| (last(v), bottom(2, v))) -> sessions_out;
""",
    """
timed = edits -> enumerate::<'static>() -> map(|(n, (row, diff))| (row, n % 3, diff)) -> timeline();
j = join() -> changes() -> join_out;  timed -> [0]j;  timed -> [1]j;
timed -> aggregate_keyed(|v| max(v)) -> changes() -> greatest_out;
""",
    """
p = persist_until(|(_, (t, _))| t) -> changes() -> kept_out;  events -> [items]p;
events -> map(|(_, (t, _))| t - 90s) -> [clock]p;
a = asof_join::<'tick, 'static>(|(t, _)| t, |(t, _)| t - 30s) -> asof_out;  events -> [0]a;  events -> [1]a;
pairs -> map(|(k, v)| (k, if v < v { None } else { Some(v) })) -> upsert() -> changes() -> upsert_out;
""",
]

SUMMARIES = """(count(), count(maybe), sum(n), sum(maybe), sum(x), mean(n), mean(x), variance(x), stddev(n), median(x),
    min(n), max(x), any(n > 30), all(n > 2), count_distinct(n), top(3, n), bottom(2, x), sum(span))"""
BY_ARRIVAL = "(first(n), last(maybe), collect(n))"
MEASURED = "|(t, n, x, maybe, span)|"
REACH = """
seen = union() -> unique();  repeat_iter([0, 1, 2]) -> seen;
seen -> map(|n| (n, ())) -> [0]step;  LINKS -> [1]step;
step = join() -> map(|(_, (_, to))| to) -> seen;  seen -> changes() -> seen_out;
"""
PATHS = """
links = LINKS;  paths = union() -> unique();  links -> paths;
paths -> map(|(a, b)| (b, a)) -> [0]step;  links -> [1]step;
step = join() -> map(|(_, pair)| pair) -> paths;  paths -> changes() -> paths_out;
"""
DISTANCES = """
best = union() -> lattice_merge_keyed();  repeat_iter([(0, Min::new(0))]) -> best;
best -> [0]step;  LINKS -> [1]step;
step = join() -> map(|(_, (d, to))| (to, d + 1)) -> best;  best -> changes() -> best_out;
"""
TRIANGLES = """
links = LINKS;  links -> map(|(a, b)| (b, a)) -> [0]wedges;  OTHER -> [1]wedges;
wedges = join() -> filter(|(b, (a, c))| a != b) -> map(|(b, (a, c))| ((a, c), b)) -> [0]closed;
links -> map(|edge| (edge, ())) -> [1]closed;
closed = join() -> changes() -> triangles_out;
"""
CHAIN = """
LINKS -> map(|(a, b)| (b, a)) -> [0]wedges;  LINKS -> [1]wedges;
wedges = join() -> map(|(b, (a, c))| (c, (a, b))) -> [0]ends;  OTHER -> filter(|(a, b)| b == 0) -> [1]ends;
ends = join() -> changes() -> chain_out;
"""
GROWING, CHANGING = "edges -> persist()", "edits -> integrate()"

# Over many small numbers, so that lists grow long and tables have gaps.
OVER_NUMBERS = {
    "adding": f"samples -> aggregate_keyed::<'static>({MEASURED} ({SUMMARIES}, {BY_ARRIVAL})) -> changes() -> all_out;",
    "one_group": f"samples -> map(|(_, r)| r) -> aggregate::<'static>({MEASURED} {SUMMARIES}) -> all_out;",
    "sealed": f"samples -> aggregate_keyed::<'static>({MEASURED} {SUMMARIES}) -> seal() -> all_out;",
    "retracting": f"""
p = persist_until(|(_, r)| r.0) -> aggregate_keyed({MEASURED} {SUMMARIES}) -> changes() -> all_out;
samples -> [items]p;  samples -> map(|(_, r)| r.0 - 3m) -> [clock]p;""",
    "sliding": f"samples -> rolling::<'static>(4, {MEASURED} ({SUMMARIES}, {BY_ARRIVAL})) -> filter(|(k, _)| k == 0) -> all_out;",
    "hopping": f"samples -> hopping(3m, 1m, 30s, |r| r.0, {MEASURED} ({SUMMARIES}, {BY_ARRIVAL})) -> all_out;",
    "tumbling": f"samples -> tumbling(2m, 0s, |r| r.0, {MEASURED} {SUMMARIES}) -> all_out;",
    "sessions": f"samples -> sessions(4s, 2m, |r| r.0, {MEASURED} ({SUMMARIES}, {BY_ARRIVAL})) -> all_out;",
    "timed": f"""
samples -> map(|row| (row, row.1.1 % 3, 1)) -> timeline() -> aggregate_keyed({MEASURED} {SUMMARIES}) -> changes() -> all_out;""",
    "many_values": """
edits -> map(|((a, b), d)| ((a * 40 + b) as f64 * 1e-30 + if a == 0 { 1e30 } else { 0.0 }, d)) -> integrate()
      -> aggregate(|x| (median(x), top(2, x), count_distinct(x), sum(x), variance(x))) -> changes() -> all_out;""",
    "folds": """
edits -> integrate() -> fold_keyed(|| 0, |a, b| a.max(b) + 1) -> changes() -> refolded_out;
edges -> fold_keyed::<'static>(|| Vec::new(), |all, b| { all.push(b); }) -> map(|(a, all)| (a, all.len())) -> changes() -> lists_out;
edges -> scan_keyed::<'static>(|| 0, |sum, b| { *sum += b; sum }) -> filter(|(a, _)| a == 1) -> sums_out;
edges -> map(|(a, b)| (a, if b % 2 == 0 { None } else { Some(b) })) -> upsert() -> changes() -> latest_out;
edits -> integrate() -> unique() -> seal() -> last_out;""",
    "long_lists": """
left = edges -> map(|(a, b)| (a % 2, (a, b)));  right = edits -> map(|((a, b), d)| ((a % 2, (a, b)), d)) -> integrate();
j = join::<'static, 'tick>() -> aggregate(|(_, (l, r))| sum(l.1 * r.1)) -> set_out;  left -> [0]j;  right -> [1]j;
d = difference() -> changes() -> missing_out;  left -> persist() -> [pos]d;  right -> [neg]d;
c = cross_join::<'static, 'tick>() -> aggregate(|_| count()) -> cross_out;  left -> [0]c;  edges -> [1]c;""",
    "aligned": """
a = align(|t| t) -> aligned_out;  counted = edges -> enumerate::<'static>() -> map(|(n, _)| n);
counted -> [0]a;  counted -> filter(|n| n % 5 == 0) -> map(|n| n / 2) -> [1]a;""",
    "frontier": """
t = timeline();  edits -> map(|(edge, d)| (edge, (current_tick() + edge.0 % 3, edge.1 % 2), d)) -> [updates]t;
edges -> map(|_| [(current_tick(), 0)]) -> unique() -> [frontier]t;
t -> map(|(a, b)| (a % 4, b % 5)) -> unique() -> fold_keyed(|| 0, |n, b| n + b) -> changes() -> sums_out;
n = anti_join() -> changes() -> anti_out;  t -> [pos]n;  t -> map(|(_, b)| b) -> [neg]n;""",
    "failing_later": """
t = timeline();  edges -> map(|(a, b)| (b, current_tick() + 3, 1)) -> [updates]t;
edges -> map(|_| [current_tick()]) -> unique() -> [frontier]t;
t -> map(|b| 100 / b) -> changes() -> quotients_out;""",
    "as_of": """
past = as_of() -> past_out;  edits -> map(|((a, b), d)| (a, b % 4, d)) -> [updates]past;
edges -> map(|(a, _)| a % 4) -> unique() -> [times]past;""",
    "timed_reach": """
links = edits -> map(|((a, b), d)| ((a % 12, b % 12), (a + b) % 3, d)) -> timeline();
seen = union() -> unique();  links -> filter(|(a, _)| a == 0) -> map(|(_, b)| b) -> seen;
seen -> map(|n| (n, ())) -> [0]step;  links -> [1]step;
step = join() -> map(|(_, (_, to))| to) -> seen;  seen -> changes() -> seen_out;""",
}
SPARSE = " -> filter(|(a, b)| (a * 7 + b) % 5 == 0)"
for kind, links in ("growing", GROWING), ("changing", CHANGING):
    for title, text in ("reach", REACH), ("paths", PATHS), ("distances", DISTANCES):
        OVER_NUMBERS[f"{title}_{kind}"] = text.replace("LINKS", links + SPARSE)
    for other_kind, other in ("growing", GROWING), ("changing", CHANGING), ("passing", "edges"):
        for title, text in ("triangles", TRIANGLES), ("chain", CHAIN):
            OVER_NUMBERS[f"{title}_{kind}_{other_kind}"] = text.replace("LINKS", links).replace("OTHER", other)


def over_any_type(seed: int) -> dict[str, str]:
    types, plain = Types(seed), seed % 3 != 0
    key, value = (types.few(types.any(types.random.randint(0, 3), plain), count) for count in (3, 4))
    pair = types.tuple(key, value)
    return types.program(
        OVER_ANY_TYPE[seed % len(OVER_ANY_TYPE)],
        rows=4,
        pairs=pair,
        others=pair,
        edits=types.tuple(pair, types.choice("i64", 1, 1, -1)),
        merges=types.tuple(key, types.lattice(3, plain)),
        events=types.tuple(key, types.tuple(types.time(), value)),
    )


def over_numbers(pipelines: str) -> dict[str, str]:
    types = Types(len(pipelines))
    edge = types.tuple(types.below(24), types.below(24))
    real = Type("f64", lambda: types.random.randrange(-400, 400) / 8)
    measures = types.time(), types.below(40), real, types.option(types.below(9)), types.choice("Duration", "1s", "2h")
    edit = types.tuple(edge, types.choice("i64", 1, 1, -1))
    return types.program(
        pipelines, rows=70, edges=edge, edits=edit, samples=types.tuple(types.below(3), types.tuple(*measures))
    )


def over_the_library(source: str, seed: int) -> dict[str, str]:
    """For a program of tests/stdlib, whose inputs are made of numbers."""
    types = Types(seed)

    def value(name: str) -> object:
        number = Type(
            "", lambda: types.tick + types.random.randrange(3) if "#[ordered]" in source else types.random.randrange(5)
        )
        spelled = re.sub(r"Map<(.*?)>", r"[(\1)]", name).replace("(", "[").replace(")", "]").replace("String", '"text"')
        spelled = re.sub("f64", lambda _: str(types.random.randint(1, 40) / 4), spelled)
        return json.loads(re.sub("i64", lambda _: str(number.make()), spelled))

    inputs = re.findall(r"input (\w+): (.*?);", source)
    ticks = ""
    for types.tick in range(TICKS):
        ticks += json.dumps({name: [value(item) for _ in range(3)] for name, item in inputs}) + "\n"
    return {"program.hf": source, "ticks.jsonl": ticks}


def written_programs() -> Iterator[tuple[str, dict[str, str]]]:
    for name, pipelines in OVER_NUMBERS.items():
        yield f"numbers/{name}", over_numbers(pipelines)
    for seed in range(12 * len(OVER_ANY_TYPE)):
        yield f"types/{seed}", over_any_type(seed)
    files = over_numbers('use "total.hf";\nparam scale: i64 = 3;\nedges -> total(scale) -> total_out;')
    module = "flow total(by) [edges] -> [sum] { edges -> fold::<'static>(|| 0, |s, (a, _)| s + a * by) -> sum; }\n"
    yield "modules", {**files, "total.hf": module}
