// hfc state: what the newest checkpoint in a folder holds.
#include <fmt/format.h>

#include <cstdio>
#include <map>
#include <memory>

#include "compiler/driver/command.h"
#include "compiler/driver/files.h"
#include "hf/checkpoint/folder.h"
#include "hf/checkpoint/row_log.h"
#include "hf/checkpoint/state.h"
#include "hf/formats/schema.h"
#include "hf/formats/table.h"
#include "hf/formats/writer.h"

namespace hfc {
namespace {

namespace saved = hf::checkpoint;
using hf::io::Format;

struct SavedStore {
  std::string schema;
  hf::Shape row;
  std::vector<saved::Block> blocks;
  std::shared_ptr<std::string> bytes = {};  // Of its blocks, unless the checkpoint has them.
};

// The rows that a table's log adds up to, with their `_diff` if they can have one.
SavedStore current_rows_of(const std::string& folder, const saved::LogEntry& entry) {
  saved::LogFiles files(folder);
  saved::RowLog log(files, entry);
  const auto bytes = std::make_shared<std::string>();
  size_t rows = 0;
  log.each_current([&](hf::io::Change change) { rows += log.type().append(*bytes, change); });
  return {hf::io::schema_text(entry.change), entry.change, {{rows, *bytes}}, bytes};
}

// By name. One that several have gets `#2` and so on.
std::map<std::string, SavedStore> stores_in(const saved::Checkpoint& checkpoint,
                                            const std::string& folder) {
  std::map<std::string, SavedStore> stores;
  std::map<std::string_view, size_t> uses;
  for (const auto& [identity, base] : checkpoint.sections) {
    const size_t use = ++uses[base.name];
    const std::string name =
        use == 1 ? std::string(base.name) : fmt::format("{}#{}", base.name, use);
    try {
      const hf::Shape row = hf::io::parse_schema(base.schema);
      stores[name] = {std::string(base.schema), row, base.rows};
    } catch (const hf::Error& error) {
      saved::fail_loading(checkpoint.path, name, error);
    }
  }
  for (const auto& [entry, bytes] : checkpoint.host) {
    if (entry.starts_with("table "))
      stores["table." + entry.substr(entry.find(' ') + 1)] =
          current_rows_of(folder, saved::LogEntry::parse(hf::io::ByteReader(bytes)));
  }
  return stores;
}

void print_rows(const SavedStore& store, Format format) {
  constexpr size_t kMostRowsHeld = 10'000;
  const std::vector<hf::io::Column> columns = hf::io::columns_of(store.row);
  hf::io::TextTable table(columns);
  const hf::io::Writer writer(store.row, {format == Format::Table ? Format::JsonLines : format});
  std::string text, cell;
  writer.append_header(text);
  size_t rows = 0;
  const auto print = [&] {
    if (format == Format::Table) table.render(text, table.rows(), rows <= kMostRowsHeld);
    write_stdout(std::exchange(text, {}));
  };
  for (const saved::Block& block : store.blocks) {
    hf::Reader in(block.bytes);
    for (size_t i = 0; i < block.rows; ++i) {
      hf::io::ByteReader row(hf::io::take_value(store.row, in));
      if (format != Format::Table) writer.append_row(text, row);
      for (size_t at = 0; format == Format::Table && at < columns.size(); ++at) {
        hf::io::append_cell(cell = "", columns[at], row);
        table.add_cell(cell);
      }
      if (++rows % kMostRowsHeld == 0) print();
    }
  }
  print();
}

void print_list(const std::map<std::string, SavedStore>& stores, Format format) {
  std::string encoded;
  for (const auto& [name, store] : stores) {
    size_t rows = 0, bytes = 0;
    for (const saved::Block& block : store.blocks) rows += block.rows, bytes += block.bytes.size();
    hf::io::put_text(encoded, name);
    hf::io::put_bits(encoded, rows);
    hf::io::put_bits(encoded, bytes);
    hf::io::put_text(encoded, store.schema);
  }
  const std::string schema = "{store: String, rows: u64, bytes: u64, schema: String}";
  print_rows({schema, hf::io::parse_schema(schema), {{stores.size(), encoded}}}, format);
}

void print_state(const Arguments& arguments) {
  static const std::map<std::string, Format> kFormats = {{"table", Format::Table},
                                                         {"csv", Format::Csv},
                                                         {"tsv", Format::Tsv},
                                                         {"jsonl", Format::JsonLines}};
  const std::string folder = arguments.get("DIR"), name = arguments.get("NAME");
  const std::optional<saved::Checkpoint> checkpoint = saved::Folder::peek(folder);
  if (!checkpoint) throw CommandError(fmt::format("there is no whole checkpoint in {}", folder));
  if (checkpoint->format1) {
    throw CommandError(
        fmt::format("the state in {} has format 1, which names no stores; run its program as far "
                    "as the next checkpoint",
                    folder));
  }
  hf::io::ByteReader position = saved::entry(checkpoint->host, "position");
  const uint64_t ticks = position.bits();
  const bool finished = position.bits(1) != 0;
  const std::map<std::string, SavedStore> stores = stores_in(*checkpoint, folder);
  const Format format = kFormats.at(arguments.get("--format", "table"));
  if (!arguments.has("NAME")) {
    fmt::print(stderr, "note: {} was saved before tick {}{}\n", checkpoint->path, ticks,
               finished ? "; the run had finished, and so keeps no stores" : "");
    return print_list(stores, format);
  }
  if (!stores.contains(name) && stores.contains("table." + name))
    return print_rows(stores.at("table." + name), format);
  if (!stores.contains(name))
    throw CommandError(
        fmt::format("there is no store `{}`; `hfc state {}` lists them", name, folder));
  print_rows(stores.at(name), format);
}

int run_state(const Arguments& arguments) {
  try {
    print_state(arguments);
    return kSuccess;
  } catch (const hf::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return kFailure;
  }
}

}  // namespace

Command state_command() {
  return {"state",
          "List the stores in a folder of checkpoints, or print the rows of one",
          {{"DIR", "", "The folder of --state", Parameter::Required},
           {"NAME", "", "A store or a table"},
           {"--format",
            "FORMAT",
            "The default is table",
            Parameter::Optional,
            {"table", "csv", "tsv", "jsonl"}}},
          run_state};
}

}  // namespace hfc
