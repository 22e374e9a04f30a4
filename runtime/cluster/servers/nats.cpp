#include "cluster/servers/nats.h"

#include <algorithm>

#include "hf/formats/text/unicode.h"

namespace hf::cluster {
namespace {

constexpr int64_t kRequestMillis = 2000;

int64_t reconnect_delay(natsConnection*, int attempts, void*) {
  return std::min(int64_t{50} << std::min(attempts, 8), int64_t{1000});
}

void apply_credentials(natsOptions* options, const Credentials& given, bool secure) {
  const auto need = [](natsStatus status, const std::string& what) {
    if (status != NATS_OK)
      throw Error("error: cannot use " + what + ": " + natsStatus_GetText(status));
  };
  if (!given.user.empty())
    need(natsOptions_SetUserInfo(options, given.user.c_str(), given.password.c_str()),
         "HF_NATS_USER");
  if (!given.token.empty())
    need(natsOptions_SetToken(options, given.token.c_str()), "HF_NATS_TOKEN");
  if (!given.creds_file.empty())
    need(natsOptions_SetUserCredentialsFromFiles(options, given.creds_file.c_str(), nullptr),
         "HF_NATS_CREDS");
  if (secure || !given.ca_file.empty() || !given.cert_file.empty())
    need(natsOptions_SetSecure(options, true), "TLS");
  if (!given.ca_file.empty())
    need(natsOptions_LoadCATrustedCertificates(options, given.ca_file.c_str()), "HF_NATS_CA");
  if (!given.cert_file.empty())
    need(
        natsOptions_LoadCertificatesChain(options, given.cert_file.c_str(), given.key_file.c_str()),
        "HF_NATS_CERT");
}

}  // namespace

Message new_message(const std::string& subject, std::string_view data) {
  natsMsg* made = nullptr;
  if (natsMsg_Create(&made, subject.c_str(), nullptr, data.data(), static_cast<int>(data.size())) !=
      NATS_OK)
    throw std::bad_alloc();
  return Message(made);
}

std::string last_failure(natsStatus status) {
  natsStatus last = NATS_OK;
  const char* said = nats_GetLastError(&last);
  std::string_view text = said && last == status ? said : natsStatus_GetText(status);
  // It starts with the place in libnats's source: "(conn.c:123): ".
  if (const size_t end = text.find("): "); text.starts_with('(') && end != text.npos)
    text.remove_prefix(end + 3);
  return io::printable(text);
}

Nats::Nats(const std::string& urls, const std::string& option) : urls_(urls) {
  const std::vector<std::string> servers = parse_urls(urls, option, {"nats", "tls"});
  std::vector<const char*> names;
  names.reserve(servers.size());
  for (const std::string& server : servers) names.push_back(server.c_str());

  natsOptions* options = nullptr;
  if (natsOptions_Create(&options) != NATS_OK) throw Error("error: cannot start libnats");
  const std::unique_ptr<natsOptions, Destroyer<natsOptions_Destroy>> owner(options);
  natsOptions_SetServers(options, names.data(), static_cast<int>(names.size()));
  natsOptions_SetSendAsap(options, true);
  natsOptions_SetMaxReconnect(options, -1);
  natsOptions_SetCustomReconnectDelay(options, reconnect_delay, nullptr);
  natsOptions_SetPingInterval(options, 1000);
  natsOptions_SetMaxPingsOut(options, 5);
  natsOptions_SetWriteDeadline(options, 5000);
  natsOptions_SetErrorHandler(
      options, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr);
  apply_credentials(options, Credentials("HF_NATS"), urls.find("tls://") != urls.npos);

  natsConnection* connection = nullptr;
  const natsStatus status = natsConnection_Connect(&connection, options);
  connection_.reset(connection);
  if (status == NATS_CONNECTION_AUTH_FAILED) {
    throw Error(
        "error: NATS at " + urls +
        " refuses access; check HF_NATS_USER and HF_NATS_PASSWORD, HF_NATS_TOKEN or HF_NATS_CREDS");
  }
  if (status == NATS_SSL_ERROR || status == NATS_SECURE_CONNECTION_WANTED ||
      status == NATS_SECURE_CONNECTION_REQUIRED) {
    const std::string cause = last_failure(status);
    const bool wrong_name = cause.find("mismatch") != cause.npos;
    throw Error("error: TLS with NATS at " + urls + " failed (" + cause + "); " +
                (wrong_name ? kWrongHostName : "check HF_NATS_CA, HF_NATS_CERT and HF_NATS_KEY"));
  }
  if (status != NATS_OK) unreachable(natsStatus_GetText(status));
  jsOptions defaults;
  jsOptions_Init(&defaults);
  jetstream_ = new_jetstream(defaults);
}

JetStreamContext Nats::new_jetstream(jsOptions options) const {
  options.Wait = kRequestMillis;
  jsCtx* made = nullptr;
  if (natsConnection_JetStream(&made, connection_.get(), &options) != NATS_OK)
    throw std::bad_alloc();
  return JetStreamContext(made);
}

jsCtx* Nats::jetstream() const {
  check_standing();
  if (!connected()) unreachable("the connection is lost");
  return jetstream_.get();
}

void Nats::check_standing() const {
  const char* text = "";
  const natsStatus status = natsConnection_GetLastError(connection_.get(), &text);
  if (status == NATS_NOT_PERMITTED)
    throw Forbidden("error: NATS at " + urls_ + " refuses access: " + io::printable(text));
  if (natsConnection_IsClosed(connection_.get())) {
    throw Error("error: NATS at " + urls_ +
                " has closed the connection for good: " + io::printable(text));
  }
}

void Nats::refuse_size(size_t bytes) const {
  throw Error("error: a message of " + std::to_string(bytes) +
              " bytes is over the max_payload of NATS at " + urls_);
}

void Nats::unreachable(const std::string& cause) const {
  throw Unreachable("cannot reach NATS at " + urls_ + ": " + cause);
}

bool Nats::connected() const {
  return natsConnection_Status(connection_.get()) == NATS_CONN_STATUS_CONNECTED;
}

bool Nats::answers(int64_t millis) {
  return connected() && natsConnection_FlushTimeout(connection_.get(), millis) == NATS_OK;
}

uint64_t Nats::reconnections() const {
  natsStatistics* statistics = nullptr;
  uint64_t count = 0;
  natsStatistics_Create(&statistics);
  natsConnection_GetStats(connection_.get(), statistics);
  natsStatistics_GetCounts(statistics, nullptr, nullptr, nullptr, nullptr, &count);
  natsStatistics_Destroy(statistics);
  return count;
}

void Nats::publish(const std::string& subject, std::string_view data) {
  const natsStatus status = natsConnection_Publish(connection_.get(), subject.c_str(), data.data(),
                                                   static_cast<int>(data.size()));
  if (status == NATS_MAX_PAYLOAD) refuse_size(data.size());
  if (status != NATS_OK) check_standing();
}

void Nats::ping() {
  const natsStatus status = natsConnection_FlushTimeout(connection_.get(), kRequestMillis);
  check_standing();
  if (status != NATS_OK) unreachable(natsStatus_GetText(status));
}

std::string Nats::unique_name() {
  natsInbox* inbox = nullptr;
  if (natsInbox_Create(&inbox) != NATS_OK) throw std::bad_alloc();
  std::string name = inbox;
  natsInbox_Destroy(inbox);
  return name;
}

Subscription::Subscription(Nats& nats, const std::string& subject) : nats_(nats) {
  natsSubscription* made = nullptr;
  const natsStatus status =
      natsConnection_SubscribeSync(&made, nats.connection_.get(), subject.c_str());
  if (status != NATS_OK)
    throw Error("error: cannot subscribe to " + subject + " at " + nats.urls() + ": " +
                natsStatus_GetText(status));
  subscription_.reset(made);
  constexpr int kMostMessages = 1 << 20, kMostBytes = 1 << 28;
  natsSubscription_SetPendingLimits(made, kMostMessages, kMostBytes);
}

Message Subscription::next(int64_t millis) {
  natsMsg* message = nullptr;
  if (natsSubscription_NextMsg(&message, subscription_.get(), millis) == NATS_CONNECTION_CLOSED)
    nats_.check_standing();
  return Message(message);
}

int64_t Subscription::dropped() const {
  int64_t count = 0;
  natsSubscription_GetDropped(subscription_.get(), &count);
  return count;
}

}  // namespace hf::cluster
