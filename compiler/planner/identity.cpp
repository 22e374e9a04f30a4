#include "compiler/planner/identity.h"

#include <fmt/core.h>

#include <map>

#include "compiler/plan/words.h"

namespace hfc::planner {

NodeMap<uint64_t> node_identities(const Program& program, const NodeMap<uint64_t>& marks) {
  NodeMap<uint64_t> identities(program.nodes.size());
  std::map<std::string, uint64_t> alike;
  for (const NodeIdentity& each : identify(program, marks).nodes) {
    identities[each.node] = Hasher().add(each.identity).add(alike[each.identity]++).result();
  }
  return identities;
}

std::string store_identity(uint64_t node, std::string_view role, const plan::Store& store) {
  Hasher hash;
  hash.add(node).add(role).add(word_for(plan::kStoreKinds, store.kind));
  hash.add(word_for(plan::kLifetimes, store.lifetime)).add(uint64_t{store.keeps_rows});
  for (const uint32_t column : store.key) hash.add(column);
  return fmt::format("{:016x}", hash.result());
}

void PlanDigest::add(const NodeMap<uint64_t>& nodes, const plan::Dataflow& flow) {
  std::vector<uint64_t> all(nodes.begin(), nodes.end());
  for (const plan::Store& store : flow.stores) {
    if (store.kind != plan::StoreKind::Transit)
      all.push_back(Hasher().add(store.identity).result());
  }
  hash_.add_in_any_order(std::move(all));
}

std::string PlanDigest::finish(const plan::Plan& plan) {
  for (const plan::Dataflow& flow : plan.dataflows) {
    if (!flow.part) continue;
    const Part& part = plan.declarations.parts[flow.part];
    hash_.add(flow.part.index).add(part.name).add(part.instances).add(uint64_t{flow.sharded});
    if (flow.teamed) hash_.add("teamed");
  }
  for (const plan::Channel& channel : plan.channels) {
    hash_.add(channel.from).add(channel.to).add(word_for(plan::kRoutes, channel.route));
    hash_.add(word_for(plan::kMetadata, channel.metadata)).add(uint64_t{channel.sealed});
  }
  return fmt::format("{:016x}", hash_.result());
}

}  // namespace hfc::planner
