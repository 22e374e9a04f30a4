#include "compiler/simulate/nodes/story_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compiler/simulate/nodes/world.h"
#include "hf/formats/json/json_parser.h"
#include "hf/formats/text/unicode.h"
#include "hf/io/json.h"
#include "hf/values/text.h"

namespace hfc::simulation {
namespace {

constexpr std::array<std::string_view, 4> kEventNames = {"tick", "crash", "restart", "calm"};

const hf::Shape& shape_of(const Setting& setting, const Received& arrival) {
  const hf::Definition::Stream& input = setting.node.inputs[arrival.input];
  return input.is_network ? input.shape.parts[1] : input.shape;
}

std::string json_text(std::string_view text) {
  std::string json;
  hf::io::append_json_string(json, text);
  return json;
}

class Diagram {
 public:
  explicit Diagram(const Setting& setting) : setting_(setting), world_(setting) {
    world_.on_output = [this](size_t output, std::string_view item) {
      const hf::Definition::Stream& stream = setting_.node.outputs[output];
      written_.push_back(fmt::format("writes {} {}", stream.name, hf::to_json(stream.shape, item)));
    };
    std::string names;
    for (const std::string& name : setting.names) names += fmt::format("{:<{}}", name, kLane);
    text_ = fmt::format("{:>10}  {}\n", "time", hf::io::trim(names));
  }

  std::string draw(const Story& story) && {
    constexpr size_t kMostAfterCalm = 12;
    const size_t calm = std::ranges::find(story, Event::Kind::Calm, &Event::kind) - story.begin();
    const size_t shown = std::min(story.size(), calm + kMostAfterCalm);
    for (size_t i = 0; i < shown; ++i) add(story[i], i < setting_.names.size());
    if (shown < story.size())
      text_ += fmt::format("{:>10}  and {} more ticks without faults\n", "", story.size() - shown);
    return std::move(text_);
  }

 private:
  static constexpr size_t kLane = 8, kMostWritten = 3, kLongestLabel = 200;

  void add(Event event, bool is_first) {
    using enum Event::Kind;
    time_ = fmt::format("{:.1f}ms", static_cast<double>(event.time) / 1e6);
    const size_t node = event.node;
    if (event.kind == Crash) row(node, node, 'X', "crashes");
    if (event.kind == Restart) row(node, node, 'o', "restarts");
    if (event.kind == Calm) row(0, world_.size() - 1, '=', "the faults stop, and the inputs end");
    const bool is_timer = !is_first && world_.due(node).value_or(INT64_MAX) <= event.time;
    if (event.kind == Tick && !is_first && (is_timer || event.arrivals.empty()))
      row(node, node, '*', is_timer ? "wakes" : "ticks");
    for (const Received& arrival : event.arrivals) {
      const std::string item = hf::to_json(shape_of(setting_, arrival), arrival.bytes);
      if (arrival.from == Received::kOutside) {
        row(node, node, '+',
            fmt::format("reads {} {}", setting_.node.inputs[arrival.input].name, item));
      } else {
        row(arrival.from, node, arrival.from == node ? '@' : '-', item);
      }
    }
    world_.apply(event);
    if (written_.size() > kMostWritten)
      written_[kMostWritten - 1] =
          fmt::format("writes {} more", written_.size() - kMostWritten + 1);
    for (size_t i = 0; i < std::min(written_.size(), kMostWritten); ++i)
      row(node, node, '>', written_[i]);
    written_.clear();
  }

  void row(size_t from, size_t to, char mark, const std::string& label) {
    std::string lanes(kLane * (world_.size() - 1) + 1, ' ');
    for (size_t node = 0; node < world_.size(); ++node)
      lanes[node * kLane] = world_.is_up(node) ? '|' : ' ';
    const size_t left = std::min(from, to) * kLane, right = std::max(from, to) * kLane;
    if (mark == '-') {
      lanes.replace(left + 1, right - left - 1, right - left - 1, '-');
      lanes[to > from ? right - 1 : left + 1] = to > from ? '>' : '<';
    } else {
      lanes.replace(left, right - left + 1, right - left + 1, mark);
    }
    const std::string shown =
        label.size() > kLongestLabel ? label.substr(0, kLongestLabel) + "..." : label;
    text_ +=
        fmt::format("{:>10}  {}   {}\n", std::exchange(time_, ""), lanes, hf::io::printable(shown));
  }

