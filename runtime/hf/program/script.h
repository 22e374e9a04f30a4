// Scripted input (--ticks), and its recording (--record): one JSON object for each tick.
//
//   {"@now": "2019-05-01T09:30:00Z", "left": [[0, "a"]], "right": []}
//
// So that a recording repeats a run exactly, a line may also have "@seed" (of random()), "@end"
// (the inputs, or "@timers", that end in it) and "@open" (nothing else ends, though it is the
// last).
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hf/checkpoint/file.h"
#include "hf/connectors/destination.h"
#include "hf/formats/json/json_parser.h"
#include "hf/formats/text/text_buffer.h"
#include "hf/host/flow.h"
#include "hf/program/clock.h"
#include "hf/program/options.h"
#include "hf/system/fingerprint.h"

namespace hf::host {

// Items that are all at hand. As it is made, it is an input that has ended.
struct HeldSource : Source {
  Chunk next() override { return {bytes, std::exchange(count, 0)}; }
  bool ended() override { return !open; }

  std::string bytes;
  size_t count = 0;
  bool open = false;
};

class Script {
 public:
  // `wait` sleeps until a descriptor is readable; it gives false if the run is to stop instead.
  Script(const Definition& definition, const Options& options, Clock& clock,
         std::function<bool(int)> wait);

  Source& input(size_t index) { return sources_[index]; }
  bool stored() const { return text_.stream().stored(); }
  bool has_more() { return !lines_.empty() || read_line(); }
  // Takes the next line, if there is one.
  void begin_tick();

  void save(checkpoint::HostPart& saved) const;
  void restore(const checkpoint::HostPart& saved);

 private:
  struct Line {
    std::string text;
    uint64_t number;
  };
  enum class Pass { Live, Batch };

  bool read_line();
  void parse(const Line& line, Pass pass);
  void parse_member(std::string_view key, io::JsonParser& parser, Pass pass);
  size_t find_input(std::string_view name, const io::JsonParser& parser) const;

  const Definition& definition_;
  const Options& options_;
  Clock& clock_;
  std::function<bool(int)> wait_;
  io::TextBuffer text_;
  io::Fingerprint fingerprint_;
  io::Conventions conventions_;
  std::deque<Line> lines_;
  std::vector<HeldSource> sources_;
  uint64_t lines_taken_ = 0;
  bool first_tick_ = true, stays_open_ = false;
};

class Recorder {
 public:
  Recorder(const Definition& definition, io::Destination& destination)
      : definition_(definition), destination_(destination) {}

  // Call for each input in order, and read from the result instead.
  Source& watch(Source& source);
  // `open` if the run stops here although its inputs may not have ended.
  void end_tick(Clock& clock, std::optional<uint64_t> seed, bool timers_ended, bool open);

 private:
  struct Tap : Source {
    Tap(Source& inner, const Shape& item) : source(inner), shape(item) {}
    Chunk next() override;
    bool ended() override { return end_seen = source.ended(); }

    Source& source;
    const Shape& shape;
    std::string items;
    bool end_seen = false, end_written = false;
  };

  const Definition& definition_;
  io::Destination& destination_;
  std::deque<Tap> taps_;
};

}  // namespace hf::host
