#include "hf/connectors/connections.h"

#include <poll.h>

#include <algorithm>

#include "hf/connectors/registry.h"
#include "hf/system/time.h"

namespace hf::host {

Connector* Connections::connector_for(std::string_view path) {
  const Scheme& wanted = scheme_of(path);
  if (!wanted.connect) return nullptr;
  for (const auto& [scheme, connector] : connectors_) {
    if (scheme == &wanted) return connector.get();
  }
  return connectors_.emplace_back(&wanted, wanted.connect(context_)).second.get();
}

void Connections::commit() {
  for (const auto& [scheme, connector] : connectors_) connector->commit();
}

void Connections::flush() {
  for (const auto& [scheme, connector] : connectors_) connector->flush();
}

void Connections::answered() {
  for (const auto& [scheme, connector] : connectors_) connector->answered();
}

void Connections::close() {
  for (const auto& [scheme, connector] : connectors_) connector->close();
}

void Connections::sleep(std::span<const int> descriptors, int64_t nanos) {
  nanos = std::max<int64_t>(nanos, 0);
  for (const auto& [scheme, connector] : connectors_) {
    if (connector->sleep(descriptors, nanos)) return;
  }
  std::vector<pollfd> watched;
  for (const int descriptor : descriptors) watched.push_back({descriptor, POLLIN, 0});
  const timespec timeout{nanos / kNanosPerSecond, nanos % kNanosPerSecond};
  ppoll(watched.data(), watched.size(), nanos == kForever ? nullptr : &timeout, nullptr);
}

}  // namespace hf::host
