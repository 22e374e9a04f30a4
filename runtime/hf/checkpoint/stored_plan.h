// The plan that is kept with saved state, so that a compiler which would plan the program in
// another way can still go on from that state.
#pragma once

#include <optional>
#include <string>

#include "hf/checkpoint/file.h"
#include "hf/host/flow.h"

namespace hf::checkpoint {

// As in a Header. For a cluster's job, the identity is followed by that of the wiring.
struct StoredPlan {
  std::string identity, source_digest, text;
  // Whether the state has format 1, which holds no plan. A job may have stored one since.
  bool format1 = false;

  Header header() const { return {identity, source_digest, text}; }
};

// The plan of the newest whole checkpoint in a folder. It neither makes nor locks the folder.
std::optional<StoredPlan> plan_of_checkpoints(const std::string& folder);

// A cluster's folder has a file for the job's plan: a checkpoint that holds nothing else.
inline std::string job_plan_path(const std::string& folder) { return folder + "/plan"; }
std::string job_plan_bytes(const StoredPlan& plan);
std::optional<StoredPlan> plan_of_job(const std::string& folder);

inline bool is_interpreted(std::string_view identity) {
  return identity.starts_with(kInterpretedPrefix);
}

// What --on-error skip adds to the digest of a source.
inline constexpr std::string_view kSkippingSuffix = " skipping";

// Whether state was saved by the same source, under whatever plan.
inline bool has_same_source(const Header& saved, const Definition& definition) {
  return !saved.source_digest.empty() && saved.source_digest == definition.source_digest;
}

// For state of the same source and another identity: what to do about it, as the rest of a sentence
// that names the state. `plan_from` is what to give to `hfc build --plan-from`.
std::string advise_on_plan(const Header& saved, const Definition& definition,
                           const std::string& plan_from);
// The same for state of format 1, in a program that lacks its reader.
std::string advise_on_format1(const Definition& definition, const std::string& plan_from);

}  // namespace hf::checkpoint
