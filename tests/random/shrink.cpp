#include "tests/random/shrink.h"

#include <algorithm>
#include <set>
#include <utility>

namespace hfc::random {
namespace {

// Each round builds its candidates together, so trying a few more costs little.
constexpr size_t kCandidatesPerRound = 24;

size_t weight_of(const Case& test) { return source_of(test).size(); }

// Reads `to` wherever `from` was read.
Case bypassed(Case test, const std::string& from, const std::string& to) {
  std::replace(test.outputs.begin(), test.outputs.end(), from, to);
  for (Case::Stage& stage : test.stages) {
    for (Case::Wire& wire : stage.inputs) {
      if (wire.stream == from) wire.stream = to;
    }
  }
  return test;
}

bool can_stand_for(const Case::Stream& substitute, const Case::Stream& original) {
  return substitute.type == original.type && substitute.on_timeline == original.on_timeline &&
         (original.order == Order::None || substitute.order == original.order);
}

// Looks at one stream only, as it is or through what makes its changes visible.
void add_cuts(const Case& test, const std::string& name, std::vector<Case>& candidates) {
  const Case::Stream& stream = test.streams.at(name);
  Case cut = test;
  cut.outputs = {name};
  if (!stream.on_timeline) candidates.push_back(cut);
  const std::string changes = "c" + std::to_string(test.streams.size());
  cut.stages.push_back({changes, "changes()", {{"", name}}, {changes}});
  cut.streams[changes] = {changes};
  cut.outputs = {changes};
  candidates.push_back(cut);
}

// Lightest first.
std::vector<Case> simpler_programs(const Case& test) {
  std::vector<Case> candidates;
  for (size_t i = 0; i < test.stages.size(); ++i) {
    const Case::Stage& stage = test.stages[i];
    for (const std::string& name : stage.outputs) {
      add_cuts(test, name, candidates);
      const auto offer = [&](const std::string& other) {
        if (!can_stand_for(test.streams.at(other), test.streams.at(name))) return;
        candidates.push_back(bypassed(test, name, other));
      };
      for (const Case::Wire& wire : stage.inputs) offer(wire.stream);
      for (size_t j = 0; j < i; ++j) {
        const std::string& op = test.stages[j].op;
        if (op == "integrate()" || op == "timeline()") offer(test.stages[j].name);
      }
      for (const Case::Input& input : test.inputs) offer(input.stream);
    }
    for (const char* lifetimes : {"::<'static>", "::<'tick, 'static>", "::<'static, 'tick>"}) {
      candidates.push_back(test);
      replace_all(candidates.back().stages[i].op, lifetimes, "");
    }
  }
  for (Case& candidate : candidates) candidate = sliced(std::move(candidate));
  std::erase_if(candidates, [&](const Case& c) { return weight_of(c) >= weight_of(test); });
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Case& a, const Case& b) { return weight_of(a) < weight_of(b); });
  return candidates;
}

Case shrink_program(Case test, Fault fault, const TrialOptions& options) {
  std::set<std::string> tried;
  while (true) {
    std::vector<Case> batch;
    for (Case& candidate : simpler_programs(test)) {
      if (batch.size() == kCandidatesPerRound) break;
      if (tried.insert(source_of(candidate)).second) batch.push_back(std::move(candidate));
    }
    if (batch.empty()) return test;
    const Trial trial(std::move(batch), options);
    for (size_t i = 0; i < trial.size(); ++i) {
      if (trial.judge(i).fault != fault) continue;
      test = trial.subject(i).test;
      break;
    }
  }
}

// Drops ticks and items for as long as the one compiled program still goes wrong.
Subject shrink_script(const Trial& trial, Fault fault) {
  Subject best = trial.subject(0);
  const auto try_script = [&](const auto& edit) {
    Subject next = best;
    edit(next.test.script.ticks);
    rerun(next);
    const bool fails = trial.judge(0, next).fault == fault;
    if (fails) best = std::move(next);
    return fails;
  };
  const std::vector<interp::Tick>& ticks = best.test.script.ticks;
  for (bool shrank = true; std::exchange(shrank, false);) {
    for (ptrdiff_t t = std::ssize(ticks) - 1; t >= 0; --t) {
      if (ticks.size() > 1 && try_script([&](auto& all) { all.erase(all.begin() + t); })) {
        shrank = true;
        continue;
      }
      for (size_t input = 0; input < ticks[t].size(); ++input) {
        for (ptrdiff_t i = std::ssize(ticks[t][input]) - 1; i >= 0; --i) {
          shrank |= try_script([&](auto& all) { all[t][input].erase(all[t][input].begin() + i); });
        }
      }
    }
  }
  return best;
}

}  // namespace

std::string shrink(Case test, Fault fault, TrialOptions options) {
  if (fault == Fault::Rejected) {
    const Subject subject = interpret_case(std::move(test));
    return as_test_case(subject, subject.rejection);
  }
  if (fault == Fault::Compiler) options.workshop = nullptr;
  const Trial trial({shrink_program(std::move(test), fault, options)}, options);
  const Subject subject = shrink_script(trial, fault);
  return as_test_case(subject, trial.judge(0, subject).text);
}

}  // namespace hfc::random
