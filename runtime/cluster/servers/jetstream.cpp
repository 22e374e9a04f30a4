#include "cluster/servers/jetstream.h"

#include <cstdlib>
#include <cstring>
#include <nlohmann/json.hpp>
#include <vector>

#include "hf/formats/text/unicode.h"

namespace hf::cluster {
namespace {

using nlohmann::json;

constexpr int64_t kMomentMillis = 50, kPullMillis = 1000, kSilenceMillis = 3000;
constexpr uint64_t kStreamNotFound = 10059;

uint64_t count_at(const json& object, const char* key) {
  return object.contains(key) && object[key].is_number_unsigned() ? object[key].get<uint64_t>() : 0;
}

// Gives null if the stream is not there.
json ask_jetstream(Nats& nats, const std::string& what, const json& request = nullptr) {
  const Message message = nats.request("$JS.API." + what, request.is_null() ? "" : request.dump());
  if (!message) nats.unreachable("JetStream does not answer; nats-server needs --jetstream");
  json answer = json::parse(data_of(message), nullptr, false);
  if (!answer.is_object()) nats.unreachable("the answer is not JetStream's");
  if (!answer.contains("error")) return answer;
  if (count_at(answer["error"], "err_code") == kStreamNotFound) return nullptr;
  nats.unreachable("JetStream says " + io::printable(answer["error"].dump()));
}

std::vector<std::string> tokens_of(const char* subject) {
  std::vector<std::string> tokens(1);
  for (; subject && *subject; ++subject) {
    if (*subject == '.') {
      tokens.emplace_back();
    } else {
      tokens.back() += *subject;
    }
  }
  return tokens;
}

uint64_t to_number(const std::string& token) { return std::strtoull(token.c_str(), nullptr, 10); }

// 0 for a refusal. There is one of these for every message, so it is not parsed in full.
uint64_t acknowledged_sequence(std::string_view answer) {
  constexpr std::string_view kKey = "\"seq\":";
  const size_t at = answer.find(kKey);
  if (at == answer.npos || answer.find("\"error\":") != answer.npos) return 0;
  return to_number(std::string(answer.substr(at + kKey.size())));
}

}  // namespace

std::optional<Stream> Stream::holding(Nats& nats, const std::string& subject) {
  const Message message = nats.request("$JS.API.STREAM.NAMES", json{{"subject", subject}}.dump());
  if (!message) return std::nullopt;
  json answer = json::parse(data_of(message), nullptr, false);
  if (!answer.is_object() || !answer["streams"].is_array() || !answer["streams"][0].is_string())
    return std::nullopt;
  return Stream(nats, answer["streams"][0].get<std::string>());
}

void Stream::create(const std::string& subjects, uint64_t replicas) const {
  if (last_sequence()) return;
  ask_jetstream(nats_, "STREAM.CREATE." + name_,
                {{"name", name_},
                 {"subjects", json::array({subjects})},
                 {"storage", "file"},
                 {"num_replicas", replicas}});
}

std::optional<uint64_t> Stream::last_sequence() const {
  json answer = ask_jetstream(nats_, "STREAM.INFO." + name_);
  if (answer.is_null()) return std::nullopt;
  return count_at(answer["state"], "last_seq");
}

void Stream::trim_through(uint64_t sequence) const {
  if (sequence > 0) ask_jetstream(nats_, "STREAM.PURGE." + name_, {{"seq", sequence + 1}});
}

void Stream::remove() const { ask_jetstream(nats_, "STREAM.DELETE." + name_); }

Publisher::Publisher(Nats& nats, Check check, bool deduplicate)
    : nats_(nats), check_(std::move(check)), deduplicate_(deduplicate) {}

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
  const std::string reply = inbox_ + "." + std::to_string(number);
  nats_.publish(message.subject, message.data, reply, deduplicate_ ? reply : "");
}

