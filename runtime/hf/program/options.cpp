#include "hf/program/options.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "hf/connectors/file/files.h"
#include "hf/connectors/registry.h"
#include "hf/formats/columns.h"
#include "hf/formats/text/unicode.h"
#include "hf/io/json.h"
#include "hf/program/command_line.h"
#include "hf/program/nodes.h"
#include "hf/program/settle_options.h"
#include "hf/program/views.h"
#include "hf/values/text.h"
#include "hf/zones/zones.h"

namespace hf::host {
namespace {

using io::Format;
using Streams = std::vector<Definition::Stream>;

size_t index_of(const Streams& streams, std::string_view name) {
  return std::find_if(streams.begin(), streams.end(), [&](auto& s) { return s.name == name; }) -
         streams.begin();
}

// One option as it was given, and the Options that it changes.
struct Argument {
  const Definition& definition;
  Options& options;
  std::string_view flag, value;

  [[noreturn]] void fail(const std::string& cause) const {
    // A URL may hold a password.
    const size_t url = value.find("://");
    const std::string shown =
        url == value.npos ? io::printable(value) : io::printable(value.substr(0, url)) + "://...";
    throw UsageError(std::string(flag) + " " + shown + ": " + cause);
  }

  bool has_name() const { return value.find('=') != value.npos && value.size() > 1; }
  std::string_view name() const { return value.substr(0, value.find('=')); }
  std::string_view setting() const {
    return has_name() ? value.substr(value.find('=') + 1) : value;
  }

  size_t find(const Streams& streams, const std::string& kind) const {
    if (const size_t index = index_of(streams, name()); index < streams.size()) return index;
    std::string known;
    for (const auto& stream : streams) {
      if (!is_hidden(definition, stream))
        known.append(known.empty() ? "" : ", ").append(stream.name);
    }
    fail("there is no " + kind + " " + io::excerpt(name()) + "; the program has " +
         (known.empty() ? "none" : known));
  }

  uint64_t count(uint64_t least = 1) const {
    const std::optional<uint64_t> number = text::parse_unsigned(value);
    if (!number || *number < least) fail("expected a whole number from " + std::to_string(least));
    return *number;
  }

  template <class T>
  T choose(std::initializer_list<std::pair<std::string_view, T>> choices) const {
    std::string words;
    for (const auto& [word, choice] : choices) {
      if (word == io::lowercase(setting())) return choice;
      words.append(words.empty() ? "" : ", ").append(word);
    }
    fail("expected one of " + words);
  }

  // For "[NAME=]SETTING" of inputs: without a name it is for all of them.
  template <class Set>
  void for_inputs(Set set) const {
    if (has_name()) return set(options.inputs[find(definition.inputs, "input")].read);
    for (InputOptions& input : options.inputs) set(input.read);
  }

  // The output that "NAME=SETTING" names, or null if it names an input.
  io::WriteSettings* named_output() const {
    if (!has_name() || index_of(definition.inputs, name()) < definition.inputs.size())
      return nullptr;
    Streams all = definition.outputs;
    all.insert(all.end(), definition.inputs.begin(), definition.inputs.end());
    return &options.outputs[find(all, "input or output")].write;
  }

  template <class Bound>
  void bind(const Streams& streams, std::vector<Bound>& bound, const std::string& kind) const {
    const bool named = has_name() && name().find_first_of(":/ ") == value.npos;
    const auto shown = [&](const Definition::Stream& stream) {
      return !is_hidden(definition, stream);
    };
    if (!named && std::count_if(streams.begin(), streams.end(), shown) != 1)
      fail("expected NAME=PATH");
    std::string& path = bound[named ? find(streams, kind) : 0].path;
    if (!path.empty()) fail("this " + kind + " already has a path");
    path = named ? setting() : value;
    if (path.empty()) fail("the path is empty");
    check_scheme(path);
  }

  void check_scheme(const std::string& path) const {
    if (const Scheme& scheme = scheme_of(path); path == scheme.prefix && !scheme.usage.empty())
      fail("the " + io::lowercase(scheme.usage.substr(path.size())) + " is empty");
    if (path.starts_with(kPeersPath)) fail("networks are connected by --peers");
    const std::string advice = "; a PATH is " + describe_paths() + "; for a file, put ./ before it";
    switch (unknown_scheme(path)) {
      case UnknownScheme::Url:
        // The rest of a URL may hold a password.
        throw UsageError(std::string(flag) + ": unknown scheme " + path.substr(0, path.find(':')) +
                         "://" + advice);
      case UnknownScheme::Address:
        return options.warnings.push_back("warning: " + io::printable(path) +
                                          " is taken for the name of a file" + advice);
      case UnknownScheme::None:
        return;
    }
  }

