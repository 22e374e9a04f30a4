// Steps that add a cycle. Each has a reason to settle: every way round it passes a set over a
// finite domain, a count that falls, or a lattice of finite height.
#include "tests/random/generator/builder.h"

namespace hfc::random {

Stream Builder::open_union(const Stream& seed) {
  return stage("union()", {{"", seed.name}}, seed.type, Order::None);
}

// One hop along a relation from outside the cycle.
Stream Builder::follow_edges(const Stream& from, const Ty& type) {
  const Stream edges = as(pick(), integer_pair());
  const Stream nodes = from.type == integer() ? then(from, "map(|n| (n, ()))",
                                                     tuple({integer(), tuple({})}), Order::None)
                                              : as(from, integer_pair());
  const Stream pairs =
      stage("join" + lifetimes(2) + "()", {{"[0]", nodes.name}, {"[1]", edges.name}},
            tuple({integer(), tuple({nodes.type.parts[1], integer()})}), Order::None);
  if (type == integer()) return then(pairs, "map(|(_, (_, to))| to)", type, Order::None);
  if (nodes.type != type) return mapped(pairs, type);
  return then(pairs, "map(|(_, (from, to))| (to, from))", type, Order::None);
}

Stream Builder::cycle_step(const Stream& in, const std::vector<Stream>& members) {
  const int roll = dice_.below(100);
  if (roll < 10) return roll < 7 ? query(in) : join_chain(in);
  if (roll < 30) return follow_edges(in, dice_.percent(50) ? integer() : integer_pair());
  if (roll < 50) {
    const Stream left = mapped(in, integer_pair());
    const Stream right = as(dice_.percent(65) ? dice_.pick(members) : pick(), integer_pair());
    const std::string op = dice_.text({"join", "join", "join_multiset"});
    return stage(op + lifetimes(2) + "()", {{"[0]", left.name}, {"[1]", right.name}},
                 tuple({integer(), integer_pair()}), Order::None);
  }
  if (roll < 62) {
    const Stream pos = as(in, integer_pair());
    const Stream outside = pick();
    const bool by_key = dice_.percent(40);
    const Stream neg = mapped(outside, by_key ? integer() : integer_pair());
    return stage((by_key ? "anti_join" : "difference") + lifetimes(2) + "()",
                 {{"[pos]", pos.name}, {"[neg]", neg.name}}, pos.type, Order::None);
  }
  if (roll < 66) return stateless(in);
  if (roll < 69) {
    const Stream left = as(in, integer());
    const Stream right = as(dice_.percent(50) ? dice_.pick(members) : pick(), integer());
    return stage("cross_join" + lifetimes(2) + "()", {{"[0]", left.name}, {"[1]", right.name}},
                 integer_pair(), Order::None);
  }
  if (roll < 73) {
    const Stream inside = as(in, integer_pair());
    const Stream outside = as(pick(), integer_pair());
    return stage(dice_.text({"union()", "chain()"}), {{"[0]", outside.name}, {"[1]", inside.name}},
                 integer_pair(), Order::None);
  }
  if (roll < 82) return guard(in);
  if (roll < 92 || on_timeline_) return unique(in);
  if (roll < 94) return keeping(in, "inspect(|x| println!(\"{:?}\", x))");
  return persist(in);
}

Stream Builder::cycle(Stream seed) {
  const Ty type = dice_.percent(50) ? integer() : integer_pair();
  if (dice_.percent(50)) seed = keeping(seed, closure(seed.type, "filter(|$p| $v == $k)"));
  std::vector<Stream> unions = {open_union(as(seed, type))};
  // With no unique(), it is the first join whose sides are sets.
  std::vector<Stream> members = {dice_.percent(85) ? unique(unions[0])
                                                   : follow_edges(unions[0], type)};
  const Stream head = members[0];

  for (int paths = dice_.percent(70) ? 1 : 2; paths > 0; --paths) {
    Stream at = dice_.pick(members);
    if (at.name == head.name && dice_.percent(60)) members.push_back(at = follow_edges(at, type));
    for (int steps = dice_.below(3); steps > 0 || at.name == head.name; --steps) {
      members.push_back(at = cycle_step(at, members));
    }
    if (dice_.percent(20)) {  // A second relation, defined with the first.
      unions.push_back(open_union(as(at, type)));
      members.push_back(at = unique(unions.back()));
      const Stream again = as(cycle_step(at, members), type);
      feed(again, unions.back());
    }
    feed(as(at, type), unions[0]);
  }
  if (dice_.percent(25)) pool_.push_back(dice_.percent(30) ? unions[0] : dice_.pick(members));
  return head;
}

// No set stops this one: each item comes once per way of deriving it, and carries its own fuel.
Stream Builder::counting_cycle(Stream seed) {
  const Stream all = open_union(
      then(seed, closure(seed.type, "map(|$p| ($n, $v % 3))"), integer_pair(), Order::None));
  Stream at = keeping(all, "filter(|(_, fuel)| fuel > 0)");
  if (dice_.percent(40)) {
    at = keeping(at, "map(|(n, fuel)| ((n + 1) % 4, fuel - 1))");
  } else {
    const Stream edges = as(pick(), integer_pair());
    const std::string op = dice_.text({"join", "join_multiset"});
    at = stage(op + lifetimes(2) + "()", {{"[0]", at.name}, {"[1]", edges.name}},
               tuple({integer(), integer_pair()}), Order::None);
    at = then(at, "map(|(_, (fuel, to))| (to, fuel - 1))", integer_pair(), Order::None);
  }
  if (dice_.percent(25)) at = guard(at);
  feed(at, all);
  return all;
}

// A monotone step from (key, lattice) to the same type. It may also read `head`.
Stream Builder::lattice_step(const Stream& in, const Stream& head) {
  const Ty& lattice = in.type.parts[1];
  const auto via = [&](const Stream& other, const std::string& map) {
    const std::string op = dice_.text({"join", "join", "join_multiset"});
    const Stream pairs =
        stage(op + lifetimes(2) + "()", {{"[0]", in.name}, {"[1]", other.name}},
              tuple({integer(), tuple({lattice, other.type.parts[1]})}), Order::None);
    return then(pairs, map, in.type, Order::None);
  };
  if (dice_.percent(18)) {
    const int roll = dice_.below(on_timeline_ ? 4 : 6);
    if (roll == 0) return unique(in);
    if (roll == 1) return keeping(in, "lattice_merge_keyed" + lifetimes(1) + "()");
    if (roll == 4) return persist(in);
    if (roll == 5) return keeping(in, "inspect(|x| println!(\"{:?}\", x))");
    const Stream outside = mapped(pick(), integer());
    return stage("anti_join" + lifetimes(2) + "()", {{"[pos]", in.name}, {"[neg]", outside.name}},
                 in.type, Order::None);
  }
  const int roll = dice_.below(100);
  if (roll < 45) {
    const bool lengthens = lattice.kind == TypeKind::Min && dice_.percent(80);
    return via(as(pick(), integer_pair()),
               lengthens ? "map(|(from, (l, to))| (to, l + (from + to).abs() % 3))"
                         : "map(|(_, (l, to))| (to, l))");
  }
  if (roll < 55) {
    return via(keeping(head, "map(|(k, l)| ((k + 1) % 4, l))"),
               "map(|(k, (a, b))| (k, a.merge(b)))");
  }
  if (roll < 68)
    return keeping(in, dice_.text({"map(|(k, l)| ((k + 1) % 4, l))", "map(|(k, l)| (k / 2, l))"}));
  Scope key(dice_, integer());
  if (roll < 78) return keeping(in, "map(|(a, l)| (a, l.merge(" + key.make(lattice) + ")))");
  std::string test = key.fill("$c");
  if (lattice.kind == TypeKind::Max) test = "l.at_least(2)";
  if (lattice.kind == TypeKind::Min) test = "l.at_most(2)";
  if (lattice.kind == TypeKind::SetUnion)
    test = dice_.text({"l.contains(1)", "l.size().at_least(2)"});
  const Stream passed = keeping(in, "filter(|(a, l)| " + test + ")");
  if (dice_.percent(50)) return passed;
  return keeping(passed, "map(|(a, _)| ((a + 1) % 4, " + key.make(lattice) + "))");
}

Stream Builder::lattice_cycle(Stream seed) {
  const Ty lattice = dice_.percent(35) ? of(TypeKind::Min) : random_lattice_type(dice_);
  const Stream all = open_union(mapped(seed, tuple({integer(), lattice})));
  const Stream head = keeping(all, "lattice_merge_keyed" + lifetimes(1) + "()");
  Stream at;
  for (int paths = dice_.percent(80) ? 1 : 2; paths > 0; --paths) {
    at = head;
    for (int steps = dice_.between(1, 2); steps > 0; --steps) at = lattice_step(at, head);
    feed(at, all);
  }
  if (dice_.percent(12)) pool_.push_back(at);
  return head;
}

// A set and a lattice that feed each other: members vote, and a threshold admits more members.
Stream Builder::mixed_cycle(Stream seed) {
  const Stream all = open_union(as(seed, integer()));
  const Stream members = dice_.percent(80) ? unique(all) : all;
  const Stream votes =
      follow_edges(then(members, "map(|n| (n, n))", integer_pair(), Order::None), integer_pair());
  const bool counts = dice_.percent(60);
  const Ty lattice = of(counts ? TypeKind::SetUnion : TypeKind::Max);
  const std::string vote = counts ? "SetUnion::of(from)" : "Max::new(from)";
  const std::string enough = counts ? "l.size().at_least(2)" : "l.at_least(2)";
  Stream tally;
  if (dice_.percent(65)) {
    tally = then(votes, "map(|(to, from)| (to, " + vote + "))", tuple({integer(), lattice}),
                 Order::None);
    tally = keeping(tally, "lattice_merge_keyed" + lifetimes(1) + "()");
    feed(then(tally, "filter_map(|(k, l)| if " + enough + " { Some(k) } else { None })", integer(),
              Order::None),
         all);
  } else {
    tally = then(votes, "map(|(_, from)| " + vote + ")", lattice, Order::None);
    tally = keeping(tally, "lattice_merge" + lifetimes(1) + "()");
    feed(then(keeping(tally, "filter(|l| " + enough + ")"), closure(integer(), "map(|_| $k)"),
              integer(), Order::None),
         all);
  }
  if (dice_.percent(30)) pool_.push_back(all);
  return dice_.percent(50) ? members : tally;
}

// State carried from tick to tick, through operators that no cycle within a tick may pass.
Stream Builder::tick_loop(Stream seed) {
  const Stream all = open_union(as(seed, integer_pair()));
  Stream at = dice_.percent(70) ? unique(all) : all;
  for (int steps = dice_.between(1, 2); steps > 0; --steps) {
    at = step({{3, &Builder::stateless},
               {3, &Builder::negate},
               {2, &Builder::fold},
               {2, &Builder::join},
               {1, &Builder::unpersist},
               {1, &Builder::persist},
               {1, &Builder::cycle},
               {1, &Builder::merge},
               {1, &Builder::sequence},
               {1, &Builder::maintain}},
              at);
  }
  feed(defer(as(at, integer_pair())), all);
  return dice_.percent(50) ? all : at;
}

}  // namespace hfc::random
