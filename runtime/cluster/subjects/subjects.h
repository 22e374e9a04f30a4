// Inputs and outputs on nats://HOST:PORT/SUBJECT. An output sends one message per item.
//
// If a JetStream stream stores the subject, an input reads it from its start, or from where the
// checkpoint left it, and an output waits for acknowledgements. If not, they are plain NATS.
#pragma once

#include <memory>

#include "hf/connectors/connector.h"

namespace hf::cluster {

std::unique_ptr<host::Connector> connect_to_subjects(const host::ConnectorContext& context);

}  // namespace hf::cluster
