#include "tests/random/generator/builder.h"

#include <fmt/core.h>

#include <climits>

namespace hfc::random {

Case generate(uint64_t seed, const GeneratorOptions& options) {
  return Builder(seed, options).build();
}

Builder::Builder(uint64_t seed, const GeneratorOptions& options)
    : dice_(seed * 6 + static_cast<uint64_t>(options.profile)),
      data_(~seed * 1009 + options.script),
      options_(options) {
  const int ticks = options.script % 3 == 2 ? 14 : data_.between(4, 8);
  for (int tick = 0; tick < ticks; ++tick) idle_.push_back(data_.percent(15));
  case_.script.ticks.resize(ticks);
  case_.script.max_ticks = ticks + 4;
  case_.script.max_rounds = 200;
  static_percent_ = options.profile == Profile::Signed       ? 4
                    : options.profile == Profile::Relational ? 12
                    : options.profile == Profile::Rules      ? dice_.pick<int>({0, 0, 0, 10, 100})
                                                             : dice_.pick<int>({10, 40, 80});
}

Case Builder::build() && {
  const bool is_skewed = options_.profile == Profile::Skewed;
  for (int i = is_skewed ? 1 : dice_.between(1, 2); i > 0; --i) pool_.push_back(source());
  const bool has_rules = options_.profile == Profile::Rules;
  if (has_rules) pool_.push_back(datalog(pool_.back()));
  const int most = std::min(options_.max_steps, has_rules ? 2 : is_skewed ? 3 : INT_MAX);
  for (int i = has_rules ? dice_.below(most) : dice_.between(1, most); i > 0; --i) {
    const Stream in = dice_.percent(65) ? pool_.back() : pick();
    const Stream out = step(rules(), in);
    pool_.push_back(out);
  }
  const std::set<std::string> read = read_;
  for (const Stream& stream : std::vector<Stream>(pool_)) {
    const bool last = stream.name == pool_.back().name;
    if (last || !read.contains(stream.name) || dice_.percent(6)) finish(stream);
  }
  return sliced(std::move(case_));
}

std::vector<Builder::Weighted> Builder::rules() const {
  using B = Builder;
  // clang-format off
  switch (options_.profile) {
    case Profile::Core:
      return {{8, &B::stateless}, {4, &B::guard}, {2, &B::impure}, {3, &B::route}, {6, &B::unite},
              {6, &B::persist}, {5, &B::unpersist}, {6, &B::unique}, {12, &B::join}, {7, &B::negate},
              {9, &B::fold}, {8, &B::sequence}, {4, &B::defer}, {2, &B::seal}, {9, &B::cycle},
              {3, &B::counting_cycle}, {5, &B::tick_loop}, {4, &B::query}, {6, &B::join_chain}};
    case Profile::Lattice:
      return {{20, &B::merge}, {10, &B::grow}, {14, &B::morphism}, {9, &B::lattice_cycle},
              {3, &B::stateless}, {3, &B::guard}, {4, &B::unite}, {3, &B::persist}, {3, &B::unpersist},
              {2, &B::unique}, {5, &B::join}, {2, &B::negate}, {2, &B::fold}, {2, &B::defer},
              {1, &B::seal}, {1, &B::changes}, {8, &B::mixed_cycle}, {2, &B::tick_loop}};
    case Profile::Signed:
      return {{5, &B::stateless}, {6, &B::guard}, {2, &B::route}, {5, &B::unite}, {5, &B::unique},
              {12, &B::join}, {11, &B::negate}, {9, &B::fold}, {9, &B::aggregate}, {3, &B::merge},
              {14, &B::cycle}, {3, &B::counting_cycle}, {6, &B::lattice_cycle}, {3, &B::maintain},
              {2, &B::changes}, {1, &B::persist}, {1, &B::unpersist}, {2, &B::defer}, {1, &B::seal},
              {1, &B::sequence}, {1, &B::impure}, {4, &B::query}, {4, &B::mixed_cycle},
              {2, &B::tick_loop}, {6, &B::join_chain}};
    case Profile::Analytics:
      return {{20, &B::aggregate}, {8, &B::rolling}, {22, &B::window}, {6, &B::align},
              {9, &B::asof_join}, {4, &B::stateless}, {2, &B::guard}, {2, &B::persist}, {2, &B::unite},
              {2, &B::unpersist}, {3, &B::maintain}, {2, &B::join}, {1, &B::defer}};
    case Profile::Timeline:
      return {{5, &B::stateless}, {5, &B::guard}, {2, &B::route}, {5, &B::unite}, {6, &B::unique},
              {12, &B::join}, {10, &B::negate}, {8, &B::fold}, {7, &B::aggregate}, {3, &B::merge},
              {12, &B::cycle}, {2, &B::counting_cycle}, {4, &B::lattice_cycle}, {4, &B::query},
              {3, &B::mixed_cycle}, {2, &B::retime}, {6, &B::join_chain}};
    case Profile::Relational:
      return {{12, &B::wide_join}, {12, &B::band_join}, {10, &B::threshold}, {5, &B::recent},
              {6, &B::first_places}, {10, &B::restricted_cycle}, {6, &B::twice}, {5, &B::asof_join},
              {3, &B::join_chain}, {4, &B::stateless}, {2, &B::guard}, {2, &B::unite}, {2, &B::negate},
              {2, &B::aggregate}, {2, &B::persist}, {1, &B::unique}};
    case Profile::Rules:
      return {{4, &B::datalog}, {2, &B::join}, {1, &B::negate}, {1, &B::aggregate}, {1, &B::defer},
              {1, &B::persist}, {1, &B::cycle}};
    case Profile::Skewed:
      return {{10, &B::look_up}, {3, &B::look_up_two}, {3, &B::look_up_by_time}, {4, &B::busy_window},
              {4, &B::busy_deletions}, {1, &B::unique}, {1, &B::guard}};
  }
  // clang-format on
  return {};
}

Stream Builder::step(const std::vector<Weighted>& rules, const Stream& in) {
  int total = 0;
  for (const Weighted& entry : rules) total += entry.weight;
  auto chosen = rules.begin();
  for (int roll = dice_.below(total); roll >= chosen->weight; ++chosen) roll -= chosen->weight;
  return (this->*chosen->rule)(in);
}

void Builder::finish(Stream stream) {
  if (on_timeline_) {
    const Ty item = stream.type;
    on_timeline_ = false;
    stream = then(stream, "changes()", tuple({item, time_, integer()}), Order::None);
    if (dice_.percent(10)) {
      case_.outputs.push_back(stream.name);
      const Stream times = plain_input(time_);
      stream = stage("as_of()", {{"[updates]", stream.name}, {"[times]", times.name}},
                     tuple({time_, item}), Order::None);
    }
    on_timeline_ = true;
  } else if (options_.profile == Profile::Skewed && dice_.percent(50)) {
    if (dice_.percent(30)) stream = aggregate(stream);
  } else if ((options_.profile == Profile::Signed || options_.profile >= Profile::Relational) &&
             dice_.percent(65)) {
    stream = changes(stream);
  } else if (dice_.percent(55)) {
    const Rule growth = stream.type.is_lattice() ? &Builder::grow : &Builder::unpersist;
    stream =
        step({{5, &Builder::unpersist}, {2, &Builder::changes}, {2, &Builder::seal}, {4, growth}},
             stream);
  }
  case_.outputs.push_back(stream.name);
}

Stream Builder::declare(Stream stream) {
  if (on_timeline_) stream.order = Order::None;
  case_.streams[stream.name] = {stream.type.spell(), stream.order, on_timeline_};
  return stream;
}

Stream Builder::stage(std::string op, Wires inputs, Ty type, Order order) {
  const std::string name = fmt::format("s{}", case_.stages.size());
  for (const Case::Wire& wire : inputs) read_.insert(wire.stream);
  case_.stages.push_back({name, std::move(op), std::move(inputs), {name}});
  return declare({name, std::move(type), order});
}

Stream Builder::then(const Stream& in, std::string op, Ty type, Order order) {
  return stage(std::move(op), {{"", in.name}}, std::move(type), order);
}

Stream Builder::keeping(const Stream& in, std::string op) {
  return then(in, std::move(op), in.type, in.ordered() ? Order::Total : Order::None);
}

// Gives the latest stage several outputs. The first is the result, and the others may be read too.
Stream Builder::fork(const Stream& whole, const std::vector<std::pair<std::string, Ty>>& ports) {
  case_.streams.erase(whole.name);
  case_.stages.back().outputs.clear();
  std::vector<Stream> streams;
  for (const auto& [port, type] : ports) {
    streams.push_back(declare({whole.name + port, type, whole.order}));
    case_.stages.back().outputs.push_back(streams.back().name);
  }
  if (dice_.percent(70)) pool_.insert(pool_.end(), streams.begin() + 1, streams.end());
  return streams[0];
}

void Builder::feed(const Stream& stream, const Stream& into_union) {
  read_.insert(stream.name);
  for (Case::Stage& stage : case_.stages) {
    if (stage.name == into_union.name) stage.inputs.push_back({"", stream.name});
  }
}

Stream Builder::pick() {
  if (case_.inputs.size() < 3 && dice_.percent(30)) {
    const Stream fresh = source();
    pool_.insert(pool_.begin(), fresh);
    return fresh;
  }
  return dice_.pick(pool_);
}

Stream Builder::mapped(const Stream& in, const Ty& type) {
  Scope scope(dice_, in.type);
  const std::string head = scope.fill("map(|$p| ");
  return then(in, head + scope.make(type) + ")", type, in.ordered() ? Order::Total : Order::None);
}

Stream Builder::as(const Stream& in, const Ty& type) {
  return in.type == type ? in : mapped(in, type);
}

Stream Builder::keyed(const Stream& in, const Ty& key) {
  if (in.type.is_pair() && in.type.parts[0] == key && in.type.spell().size() < 32) return in;
  return mapped(in, tuple({key, dice_.percent(75) ? integer() : random_plain_type(dice_)}));
}

Stream Builder::in_order(const Stream& in) {
  return in.ordered() ? in : then(in, "sort()", in.type, Order::Total);
}

std::string Builder::closure(const Ty& item, std::string_view text) {
  return Scope(dice_, item).fill(text);
}

std::string Builder::lifetimes(int ports) {
  if (on_timeline_ || !dice_.percent(static_percent_)) return "";
  if (ports == 1 || dice_.percent(50)) return "::<'static>";
  return dice_.text({"::<'tick, 'static>", "::<'static, 'tick>"});
}

}  // namespace hfc::random
