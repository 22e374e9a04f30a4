#include "hf/program/outputs.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "hf/connectors/registry.h"
#include "hf/io/json.h"
#include "hf/system/system.h"

namespace hf::host {

Outputs::Outputs(const Definition& definition, const Options& options, const int64_t& tick)
    : trace_(options.trace), tick_(tick) {
  add_destination("-", "stdout");
  const auto on_stdout = std::count_if(options.outputs.begin(), options.outputs.end(),
                                       [](auto& o) { return o.path == "-"; });
  for (size_t i = 0; i < definition.outputs.size(); ++i) {
    const OutputOptions& output = options.outputs[i];
    Port& port = ports_.emplace_back(*this, definition.outputs[i]);
    if (output.path.empty() || scheme_of(output.path).connect) continue;
    port.destination = &add_side_file(output.path, "output " + port.stream.name);
    port.shared = output.path == "-" && on_stdout > 1;
    port.is_json = output.write.format == io::Format::JsonLines;
    if (io::is_columnar(output.write.format))
      port.destination->convert_to(output.write.format, port.stream.shape);
    if (output.write.format == io::Format::Table) {
      port.columns = io::columns_of(port.stream.shape);
      port.table.emplace(port.columns);
      has_tables_ = true;
    } else if (!port.shared || output.write.format != io::Format::JsonLines) {
      port.writer.emplace(port.stream.shape, output.write);
    }
  }
  for (const WatchedView& view : options.watched) {
    ports_[view.changes].refreshes = ports_[view.full].shown_in =
        &watch_.add_panel(view.name, definition.outputs[view.full].shape);
  }
}

io::Destination& Outputs::add_side_file(const std::string& path, const std::string& role) {
  return path == "-" ? standard_output() : add_destination(path, role);
}

io::Destination& Outputs::add_destination(const std::string& path, const std::string& role) {
  roles_.push_back(role);
  const size_t index = destinations_.size();
  return destinations_.emplace_back(path, [this, index] { lose_reader(destinations_[index]); });
}

void Outputs::lose_reader(const io::Destination& abandoned) const {
  if (closing_) return;
  const auto left = std::ranges::find_if(ports_, [](const Port& port) {
    return port.diverted || (port.destination && !port.destination->abandoned());
  });
  if (left == ports_.end()) throw io::ClosedPipe{};
  if (outlives_readers_) return;
  throw Error("error: the reader of " + abandoned.name() +
              " has gone, so the run stops, and the output " + left->stream.name +
              " is incomplete");
}

void Outputs::resume_from(const checkpoint::HostPart& saved) {
  for (size_t i = 0; i < roles_.size(); ++i) {
    const std::string entry = "size of " + roles_[i];
    if (saved.contains(entry))
      resumed_sizes_[&destinations_[i]] = checkpoint::entry(saved, entry).bits();
  }
}

void Outputs::open() {
  // Nothing is cut until all can be opened and are as long as they should be.
  for (io::Destination& destination : destinations_)
    destination.open(resumed_sizes_.contains(&destination) ? resumed_sizes_[&destination] : 0);
  for (io::Destination& destination : destinations_) destination.start();
  for (Port& port : ports_) {
    if (port.writer && !resumed_sizes_.contains(port.destination))
      port.writer->append_header(port.destination->buffer());
  }
  commit();
}

void Outputs::Port::write(std::string_view encoded_items, size_t count) {
  items += count;
  for (Sink* const observer : observers) observer->write(encoded_items, count);
  if (shown_in) shown_in->add_rows(encoded_items, count);
  if (refreshes && count > 0) refreshes->note_change();
  if (stream.name.empty()) return;  // It serves only --watch or --serve.
  io::ByteReader in(encoded_items);
  if (owner.trace_)
    write_labelled(owner.standard_output(), "{\"tick\":" + std::to_string(owner.tick_) + ",",
                   stream.shape, in, count);
  if (writer) {
    for (size_t i = 0; i < count; ++i) {
      writer->append_row(destination->buffer(), in);
      destination->wrote();
    }
  } else if (table) {
    write_to_table(in, count);
  } else if (destination) {
    write_labelled(*destination, "{", stream.shape, in, count);
  } else if (diverted) {
    diverted->write(encoded_items, count);
  }
}

void Outputs::write_of_old_type(size_t index, const Shape& shape, std::string_view item) {
  const Port& port = ports_[index];
  const io::ByteReader in(item);
  if (port.stream.name.empty()) return;
  if (trace_)
    port.write_labelled(standard_output(), "{\"tick\":" + std::to_string(tick_) + ",", shape, in,
                        1);
  if (!port.is_json) return;
  if (port.shared) return port.write_labelled(*port.destination, "{", shape, in, 1);
  port.destination->buffer().append(to_json(shape, item)) += '\n';
  port.destination->wrote();
}

void Outputs::Port::write_labelled(io::Destination& to, const std::string& prefix,
                                   const Shape& shape, io::ByteReader in, size_t count) const {
  const std::string start = prefix + "\"output\":\"" + stream.name + "\",\"item\":";
  for (size_t i = 0; i < count; ++i) {
    io::append_json(to.buffer() += start, shape, in);
    to.buffer() += "}\n";
    to.wrote();
  }
}

void Outputs::Port::write_to_table(io::ByteReader in, size_t count) {
  constexpr size_t kMostRowsHeld = 10'000;
  std::string text;
  for (size_t i = 0; i < count; ++i) {
    for (const io::Column& column : columns) {
      text.clear();
      io::append_cell(text, column, in);
      table->add_cell(text);
    }
    if (table->rows() < kMostRowsHeld) continue;
    committed_rows = table->rows();
    render_table();
    destination->wrote();
  }
}

// The rows count as committed, so they go before whatever the current tick has put in the buffer.
void Outputs::Port::render_table() {
  if (committed_rows == 0) return;
  std::string text;
  const bool resumes = !shared || std::exchange(owner.last_table_, this) == this;
  if (!resumes) text.append(owner.any_title_ ? "\n" : "").append(stream.name).append(":\n");
  owner.any_title_ |= !resumes;
  table->render(text, std::exchange(committed_rows, 0), !resumes);
  destination->insert_committed(text);
}

void Outputs::render_tables() {
  for (Port& port : ports_) port.render_table();
}

void Outputs::redraw() {
  if (watch_.is_stale()) standard_output().insert_committed(watch_.next_frame());
}

void Outputs::print(std::string_view line) {
  constexpr size_t kMostHeld = 1 << 16;
  printed_.append(line) += '\n';
  if (printed_.size() < kMostHeld) return;
  release_printed();
  standard_output().wrote();
}

void Outputs::release_printed() {
  if (printed_.empty()) return;
  render_tables();
  standard_output().insert_committed(printed_);
  printed_.clear();
}

void Outputs::commit() {
  release_printed();
  standard_output().wrote();
  for (io::Destination& destination : destinations_) destination.commit();
  watch_.commit();
  if (!has_tables_) return;
  for (Port& port : ports_) {
    if (port.table) port.committed_rows = port.table->rows();
  }
}

void Outputs::drop_uncommitted() {
  release_printed();
  for (io::Destination& destination : destinations_) destination.drop_uncommitted();
}

bool Outputs::holds_text_for_terminal() const {
  const auto has_rows = [](const Port& port) { return port.committed_rows > 0; };
  return destinations_.front().holds_text_for_terminal() || watch_.is_stale() ||
         (has_tables_ && std::any_of(ports_.begin(), ports_.end(), has_rows));
}

void Outputs::flush() {
  if (has_tables_) render_tables();
  redraw();
  for (io::Destination& destination : destinations_) destination.flush();
}

void Outputs::sync(checkpoint::HostPart& saved) {
  render_tables();
  for (size_t i = 0; i < destinations_.size(); ++i)
    io::put_bits(saved["size of " + roles_[i]], destinations_[i].sync());
}

bool Outputs::needs_confirming() const {
  return std::ranges::any_of(destinations_, &io::Destination::confirms_at_close);
}

void Outputs::confirm() {
  render_tables();
  for (io::Destination& destination : destinations_) {
    if (destination.confirms_at_close()) destination.close();
  }
}

void Outputs::close() {
  closing_ = true;
  render_tables();
  redraw();
  std::exception_ptr first_error;
  for (io::Destination& destination : destinations_) {
    try {
      destination.close();
    } catch (const Error&) {
      if (!first_error) first_error = std::current_exception();
    }
  }
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace hf::host
