// What a connector is. Each lives in a folder of its own and defines one Scheme, which registry.cpp
// lists; nothing else in the runtime knows it.
//
// A connector carries either text or items. One of text, such as a file or a command, only opens
// a ByteStream and an Outlet, and gets every format for free. One of items, such as a TCP server,
// makes Feeds and Sinks itself, and is told what the tick loop is doing.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "hf/connectors/feed.h"
#include "hf/connectors/stream_options.h"
#include "hf/formats/current_rows.h"

namespace hf::host {

// Where the text of an output goes. Any call may throw hf::Error or io::ClosedPipe.
class Outlet {
 public:
  virtual ~Outlet() = default;

  // Called once every output has been opened. Until then, nothing may be changed.
  virtual void start() {}
  virtual void write(std::string_view text) = 0;
  // Lets the reader see all that was written.
  virtual void flush() {}
  // Makes all that was written durable. Gives what a resumed run is to `keep`.
  virtual uint64_t sync() { return 0; }
  virtual void close() = 0;

  virtual bool is_terminal() const { return false; }
  // Whether only close() can tell that the text has arrived, as with a command's exit status.
  virtual bool confirms_at_close() const { return false; }
};

// What a Connector may use of the run.
struct ConnectorContext {
  // Writes a line to stderr.
  std::function<void(const std::string&)> say;
  // To be called in every wait. It throws if this process has lost the right to go on.
  std::function<void()> check;
  // Whether a signal has asked the run to end, so that a failing server should be given up.
  std::function<bool()> stop_requested;
  uint64_t connect_seconds = 0;
  // Visits the rows that a table, or the changes of a view, add up to. False if those are not
  // known, as without --state.
  std::function<bool(const Definition::Stream&, const std::function<void(io::Change)>&)>
      logged_rows = {};
  // Whether the tick is one that an earlier run had finished.
  std::function<bool()> is_repeating = {};
  std::string state = {};  // Its folder, if there is one.
  NetworkOptions network = {};
};

// All of one run's inputs and outputs under a scheme of items. It outlives its feeds and sinks.
class Connector {
 public:
  virtual ~Connector() = default;

  virtual std::unique_ptr<Feed> make_feed(FeedContext& context, const Definition::Stream& stream,
                                          Feed::Pace pace, const InputOptions& options) = 0;
  virtual Sink& make_sink(const Definition::Stream& stream, const OutputOptions& options) = 0;

  // Once the feeds have been resumed, and before any tick.
  virtual void start() {}
  // Between ticks, before the feeds are asked: takes in what has come. True asks for a tick.
  virtual bool poll() { return false; }
  // Becomes readable when poll() may have something to do.
  virtual int descriptor() const { return -1; }
  // A checkpoint is begun, and later it is durable.
  virtual void checkpointing() {}
  virtual void checkpointed() {}
  // A tick has succeeded: sends what it wrote. Until then, that may still be dropped.
  virtual void commit() = 0;
  // Waits until the other side has all that was committed, if it can tell. Precedes a checkpoint.
  virtual void flush() {}
  // Between ticks, unless defer_tick() holds items: all that ticks have taken has had its answer.
  virtual void answered() {}
  // A connector with an event loop of its own sleeps in place of the run, and gives true. It wakes
  // when it has input, when one of `descriptors` is readable, or after `nanos`.
  virtual bool sleep(std::span<const int> /*descriptors*/, int64_t /*nanos*/) { return false; }
  virtual void close() {}
};

struct Scheme {
  std::string_view prefix;  // What its paths start with.
  std::string_view usage;   // Their form, for --help, unless it is empty.

  // For text. `keep` is 0, or what Outlet::sync() gave the run that is being resumed.
  io::Stream (*read)(const std::string& path) = nullptr;
  std::unique_ptr<Outlet> (*write)(const std::string& path, uint64_t keep) = nullptr;

  // For items.
  std::unique_ptr<Connector> (*connect)(const ConnectorContext& context) = nullptr;
  // Set if the connector adds something to each row that it reads, and takes it from each item that
  // it writes. Gives the type of the rest. Such a connector also chooses its default format.
  const Shape& (*row_shape)(const Definition::Stream& stream) = nullptr;
  // Whether an output is a table that is kept equal to a view.
  bool keeps_rows = false;
};

// What a shared library exports for a connector that is loaded on demand (hf/system/library.h).
struct ConnectorEntry {
  // Changes whenever a type that crosses this boundary does.
  static constexpr size_t kStamp =
      sizeof(InputOptions) << 32 | sizeof(Feed) << 16 | sizeof(ConnectorContext);

  size_t stamp;
  std::unique_ptr<Connector> (*connect)(const ConnectorContext& context);
};

}  // namespace hf::host
