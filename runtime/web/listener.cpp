#include "web/listener.h"

#include <fcntl.h>

#include <fstream>

#include "hf/formats/text/unicode.h"
#include "hf/system/system.h"
#include "hf/values/text.h"
#include "web/view_query.h"

namespace hf::web {
namespace {

// A thread for each connection, since one that streams changes keeps it for good.
class ConnectionThreads final : public httplib::TaskQueue {
 public:
  void enqueue(std::function<void()> serve) override {
    constexpr size_t kMostConnections = 256;
    std::unique_lock lock(mutex_);
    one_ended_.wait(lock, [&] { return count_ < kMostConnections; });
    try {
      std::thread([this, serve] {
        serve();
        const std::lock_guard ending(mutex_);
        --count_;
        one_ended_.notify_all();
      }).detach();
      ++count_;
    } catch (const std::system_error&) {
      lock.unlock();
      serve();
    }
  }

  void shutdown() override {
    std::unique_lock lock(mutex_);
    one_ended_.wait(lock, [&] { return count_ == 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable one_ended_;
  size_t count_ = 0;
};

// Of "HOST[:PORT]", without the brackets of IPv6.
std::string host_in(const std::string& address) {
  return io::lowercase(address.starts_with('[') ? address.substr(1, address.find(']') - 1)
                                                : address.substr(0, address.rfind(':')));
}

bool is_loopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "::1" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

std::string read_token(const std::string& path) {
  const char* const set = std::getenv("HF_TOKEN");
  std::string token = set != nullptr ? set : "";
  if (path.empty()) return token;
  std::ifstream file(path);
  if (!file) io::fail_with_errno("cannot read " + path);
  std::getline(file, token);
  if (io::trim(token).empty())
    throw host::UsageError("--token-file " + path + ": its first line is empty");
  return std::string(io::trim(token));
}

bool is_same_secret(const std::string& given, const std::string& secret) {
  return given.size() == secret.size() &&
         CRYPTO_memcmp(given.data(), secret.data(), secret.size()) == 0;
}

void refuse(httplib::Response& response, const Refusal& refusal) {
  response.status = refusal.status;
  if (refusal.status == 401) response.set_header("WWW-Authenticate", "Bearer");
  response.set_content(refusal.cause + "\n", "text/plain; charset=utf-8");
}

}  // namespace

Listener::Listener(const host::Options& options) : token_(read_token(options.token_file)) {
  const size_t colon = options.serve.rfind(':');
  if (colon != std::string::npos && colon > 0) host_ = host_in(options.serve);
  int port = static_cast<int>(std::min<uint64_t>(
      text::parse_unsigned(options.serve.substr(colon + 1)).value_or(UINT64_MAX), INT_MAX));
  if (port > 65535)
    throw host::UsageError("--serve " + io::printable(options.serve) +
                           ": expected [HOST:]PORT, with a port up to 65535");
  if (!is_loopback(host_) && token_.empty())
    throw host::UsageError(
        "--serve " + options.serve +
        " can be reached from other machines, so it needs a token: --token-file FILE, or HF_TOKEN");

  server_.new_task_queue = [] { return new ConnectionThreads; };
  // The library's own options would let a second server share the port.
  int listening = -1;
  server_.set_socket_options([&](int socket) {
    const int on = 1;
    setsockopt(listening = socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server_.set_tcp_nodelay(true).set_keep_alive_timeout(2).set_keep_alive_max_count(10'000);
  server_.set_default_headers({{"X-Content-Type-Options", "nosniff"},
                               {"Cache-Control", "no-store"},
                               {"Cross-Origin-Resource-Policy", "same-origin"}});
  server_.set_pre_routing_handler([this](const httplib::Request& request, httplib::Response&) {
    admit(request);
    return httplib::Server::HandlerResponse::Unhandled;
  });
  server_.set_exception_handler(
      [](const httplib::Request&, httplib::Response& response, const std::exception_ptr& thrown) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Refusal& refusal) {
          refuse(response, refusal);
        } catch (const std::exception& error) {
          refuse(response, {500, error.what()});
        }
      });
  if (port == 0 ? (port = server_.bind_to_any_port(host_)) < 0 : !server_.bind_to_port(host_, port))
    io::fail_with_errno("cannot listen on " + options.serve);
  listen(listening, SOMAXCONN);  // The library's backlog is 5.
  url_ = "http://" + (host_.find(':') == std::string::npos ? host_ : "[" + host_ + "]") + ":" +
         std::to_string(port) + "/";
}

void Listener::admit(const httplib::Request& request) const {
  const std::string host = request.get_header_value("Host"),
                    origin = request.get_header_value("Origin");
  const std::string site = request.get_header_value("Sec-Fetch-Site");
  // Another site's name may have been pointed at this machine.
  if (token_.empty() && !is_loopback(host_in(host)))
    throw Refusal{403, "without a token, this server goes only by localhost or a loopback address"};
  if (request.method == "GET" && request.path == "/") return;  // The page holds no data.
  if ((!origin.empty() && origin != "http://" + host && origin != "https://" + host) ||
      site == "cross-site" || site == "same-site")
    throw Refusal{403, "another site's page may not use this server"};
  if (!token_.empty() &&
      !is_same_secret(request.get_header_value("Authorization"), "Bearer " + token_))
    throw Refusal{401, "this needs the header `Authorization: Bearer TOKEN`"};
}

void Listener::start() {
  if (thread_.joinable() || has_listened_) return;
  thread_ = std::thread([this] {
    server_.listen_after_bind();
    has_listened_ = true;
  });
}

void Listener::stop() {
  if (!thread_.joinable()) return;
  while (!server_.is_running() && !has_listened_) std::this_thread::yield();
  server_.stop();
  thread_.join();
}

}  // namespace hf::web
