#include "cluster/servers/etcd.h"

#include <curl/curl.h>

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "hf/formats/text/unicode.h"

namespace hf::cluster {
namespace {

using nlohmann::json;

constexpr std::string_view kBase64 =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

std::string to_base64(std::string_view bytes) {
  std::string text;
  uint32_t bits = 0, held = 0;
  for (const unsigned char byte : bytes) {
    bits = bits << 8 | byte;
    for (held += 8; held >= 6;) text += kBase64[bits >> (held -= 6) & 63];
  }
  if (held > 0) text += kBase64[bits << (6 - held) & 63];
  return text.append(-text.size() % 4, '=');
}

std::string from_base64(std::string_view text) {
  std::string bytes;
  uint32_t bits = 0, held = 0;
  for (const char c : text) {
    const size_t digit = kBase64.find(c);
    if (digit == kBase64.npos) break;
    bits = bits << 6 | digit;
    if ((held += 6) >= 8) bytes += static_cast<char>(bits >> (held -= 8));
  }
  return bytes;
}

// The gateway writes 64-bit numbers as strings, and leaves out whatever is empty or 0.
std::string text_at(const json& object, const char* key) {
  return object.contains(key) && object[key].is_string() ? object[key].get<std::string>() : "";
}
int64_t number_at(const json& object, const char* key) {
  return std::strtoll(text_at(object, key).c_str(), nullptr, 10);
}

}  // namespace

class Etcd::Gateway {
 public:
  explicit Gateway(const std::string& urls) : urls_(parse_urls(urls, "--etcd", {"http", "https"})) {
    if (!easy_ || !multi_) throw Error("error: cannot start libcurl");
    curl_easy_setopt(easy_.get(), CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy_.get(), CURLOPT_ERRORBUFFER, failure_);
    curl_easy_setopt(easy_.get(), CURLOPT_NOPROXY, "*");
    curl_easy_setopt(easy_.get(), CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    curl_easy_setopt(easy_.get(), CURLOPT_WRITEFUNCTION, &collect);
    curl_easy_setopt(easy_.get(), CURLOPT_WRITEDATA, &body_);
    for (const auto& [option, path] : {std::pair{CURLOPT_CAINFO, &credentials_.ca_file},
                                       {CURLOPT_SSLCERT, &credentials_.cert_file},
                                       {CURLOPT_SSLKEY, &credentials_.key_file}}) {
      if (!path->empty()) curl_easy_setopt(easy_.get(), option, path->c_str());
    }
  }

  // Gives null if a lease that the request names is gone.
  json call(const std::string& method, const json& request) {
    for (bool fresh_token = false;; token_.clear()) {
      if (token_.empty() && !credentials_.user.empty()) {
        log_in();
        fresh_token = true;
      }
      json answer = post(method, request);
      const std::optional<Refusal> refusal = refusal_in(answer);
      if (!refusal) return answer;
      const std::string& message = refusal->message;
      if (message.find("lease not found") != message.npos) return nullptr;
      const bool stale_token =
          message.find("auth token") != message.npos || message.find("auth store") != message.npos;
      if (!stale_token || fresh_token || token_.empty()) fail_with(*refusal);
    }
  }

  void watch(const json& request, const std::function<bool()>& enough) {
    const auto changed = [&] {
      return body_.find("\"events\"") != body_.npos || body_.find("\"canceled\"") != body_.npos;
    };
    // A watch has no end, so one that ends has failed, and must not be repeated without a pause.
    if (transfer("watch", request, [&] { return changed() || enough(); }) && !changed()) {
      token_.clear();
      const std::optional<Refusal> refusal = refusal_in(json::parse(body_, nullptr, false));
      give_up(refusal ? refusal->message : "it has ended a watch");
    }
  }

 private:
  static constexpr int64_t kCallMillis = 3000;
  static constexpr size_t kMostBytes = size_t{64} << 20;

  static size_t collect(const char* bytes, size_t, size_t size, void* to) {
    std::string& body = *static_cast<std::string*>(to);
    return body.append(bytes, size).size() > kMostBytes ? 0 : size;
  }

  struct Refusal {
    std::string message;
    int64_t code;  // gRPC's.
  };

  // Up to 3.5, a failed call has the key "error". From 3.6 only its HTTP status tells, except
  // inside a streamed answer, where "error" holds an object.
  std::optional<Refusal> refusal_in(const json& answer) const {
    if (http_status_ == 200 && !answer.contains("error")) return std::nullopt;
    const json& error =
        answer.contains("error") && answer["error"].is_object() ? answer["error"] : answer;
    Refusal refusal{text_at(error, "message"), 0};
    if (refusal.message.empty()) refusal.message = text_at(error, "error");
    if (refusal.message.empty()) refusal.message = "HTTP status " + std::to_string(http_status_);
    refusal.message = io::printable(refusal.message);
    for (const char* key : {"code", "grpc_code"}) {
      if (error.contains(key) && error[key].is_number_integer()) refusal.code = error[key];
    }
    return refusal;
  }

  void log_in() {
    const json answer = post("auth/authenticate",
                             {{"name", credentials_.user}, {"password", credentials_.password}});
    if (const std::optional<Refusal> refusal = refusal_in(answer)) fail_with(*refusal);
    token_ = io::printable(text_at(answer, "token"));
  }

  [[noreturn]] void fail_with(const Refusal& refusal) {
    const std::string& message = refusal.message;
    for (const char* word : {"authentication", "permission", "user name"}) {
      if (message.find(word) == message.npos) continue;
      throw Error("error: etcd at " + urls_[current_] + " refuses access (" + message +
                  "); check HF_ETCD_USER and HF_ETCD_PASSWORD");
    }
    // Invalid argument, permission denied, out of range, and not implemented.
    for (const int64_t lasting : {3, 7, 11, 12}) {
      if (refusal.code == lasting)
        throw Error("error: etcd at " + urls_[current_] + " refuses a request: " + message);
    }
    const bool full = message.find("space exceeded") != message.npos;
    give_up(message + (full ? "; compact and defragment it, disarm its alarm, and run it with "
                              "--auto-compaction-retention"
                            : ""));
  }

  [[noreturn]] void give_up(const std::string& cause) {
    const std::string& url = urls_[std::exchange(current_, (current_ + 1) % urls_.size())];
    throw Unreachable("cannot reach etcd at " + url + ": " + cause);
  }

  json post(const std::string& method, const json& request) {
    const int64_t deadline = now_millis() + kCallMillis;
    if (!transfer(method, request, [&] { return now_millis() >= deadline; }))
      give_up("it does not answer");
    json answer = json::parse(body_, nullptr, false);
    if (!answer.is_object() ||
        !(answer.contains("header") || answer.contains("result") || refusal_in(answer))) {
      give_up("what answers is not etcd's JSON gateway (HTTP status " +
              std::to_string(http_status_) + ")");
    }
    return answer;
  }

  // False if `enough` ended it.
  bool transfer(const std::string& method, const json& request,
                const std::function<bool()>& enough) {
    const std::string url = urls_[current_] + "/v3/" + method;
    const std::string text = request.dump(-1, ' ', false, json::error_handler_t::replace);
    const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
        curl_slist_append(nullptr, ("Authorization: " + token_).c_str()), curl_slist_free_all);
    curl_easy_setopt(easy_.get(), CURLOPT_URL, url.c_str());
    curl_easy_setopt(easy_.get(), CURLOPT_POSTFIELDS, text.c_str());
    curl_easy_setopt(easy_.get(), CURLOPT_HTTPHEADER, token_.empty() ? nullptr : headers.get());
    body_.clear();
    curl_multi_add_handle(multi_.get(), easy_.get());
    int running = 1, queued = 0;
    constexpr int kSliceMillis = 50;
    while (curl_multi_perform(multi_.get(), &running) == CURLM_OK && running > 0 && !enough()) {
      curl_multi_poll(multi_.get(), nullptr, 0, kSliceMillis, nullptr);
    }
    const CURLMsg* outcome = curl_multi_info_read(multi_.get(), &queued);
    const CURLcode code = outcome ? outcome->data.result : CURLE_OK;
    curl_multi_remove_handle(multi_.get(), easy_.get());
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &http_status_);
    if (code == CURLE_PEER_FAILED_VERIFICATION) {
      const std::string cause = io::printable(failure_);
      give_up("TLS failed (" + cause + "); " +
              (cause.find("host name") != cause.npos ? kWrongHostName : "check HF_ETCD_CA"));
    }
    if (code != CURLE_OK) give_up(curl_easy_strerror(code));
    return running == 0;
  }

