// --serve lives in libhf_web.so, whose source is runtime/web. To a run it is a connector: each
// table gets a feed of what is posted, and each view's changes go to a sink.
#pragma once

#include <functional>
#include <memory>

#include "hf/connectors/connector.h"
#include "hf/program/options.h"
#include "hf/program/reports.h"
#include "hf/system/library.h"

namespace hf::host {

struct WebLibrary {
  // Changes whenever a type that crosses this boundary does.
  static constexpr size_t kStamp =
      ConnectorEntry::kStamp ^ (sizeof(Options) << 48 | sizeof(RunStats) << 4);

  size_t stamp;
  // `stats` is called only from the connector's own methods. The references are kept.
  std::unique_ptr<Connector> (*serve)(const ConnectorContext& context, const Definition& definition,
                                      const Options& options, std::function<RunStats()> stats);
};

// Throws hf::Error.
inline const WebLibrary& load_web_library() {
  return load_entry<WebLibrary>({"libhf_web.so", "--serve and its page", "web"}, "hf_web_library");
}

}  // namespace hf::host
