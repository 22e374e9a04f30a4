// nats://HOST:PORT/SUBJECT. The connector needs libnats, so it is in libhf_cluster.so; its source
// is runtime/cluster/subjects.
#include "hf/connectors/connector.h"
#include "hf/system/library.h"

namespace hf::host {

extern const Scheme kNatsScheme{
    .prefix = "nats://",
    .usage = "nats://HOST:PORT/SUBJECT",
    .connect = [](const ConnectorContext& context) {
      return load_entry<ConnectorEntry>(kClusterLibrary, "hf_nats_connector").connect(context);
    }};

}  // namespace hf::host