  const std::vector<std::string> urls_;
  const Credentials credentials_{"HF_ETCD"};
  size_t current_ = 0;
  std::string token_, body_;
  long http_status_ = 0;
  char failure_[CURL_ERROR_SIZE] = {};
  const std::unique_ptr<CURL, void (*)(CURL*)> easy_{curl_easy_init(), curl_easy_cleanup};
  const std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_{curl_multi_init(), curl_multi_cleanup};
};

Etcd::Etcd(const std::string& urls) : gateway_(std::make_unique<Gateway>(urls)) {}
Etcd::~Etcd() = default;

Etcd::Listing Etcd::list(const std::string& first, const std::string& end) {
  json answer =
      gateway_->call("kv/range", {{"key", to_base64(first)}, {"range_end", to_base64(end)}});
  Listing listing{{}, number_at(answer["header"], "revision")};
  for (const json& pair : answer["kvs"]) {
    listing.entries[from_base64(text_at(pair, "key"))] = {from_base64(text_at(pair, "value")),
                                                          number_at(pair, "create_revision"),
                                                          number_at(pair, "lease")};
  }
  return listing;
}

bool Etcd::change(const std::vector<Guard>& guards, const std::vector<Change>& changes) {
  json request = {{"compare", json::array()}, {"success", json::array()}};
  for (const Guard& guard : guards) {
    request["compare"].push_back({{"key", to_base64(guard.key)},
                                  {"target", "CREATE"},
                                  {"create_revision", std::to_string(guard.created)}});
  }
  for (const Change& change : changes) {
    json& operation =
        request["success"].emplace_back()[change.value ? "request_put" : "request_delete_range"];
    operation["key"] = to_base64(change.key);
    if (change.value)
      operation.update(
          {{"value", to_base64(*change.value)}, {"lease", std::to_string(change.lease)}});
  }
  return gateway_->call("kv/txn", request)["succeeded"] == true;
}

void Etcd::await_change(const std::string& first, const std::string& end, int64_t revision,
                        const std::function<bool()>& enough) {
  gateway_->watch({{"create_request",
                    {{"key", to_base64(first)},
                     {"range_end", to_base64(end)},
                     {"start_revision", std::to_string(revision + 1)}}}},
                  enough);
}

Etcd::Lease Etcd::grant(uint64_t seconds) {
  const json answer = gateway_->call("lease/grant", {{"TTL", seconds}});
  constexpr int64_t kLongestSeconds = 1'000'000;
  return {number_at(answer, "ID"),
          std::clamp<int64_t>(number_at(answer, "TTL"), 1, kLongestSeconds) * 1000};
}

bool Etcd::renew(int64_t lease) {
  return number_at(gateway_->call("lease/keepalive", {{"ID", std::to_string(lease)}})["result"],
                   "TTL") > 0;
}

void Etcd::revoke(int64_t lease) {
  gateway_->call("lease/revoke", {{"ID", std::to_string(lease)}});
}

}  // namespace hf::cluster
