#include "cluster/servers/consumer.h"

#include <utility>

namespace hf::cluster {
namespace {

using ConsumerInfo = std::unique_ptr<jsConsumerInfo, Destroyer<jsConsumerInfo_Destroy>>;

}  // namespace

Consumer::Consumer(Stream stream, std::string subject, size_t batch, Check check, Restart restart)
    : stream_(std::move(stream)),
      subject_(std::move(subject)),
      batch_(batch),
      check_(std::move(check)),
      restart_(std::move(restart)) {}

// The server forgets a consumer that nobody pulls from, so old ones need no clearing away.
void Consumer::start_afresh() {
  Nats& nats = stream_.nats();
  reconnections_ = nats.reconnections();
  if (restart_) sequence_ = restart_();
  constexpr int64_t kIdleNanos = 30'000'000'000;
  jsSubOptions options;
  jsSubOptions_Init(&options);
  options.Stream = stream_.name().c_str();
  options.Config.OptStartSeq = sequence_ + 1;
  options.Config.AckPolicy = js_AckNone;
  options.Config.InactiveThreshold = kIdleNanos;
  options.Config.MemoryStorage = true;
  natsSubscription* made = nullptr;
  jsErrCode code{};
  const natsStatus status = js_PullSubscribe(
      &made, nats.jetstream(), escape_subject(subject_).c_str(), nullptr, nullptr, &options, &code);
  if (status != NATS_OK)
    fail_jetstream(nats, status, code, "read " + subject_ + " from the stream " + stream_.name());
  subscription_.reset(made);
  natsSubscription_SetPendingLimits(made, -1, -1);  // A batch bounds it.
  delivered_ = scanned_ = 0;
  drained_ = false;
  heard_at_ = now_millis();
}

Message Consumer::next() {
  if (check_) check_();
  if (!subscription_) retry(check_, 0, [&] { start_afresh(); });
  fetched_anew_ = fetched_.empty();
  if (fetched_anew_) fetch();
  if (fetched_.empty()) return nullptr;
  Message message = std::move(fetched_.front());
  fetched_.pop_front();

  jsMsgMetaData* about = nullptr;
  natsMsg_GetMetaData(&about, message.get());
  const std::unique_ptr<jsMsgMetaData, Destroyer<jsMsgMetaData_Destroy>> owner(about);
  if (!about || about->Sequence.Consumer != ++delivered_) {
    fetched_.clear();
    subscription_.reset();
    return nullptr;
  }
  sequence_ = about->Sequence.Stream;
  timestamp_ = about->Timestamp;
  drained_ = about->NumPending == 0;
  return message;
}

void Consumer::fetch() {
  constexpr int64_t kMomentNanos = 100'000'000, kSilenceMillis = 1000;
  // With both of these, the server waits for one message, but not for a whole batch.
  jsFetchRequest request;
  jsFetchRequest_Init(&request);
  request.NoWait = true;
  request.Expires = kMomentNanos;
  request.Batch = static_cast<int>(batch_);
  natsMsgList list{};
  const natsStatus status = natsSubscription_FetchRequest(&list, subscription_.get(), &request);
  for (int i = 0; i < list.Count; ++i) fetched_.emplace_back(std::exchange(list.Msgs[i], nullptr));
  natsMsgList_Destroy(&list);
  if (!fetched_.empty()) {
    heard_at_ = now_millis();
    return;
  }
  Nats& nats = stream_.nats();
  nats.check_standing();
  const bool failed = status != NATS_TIMEOUT && status != NATS_NOT_FOUND;
  if (failed) pause_for(kMomentNanos / 1'000'000, check_);
  if (failed || nats.reconnections() != reconnections_ ||
      (now_millis() > heard_at_ + kSilenceMillis && !server_agrees())) {
    subscription_.reset();
  }
}

// Silence looks the same whether there is nothing to read, or the consumer or its messages are
// lost.
bool Consumer::server_agrees() {
  jsConsumerInfo* made = nullptr;
  natsSubscription_GetConsumerInfo(&made, subscription_.get(), nullptr, nullptr);
  const ConsumerInfo info(made);
  if (!info || info->Delivered.Consumer != delivered_) return false;
  heard_at_ = now_millis();
  drained_ = info->NumPending == 0;
  if (drained_) scanned_ = info->Delivered.Stream;
  return true;
}

}  // namespace hf::cluster
