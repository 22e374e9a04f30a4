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
    if (scheme != nullptr && scheme->connect == wanted.connect) return connector.get();
  }
  return connectors_.emplace_back(&wanted, wanted.connect(context_)).second.get();
}

Connector& Connections::add(std::unique_ptr<Connector> connector) {
  return *connectors_.emplace_back(nullptr, std::move(connector)).second;
}

void Connections::start() {
  for (const auto& [scheme, connector] : connectors_) connector->start();
}

bool Connections::poll() {
  bool wants_tick = false;
  for (const auto& [scheme, connector] : connectors_) wants_tick |= connector->poll();
  return wants_tick;
}

void Connections::checkpointing() {
  for (const auto& [scheme, connector] : connectors_) connector->checkpointing();
}

void Connections::checkpointed() {
  for (const auto& [scheme, connector] : connectors_) connector->checkpointed();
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

void Connections::sleep(std::vector<int> descriptors, int64_t nanos) {
  for (const auto& [scheme, connector] : connectors_) {
    if (connector->descriptor() >= 0) descriptors.push_back(connector->descriptor());
  }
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
