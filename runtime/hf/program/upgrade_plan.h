// What --upgrade does with each store, table and view of the saved state. Deciding changes nothing.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "hf/checkpoint/file.h"
#include "hf/program/options.h"

namespace hf::host {

// An output's entry in the host's part of a checkpoint: the schema of its items, and its identity.
inline std::string output_entry(const std::string& name) { return "output " + name; }

struct UpgradePlan {
  // What is written to an output when the new program takes over.
  enum class Catching : uint8_t {
    Nothing,
    Difference,  // Between the new view and what its log adds up to.
    AllRows,     // Whatever a first tick gives.
  };

  // By the identity of each of the new program's sections: the saved one that it gets. Any other is
  // that of a new flow, after a tick 0.
  std::map<std::string, std::string> carried;
  bool needs_new_flow = false;
  bool needs_tables = false;  // Whether that tick has the tables' rows.
  std::vector<Catching> outputs;
  checkpoint::HostPart host;  // The saved part, without what the new program starts afresh.

  std::string report;  // A line for each store.
  std::vector<std::string> notes;
  std::vector<std::string> refusals;

  // Throws hf::Error if there are any of those.
  void require_possible(const Options& options) const;
};

// Whether the program or its params are not those that saved the state.
bool has_changed_since(const checkpoint::Checkpoint& saved, const Definition& definition,
                       const Options& options);
// Whether all that has changed is that the program now skips errors.
bool has_begun_to_skip(const checkpoint::Header& saved, const Definition& definition);

// Throws UsageError if --carry or --reset names nothing.
UpgradePlan plan_upgrade(const checkpoint::Checkpoint& saved, const Definition& definition,
                         const Options& options);

// --dry-run. The folder may be in use.
void print_upgrade_plan(const Definition& definition, const Options& options);

}  // namespace hf::host
