"""The table of benchmark jobs."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Job:
    name: str
    program: str  # Under tests/bench, less ".hf".
    inputs: dict[str, str]  # For each input, a file of generate.cpp or, with a size, a kind of feed.cpp.
    options: str = ""
    size: int = 0  # For feed.cpp, at scale 1.
    scale: float = 1  # Times the scale that is asked for.
    piped: bool = False  # Whether its one input comes through stdin.
    json: bool = False  # Whether its inputs, which must be all numbers, are JSON Lines.
    state: bool = False  # Whether it checkpoints.
    baseline: str = ""  # In baselines/.
    yardstick: str = ""  # Failing that, another job's baseline, which runs in turns with it.
    against: str = ""  # The job that its figures are divided by; by default one of those.
    peers: tuple[str, ...] = ()  # Each is peers/vwap_PEER.py.
    sql: str = ""  # The same job for DuckDB, with a view for each input.
    expected: str = ""  # A file with the answer at scale 1.
    runs: int = 0  # If not 0, the most that it gets.
    check_size: int = 2000  # Failing all else, the answer is checked by the interpreter at this size.
    check_options: str = ""  # Then in place of `options`.


def twin(name: str, options: str, **inputs: str) -> Job:
    return Job(name, f"programs/{name}", inputs, options, baseline=name)


def on_two_threads(job: Job) -> Job:
    """It has no rivals, and must give the answer of the job on one."""
    name, options = f"{job.name}-2", f"{job.options} --threads 2"
    return replace(job, name=name, options=options, against="", baseline="", yardstick="", peers=(), sql="")


JOIN = twin("join", "--batch 2000", left="left", right="right")
REACH = twin("reach", "--batch 100", base="base", growth="growth")
CHURN = twin("churn", "--batch 200", base="base", churn="churn")
VWAP = replace(twin("vwap", "", trades="trades"), peers=("duckdb", "polars"))
TIMELINE = Job(
    "timeline",
    "programs/timeline",
    {"first": "timeline", "edits": "edits"},
    "--batch 100",
    yardstick="reach",
    expected="timeline-expected.csv",
)

STORE = Job("store", "wider/store", {"store": "store", "writes": "writes"}, "--batch 100", 1_000_000)
STEADY = Job("steady", "wider/view", {"edits": "steady"}, "--batch 1000", 1_000_000, check_size=110_000)
STEADY = replace(STEADY, check_options="--batch 55000")
MANY_KEYS = Job("many-keys", "wider/fanout", {"edits": "many-keys"}, "--batch 1000", 1_000_000)
WINDOW = Job(
    "window",
    "wider/window",
    {"bids": "bids"},
    size=2_000_000,
    piped=True,
    sql="SELECT count(*), sum(top) FROM (SELECT max(price) AS top FROM bids GROUP BY auction, millis // 1000)",
    check_size=25_000,
)
FRONTIER = Job("frontier", "wider/frontier", {"updates": "revisions"}, "--batch 10", 10_000, check_size=25)
LOOKUP = Job(
    "lookup",
    "wider/lookup",
    {"facts": "facts", "keys": "keys"},
    size=2_000_000,
    sql="SELECT count(*), sum(facts.value + keys.value) FROM facts JOIN keys USING (key)",
)

JOIN_SQL = """
SELECT 'matches', 'checksum' UNION ALL
SELECT count(*)::TEXT, sum(key + l.value + r.value)::TEXT FROM "left" l JOIN "right" r USING (key)"""
JOIN_ONCE = Job("join-once", JOIN.program, JOIN.inputs, sql=JOIN_SQL)
JOIN_TINY = replace(JOIN_ONCE, name="join-tiny", options="--batch 20")
# Both sides are skewed, so that one key has nearly half of the pairs.
HOT_PAIRS = replace(
    LOOKUP, name="hot-pairs", inputs={"facts": "zipf-facts", "keys": "zipf-facts"}, size=300_000, runs=2
)
LOOKUP_JSON = replace(LOOKUP, name="lookup-json", json=True, against="lookup")

CLOSURE_SQL = """
WITH RECURSIVE paths(src, dst) AS (
  SELECT src, dst FROM edges UNION SELECT paths.src, edges.dst FROM paths JOIN edges ON paths.dst = edges.src)
