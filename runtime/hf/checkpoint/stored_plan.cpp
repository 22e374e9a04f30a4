#include "hf/checkpoint/stored_plan.h"

#include <unistd.h>

#include "hf/checkpoint/folder.h"

namespace hf::checkpoint {
namespace {

std::optional<StoredPlan> copy_plan(const std::optional<Checkpoint>& checkpoint) {
  if (!checkpoint) return std::nullopt;
  const auto& [identity, source_digest, text] = checkpoint->header;
  return StoredPlan{std::string(identity), std::string(source_digest), std::string(text),
                    checkpoint->format1.has_value()};
}

}  // namespace

std::optional<StoredPlan> plan_of_checkpoints(const std::string& folder) {
  return copy_plan(Folder::peek(folder));
}

std::string job_plan_bytes(const StoredPlan& plan) {
  std::string bytes;
  Writer writer([&](std::string_view more) { bytes += more; }, plan.header());
  writer.begin_layer({});
  writer.end_layer();
  return bytes;
}

std::optional<StoredPlan> plan_of_job(const std::string& folder) {
  const std::string path = job_plan_path(folder);
  if (access(path.c_str(), F_OK) == 0) return copy_plan(map_checkpoint(path));
  // In format 1, a run with --nodes left its etcd's data, and no plan.
  if (access((folder + "/etcd").c_str(), F_OK) == 0) return StoredPlan{"", "", "", true};
  return std::nullopt;
}

std::string advise_on_plan(const Header& saved, const Definition& definition,
                           const std::string& plan_from) {
  if (is_interpreted(saved.identity))
    return "was saved by the interpreter; go on with `hfc run --interpret`";
  if (is_interpreted(definition.identity))
    return "was saved by the compiled program; go on without --interpret";
  return "was saved under another plan of this program; `hfc build " + definition.path +
         " --plan-from " + plan_from + "` makes an executable that goes on from it";
}

std::string advise_on_format1(const Definition& definition, const std::string& plan_from) {
  return "has format 1; if it is this program's, `hfc run` without --upgrade goes on from it, and "
         "so does the executable of `hfc build " +
         definition.path + " --plan-from " + plan_from + "`";
}

}  // namespace hf::checkpoint
