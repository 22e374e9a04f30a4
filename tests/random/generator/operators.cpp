// Steps that add one operator of the core language, of changes or of lattices.
#include <fmt/core.h>

#include "tests/random/generator/builder.h"

namespace hfc::random {
namespace {

Order kept(const Stream& in) { return in.ordered() ? Order::Total : Order::None; }

struct Fold {
  const char* arguments;
  Ty result = {};
};

// Over integers. One with a single closure is a reduce.
Fold random_fold(Dice& dice, bool ordered) {
  if (ordered && dice.percent(40)) {
    return dice.pick<Fold>({{"|| 1, |a, x| (a * 3 + x) % 101"},
                            {"|| Vec::new(), |all, x| all.push(x)", of(TypeKind::Vec)},
                            {"|a, b| (a * 3 + b) % 101"},
                            {"|_, b| b"},
                            {"|a, _| a"}});
  }
  return dice.pick<Fold>(
      {{"|| 0, |sum, x| sum + x"},
       {"|| 1, |sum, x| *sum += 2 * x"},
       {"|| 0, |n, _| n + 1"},
       {"|| 1, |best, x| best.max(x)"},
       {"|| (0, 0), |(n, sum), x| (n + 1, sum - x)", integer_pair()},
       {"|| (9, 0), |acc, x| { acc.0 = acc.0.min(x); acc.1 += x; }", integer_pair()},
       {"|| 1, |a, x| a * (x % 5 + 1) % 7"},
       {"|| false, |any, x| any || x > 2", {TypeKind::Bool}},
       {"|| Set::new(), |all, x| { all.insert(x); all }", of(TypeKind::Set)},
       {"|a, b| a + b"},
       {"|a, b| a.max(b)"},
       {"|a, b| a.min(b)"},
       {"|a, b| a ^ b"}});
}

}  // namespace

Stream Builder::stateless(Stream in) {
  const Ty type = random_plain_type(dice_);
  const int roll = dice_.below(10);
  if (roll < 3) return mapped(in, type);
  if (roll < 6)
    return keeping(
        in, "filter" + (dice_.percent(15) ? lifetimes(1) : "") + closure(in.type, "(|$p| $c)"));
  if (roll == 6) return then(as(in, of(TypeKind::Vec, type)), "flatten()", type, kept(in));
  Scope scope(dice_, in.type);
  const bool optional = roll == 7;
  const std::string head = scope.fill(optional ? "filter_map(|$p| " : "flat_map(|$p| ");
  const std::string body = scope.make(of(optional ? TypeKind::Option : TypeKind::Vec, type));
  return then(in, head + body + ")", type, kept(in));
}

// A closure that fails on some items: usually, on all that never truly reach it.
Stream Builder::guard(Stream in) {
  Scope scope(dice_, in.type);
  if (dice_.percent(12)) return keeping(in, scope.fill("filter(|$p| 10 / ($v + $v - 5) != 0)"));
  const std::string head = scope.fill(dice_.percent(50) ? "assert(|$p| " : "filter(|$p| ");
  const std::string test = "$seen.contains(" + scope.fill("$d") + ")";
  const Stream out =
      keeping(in, head + (head[0] == 'a' ? test + ")" : "1 / (" + test + " as i64) == 1)"));
  case_.stages.back().digest = scope.fill("|$p| $d");
  return out;
}

Stream Builder::impure(Stream in) {
  if (dice_.percent(50)) return keeping(in, "inspect(|x| println!(\"{:?}\", x))");
  return then(in, closure(in.type, "map(|$p| ($n, ($v + current_tick()) % 3))"), integer_pair(),
              kept(in));
}

Stream Builder::route(Stream in) {
  switch (dice_.below(3)) {
    case 0:
      return fork(then(as(in, integer_pair()), "unzip()", {}, kept(in)),
                  {{"[0]", {}}, {"[1]", {}}});
    case 1:
      return fork(keeping(in, closure(in.type, "partition(|$p| if $c { 0 } else { 1 })")),
                  {{"[0]", in.type}, {"[1]", in.type}});
    default:
      return fork(then(mapped(in, {TypeKind::Enum}), "demux()", {}, kept(in)),
                  {{"[Two]", integer_pair()}, {"[One]", {}}});
  }
}

Stream Builder::unite(Stream in) {
  const Stream other = pick();
  if (in.type != other.type && in.type.spell().size() > 10) {
    const bool lattices = options_.profile == Profile::Lattice && in.type.is_lattice();
    if (!lattices) in = as(in, integer_pair());
  }
  const Stream second = as(other, in.type);
  const std::string life = dice_.percent(15) ? lifetimes(1) : "";
  if (dice_.percent(70))
    return stage("union" + life + "()", {{"", in.name}, {"", second.name}}, in.type, {});
  return stage("chain" + life + "()", {{"[0]", in.name}, {"[1]", second.name}}, in.type,
               second.ordered() ? kept(in) : Order::None);
}

Stream Builder::persist(Stream in) { return keeping(in, "persist()"); }

Stream Builder::unpersist(Stream in) { return then(in, "unpersist()", in.type, Order::None); }

Stream Builder::unique(Stream in) { return keeping(in, "unique" + lifetimes(1) + "()"); }

Stream Builder::join(Stream in) {
  Stream other = pick();
  if (dice_.percent(40)) std::swap(in, other);
  const std::string rest = dice_.percent(35) ? "_multiset" : "";
  const std::string arguments = lifetimes(2) + "()";
  if (dice_.percent(15)) {
    const Stream left = as(in, integer());
    const Stream right = as(other, integer());
    return stage("cross_join" + rest + arguments, {{"[0]", left.name}, {"[1]", right.name}},
                 integer_pair(), Order::None);
  }
  const Ty key = random_key_type(dice_);
  const Stream left = keyed(in, key);
  const Stream right = keyed(other, key);
  return stage("join" + rest + arguments, {{"[0]", left.name}, {"[1]", right.name}},
               tuple({key, tuple({left.type.parts[1], right.type.parts[1]})}), Order::None);
}

// Three relations joined on their columns as they are: a path, a star or a triangle.
Stream Builder::query(Stream in) {
  const auto join_with_another = [&](const Stream& left, const char* rekey) {
    Stream right = as(pick(), integer_pair());
    if (rekey != nullptr)
      right = then(right, rekey, tuple({integer_pair(), tuple({})}), Order::None);
    const std::string op = dice_.text({"join", "join", "join_multiset"});
    return stage(op + lifetimes(2) + "()", {{"[0]", left.name}, {"[1]", right.name}},
                 tuple({left.type.parts[0], tuple({left.type.parts[1], right.type.parts[1]})}),
                 Order::None);
  };
  const Stream two = join_with_another(as(in, integer_pair()), nullptr);
  if (dice_.percent(50)) {
    const Stream open = then(two, "map(|(a, (b, c))| ((b, c), a))",
                             tuple({integer_pair(), integer()}), Order::None);
    return join_with_another(open,
                             dice_.percent(50) ? "map(|e| (e, ()))" : "map(|(b, c)| ((c, b), ()))");
  }
  if (dice_.percent(30)) return join_with_another(two, nullptr);
  return join_with_another(keeping(two, dice_.text({"map(|(a, (b, c))| (c, (a, b)))",
                                                    "map(|(a, (b, _))| (b, (a, a)))"})),
                           nullptr);
}

// Joins of pairs, one after another, keyed by one earlier field or two: paths, stars and loops.
Stream Builder::join_chain(Stream in) {
  const Stream first = as(in, integer_pair());
  Stream rows = first;
  std::string pattern = "(v0, v1)", fields = "v0, v1";
  std::vector<Ty> types(2);
  const auto field = [&] { return fmt::format("v{}", dice_.below(types.size())); };
  const auto compare = [&] {
    const std::string left = field(), right = field();
    const std::string test = dice_.text({"==", "==", "<=", "!=", "+ 1 >"});
    rows = keeping(rows, fmt::format("filter(|{}| {} {} {})", pattern, left, test, right));
  };
  const std::string op = dice_.text({"join", "join", "join_multiset"}), life = lifetimes(2);
  for (int left = dice_.between(2, dice_.percent(80) ? 4 : 5); left > 0; --left) {
    const bool closes = types.size() > 2 && dice_.percent(50);
    Stream other = dice_.percent(50) ? first : as(pick(), integer_pair());
    std::string key = field();
    if (closes) {
      key = fmt::format("({}, v{})", key, types.size() - 1);
      other = then(other, "map(|pair| (pair, ()))", tuple({integer_pair(), tuple({})}), {});
    }
    if (closes && dice_.percent(25)) types.resize(2), fields = "v0, v1";
    const Ty key_type = other.type.parts[0];
    rows = then(rows, fmt::format("map(|{}| ({}, ({})))", pattern, key, fields),
                tuple({key_type, tuple(types)}), Order::None);
    const std::string added = closes ? "_" : fmt::format("v{}", types.size());
    std::vector<std::string> parts = {"(" + fields + ")", added};
    std::vector<Stream> sides = {rows, other};
    if (dice_.percent(30)) std::swap(parts[0], parts[1]), std::swap(sides[0], sides[1]);
    rows = stage(op + (dice_.percent(70) ? life : lifetimes(2)) + "()",
                 {{"[0]", sides[0].name}, {"[1]", sides[1].name}},
                 tuple({key_type, tuple({sides[0].type.parts[1], sides[1].type.parts[1]})}), {});
    pattern = fmt::format("(_, ({}, {}))", parts[0], parts[1]);
    if (!closes) types.emplace_back(), fields += ", " + added;
    if (dice_.percent(30)) compare();
    if (dice_.percent(10)) rows = guard(rows);
  }
  const std::string kept_field = field();
  return then(rows, fmt::format("map(|{}| ({}, v{}))", pattern, kept_field, types.size() - 1),
              integer_pair(), Order::None);
}

Stream Builder::negate(Stream in) {
  Stream other = pick();
  if (dice_.percent(35)) std::swap(in, other);
  const bool by_key = dice_.percent(50);
  const Ty type = by_key ? random_key_type(dice_) : random_plain_type(dice_);
  const Stream pos = by_key ? keyed(in, type) : as(in, type);
  // Little would be left of a stream negated by itself, or by most keys.
  if (by_key || other.name == in.name)
    other = keeping(other, closure(other.type, "filter(|$p| $v == $k)"));
  const Stream neg = as(other, type);
  return stage((by_key ? "anti_join" : "difference") + lifetimes(2) + "()",
               {{"[pos]", pos.name}, {"[neg]", neg.name}}, pos.type, kept(pos));
}

Stream Builder::fold(Stream in) {
  const Fold chosen = random_fold(dice_, in.ordered());
  const std::string op = std::string_view(chosen.arguments).starts_with("||") ? "fold" : "reduce";
  const std::string arguments = fmt::format("{}({})", lifetimes(1), chosen.arguments);
  if (dice_.percent(35))
    return then(as(in, integer()), op + arguments, chosen.result, Order::Total);
  const Ty key = random_key_type(dice_);
  return then(as(in, tuple({key, integer()})), op + "_keyed" + arguments,
              tuple({key, chosen.result}), Order::None);
}

// The operators that make an order, or depend on one.
Stream Builder::sequence(Stream in) {
  const std::string life = lifetimes(1);
  const std::string scan = life + "(|| 0, |acc, x| { *acc = (*acc * 2 + x) % 7; *acc })";
  switch (dice_.below(6)) {
    case 0:
      return then(in, "sort" + life + "()", in.type, Order::Total);
    case 1:
      return keeping(in,
                     "sort_by_key" + life +
                         closure(in.type, dice_.text({"(|$p| $n)", "(|$p| (Reverse($n), $v))"})));
    case 2:
      return then(in_order(as(in, integer())), "enumerate" + life + "()", integer_pair(),
                  Order::Total);
    case 3:
      return keeping(in_order(as(in, integer())), "scan" + scan);
    case 4:
      return keeping(in_order(as(in, integer_pair())), "scan_keyed" + scan);
    default:
      const Stream left = in_order(as(in, integer()));
      const Stream right = in_order(as(pick(), integer()));
      return stage("zip" + lifetimes(2) + "()", {{"[0]", left.name}, {"[1]", right.name}},
                   integer_pair(), Order::Total);
  }
}

Stream Builder::defer(Stream in) {
  return keeping(in, dice_.text({"defer_tick()", "defer_tick_lazy()"}));
}

Stream Builder::seal(Stream in) { return keeping(in, "seal" + lifetimes(1) + "()"); }

Stream Builder::changes(Stream in) {
  return then(in, "changes()", tuple({in.type, integer()}), Order::NegativesFirst);
}

// The operators that turn a stream of events into a table that can shrink.
Stream Builder::maintain(Stream in) {
  switch (dice_.below(3)) {
    case 0: {
      const bool are_changes = in.order == Order::NegativesFirst;
      const Stream edits =
          are_changes ? in
                      : then(in, closure(in.type, "map(|$p| (($n, $n), if $c { 1 } else { -1 }))"),
                             tuple({integer_pair(), integer()}), Order::None);
      return then(edits, "integrate()", edits.type.parts[0], Order::None);
    }
    case 1:
      return then(in_order(as(in, tuple({integer(), of(TypeKind::Option)}))), "upsert()",
                  integer_pair(), Order::None);
    default:
      const Stream clock = input(integer(), [&](size_t tick) {
        const interp::Value time = interp::Value::integer(int64_t(tick) - data_.below(3));
        return interp::Items(burst(tick) == 0 ? 0 : 1, time);
      });
      return stage(closure(in.type, "persist_until(|$p| $v + $k)"),
                   {{"[items]", in.name}, {"[clock]", clock.name}}, in.type, Order::None);
  }
}

Stream Builder::merge(Stream in) {
  const bool by_key = in.type.is_pair() && in.type.parts[1].is_lattice() && !in.type.is_lattice();
  if (!in.type.is_lattice() && !by_key) {
    const Ty lattice = random_lattice_type(dice_);
    return merge(mapped(in, dice_.percent(60) ? tuple({integer(), lattice}) : lattice));
  }
  const bool remembers = options_.profile == Profile::Lattice && dice_.percent(50);
  const std::string arguments = (remembers ? "::<'static>" : lifetimes(1)) + "()";
  return then(in, (by_key ? "lattice_merge_keyed" : "lattice_merge") + arguments, in.type,
              by_key ? Order::None : Order::Total);
}

Stream Builder::grow(Stream in) {
  if (in.type.is_pair() && in.type.parts[1].is_lattice() && in.type.parts[0] == integer()) {
    in = then(in, "map(|(k, l)| MapUnion::of(k, l))", {TypeKind::MapUnion, in.type.parts},
              Order::None);
  }
  if (!in.type.is_lattice()) in = mapped(in, random_lattice_type(dice_));
  if (dice_.percent(30)) in = merge(in);
  return then(in, dice_.text({"delta()", "delta()", "atoms()", "delta_to_atoms()"}), in.type,
              Order::None);
}

// What growth may pass through, and the thresholds that stop it.
Stream Builder::morphism(Stream in) {
  const auto is_keyed = [](const Ty& type) {
    return type.is_pair() && type.parts[0] == integer() && type.parts[1].is_lattice();
  };
  if (!is_keyed(in.type)) in = merge(mapped(in, tuple({integer(), random_lattice_type(dice_)})));
  const Stream out = lattice_step(in, in);
  return dice_.percent(50) ? merge(out) : out;
}

}  // namespace hfc::random
