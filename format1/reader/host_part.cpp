#include "format1/reader/host_part.h"

#include <vector>

#include "hf/io/bytes.h"

namespace hf::format1 {
namespace {

constexpr size_t kWord = 8, kFingerprint = 16, kTimer = 1 + kWord;

// The options that the run had, a line each, which say what else was saved.
struct Settings {
  struct Stream {
    std::string name;
    bool given;
    std::string_view scheme;  // "listen:", "nats:" or nothing.
    bool followed = false;
  };

  explicit Settings(std::string_view text) {
    while (!text.empty()) {
      std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      const auto take = [&](std::string_view start) {
        if (!line.starts_with(start)) return false;
        line.remove_prefix(start.size());
        return true;
      };
      const bool given = !take("no ");
      const auto stream = [&] {
        const size_t end = line.find('=');
        return Stream{std::string(line.substr(0, end)), given,
                      end == line.npos ? "" : line.substr(end + 1)};
      };
      if (line == "--ticks") scripted = given;
      if (take("--in ")) inputs.push_back(stream());
      if (take("--out ")) outputs.push_back(stream());
      if (take("--follow ") && !inputs.empty()) inputs.back().followed = given;
    }
  }

  bool scripted = false;
  std::vector<Stream> inputs, outputs;
};

void take_sizes(const Settings& settings, io::ByteReader& in, checkpoint::HostPart& named) {
  size_t left = in.bits();
  const auto take = [&](const std::string& role) {
    if (left-- == 0) io::ByteReader::damaged();
    named["size of " + role] = in.take(kWord);
  };
  take("stdout");
  for (const Settings::Stream& output : settings.outputs) {
    if (output.given && output.scheme.empty()) take("output " + output.name);
  }
  // The settings do not say whether one of these went to stdout. The run asks only for one that did
  // not.
  if (left == 2) take("rejects");
  if (left == 1) take("record");
  if (left != 0) io::ByteReader::damaged();
  if (named.contains("size of record"))
    named.try_emplace("size of rejects", named["size of record"]);
}

std::string take_clock(const std::vector<size_t>& timers, io::ByteReader& in) {
  std::string clock(in.take(2 * kWord + 2));
  io::put_bits(clock, timers.size(), 4);
  const std::string_view saved = in.take(timers.size() * kTimer);
  for (const size_t place : timers) {
    io::put_bits(clock, 0);  // Any period.
    clock += saved.substr(place * kTimer, kTimer);
  }
  return clock;
}

std::string_view take_feed(const Settings::Stream& input, io::ByteReader& in) {
  const std::string_view start = in.rest();
  in.take(kWord + 2);
  if (input.scheme.empty()) {
    const size_t files = in.bits();
    for (size_t i = 0; i < files; ++i) in.take(kFingerprint);
    const bool at_last_file = in.bits() + 1 == files;
    in.take(1 + 2 * kWord + (input.followed && at_last_file ? kFingerprint : 0));
  } else {
    in.take(input.scheme == "nats:" ? 2 * kWord : kWord);
  }
  return start.substr(0, start.size() - in.rest().size());
}

}  // namespace

checkpoint::HostPart name_host_part(std::string_view bytes, const std::vector<size_t>& timers) {
  io::ByteReader in(bytes);
  checkpoint::HostPart named;
  const Settings settings(named["settings"] = in.text());
  named["position"] = in.take(kWord + 1);
  take_sizes(settings, in, named);
  named["clock"] = take_clock(timers, in);
  if (settings.scripted) {
    named["script"] = in.take(kFingerprint + kWord);
    for (const Settings::Stream& input : settings.inputs)
      named["script leaves open " + input.name] = in.take(1);
  }
  for (const Settings::Stream& input : settings.inputs) {
    if (input.given) named["input " + input.name] = take_feed(input, in);
  }
  if (!in.rest().empty()) io::ByteReader::damaged();
  return named;
}

}  // namespace hf::format1
