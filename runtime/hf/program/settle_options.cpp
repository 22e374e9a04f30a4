#include "hf/program/settle_options.h"

#include <unistd.h>

#include <algorithm>

#include "hf/connectors/file/files.h"
#include "hf/connectors/registry.h"
#include "hf/formats/columns.h"
#include "hf/formats/text/unicode.h"
#include "hf/program/nodes.h"
#include "hf/program/views.h"

namespace hf::host {
namespace {

using io::Format;

void check_cluster(const ClusterOptions& cluster) {
  const int given = !cluster.job.empty() + !cluster.etcd.empty() + !cluster.nats.empty();
  if (cluster.nodes > 0 && given > 0)
    throw UsageError(
        "--nodes starts its own servers; it cannot go with --cluster, --etcd or --nats");
  if (given % 3 != 0) throw UsageError("--cluster JOB, --etcd URL and --nats URL go together");
  if (cluster.nodes > 64) throw UsageError("--nodes: the most is 64");
  if (cluster.replicas > 5) throw UsageError("--replicas: the most is 5");
  if (std::max(cluster.lease_seconds, cluster.connect_seconds) > 86'400)
    throw UsageError("--lease and --connect-timeout: the most is 86400");
}

void check_ranks(const Options& options) {
  if (!options.mpi && options.ranks == 0) return;
  if (options.cluster.wanted() || !options.peers.empty())
    throw UsageError("--mpi and --ranks cannot go with --cluster, --nodes or --peers");
  if (options.ranks > 256) throw UsageError("--ranks: the most is 256; mpirun starts more");
}

void check_upgrade(const Options& options) {
  if (options.upgrade && options.state.empty()) throw UsageError("--upgrade needs --state DIR");
  if (!options.upgrade && (options.dry_run || !options.carry.empty() || !options.reset.empty()))
    throw UsageError("--dry-run, --carry and --reset need --upgrade");
  for (const std::string& name : options.carry) {
    if (std::ranges::count(options.reset, name) != 0)
      throw UsageError("--carry and --reset both name " + io::excerpt(name));
  }
}

void check_service(const Definition& definition, const Options& options) {
  if (options.cluster.wanted() && (definition.has_timeouts || definition.has_volatile_state))
    throw UsageError("timeout() and #[volatile] are for one process, and not a cluster");
  if (!options.serve.empty() && (options.cluster.wanted() || !options.ticks.empty()))
    throw UsageError("--serve cannot go with a cluster, or with --ticks");
  if (options.serve.empty() && !options.token_file.empty())
    throw UsageError("--token-file needs --serve");
  const std::string given = options.keep_open ? "--keep-open" : options.durable ? "--durable" : "";
  if (options.cluster.wanted() && (!given.empty() || options.max_memory != 0))
    throw UsageError((given.empty() ? "--max-memory" : given) +
                     " is for one process, and not a cluster");
  if (given.empty()) return;
  if (options.state.empty()) throw UsageError(given + " needs --state DIR");
  if (!options.ticks.empty()) throw UsageError(given + " cannot go with --ticks");
}

// It is always a file, whatever its name would mean after --in.
std::string in_folder(const std::string& folder, const std::string& path) {
  if (path == "-" || path.starts_with('/')) return path;
  if (folder == "-") throw UsageError("-D -: a built program writes its files to a folder");
  const std::string file = folder.empty() ? path : folder + "/" + path;
  return is_file_path(file) && unknown_scheme(file) == UnknownScheme::None ? file : "./" + file;
}

void settle_inputs(const Definition& definition, Options& options) {
  const Streams& inputs = definition.inputs;
  const auto is_posted = [&](const Definition::Stream& input) {
    return !options.serve.empty() && takes_posts(input);
  };
  const auto used = std::ranges::count_if(inputs, [&](const Definition::Stream& input) {
    return input.read && input.path.empty() && !input.is_network && !is_posted(input);
  });
  size_t from_stdin = options.ticks == "-";
  for (size_t i = 0; i < inputs.size(); ++i) {
    InputOptions& input = options.inputs[i];
    const std::string& name = input.read.name = inputs[i].name;
    // A later version of the program may read a table that this one does not.
    const bool is_logged = !options.state.empty() && inputs[i].shape.table != Shape::Table::None;
    if (!inputs[i].read && !is_logged && !inputs[i].is_network)
      options.unread_paths.push_back(std::exchange(input, {}).path);
    if (inputs[i].read && inputs[i].lines) {
      if (input.path.empty()) input.path = in_folder(options.fact_folder, inputs[i].path);
      if (input.read.format == Format::Unknown) input.read.format = Format::Lines;
    }
    if (inputs[i].read && input.path.empty() && options.ticks.empty() &&
        !(is_posted(inputs[i]) && inputs[i].path.empty())) {
      if (used > 1 && inputs[i].path.empty())
        throw UsageError("the input " + name + " has no source; use --in " + name + "=PATH");
      input.path = inputs[i].path.empty() ? "-" : inputs[i].path;
    }
    if (input.path == "-" && ++from_stdin > 1) throw UsageError("only one input can read stdin");
    if (input.read.format == Format::Unknown && is_file_path(input.path)) {
      input.read.format = io::format_of_path(input.path);
    }
    if (input.follow && inputs[i].batch) {
      throw UsageError("--follow " + name + ": source_batch needs all of the input at once");
    }
    if (input.follow && (!is_file_path(input.path) || input.path.ends_with(".gz"))) {
      throw UsageError("--follow " + name +
                       ": only a plain file, given with --in, can be followed");
    }
    if (io::is_columnar(input.read.format) && (!is_file_path(input.path) || input.follow))
      throw UsageError("the input " + name + ": Parquet and Arrow are read from whole files");
    if (input.read.format == Format::Debezium && inputs[i].shape.table == Shape::Table::None)
      throw UsageError("--format " + name + "=debezium: only a table takes changes");
    const Shape& shape = row_shape(input.path, inputs[i]);
    if (input.read.format == Format::Lines && io::columns_of(shape).size() > 1) {
      throw UsageError("--format " + name + "=lines: a line is one value, not a " + spell(shape));
    }
  }
}

void settle_outputs(const Definition& definition, Options& options) {
  std::vector<const OutputOptions*> on_stdout;
  for (OutputOptions& output : options.outputs) {
    const Definition::Stream& stream = definition.outputs[&output - options.outputs.data()];
    if (is_hidden(definition, stream)) continue;
    if (stream.lines && output.path.empty())
      output.path = in_folder(options.output_folder, stream.path);
    if (stream.lines && output.write.format == Format::Unknown) output.write.format = Format::Lines;
    const bool is_served = !options.serve.empty() && stream.emit != Emit::None;
    if (output.path.empty() && !options.trace && !options.watch && !is_served) output.path = "-";
    if (scheme_of(output.path).keeps_rows) {
      Emit& mode = options.emits[&output - options.outputs.data()];
      if (stream.emit == Emit::None || (mode != Emit::None && mode != Emit::Changes))
        throw UsageError("--out " + stream.name +
                         ": a database's table follows the changes of a view");
      mode = Emit::Changes;
    }
    if (output.path == "-" && options.trace) output.path.clear();
    Format& format = output.write.format;
    if (output.path == "-") {
      on_stdout.push_back(&output);
      if (format == Format::Unknown) format = options.stdout_format;
      // mpirun makes stdout a terminal, wherever it leads.
      if (format == Format::Unknown && isatty(STDOUT_FILENO) && !options.mpi)
        format = Format::Table;
    }
    if (format == Format::Unknown && is_file_path(output.path)) {
      if (io::names_foreign_format(output.path)) {
        throw UsageError(io::printable(output.path) +
                         " would hold plain text, despite its name; convert or pack it with "
                         "exec:COMMAND, or insist with --format NAME=FORMAT");
      }
      format = io::format_of_path(output.path);
    }
    if (format == Format::Unknown && !scheme_of(output.path).row_shape) format = Format::JsonLines;
    if (io::is_columnar(format) &&
        (!is_file_path(output.path) || io::names_gzip(output.path) || !options.state.empty()))
      throw UsageError("--out " + stream.name +
                       ": Parquet and Arrow are written as whole files, so they need a file's "
                       "path, and cannot go with --state");
  }
  for (const OutputOptions* output : on_stdout) {
    const Format format = output->write.format;
    if (on_stdout.size() > 1 && (format == Format::Csv || format == Format::Tsv)) {
      throw UsageError(
          "several outputs cannot share stdout as CSV or TSV; give all but one a file, as in "
          "--out " +
          definition.outputs[on_stdout.back() - options.outputs.data()].name + "=PATH");
    }
  }
}

}  // namespace

void settle_options(const Definition& definition, Options& options) {
  if (options.checkpoint_every && options.state.empty() && !options.cluster.wanted())
    throw UsageError("--checkpoint-every needs --state DIR");
  check_upgrade(options);
  check_cluster(options.cluster);
  check_ranks(options);
  check_service(definition, options);
  settle_nodes(definition, options);
  if (!options.skip_bad_rows) options.skip_bad_rows = !options.rejects.empty();
  settle_inputs(definition, options);
  settle_outputs(definition, options);
}

}  // namespace hf::host