SELECT count(*), sum(src + dst) FROM paths"""
TRIANGLES_SQL = """
WITH links AS MATERIALIZED (SELECT DISTINCT src, dst FROM edges)
SELECT count(*), sum(x.src + y.src + z.src)
FROM links x JOIN links y ON x.dst = y.src JOIN links z ON y.dst = z.src AND z.dst = x.src"""
NEXMARK5_SQL = """
WITH hops AS (SELECT auction, millis // 2000 AS hop, count(*) AS n FROM bids GROUP BY ALL),
     windows AS (SELECT auction, hop - range AS start, sum(n) AS n FROM hops, range(5) GROUP BY ALL)
SELECT count(*), sum(most) FROM (SELECT max(n) AS most FROM windows GROUP BY start)"""
NEXMARK8_SQL = """
SELECT count(*), sum(id) FROM (
  SELECT id, millis // 10000 FROM persons INTERSECT SELECT id, millis // 10000 FROM auctions)"""

# A job comes after the one that it is measured against.
GROUPS: dict[str, list[Job]] = {
    "main": [JOIN, REACH, CHURN, VWAP, TIMELINE],
    "scaling": [
        replace(VWAP, name="vwap-pipe", piped=True, peers=()),
        replace(VWAP, name="vwap-tenth", scale=0.1, peers=()),
        STORE,
        replace(STORE, name="store-x10", scale=10, against="store"),
        STEADY,
        replace(STEADY, name="steady-x10", scale=10, against="steady"),
        MANY_KEYS,
        replace(MANY_KEYS, name="one-key", inputs={"edits": "one-key"}, against="many-keys"),
        WINDOW,
        replace(WINDOW, name="window-x10", scale=10, against="window", runs=3),
        FRONTIER,
        replace(FRONTIER, name="frontier-x10", scale=10, against="frontier"),
        replace(CHURN, name="churn-state", state=True, against="churn", runs=5),
    ],
    "wider": [
        LOOKUP,
        replace(LOOKUP, name="zipf", inputs={"facts": "zipf-facts", "keys": "keys"}, against="lookup"),
        replace(LOOKUP, name="strided", inputs={"facts": "strided-facts", "keys": "strided-keys"}, against="lookup"),
        replace(
            LOOKUP,
            name="strings",
            program="wider/lookup_strings",
            inputs={"facts": "named-facts", "keys": "named-keys"},
            against="lookup",
        ),
        LOOKUP_JSON,
        Job("closure", "wider/closure", {"edges": "clusters"}, size=80_000, sql=CLOSURE_SQL, check_size=400),
        Job("pointsto", "wider/pointsto", {"statements": "statements"}, size=300_000, check_size=600),
        Job("triangles", "wider/triangles", {"edges": "hubs"}, size=1_000_000, sql=TRIANGLES_SQL),
        Job("nexmark5", "wider/nexmark5", {"bids": "bids"}, size=10_000_000, sql=NEXMARK5_SQL, check_size=25_000),
        Job(
            "nexmark8",
            "wider/nexmark8",
            {"persons": "persons", "auctions": "auctions"},
            size=2_000_000,
            sql=NEXMARK8_SQL,
        ),
    ],
}
GROUPS["wider"] = [replace(job, runs=3) for job in GROUPS["wider"]]
THREADED = [*GROUPS["main"], JOIN_ONCE, JOIN_TINY, MANY_KEYS, WINDOW, *GROUPS["wider"], HOT_PAIRS]
GROUPS["threads"] = [JOIN_ONCE, HOT_PAIRS, *map(on_two_threads, THREADED)]
# One key has nine rows in ten; the hub has half of the edges.
HOT_KEYS = [
    replace(LOOKUP, name="hot-join", inputs={"facts": "hot-facts", "keys": "few-keys"}, size=10_000_000),
    replace(WINDOW, name="hot-window", inputs={"bids": "hot-bids"}, size=10_000_000, piped=False),
    Job("hot-asof", "wider/quoted", {"bids": "hot-bids", "quotes": "quotes"}, size=10_000_000),
    Job("hot-max", "wider/highest", {"bids": "hot-bids"}, size=10_000_000),
    Job("hot-triangles", "wider/triangles", {"edges": "one-hub"}, size=1_000_000),
]
GROUPS["skew"] = [*HOT_KEYS, *map(on_two_threads, HOT_KEYS)]
GROUPS["tenfold"] = [
    replace(job, name=f"{job.name}-x10", scale=10, against=job.name, peers=(), expected="", runs=1)
    for job in GROUPS["main"] + GROUPS["wider"]
]

JOBS = {job.name: job for group in GROUPS.values() for job in group}
