// Everything that a run writes: its outputs, println!, and side files such as --rejects.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hf/checkpoint/file.h"
#include "hf/connectors/destination.h"
#include "hf/formats/table.h"
#include "hf/formats/writer.h"
#include "hf/host/flow.h"
#include "hf/program/options.h"
#include "hf/program/watch.h"

namespace hf::host {

class Outputs {
 public:
  // `tick` is kept, for --trace. No file is touched until open().
  Outputs(const Definition& definition, const Options& options, const int64_t& tick);

  Sink& sink(size_t index) { return ports_[index]; }
  uint64_t items(size_t index) const { return ports_[index].items; }
  // Sends an output to `sink` instead of to a path.
  void divert(size_t index, Sink& sink) { ports_[index].diverted = &sink; }
  // Gives its items to `sink` as well.
  void observe(size_t index, Sink& sink) { ports_[index].observers.push_back(&sink); }
  // For an upgrade: writes one item of the type that the output had, if its format allows that.
  void write_of_old_type(size_t index, const Shape& shape, std::string_view item);
  // `role` names it in a checkpoint.
  io::Destination& add_side_file(const std::string& path, const std::string& role);
  // Lines go before the tick's outputs, and are kept if it fails: they may tell why.
  void print(std::string_view line);

  // Has open() go on from the sizes that sync() noted in an earlier run, and not start afresh.
  void resume_from(const checkpoint::HostPart& saved);
  void open();
  void commit();
  void drop_uncommitted();
  bool holds_text_for_terminal() const;
  void flush();
  void sync(checkpoint::HostPart& saved);
  // Closes all, even if one fails.
  void close();

  // Whether the text of some output cannot be counted on before confirm(): a command may yet fail.
  bool needs_confirming() const;
  // Closes those outputs. Throws if one has failed.
  void confirm();

  // When the reader of an output goes away, and with it that of the last, io::ClosedPipe ends the
  // run quietly. If other outputs are left, that is an error, unless this has been called.
  void outlive_readers() { outlives_readers_ = true; }

 private:
  struct Port : Sink {
    Port(Outputs& all, const Definition::Stream& output) : owner(all), stream(output) {}
    void write(std::string_view encoded_items, size_t count) override;
    void write_labelled(io::Destination& to, const std::string& prefix, const Shape& shape,
                        io::ByteReader in, size_t count) const;
    void write_to_table(io::ByteReader in, size_t count);
    void render_table();

    Outputs& owner;
    const Definition::Stream& stream;
    uint64_t items = 0;
    Sink* diverted = nullptr;
    std::vector<Sink*> observers;
    bool is_json = false;
    Watch::Panel *shown_in = nullptr, *refreshes = nullptr;
    io::Destination* destination = nullptr;
    bool shared = false;               // With other outputs.
    std::optional<io::Writer> writer;  // If it is neither a table nor labelled JSON.
    std::optional<io::TextTable> table;
    std::vector<io::Column> columns;
    size_t committed_rows = 0;
  };

  io::Destination& standard_output() { return destinations_.front(); }
  io::Destination& add_destination(const std::string& path, const std::string& role);
  void lose_reader(const io::Destination& abandoned) const;
  void render_tables();
  void redraw();
  void release_printed();

  bool trace_;
  const int64_t& tick_;
  std::deque<io::Destination> destinations_;
  std::vector<std::string> roles_;  // Of each destination.
  std::deque<Port> ports_;
  Watch watch_;
  std::map<const io::Destination*, uint64_t> resumed_sizes_;
  std::string printed_;
  const Port* last_table_ = nullptr;  // Whose rows stand last on stdout.
  bool has_tables_ = false, any_title_ = false;
  bool outlives_readers_ = false, closing_ = false;
};

}  // namespace hf::host
