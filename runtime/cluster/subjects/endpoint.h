// The subject that a nats:// path names, on its server.
#pragma once

#include <optional>
#include <string>

#include "cluster/servers/jetstream.h"
#include "hf/connectors/connector.h"

namespace hf::cluster {

struct Endpoint {
  // Connects, and finds out whether a stream stores the subject. Throws hf::Error.
  Endpoint(const std::string& path, bool is_input, const host::ConnectorContext& run);

  std::string subject;
  std::optional<Nats> nats;
  std::optional<Stream> stream;
};

// Whether `pattern` matches every subject that `other` does. Both may have wildcards.
bool covers(std::string_view pattern, std::string_view other);

}  // namespace hf::cluster
