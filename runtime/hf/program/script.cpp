#include "hf/program/script.h"

#include <algorithm>

#include "hf/connectors/registry.h"
#include "hf/formats/text/unicode.h"
#include "hf/io/json.h"

namespace hf::host {
namespace {

uint64_t take_scalar(io::JsonParser& parser, Shape::Kind kind) {
  std::string encoded;
  parser.value({kind}, encoded);
  return io::ByteReader(encoded).bits(encoded.size());
}

}  // namespace

Script::Script(const Definition& definition, const Options& options, Clock& clock,
               std::function<bool(int)> wait)
    : definition_(definition),
      options_(options),
      clock_(clock),
      wait_(std::move(wait)),
      text_(scheme_of(options.ticks).read(options.ticks),
            options.ticks == "-" ? "<stdin>" : options.ticks),
      sources_(definition.inputs.size()) {
  for (size_t i = 0; i < sources_.size(); ++i) sources_[i].open = !definition.inputs[i].batch;
  if (!options.state.empty() && text_.stream().stored())
    fingerprint_ = io::fingerprint_file(options.ticks);
}

bool Script::read_line() {
  constexpr size_t kLongestLine = 1 << 30;
  for (size_t searched = 0;;) {
    const std::string_view pending = text_.pending();
    if (const size_t end = pending.find('\n', searched); end != pending.npos) {
      const bool blank = io::trim(pending.substr(0, end)).empty();
      if (!blank) lines_.push_back({std::string(pending.substr(0, end)), text_.line()});
      text_.consume(end + 1, 1);
      if (!blank) return true;
      searched = 0;
      continue;
    }
    searched = pending.size();
    if (searched > kLongestLine) {
      throw Error(
          io::BadRow{text_.name(), text_.line(), 1, "the line is longer than the limit of 1 GiB"}
              .message("error"));
    }
    if (text_.complete() || (!text_.fill() && !wait_(text_.stream().descriptor()))) return false;
  }
}

void Script::begin_tick() {
  for (HeldSource& source : sources_) {
    source.bytes.clear();
    source.count = 0;
  }
  const auto& inputs = definition_.inputs;
  if (std::exchange(first_tick_, false) &&
      std::any_of(inputs.begin(), inputs.end(), [](auto& s) { return s.batch; })) {
    while (read_line()) {
    }
    for (const Line& line : lines_) parse(line, Pass::Batch);
  }
  if (has_more()) {
    stays_open_ = false;
    parse(lines_.front(), Pass::Live);
    lines_.pop_front();
    ++lines_taken_;
  }
  if (has_more() || stays_open_) return;
  for (HeldSource& source : sources_) source.open = false;
  clock_.stop_timers();
}

void Script::parse(const Line& line, Pass pass) {
  try {
    io::JsonParser parser(line.text, conventions_);
    parser.object([&](std::string_view key) { parse_member(key, parser, pass); });
    parser.finish();
  } catch (const io::JsonError& error) {
    throw Error(
        io::BadRow{text_.name(), line.number, error.offset + 1, error.what()}.message("error"));
  }
}

size_t Script::find_input(std::string_view name, const io::JsonParser& parser) const {
  for (size_t i = 0; i < definition_.inputs.size(); ++i) {
    if (definition_.inputs[i].name != name) continue;
    if (!options_.inputs[i].path.empty())
      parser.fail("the input " + io::excerpt(name) + " is also given with --in");
    return i;
  }
  parser.fail("the program has no input " + io::excerpt(name));
}

void Script::parse_member(std::string_view key, io::JsonParser& parser, Pass pass) {
  if (!key.starts_with('@')) {
    const size_t index = find_input(key, parser);
    const Definition::Stream& input = definition_.inputs[index];
    HeldSource& source = sources_[index];
    parser.array([&] {
      if (input.batch != (pass == Pass::Batch)) return void(parser.skip());
      if (!input.batch && !source.open) parser.fail("the input " + input.name + " has ended");
      source.count += parser.rows(input.shape, source.bytes);
    });
  } else if (pass == Pass::Batch) {
    parser.skip();
  } else if (key == "@now") {
    // A script's numbers are not a file's: any count is taken, as seconds.
    conventions_.epoch_unit = parser.peek() == '"' ? 0 : 1'000'000'000;
    const int64_t now = take_scalar(parser, Shape::Kind::Timestamp);
    conventions_.epoch_unit = 0;
    if (!clock_.set(now)) parser.fail("\"@now\" turns the clock back");
  } else if (key == "@seed") {
    clock_.set_seed(take_scalar(parser, Shape::Kind::U64));
  } else if (key == "@open") {
    stays_open_ = take_scalar(parser, Shape::Kind::Bool);
  } else if (key == "@end") {
    parser.array([&] {
      const std::string_view name = parser.string();
      if (name == "@timers") return clock_.stop_timers();
      sources_[find_input(name, parser)].open = false;
    });
  } else {
    parser.fail("unknown key " + io::excerpt(key) + "; there are @now, @seed, @end and @open");
  }
}

void Script::save(checkpoint::HostPart& saved) const {
  std::string& out = saved["script"];
  fingerprint_.save(out);
  io::put_bits(out, lines_taken_);
  for (size_t i = 0; i < sources_.size(); ++i)
    io::put_bits(saved["script leaves open " + definition_.inputs[i].name], sources_[i].open, 1);
}

void Script::restore(const checkpoint::HostPart& saved) {
  io::ByteReader in = checkpoint::entry(saved, "script");
  if (io::Fingerprint::restore(in) != fingerprint_) {
    throw Error(
        "error: " + text_.name() +
        " has changed since the checkpoint; restore it, or remove the state folder to start again");
  }
  lines_taken_ = in.bits();
  for (uint64_t i = 0; i < lines_taken_ && read_line(); ++i) lines_.pop_front();
  for (size_t i = 0; i < sources_.size(); ++i) {
    const std::string entry = "script leaves open " + definition_.inputs[i].name;
    if (saved.contains(entry)) sources_[i].open = checkpoint::entry(saved, entry).bits(1);
  }
  first_tick_ = false;
}

Source& Recorder::watch(Source& source) {
  return taps_.emplace_back(source, definition_.inputs[taps_.size()].shape);
}

Source::Chunk Recorder::Tap::next() {
  const Chunk chunk = source.next();
  io::ByteReader in(chunk.bytes);
  for (size_t i = 0; i < chunk.count; ++i) {
    if (!items.empty()) items += ',';
    io::append_json(items, shape, in);
  }
  return chunk;
}

void Recorder::end_tick(Clock& clock, std::optional<uint64_t> seed, bool timers_ended, bool open) {
  std::string& out = destination_.buffer();
  out += "{\"@now\":\"";
  io::append_scalar(out, Shape::Kind::Timestamp, clock.now());
  out += '"';
  if (seed) out.append(",\"@seed\":").append(std::to_string(*seed));
  std::string ends = timers_ended ? ",\"@timers\"" : "";
  for (size_t i = 0; i < taps_.size(); ++i) {
    Tap& tap = taps_[i];
    const std::string& name = definition_.inputs[i].name;
    if (!tap.items.empty()) out.append(",\"").append(name).append("\":[").append(tap.items) += ']';
    tap.items.clear();
    if (tap.end_seen && !std::exchange(tap.end_written, true))
      ends.append(",\"").append(name) += '"';
  }
  if (!ends.empty()) out.append(",\"@end\":[").append(ends, 1) += ']';
  out += open ? ",\"@open\":true}\n" : "}\n";
  destination_.commit();
  destination_.wrote();
}

}  // namespace hf::host
