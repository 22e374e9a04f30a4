// What needs NATS or etcd lives in libhf_cluster.so, which a program loads only when its options
// ask for it. This is all that the two know of each other.
#pragma once

#include <memory>
#include <string>

#include "hf/connectors/feed.h"
#include "hf/program/options.h"

namespace hf::host {

// How the library takes part in a run.
class Extension {
 public:
  virtual ~Extension() = default;

  // For a nats:// path. The extension must outlive the results.
  virtual std::unique_ptr<Feed> make_feed(FeedContext& context, const Definition::Stream& stream,
                                          Feed::Pace pace, const InputOptions& options) = 0;
  virtual Sink& make_sink(const Definition::Stream& stream, const OutputOptions& options) = 0;
  // Sends what the tick wrote to those sinks.
  virtual void commit() = 0;
  // Waits until the servers have it.
  virtual void flush() = 0;

  // Throws if this process may no longer read the inputs and write the outputs.
  virtual void check() {}
  // Becomes readable when check() would throw.
  virtual int descriptor() const { return -1; }
  // The checkpoint in that file is complete. If the run has `finished`, no tick can follow it.
  virtual void checkpointed(const std::string& /*path*/, bool /*finished*/) {}
};

// The library's one exported object, named hf_cluster_library.
struct ClusterLibrary {
  // Changes whenever a type that crosses this boundary does.
  static constexpr size_t kStamp = sizeof(Options) << 32 | sizeof(Definition) << 16 | 1;

  size_t stamp;
  // Gives the exit status. Throws as Runner::run() does.
  int (*run)(const Definition& definition, const Options& options);
  // What `hfc status` prints. Throws hf::Error.
  std::string (*status)(const std::string& job, const std::string& etcd_url, bool as_json);
};

bool needs_cluster_library(const Options& options);
// Looks beside the executable, then in ../lib, then where the system's loader does. Throws
// hf::Error.
const ClusterLibrary& load_cluster_library();

}  // namespace hf::host
