// The entry points of libhf_cluster.so; see hf/program/cluster_library.h.
#include "cluster/node/node.h"
#include "cluster/node/registry.h"
#include "cluster/subjects/subjects.h"
#include "hf/program/cluster_library.h"

namespace hf::cluster {
namespace {

int run_program(const Definition& definition, const host::Options& options) {
  return run_node(definition, options, /*quiet=*/false);
}

std::string job_status(const std::string& job, const std::string& etcd_url, bool as_json) {
  Registry registry(job, etcd_url);
  std::string text;
  retry({}, 1, [&] { text = registry.describe(as_json); });
  return text;
}

std::optional<checkpoint::StoredPlan> job_plan(const host::ClusterOptions& cluster) {
  if (!cluster.nats.empty()) parse_urls(cluster.nats, "--nats", {"nats", "tls"});
  Registry registry(cluster.job, cluster.etcd);
  std::optional<checkpoint::StoredPlan> plan;
  retry({}, cluster.connect_seconds, [&] { plan = registry.stored_plan(); });
  return plan;
}

}  // namespace
}  // namespace hf::cluster

extern "C" [[gnu::visibility("default")]] const hf::host::ClusterLibrary hf_cluster_library = {
    hf::host::ClusterLibrary::kStamp, hf::cluster::run_program, hf::cluster::job_status,
    hf::cluster::job_plan};

extern "C" [[gnu::visibility("default")]] const hf::host::ConnectorEntry hf_nats_connector = {
    hf::host::ConnectorEntry::kStamp, hf::cluster::connect_to_subjects};
