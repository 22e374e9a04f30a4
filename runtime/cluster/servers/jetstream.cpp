#include "cluster/servers/jetstream.h"

#include <algorithm>
#include <array>

#include "hf/io/json.h"

namespace hf::cluster {

bool may_pass(natsStatus status, jsErrCode code) {
  // Elections, servers that are away, and limits that others may make room under.
  constexpr std::array kPassing = {JSAccountResourcesExceededErr,
                                   JSClusterIncompleteErr,
                                   JSClusterNoPeersErr,
                                   JSClusterNotActiveErr,
                                   JSClusterNotAssignedErr,
                                   JSClusterNotAvailErr,
                                   JSClusterNotLeaderErr,
                                   JSConsumerCreateErr,
                                   JSConsumerNotFoundErr,
                                   JSConsumerOfflineErr,
                                   JSInsufficientResourcesErr,
                                   JSMaximumConsumersLimitErr,
                                   JSMemoryResourcesExceededErr,
                                   JSNotEnabledErr,
                                   JSRaftGeneralErr,
                                   JSStorageResourcesExceededErr,
                                   JSStreamAssignmentErr,
                                   JSStreamCreateErr,
                                   JSStreamNameExistErr,
                                   JSStreamMoveInProgressErr,
                                   JSStreamNotFoundErr,
                                   JSStreamOfflineErr,
                                   JSStreamStoreFailedErr};
  if (code != 0) return std::ranges::count(kPassing, code) > 0;
  return status != NATS_INVALID_ARG && status != NATS_INVALID_SUBJECT && status != NATS_MAX_PAYLOAD;
}

void fail_jetstream(Nats& nats, natsStatus status, jsErrCode code, const std::string& doing) {
  std::string cause = last_failure(status);
  if (code != 0) cause += " (" + std::to_string(code) + ")";
  nats.check_standing();
  if (status == NATS_NO_RESPONDERS)
    nats.unreachable("JetStream does not answer; nats-server needs --jetstream");
  if (may_pass(status, code)) nats.unreachable("asked to " + doing + ": " + cause);
  if (code == JSConsumerPullRequiresAckErr || code == JSConsumerWQRequiresExplicitAckErr ||
      code == JSConsumerWQConsumerNotDeliverAllErr) {
    cause += "; a work queue cannot be an input, since it forgets what has been read";
  }
  throw Error("error: NATS at " + nats.urls() + " refuses to " + doing + ": " + cause);
}

std::string escape_subject(const std::string& subject) {
  std::string quoted;
  io::append_json_string(quoted, subject);
  return quoted.substr(1, quoted.size() - 2);
}

std::vector<std::string> Stream::holding(Nats& nats, const std::string& subject) {
  jsOptions options;
  jsOptions_Init(&options);
  const std::string filter = escape_subject(subject);
  options.Stream.Info.SubjectsFilter = filter.c_str();
  jsStreamNamesList* list = nullptr;
  jsErrCode code{};
  const natsStatus status = js_StreamNames(&list, nats.jetstream(), &options, &code);
  if ((status == NATS_NOT_FOUND && code == 0) || status == NATS_NO_RESPONDERS ||
      code == JSNotEnabledErr || code == JSNotEnabledForAccountErr) {
    return {};
  }
  if (status != NATS_OK) fail_jetstream(nats, status, code, "find the stream of " + subject);
  std::vector<std::string> names(list->List, list->List + list->Count);
  jsStreamNamesList_Destroy(list);
  std::ranges::sort(names);
  return names;
}

void Stream::create(const std::string& subjects, uint64_t replicas) const {
  if (state()) return;
  const char* all[] = {subjects.c_str()};
  jsStreamConfig config;
  jsStreamConfig_Init(&config);
  config.Name = name_.c_str();
  config.Subjects = all;
  config.SubjectsLen = 1;
  config.Storage = js_FileStorage;
  config.Replicas = static_cast<int64_t>(replicas);
  jsErrCode code{};
  const natsStatus status = js_AddStream(nullptr, nats_.jetstream(), &config, nullptr, &code);
  // If two nodes make it at once, the server may tell one that its subjects are taken.
  if (status != NATS_OK && !state())
    fail_jetstream(nats_, status, code, "make the stream " + name_);
}

std::optional<StreamState> Stream::state() const {
  jsStreamInfo* info = nullptr;
  jsErrCode code{};
  const natsStatus status =
      js_GetStreamInfo(&info, nats_.jetstream(), name_.c_str(), nullptr, &code);
  if (code == JSStreamNotFoundErr) return std::nullopt;
  if (status != NATS_OK) fail_jetstream(nats_, status, code, "describe the stream " + name_);
  const std::unique_ptr<jsStreamInfo, Destroyer<jsStreamInfo_Destroy>> owner(info);
  // A replica may answer in the leader's place, and be behind.
  if (info->Cluster && info->Cluster->ReplicasLen > 0 && !info->Cluster->Leader)
    nats_.unreachable("the stream " + name_ + " has no leader");
  const jsStreamState& now = info->State;
  const char** subjects = info->Config->Subjects;
  return StreamState{now.Msgs > 0 ? now.FirstSeq : now.LastSeq + 1,
                     now.LastSeq,
                     info->Created,
                     {subjects, subjects + info->Config->SubjectsLen}};
}

std::optional<uint64_t> Stream::last_sequence() const {
  const std::optional<StreamState> now = state();
  return now ? std::optional(now->last) : std::nullopt;
}

void Stream::trim_through(uint64_t sequence) const {
  if (sequence == 0) return;
  jsOptions options;
  jsOptions_Init(&options);
  options.Stream.Purge.Sequence = sequence + 1;
  jsErrCode code{};
  const natsStatus status = js_PurgeStream(nats_.jetstream(), name_.c_str(), &options, &code);
  if (status != NATS_OK && code != JSStreamNotFoundErr)
    fail_jetstream(nats_, status, code, "trim the stream " + name_);
}

void Stream::remove() const {
  jsErrCode code{};
  const natsStatus status = js_DeleteStream(nats_.jetstream(), name_.c_str(), nullptr, &code);
  if (status != NATS_OK && code != JSStreamNotFoundErr)
    fail_jetstream(nats_, status, code, "delete the stream " + name_);
}

}  // namespace hf::cluster
