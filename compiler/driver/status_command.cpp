// hfc status: a cluster's nodes, claims and progress, as etcd has them.
#include "compiler/driver/command.h"
#include "compiler/driver/files.h"
#include "hf/program/cluster_library.h"

namespace hfc {
namespace {

int run_status(const Arguments& arguments) {
  const auto without_prefix = [](std::string_view message) {
    constexpr std::string_view kPrefix = "error: ";
    return std::string(message.substr(message.starts_with(kPrefix) ? kPrefix.size() : 0));
  };
  try {
    write_stdout(hf::host::load_cluster_library().status(
        arguments.get("JOB"), arguments.get("--etcd"), arguments.get("--format") == "json"));
  } catch (const hf::host::UsageError& error) {
    throw CommandError(error.what(), kBadUsage);
  } catch (const hf::Error& error) {
    throw CommandError(without_prefix(error.what()));
  }
  return kSuccess;
}

}  // namespace

Command status_command() {
  return {"status",
          "Show a cluster's nodes, claims and progress",
          {{"JOB", "", "The name given to --cluster", Parameter::Required},
           {"--etcd", "URL", "The cluster's etcd", Parameter::Required},
           {"--format",
            "FORMAT",
            "How to show it (default: text)",
            Parameter::Optional,
            {"text", "json"}}},
          run_status};
}

}  // namespace hfc
