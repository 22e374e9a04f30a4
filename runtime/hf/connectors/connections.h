// The connectors of items that one run uses, each made when a path first names its scheme.
#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "hf/connectors/connector.h"

namespace hf::host {

class Connections {
 public:
  explicit Connections(ConnectorContext context) : context_(std::move(context)) {}

  // Null if the path's connector carries text.
  Connector* connector_for(std::string_view path);

  // One that no path names.
  Connector& add(std::unique_ptr<Connector> connector);

  // As Connector's, for all of them.
  void start();
  bool poll();
  void checkpointing();
  void checkpointed();
  void commit();
  void flush();
  void answered();
  void close();

  // Until one of `descriptors` is readable, a connector has input, or `nanos` have passed.
  void sleep(std::vector<int> descriptors, int64_t nanos);

 private:
  ConnectorContext context_;
  std::vector<std::pair<const Scheme*, std::unique_ptr<Connector>>> connectors_;
};

}  // namespace hf::host
