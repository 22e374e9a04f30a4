#include "python/native/session.h"

#include <algorithm>
#include <random>

#include "arrow_data/row_reader.h"
#include "hf/checkpoint/folder.h"
#include "hf/formats/reader.h"
#include "hf/formats/text/unicode.h"
#include "hf/host/shared_flow.h"
#include "hf/program/options.h"

namespace hf::python {
namespace {

void require_success(ArrowArrayStream& stream, int status) {
  if (status == 0) return;
  const char* const cause = stream.get_last_error(&stream);
  throw Error(std::string("error: cannot read the frame: ") +
              (cause != nullptr ? cause : "it gives no cause"));
}

arrow_data::ColumnType type_of(ArrowArrayStream& stream) {
  arrow_data::Owned<ArrowSchema> schema;
  require_success(stream, stream.get_schema(&stream, &schema));
  return arrow_data::ColumnType(schema);
}

size_t find_stream(const std::vector<Definition::Stream>& streams, const std::string& name,
                   const std::string& kind) {
  const auto found = std::ranges::find(streams, name, &Definition::Stream::name);
  if (found != streams.end()) return found - streams.begin();
  std::string names;
  for (const Definition::Stream& stream : streams)
    names += (names.empty() ? "" : ", ") + stream.name;
  throw Error("error: there is no " + kind + " " + io::excerpt(name) + "; the program has " +
              (names.empty() ? "none" : names));
}

std::string saved_items(const host::HeldItems& items) {
  std::string bytes;
  io::put_bits(bytes, items.count);
  return bytes + items.bytes;
}

}  // namespace

Frame::Frame(ArrowArrayStream& stream) : type(type_of(stream)) {
  do require_success(stream, stream.get_next(&stream, &batches.emplace_back()));
  while (batches.back().release != nullptr);
  batches.pop_back();
  for (const ArrowArray& batch : batches) type.note_nulls(batch);
}

Session::Session(const std::string& library, const std::vector<std::string>& params)
    : definition_(load_shared_flow(library)),
      host_(definition_, host::parse_params(definition_, params)),
      written_(definition_.outputs.size()) {
  host_.clock.set_seed(std::random_device()());
  host_.on_print = [](std::string_view line) {
    io::write_all(1, std::string(line) + "\n", "stdout");
  };
  host_.on_warning = [](std::string_view line) {
    io::write_to_stderr("warning: " + std::string(line) + "\n");
  };
  for (size_t i = 0; i < definition_.outputs.size(); ++i) {
    if (definition_.outputs[i].emit == Emit::Changes)
      views_.try_emplace(i, definition_.outputs[i].shape);
  }
}

size_t Session::open_input(const std::string& name, bool removes) const {
  const size_t index = find_stream(definition_.inputs, name, "table or input");
  if (host_.inputs[index].has_ended) throw Error("error: the input " + name + " has ended");
  if (removes && definition_.inputs[index].shape.table != Shape::Table::Changes)
    throw Error("error: " + name +
                " takes no deletions; declare it as a table with #[deletions] or #[key(...)]");
  return index;
}

void Session::add(const std::string& input, const Frame& frame, bool removes) {
  const size_t index = open_input(input, removes);
  Bytes bytes;
  size_t count = 0, number = 0;
  try {
    arrow_data::RowReader reader(frame.type, definition_.inputs[index].shape, {}, removes);
    for (const ArrowArray& batch : frame.batches) {
      for (int64_t row = 0; row < batch.length; ++row) {
        ++number;
        count += reader.append(batch, row, bytes);
      }
    }
  } catch (const arrow_data::Misfit& misfit) {
    throw Error("error: " + input + (number == 0 ? "" : ", row " + std::to_string(number - 1)) +
                ": " + misfit.what());
  }
  host_.inputs[index].add(bytes.view(), count);
}

void Session::add(const std::string& input, std::string_view json_lines, bool removes) {
  const size_t index = open_input(input, removes);
  io::ReadSettings settings;
  settings.name = input;
  settings.format = io::Format::JsonLines;
  settings.use_cells = false;
  io::Reader reader(io::read_memory(json_lines), input, definition_.inputs[index].shape, settings);
  io::Block rows;
  for (io::Block block; reader.next(block) != io::Reader::Status::End;) rows.append(block);
  host_.inputs[index].add(rows.bytes, rows.count);
}

void Session::run_tick(int64_t now) {
  if (!failure_.empty()) throw Error(failure_);
  try {
    host_.clock.set(now);
    host_.flow();
    host_.clock.begin_tick();
    host_.run_tick();
  } catch (const Error& error) {
    failure_ = error.what();  // Its state is now half changed.
    throw;
  }
  for (auto& [output, view] : views_)
    view.rows.apply(host_.outputs[output].bytes, host_.outputs[output].count);
  for (size_t i = 0; i < written_.size(); ++i)
    written_[i].add(host_.outputs[i].bytes, host_.outputs[i].count);
}

void Session::tick(int64_t now) {
  for (host::HeldItems& items : written_) items.clear();
  run_tick(now);
}

void Session::finish(int64_t now) {
  for (host::HeldHost::Input& input : host_.inputs) input.has_ended = true;
  host_.clock.stop_timers();
  tick(now);
  while (host_.flow().has_deferred()) run_tick(now);
  host_.flow().finish();
}

size_t Session::find_output(const std::string& name) const {
  return name.empty() && !written_.empty()
             ? written_.size() - 1
             : find_stream(definition_.outputs, name, "view or output");
}

Rows Session::changes(const std::string& name) const {
  const size_t output = find_output(name);
  return {definition_.outputs[output].shape, written_[output]};
}

Rows Session::view(const std::string& name) const {
  const auto view = views_.find(find_output(name));
  if (view == views_.end())
    throw Error("error: " + name +
                " is no view that gives its changes; changes() has what it wrote in the last tick");
  Rows result = {view->second.type.row(), {}};
  std::vector<io::Change> rows;
  view->second.rows.each([&](io::Change row) { rows.push_back(row); });
  std::ranges::sort(rows, [&](io::Change a, io::Change b) {
    return io::compare_values(result.shape, a.row, b.row) < 0;
  });
  for (const io::Change row : rows) {
    for (int64_t i = 0; i < row.count; ++i) result.items.add(row.row, 1);
  }
  return result;
}

void Session::save(const std::string& folder) {
  if (!failure_.empty()) throw Error(failure_);
  checkpoint::HostPart saved;
  io::put_bits(saved["position"], host_.ticks);
  io::put_bits(saved["position"], 0, 1);
  Flow& flow = host_.flow();
  host_.clock.save(saved["clock"]);
  for (size_t i = 0; i < host_.params.size(); ++i)
    saved["param " + definition_.params[i].name] = host_.params[i].value_or("");
  for (size_t i = 0; i < host_.inputs.size(); ++i)
    saved["held for " + definition_.inputs[i].name] =
        static_cast<char>(host_.inputs[i].has_ended) + saved_items(host_.inputs[i]);
  for (const auto& [output, view] : views_) {
    host::HeldItems rows;
    view.rows.each(
        [&, &type = view.type](io::Change row) { rows.count += type.append(rows.bytes, row); });
    saved["rows of " + definition_.outputs[output].name] = saved_items(rows);
  }
  checkpoint::Folder files(folder);
  files.load([](const std::string&) {});
  files.write({definition_.identity, definition_.source_digest, definition_.plan}, saved, &flow,
              checkpoint::Blocks::BySize);
  files.note_written();
}

void Session::load(const std::string& folder) {
  const std::optional<checkpoint::Checkpoint> saved = checkpoint::Folder::peek(folder);
  if (!saved || saved->header.identity != definition_.identity || saved->host.contains("settings"))
    throw Error("error: " + folder + " holds nothing that save() wrote for this program");
  for (size_t i = 0; i < host_.params.size(); ++i) {
    if (checkpoint::entry(saved->host, "param " + definition_.params[i].name).rest() !=
        host_.params[i].value_or(""))
      throw Error("error: the state in " + folder + " was saved with another value of the param " +
                  definition_.params[i].name);
  }
  checkpoint::load_stores(host_.flow(), *saved);
  host_.ticks = static_cast<int64_t>(checkpoint::entry(saved->host, "position").bits());
  host_.clock.restore(checkpoint::entry(saved->host, "clock"));
  host_.clock.note_restart();
  for (size_t i = 0; i < host_.inputs.size(); ++i) {
    io::ByteReader in = checkpoint::entry(saved->host, "held for " + definition_.inputs[i].name);
    host_.inputs[i].has_ended = in.bits(1) != 0;
    host_.inputs[i].count = in.bits();
    host_.inputs[i].bytes = in.rest();
  }
  for (auto& [output, view] : views_) {
    io::ByteReader in =
        checkpoint::entry(saved->host, "rows of " + definition_.outputs[output].name);
    const size_t count = in.bits();
    view.rows.apply(in.rest(), count);
  }
}

}  // namespace hf::python