  // For an option that names text to read or write, and not a stream of items.
  std::string text_path() const {
    std::string given = path();
    check_scheme(given);
    if (scheme_of(given).connect) fail("expected a file, a pipe or a command");
    return given;
  }

  std::string path() const {
    if (value.empty()) fail("the path is empty");
    return std::string(value);
  }
};

void set_format(const Argument& a) {
  const Format format = a.choose<Format>({{"csv", Format::Csv},
                                          {"tsv", Format::Tsv},
                                          {"jsonl", Format::JsonLines},
                                          {"lines", Format::Lines},
                                          {"table", Format::Table},
                                          {"debezium", Format::Debezium},
                                          {"parquet", Format::Parquet},
                                          {"arrow", Format::Arrow}});
  if (format == Format::Debezium && (!a.has_name() || a.named_output() != nullptr))
    a.fail("debezium can be read, but not written");
  if (!a.has_name()) {
    a.options.stdout_format = format;
  } else if (io::WriteSettings* output = a.named_output()) {
    output->format = format;
  } else {
    if (format == Format::Table) a.fail("a table can be written, but not read");
    a.for_inputs([&](io::ReadSettings& read) { read.format = format; });
  }
}

void set_emit(const Argument& a) {
  const auto mode =
      a.choose<Emit>({{"final", Emit::Final}, {"changes", Emit::Changes}, {"full", Emit::Full}});
  bool found = false;
  for (size_t i = 0; i < a.definition.outputs.size(); ++i) {
    const Definition::Stream& output = a.definition.outputs[i];
    if (output.emit == Emit::None || (a.has_name() && output.name != a.name())) continue;
    a.options.emits[i] = mode;
    found = true;
  }
  if (!found)
    a.fail(a.has_name() ? "there is no view " + io::excerpt(a.name()) : "the program has no view");
}

void set_header(const Argument& a) {
  const bool header = a.choose<bool>({{"yes", true}, {"no", false}});
  if (io::WriteSettings* output = a.named_output()) {
    output->header = header;
  } else {
    a.for_inputs([&](io::ReadSettings& read) { read.header = header; });
  }
}

void set_separator(const Argument& a) {
  const bool literal =
      a.setting().size() == 1 && std::string_view(",;\t|").find(a.setting()[0]) != a.value.npos;
  const char separator =
      literal
          ? a.setting()[0]
          : a.choose<char>(
                {{"comma", ','}, {"semicolon", ';'}, {"tab", '\t'}, {"pipe", '|'}, {"space", ' '}});
  if (io::WriteSettings* output = a.named_output()) {
    output->separator = separator;
  } else {
    a.for_inputs([&](io::ReadSettings& read) { read.separator = separator; });
  }
}

void set_quote(const Argument& a) {
  const bool quotes = a.choose<bool>({{"double", true}, {"none", false}});
  a.for_inputs([&](io::ReadSettings& read) { read.dialect.quotes = quotes; });
}

void set_escape(const Argument& a) {
  const bool backslash = a.choose<bool>({{"none", false}, {"backslash", true}});
  a.for_inputs([&](io::ReadSettings& read) { read.dialect.backslash = backslash; });
}

void set_comment(const Argument& a) {
  // A prefix such as "==" names no input.
  const bool named = a.has_name() && !io::fold_name(a.name()).empty();
  const std::string_view prefix = named ? a.setting() : a.value;
  if (prefix.empty() || prefix.find('\n') != prefix.npos) a.fail("expected the start of a line");
  const auto set = [&](io::ReadSettings& read) { read.dialect.comment = prefix; };
  if (named) return a.for_inputs(set);
  for (InputOptions& input : a.options.inputs) set(input.read);
}

void set_on_lost_rows(const Argument& a) {
  const bool skip = a.choose<bool>({{"fail", false}, {"skip", true}});
  for (InputOptions& input : a.options.inputs) input.skip_lost = skip;
}

void set_encoding(const Argument& a) {
  using io::Encoding;
  const auto encoding = a.choose<Encoding>({{"utf-8", Encoding::Utf8},
                                            {"windows-1252", Encoding::Windows1252},
                                            {"utf-16", Encoding::Utf16Le},
                                            {"utf-16be", Encoding::Utf16Be}});
  a.for_inputs([&](io::ReadSettings& read) { read.encoding = encoding; });
}

void set_decimal(const Argument& a) {
  const auto mark =
      a.choose<io::Decimal>({{"point", io::Decimal::Point}, {"comma", io::Decimal::Comma}});
  a.for_inputs([&](io::ReadSettings& read) { read.conventions.decimal = mark; });
}

void set_dates(const Argument& a) {
  using io::DateOrder;
  const auto order = a.choose<DateOrder>(
      {{"dmy", DateOrder::Dmy}, {"mdy", DateOrder::Mdy}, {"ymd", DateOrder::Ymd}});
  a.for_inputs([&](io::ReadSettings& read) { read.conventions.dates = order; });
}

void set_zone(const Argument& a) {
  const Zone* const zone = find_zone(a.setting());
  if (zone == nullptr) a.fail(no_such_zone(a.setting()));
  a.for_inputs([&](io::ReadSettings& read) { read.conventions.zone = zone; });
}

void set_epoch(const Argument& a) {
  const auto unit =
      a.choose<int64_t>({{"s", 1'000'000'000}, {"ms", 1'000'000}, {"us", 1000}, {"ns", 1}});
  a.for_inputs([&](io::ReadSettings& read) { read.conventions.epoch_unit = unit; });
}

void set_row_limit(const Argument& a) {
  const uint64_t limit = a.count();
  if (limit > 1 << 30) a.fail("the most is 1073741824");
  for (InputOptions& input : a.options.inputs) input.read.row_limit = limit;
}

// A scalar is given as in a CSV cell, and anything else as JSON.
void set_param(const Argument& a) {
  if (!a.has_name()) a.fail("expected NAME=VALUE");
  const size_t index = a.find(a.definition.params, "param");
  const Shape& shape = a.definition.params[index].shape;
  if (!text::is_utf8(a.setting())) a.fail("invalid UTF-8");
  const io::Column column{&shape, shape.kind == Shape::Kind::Option ? &shape.parts[0] : &shape, ""};
  io::Conventions conventions{.decimal = io::Decimal::Point};
  std::string encoded, cause;
  const io::Fit fit = read_cell(column, {a.setting()}, conventions, encoded, cause);
  if (fit != io::Fit::Yes) {
    a.fail(cause.empty() ? io::excerpt(a.setting()) + " is not a valid " + spell(shape) : cause);
  }
  a.options.params[index] = std::move(encoded);
}

struct Flag {
  std::string_view name, value, help;
  void (*apply)(const Argument&);
  char letter = 0;
};

void set_max_memory(const Argument& a) {
  constexpr double kLeast = 16 << 20, kMost = 0x1p60;
  const std::string size = io::lowercase(a.value);
  const size_t digits = std::min(size.find_first_not_of("0123456789."), size.size());
  const std::string_view unit = io::trim(std::string_view(size).substr(digits));
  const size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit[0]) + 1;
  const std::string_view rest = unit.substr(power == 0 ? 0 : 1);
  const std::optional<double> number = text::parse_float(size.substr(0, digits));
  if (!number || (!rest.empty() && rest != "b" && rest != "ib"))
    a.fail("expected a size such as 512M or 4G");
  const double bytes = std::ldexp(*number, static_cast<int>(10 * power));
  if (bytes < kLeast) a.fail("the least is 16M");
  a.options.max_memory = static_cast<uint64_t>(std::min(bytes, kMost));
}

using A = const Argument&;
// clang-format off
constexpr Flag kFlags[] = {
  {"--in", "NAME=PATH", "Where an input comes from; a lone one defaults to stdin",
   [](A a) { a.bind(a.definition.inputs, a.options.inputs, "input"); }},
  {"--out", "NAME=PATH", "Where an output goes; the default is stdout",
   [](A a) { a.bind(a.definition.outputs, a.options.outputs, "output"); }},
  {"--fact-dir", "DIR", "(-F) The folder of the input files that the program names",
   [](A a) { a.options.fact_folder = a.path(); }, 'F'},
  {"--output-dir", "DIR", "(-D) The folder of the output files that it names",
   [](A a) { a.options.output_folder = a.path(); }, 'D'},
  {"--format", "[NAME=]FORMAT", "csv, tsv, jsonl, lines, table, parquet, arrow or debezium",
   set_format},
  {"--emit", "[NAME=]MODE", "How views are written: final, changes or full", set_emit},
  {"--watch", "", "Keep the views' current rows on the terminal",
   [](const Argument& a) { a.options.watch = true; }},
  {"--param", "NAME=VALUE", "Set a param", set_param},
  {"--batch", "N", "Take N rows of every live input in each tick",
   [](A a) { a.options.batch = a.count(); }},
  {"--follow", "NAME", "Read on as the input's file grows or is rotated",
   [](A a) { a.options.inputs[a.find(a.definition.inputs, "input")].follow = true; }},
  {"--ticks", "FILE", "Scripted input: a JSON object on each line is one tick",
   [](A a) { a.options.ticks = a.text_path(); }},
  {"--record", "FILE", "Write this run's input as a script for --ticks",
   [](A a) { a.options.record = a.text_path(); }},
  {"--trace", "", "Print every output item with its tick", [](A a) { a.options.trace = true; }},
  {"--max-ticks", "N", "Stop after N ticks", [](A a) { a.options.max_ticks = a.count(0); }},
  {"--max-rounds", "N", "Fail a cycle that has not settled after N rounds",
   [](A a) { a.options.max_rounds = a.count(); }},
  {"--stats", "", "Report items, state size and time for each operator",
   [](A a) { a.options.stats = true; }},
  {"--state", "DIR", "Keep checkpoints there, and resume from them",
   [](A a) { a.options.state = a.path(); }},
  {"--checkpoint-every", "N", "Checkpoint every N ticks instead of every few seconds",
   [](A a) { a.options.checkpoint_every = a.count(); }},
  {"--keep-open", "", "With --state: the inputs' end ends the run, and the next one goes on",
   [](A a) { a.options.keep_open = true; }},
  {"--durable", "", "With --state: have each tick's input on disk before its output leaves",
   [](A a) { a.options.durable = true; }},
  {"--max-memory", "SIZE", "Stop rather than take more, such as 512M or 4G", set_max_memory},
  {"--upgrade", "", "Go on from the state of an earlier version of the program",
     [](A a) { a.options.upgrade = true; }},
    {"--dry-run", "", "With --upgrade: only print what would be kept, rebuilt and dropped",
     [](A a) { a.options.dry_run = true; }},
    {"--carry", "NAME", "With --upgrade: keep a store, though what feeds it has changed",
     [](A a) { a.options.carry.emplace_back(a.value); }},
    {"--reset", "NAME", "With --upgrade: start a store or a table empty",
     [](A a) { a.options.reset.emplace_back(a.value); }},
    {"--serve", "[HOST:]PORT", "Serve the views, the tables, metrics and a live page over HTTP",
     [](A a) { a.options.serve = a.path(); }},
    {"--token-file", "FILE", "With --serve: the secret that every request must have",
     [](A a) { a.options.token_file = a.path(); }},
    {"--peers", "NAME=HOST:PORT,...", "All nodes of the networks; or how many to start here",
     [](A a) { a.options.peers = a.path(); }},
    {"--tls-cert", "FILE", "This side's certificate, for --peers, listen: and connect:",
     [](A a) { a.options.network.tls.certificate = a.path(); }},
    {"--tls-key", "FILE", "Its private key", [](A a) { a.options.network.tls.key = a.path(); }},
    {"--tls-ca", "FILE", "Who must have signed the other side's certificate",
     [](A a) { a.options.network.tls.authority = a.path(); }},
    {"--insecure", "", "Let --peers go beyond this machine without TLS",
     [](A a) { a.options.insecure = true; }},
  {"--threads", "N", "(-j) Use up to N cores", [](A a) { a.options.threads = a.count(); }, 'j'},
  {"--mpi", "", "Share the work among the ranks that mpirun or srun has started",
   [](A a) { a.options.mpi = true; }},
  {"--ranks", "N", "Start N ranks of MPI on this machine", [](A a) { a.options.ranks = a.count(); }},
  {"--nodes", "N", "Run on a throw-away cluster of N nodes on this machine",
   [](A a) { a.options.cluster.nodes = a.count(); }},
  {"--cluster", "JOB", "Join a cluster, and take whatever parts are free",
   [](A a) { a.options.cluster.job = a.path(); }},
  {"--etcd", "URL[,URL]...", "The cluster's etcd", [](A a) { a.options.cluster.etcd = a.path(); }},
  {"--nats", "URL[,URL]...", "The cluster's NATS", [](A a) { a.options.cluster.nats = a.path(); }},
  {"--node", "NAME", "This node's name among --peers, or in a cluster",
   [](A a) { a.options.cluster.node = a.path(); }},
  {"--min-nodes", "N", "Start the job once N nodes have joined",
   [](A a) { a.options.cluster.min_nodes = a.count(); }},
  {"--lease", "SECONDS", "How long a silent node keeps its parts; the default is 5",
   [](A a) { a.options.cluster.lease_seconds = a.count(); }},
  {"--replicas", "N", "How many NATS servers keep each message",
   [](A a) { a.options.cluster.replicas = a.count(); }},
  {"--connect-timeout", "SECONDS", "How long to try a server at the start; the default is 10",
   [](A a) { a.options.cluster.connect_seconds = a.count(); }},
  {"--on-bad-row", "fail|skip", "What a malformed row does; the default is fail",
   [](A a) { a.options.skip_bad_rows = a.choose<bool>({{"fail", false}, {"skip", true}}); }},
  {"--on-error", "fail|skip", "What an item does that a closure fails on; fixed by the build",
     [](A a) { a.options.skips_errors = a.choose<bool>({{"fail", false}, {"skip", true}}); }},
    {"--on-lost-rows", "fail|skip", "What rows that a stream dropped unread do; the default is fail",
   set_on_lost_rows},
  {"--rejects", "PATH", "Write bad rows there, as JSON Lines, and skip them",
   [](A a) { a.options.rejects = a.text_path(); }},
  {"--header", "[NAME=]yes|no", "Whether a CSV file has a header", set_header},
  {"--separator", "[NAME=]WORD", "comma, semicolon, tab, pipe or space", set_separator},
  {"--quote", "[NAME=]double|none", "What encloses a cell of a CSV input", set_quote},
  {"--escape", "[NAME=]none|backslash", "What escapes a character in a CSV input", set_escape},
  {"--comment", "[NAME=]PREFIX", "Pass over the lines that start with it", set_comment},
  {"--decimal", "[NAME=]point|comma", "The decimal mark of an input", set_decimal},
  {"--dates", "[NAME=]dmy|mdy|ymd", "How to read 03/04/2019", set_dates},
  {"--epoch", "[NAME=]s|ms|us|ns", "The unit of times given as numbers", set_epoch},
  {"--zone", "[NAME=]ZONE", "The time zone of times that name none (default: UTC)", set_zone},
  {"--encoding", "[NAME=]ENCODING", "utf-8, windows-1252, utf-16 or utf-16be", set_encoding},
  {"--max-row-bytes", "N", "The longest row; the default is 16 MiB", set_row_limit},
  {"--escape-formulas", "", "Put ' before CSV text that a spreadsheet would run",
   [](A a) { for (OutputOptions& out : a.options.outputs) out.write.escape_formulas = true; }},
  {"--help", "", "Show this text", [](A a) { a.options.help = true; }, 'h'},
};
// clang-format on

}  // namespace

Options parse_options(const Definition& definition, int argc, const char* const* argv) {
  Options options;
  options.inputs.resize(definition.inputs.size());
  options.outputs.resize(definition.outputs.size());
  options.emits.resize(definition.outputs.size());
  options.params.resize(definition.params.size());
  std::vector<FlagName> names;
  for (const Flag& flag : kFlags) names.push_back({flag.name, flag.value, flag.letter});
  for (const GivenFlag& given : split_command_line(names, argc, argv))
    kFlags[given.index].apply({definition, options, kFlags[given.index].name, given.value});
  if (!options.help) settle_options(definition, options);
  return options;
}

std::vector<std::optional<std::string>> parse_params(const Definition& definition,
                                                     const std::vector<std::string>& settings) {
  Options options;
  options.params.resize(definition.params.size());
  for (const std::string& setting : settings) set_param({definition, options, "--param", setting});
  return options.params;
}

std::string help_text(const Definition& definition, const std::string& command) {
  std::string text = "Usage: " + command + " [OPTION]...\nRuns " + definition.path + ".\n";
  const auto list = [&](const char* title, const Streams& streams) {
    bool is_first = true;
    for (const Definition::Stream& stream : streams) {
      if (is_hidden(definition, stream)) continue;
      if (std::exchange(is_first, false)) text.append("\n").append(title).append(":\n");
      const Shape& shape = stream.shape;
      text.append("  ").append(stream.name).append(": ").append(spell(shape));
      for (size_t i = 0; shape.kind == Shape::Kind::Struct && i < shape.parts.size(); ++i) {
        text.append(i ? ", " : " { ")
            .append(shape.labels[i])
            .append(": ")
            .append(spell(shape.parts[i]));
        if (i + 1 == shape.parts.size()) text += " }";
      }
      text += stream.batch ? "  (read whole, in tick 0)\n" : "\n";
    }
  };
  list("Inputs", definition.inputs);
  list("Outputs", definition.outputs);
  list("Params", definition.params);
  text += "\nOptions:\n";
  for (const Flag& flag : kFlags) {
    std::string usage = "  " + std::string(flag.name) + " " + std::string(flag.value);
    usage.resize(std::max<size_t>(usage.size() + 2, 32), ' ');
    text.append(usage).append(flag.help) += '\n';
  }
  return text + "\nA PATH is " + describe_paths() + ".\n";
}

}  // namespace hf::host
