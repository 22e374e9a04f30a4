#include "cluster/servers/publisher.h"

#include <condition_variable>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "hf/formats/text/unicode.h"

namespace hf::cluster {

// Sends messages, and collects the answers that a thread of libnats brings.
class Publisher::Answers {
 public:
  struct Answer {
    uint64_t number, sequence;
    natsStatus status;
    jsErrCode code;
    std::string failure;
  };

  explicit Answers(Nats& nats) {
    jsOptions options;
    jsOptions_Init(&options);
    options.PublishAsync.AckHandler = on_answer;
    context_ = nats.new_jetstream(options);
    const std::lock_guard lock(living().mutex);
    living().answers[context_.get()] = this;
  }
  ~Answers() {
    const std::lock_guard lock(living().mutex);
    living().answers.erase(context_.get());
  }

  natsStatus send(uint64_t number, Message message, jsPubOptions& options) {
    natsMsg* sent = message.release();
    std::unique_lock lock(living().mutex);
    in_flight_[sent] = number;
    lock.unlock();
    const natsStatus status = js_PublishMsgAsync(context_.get(), &sent, &options);
    if (status == NATS_OK) return status;
    lock.lock();
    in_flight_.erase(sent);
    natsMsg_Destroy(sent);
    return status;
  }

  // None if none has come after a moment.
  std::vector<Answer> take() {
    std::unique_lock lock(living().mutex);
    arrived_.wait_for(lock, std::chrono::milliseconds(50), [&] { return !answers_.empty(); });
    return std::exchange(answers_, {});
  }

  // For messages that went over a connection which is no more.
  void forget_unanswered() {
    natsMsgList unanswered{};
    js_PublishAsyncGetPendingList(&unanswered, context_.get());
    const std::lock_guard lock(living().mutex);
    for (int i = 0; i < unanswered.Count; ++i) in_flight_.erase(unanswered.Msgs[i]);
    natsMsgList_Destroy(&unanswered);
  }

 private:
  // libnats may call the handler after its context is destroyed, and gives no way to wait for that.
  // So the handler finds its object here, under the one mutex that guards them all.
  struct Living {
    std::mutex mutex;
    std::unordered_map<jsCtx*, Answers*> answers;
  };
  static Living& living() {
    static auto* const all = new Living;
    return *all;
  }

  static void on_answer(jsCtx* context, natsMsg* sent, jsPubAck* ack, jsPubAckErr* error, void*) {
    const Message owner(sent);
    const std::lock_guard lock(living().mutex);
    const auto found = living().answers.find(context);
    if (found == living().answers.end()) return;
    Answers& self = *found->second;
    const uint64_t number = self.in_flight_.extract(sent).mapped();
    self.answers_.push_back(ack ? Answer{number, ack->Sequence, NATS_OK, {}, {}}
                                : Answer{number, 0, error->Err, error->ErrCode, error->ErrText});
    self.arrived_.notify_one();
  }

  JetStreamContext context_;
  std::unordered_map<natsMsg*, uint64_t> in_flight_;
  std::vector<Answer> answers_;
  std::condition_variable arrived_;
};

Publisher::Publisher(Nats& nats, Check check, Settings settings)
    : nats_(nats),
      check_(std::move(check)),
      settings_(std::move(settings)),
      answers_(std::make_unique<Answers>(nats)) {}

Publisher::~Publisher() = default;

void Publisher::publish(const std::string& subject, std::string data) {
  constexpr size_t kWindowBytes = size_t{8} << 20, kWindowMessages = 1024;
  while (pending_bytes_ > kWindowBytes || pending_.size() >= kWindowMessages)
    await_acknowledgement();
  pending_bytes_ += data.size();
  const uint64_t number = next_number_++;
  transmit(number, pending_[number] = {subject, std::move(data)});
}

void Publisher::flush() {
  while (!pending_.empty()) await_acknowledgement();
}

void Publisher::transmit(uint64_t number, const Pending& message) {
  // Or libnats would send it on reconnecting, ahead of earlier ones that were lost.
  if (!nats_.connected()) return;
  const std::string id = settings_.deduplicate ? id_prefix_ + std::to_string(number) : "";
  jsPubOptions options;
  jsPubOptions_Init(&options);
  if (settings_.deduplicate) options.MsgId = id.c_str();
  if (answers_->send(number, new_message(message.subject, message.data), options) ==
      NATS_MAX_PAYLOAD)
    nats_.refuse_size(message.data.size());
}

// Gives whether any message was acknowledged.
bool Publisher::take_answers() {
  bool progress = false;
  for (const Answers::Answer& answer : answers_->take()) {
    const auto found = pending_.find(answer.number);
    if (found == pending_.end()) continue;
    if (answer.status == NATS_OK) {
      sequence_ = answer.sequence;
      pending_bytes_ -= found->second.data.size();
      pending_.erase(found);
      progress = true;
      continue;
    }
    refusal_ = answer.status == NATS_NO_RESPONDERS
                   ? "no stream takes " + found->second.subject + " just now"
                   : io::printable(answer.failure) + " (" + std::to_string(answer.code) + ")";
    if (!may_pass(answer.status, answer.code)) {
      throw Error("error: NATS at " + nats_.urls() + " refuses a message of " +
                  std::to_string(found->second.data.size()) + " bytes on " + found->second.subject +
                  ": " + refusal_);
    }
  }
  return progress;
}

void Publisher::await_acknowledgement() {
  constexpr int64_t kSilenceMillis = 3000;
  for (Backoff backoff;;) {
    const uint64_t reconnections = nats_.reconnections();
    const int64_t deadline = now_millis() + kSilenceMillis;
    while (now_millis() < deadline && nats_.reconnections() == reconnections) {
      if (check_) check_();
      if (take_answers()) return;
      nats_.check_standing();
    }
    const std::string why =
        "cannot write to NATS at " + nats_.urls() + ": " +
        (refusal_.empty() ? "it does not acknowledge messages" : std::exchange(refusal_, {}));
    if (settings_.before_retry) settings_.before_retry(why);
    backoff.failed(why, check_);
    if (nats_.reconnections() != reconnections) answers_->forget_unanswered();
    for (const auto& [number, message] : pending_) transmit(number, message);
  }
}

}  // namespace hf::cluster