  const Setting& setting_;
  World world_;
  std::vector<std::string> written_;
  std::string text_, time_;
};

// Calls `member(key, parser)` for those of the object on one line.
template <class Member>
void read_line(const std::string& path, size_t number, std::string_view line,
               const Member& member) try {
  hf::io::Conventions conventions;
  hf::io::JsonParser parser(line, conventions);
  parser.object([&](std::string_view key) { member(std::string(key), parser); });
  parser.finish();
} catch (const hf::io::JsonError& error) {
  throw hf::Error(
      fmt::format("{}:{}: this is no story of this program: {}", path, number, error.what()));
}

uint64_t read_number(hf::io::JsonParser& parser, uint64_t most) {
  const uint64_t number = hf::text::parse_unsigned(parser.skip()).value_or(UINT64_MAX);
  if (number > most) parser.fail(fmt::format("expected a whole number up to {}", most));
  return number;
}

template <class List, class Name = std::identity>
uint32_t read_choice(hf::io::JsonParser& parser, const List& list, Name name = {}) {
  const std::string word(parser.string());
  const auto found = std::ranges::find(list, word, name);
  if (found == list.end()) parser.fail("there is no " + hf::io::excerpt(word));
  return found - list.begin();
}

Received read_arrival(const Setting& setting, hf::io::JsonParser& parser) {
  Received arrival;
  size_t seen = 0;
  parser.array([&] {
    if (seen == 0)
      arrival.input = read_choice(parser, setting.node.inputs, &hf::Definition::Stream::name);
    const bool is_message = setting.node.inputs[arrival.input].is_network;
    if (seen == 1) parser.value(shape_of(setting, arrival), arrival.bytes);
    if (seen == 2 && is_message) arrival.from = read_choice(parser, setting.names);
    if (++seen > (is_message ? 3 : 2)) parser.fail("expected the end of the arrival");
  });
  if (seen < 2 || setting.node.inputs[arrival.input].is_network != (seen == 3))
    parser.fail("expected an input, an item and any sender");
  return arrival;
}

}  // namespace

std::string draw_story(const Setting& setting, const Story& story) {
  return Diagram(setting).draw(story);
}

std::string story_file(const StoryHeading& heading, const Setting& setting, const Story& story) {
  std::vector<std::string> list;
  for (const std::string& param : heading.params) list.push_back(json_text(param));
  std::string text =
      fmt::format("{{\"peers\":{},\"faults\":{},\"params\":[{}],\"compiled\":{}}}\n", heading.peers,
                  json_text(heading.faults), fmt::join(list, ","), heading.is_compiled);
  for (const Event& event : story) {
    list.clear();
    for (const Received& arrival : event.arrivals) {
      list.push_back(fmt::format(
          "[{},{}{}]", json_text(setting.node.inputs[arrival.input].name),
          hf::to_json(shape_of(setting, arrival), arrival.bytes),
          arrival.from == Received::kOutside ? "" : "," + json_text(setting.names[arrival.from])));
    }
    text += fmt::format(
        "{{\"event\":\"{}\",\"node\":{},\"time\":{},\"seed\":{},\"arrivals\":[{}]}}\n",
        kEventNames.at(static_cast<size_t>(event.kind)), json_text(setting.names[event.node]),
        event.time, event.seed, fmt::join(list, ","));
    if (event.kind == Event::Kind::Calm) break;
  }
  return text;
}

StoryHeading read_story_heading(const std::string& path, const std::string& text) {
  StoryHeading heading;
  read_line(path, 1, std::string_view(text).substr(0, text.find('\n')),
            [&](const std::string& key, hf::io::JsonParser& parser) {
              if (key == "peers") return void(heading.peers = read_number(parser, UINT32_MAX));
              if (key == "faults") return void(heading.faults = parser.string());
              if (key == "compiled") return void(heading.is_compiled = parser.skip() == "true");
              if (key != "params") parser.fail("unknown key " + hf::io::excerpt(key));
              parser.array([&] { heading.params.emplace_back(parser.string()); });
            });
  return heading;
}

Story read_story(const Setting& setting, const std::string& path, const std::string& text) {
  const std::vector<std::string_view> lines = hf::text::split(text, "\n");
  Story story;
  for (size_t i = 1; i < lines.size(); ++i) {
    if (hf::io::trim(lines[i]).empty()) continue;
    Event& event = story.emplace_back();
    read_line(path, i + 1, lines[i], [&](const std::string& key, hf::io::JsonParser& parser) {
      if (key == "event")
        return void(event.kind = static_cast<Event::Kind>(read_choice(parser, kEventNames)));
      if (key == "node") return void(event.node = read_choice(parser, setting.names));
      if (key == "time")
        return void(event.time = static_cast<int64_t>(read_number(parser, INT64_MAX / 2)));
      if (key == "seed") return void(event.seed = read_number(parser, UINT32_MAX));
      if (key != "arrivals") parser.fail("unknown key " + hf::io::excerpt(key));
      parser.array([&] { event.arrivals.push_back(read_arrival(setting, parser)); });
    });
  }
  return story;
}

}  // namespace hfc::simulation
