// Delta debugging: leaves out ever shorter runs of events, and then single arrivals.
#include <algorithm>

#include "compiler/simulate/nodes/explore.h"

namespace hfc::simulation {
namespace {

class StoryShrinker {
 public:
  StoryShrinker(const Setting& setting, Played found)
      : setting_(setting),
        best_(std::move(found)),
        wanted_(best_.violation.value_or(Violation{})) {}

  Played run() && {
    for (size_t before = SIZE_MAX; weight() < before && ticks_left_ > 0;) {
      before = weight();
      for (size_t length = std::max<size_t>(chosen() / 2, 1); length > 0; length /= 2)
        leave_out_runs(length);
      leave_out_arrivals();
      leave_out_pairs();
    }
    return std::move(best_);
  }

 private:
  size_t first() const { return setting_.names.size(); }
  // What follows a Calm is not ours to choose, unless the Calm goes too.
  size_t chosen() const {
    return std::ranges::find(best_.story, Event::Kind::Calm, &Event::kind) - best_.story.begin();
  }
  size_t weight() const {
    size_t sum = 0;
    for (size_t i = 0; i < chosen(); ++i) sum += 1 + best_.story[i].arrivals.size();
    return sum;
  }

  static size_t inputs_in(const Story& story) {
    size_t count = 0;
    for (const Event& event : story)
      count += std::ranges::count(event.arrivals, Received::kOutside, &Received::from);
    return count;
  }

  bool attempt(const Story& story) {
    if (ticks_left_ <= 0) return false;
    World world(setting_);
    Played played = replay(world, story);
    ticks_left_ -= static_cast<int64_t>(played.ticks);
    if (!played.violation || played.violation->kind != wanted_.kind) return false;
    // With nothing asked, it would be no wonder that nothing comes.
    if (wanted_.is_of_eventually && inputs_in(played.story) != inputs_in(best_.story)) return false;
    best_ = std::move(played);
    return true;
  }

  Story without(size_t start, size_t length) const {
    Story story = best_.story;
    story.erase(story.begin() + static_cast<ptrdiff_t>(start),
                story.begin() + static_cast<ptrdiff_t>(start + length));
    return story;
  }

  void leave_out_runs(size_t length) {
    if (!wanted_.is_of_eventually && chosen() < best_.story.size()) attempt(without(chosen(), 1));
    for (size_t end = chosen(); end >= first() + length; end = std::min(end - length, chosen()))
      attempt(without(end - length, length));
  }

  void leave_out_arrivals() {
    for (size_t at = 0; at < chosen(); ++at) {
      for (size_t i = best_.story[at].arrivals.size(); i-- > 0;) {
        if (at >= chosen() || i >= best_.story[at].arrivals.size()) continue;
        Story story = best_.story;
        story[at].arrivals.erase(story[at].arrivals.begin() + static_cast<ptrdiff_t>(i));
        attempt(story);
      }
    }
  }

  // Such as a crash and its restart.
  void leave_out_pairs() {
    constexpr size_t kLongest = 60;
    for (size_t late = chosen(); chosen() <= kLongest && late-- > first();) {
      for (size_t early = first(); early < late && late < chosen(); ++early) {
        Story story = without(late, 1);
        story.erase(story.begin() + static_cast<ptrdiff_t>(early));
        if (attempt(story)) break;
      }
    }
  }

  const Setting& setting_;
  Played best_;
  const Violation wanted_;
  int64_t ticks_left_ = setting_.is_compiled ? 2'000'000 : 50'000;
};

}  // namespace

Played shrink(const Setting& setting, Played found) {
  return StoryShrinker(setting, std::move(found)).run();
}

}  // namespace hfc::simulation
