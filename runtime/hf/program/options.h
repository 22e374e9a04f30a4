// The options that every program takes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hf/connectors/stream_options.h"
#include "hf/host/flow.h"

namespace hf::host {

struct ClusterOptions {
  std::string job, etcd, nats, node;
  uint64_t nodes = 0;  // Of a throw-away cluster on this machine.
  uint64_t min_nodes = 1, lease_seconds = 5, replicas = 1, connect_seconds = 10;

  bool wanted() const { return nodes > 0 || !job.empty(); }
};

// A view that --watch shows, with the outputs that get its changes and all of its rows.
struct WatchedView {
  std::string name;
  size_t changes, full;
};

// A view whose changes an output gets, even if they are not written.
struct ViewChanges {
  std::string name;
  size_t output;
};

// Whether --serve takes rows for it.
inline bool takes_posts(const Definition::Stream& input) {
  return input.shape.table != Shape::Table::None && !input.batch;
}

struct Options {
  // These four run parallel to the Definition's.
  std::vector<InputOptions> inputs;
  std::vector<OutputOptions> outputs;
  std::vector<Emit> emits;                         // What --emit asks of each output.
  std::vector<std::optional<std::string>> params;  // Encoded.

  std::vector<std::string> unread_paths;  // Given for inputs that the program never reads.
  std::vector<std::string> warnings;      // About options that are valid, and may be mistakes.
  io::Format stdout_format = io::Format::Unknown;
  std::string fact_folder, output_folder;
  std::string ticks, record, rejects, state;
  // For the owner of a cluster's `main`: a folder of its own for checkpoints, in the place of
  // `state`; the folder of the logs, if there is one; and its epoch.
  std::string own_checkpoints, shared_logs;
  uint64_t epoch = 0;
  bool mpi = false;
  uint64_t ranks = 0;  // To start on this machine.
  uint64_t batch = 0, checkpoint_every = 0, threads = 1;
  uint64_t max_ticks = UINT64_MAX, max_rounds = UINT64_MAX;
  uint64_t max_memory = 0;  // In bytes, if there is a limit.
  bool keep_open = false, durable = false;
  std::optional<bool> skip_bad_rows;
  ClusterOptions cluster;
  bool awaits_end = false;  // Whether a view is `final` although nobody has asked for that.
  std::vector<WatchedView> watched;
  std::vector<size_t> views;  // The outputs that views are written to.
  std::vector<ViewChanges> view_changes;
  std::string serve, token_file;
  NetworkOptions network;
  std::string peers;         // As it was given.
  uint64_t local_nodes = 0;  // If that is a number.
  std::vector<std::string> carry, reset;
  std::optional<bool> skips_errors;
  bool watch = false, dry_run = false, insecure = false;
  bool trace = false, stats = false, upgrade = false, help = false;
  std::vector<size_t> written_apart;  // The outputs of which each rank writes its own items.

  bool is_written_apart(size_t output) const {
    return std::ranges::find(written_apart, output) != written_apart.end();
  }
};

// Checks the options against the program and fills in the defaults. Throws UsageError.
Options parse_options(const Definition& definition, int argc, const char* const* argv);

// Options::params for these settings of --param alone. Throws UsageError.
std::vector<std::optional<std::string>> parse_params(const Definition& definition,
                                                     const std::vector<std::string>& settings);

std::string help_text(const Definition& definition, const std::string& command);

}  // namespace hf::host