void Publisher::await_acknowledgement() {
  std::string cause = "it does not acknowledge messages";
  for (Backoff backoff;;) {
    const uint64_t reconnections = nats_.reconnections();
    const int64_t deadline = now_millis() + kSilenceMillis;
    while (now_millis() < deadline && nats_.reconnections() == reconnections) {
      if (check_) check_();
      const Message answer = acknowledgements_.next(kMomentMillis);
      if (!answer) continue;
      const uint64_t sequence = acknowledged_sequence(data_of(answer));
      if (sequence == 0) cause = "JetStream says " + io::printable(data_of(answer));
      const auto found =
          pending_.find(to_number(std::strrchr(natsMsg_GetSubject(answer.get()), '.') + 1));
      if (found == pending_.end() || sequence == 0) continue;
      sequence_ = sequence;
      pending_bytes_ -= found->second.data.size();
      pending_.erase(found);
      return;
    }
    backoff.failed("cannot write to NATS at " + nats_.urls() + ": " + cause, check_);
    for (const auto& [number, message] : pending_) transmit(number, message);
  }
}

Consumer::Consumer(Stream stream, std::string subject, uint64_t after, size_t batch, Check check)
    : stream_(std::move(stream)),
      subject_(std::move(subject)),
      sequence_(after),
      batch_(batch),
      check_(std::move(check)) {}

// The server forgets a consumer that nobody pulls from, so old ones need no clearing away.
void Consumer::start_afresh() {
  Nats& nats = stream_.nats();
  reconnections_ = nats.reconnections();
  constexpr int64_t kIdleNanos = 30'000'000'000;
  const json config = {{"deliver_policy", "by_start_sequence"},
                       {"opt_start_seq", sequence_ + 1},
                       {"filter_subject", subject_},
                       {"ack_policy", "none"},
                       {"inactive_threshold", kIdleNanos},
                       {"mem_storage", true}};
  json answer = ask_jetstream(nats, "CONSUMER.CREATE." + stream_.name(),
                              {{"stream_name", stream_.name()}, {"config", config}});
  if (!answer["name"].is_string())
    nats.unreachable("the stream " + stream_.name() + " is not there");
  name_ = answer["name"].get<std::string>();
  drained_ = count_at(answer, "num_pending") == 0;
  inbox_ = Nats::new_inbox();
  deliveries_.emplace(nats, inbox_);
  delivered_ = asked_ = 0;
}

Message Consumer::next() {
  if (check_) check_();
  if (name_.empty()) retry(check_, 0, [&] { start_afresh(); });
  if (asked_ == 0) {
    stream_.nats().publish("$JS.API.CONSUMER.MSG.NEXT." + stream_.name() + "." + name_,
                           "{\"batch\":" + std::to_string(batch_) +
                               ",\"expires\":" + std::to_string(kPullMillis * 1'000'000) + "}",
                           inbox_);
    asked_ = batch_;
    heard_at_ = now_millis();
  }
  return take();
}

Message Consumer::take() {
  Message message = deliveries_->next(kMomentMillis);
  if (!message) {
    // Even a pull that finds nothing is answered, when it expires.
    if (now_millis() > heard_at_ + kSilenceMillis ||
        stream_.nats().reconnections() != reconnections_)
      name_.clear();
    return nullptr;
  }
  heard_at_ = now_millis();
  // $JS.ACK.[domain.account.]stream.consumer.deliveries.sequence.number.time.pending
  const std::vector<std::string> tokens = tokens_of(natsMsg_GetReply(message.get()));
  if (tokens.size() < 9) {
    const char* status = "";
    natsMsgHeader_Get(message.get(), "Status", &status);
    if (std::string_view(status) != "408") name_.clear();
    asked_ = 0;
    return nullptr;
  }
  const size_t at = tokens.size() == 9 ? 5 : 7;
  if (at + 3 >= tokens.size() || to_number(tokens[at + 1]) != ++delivered_) {
    name_.clear();
    return nullptr;
  }
  --asked_;
  sequence_ = to_number(tokens[at]);
  drained_ = to_number(tokens[at + 3]) == 0;
  return message;
}

}  // namespace hf::cluster
