// libhf_tls.so: hf::host::Tls, by OpenSSL.
#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <sys/socket.h>

#include <chrono>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <set>
#include <thread>

#include "hf/connectors/tcp/tls_library.h"
#include "hf/system/system.h"
#include "hf/system/time.h"

namespace hf::host {
namespace {

std::string openssl_cause() {
  const unsigned long code = ERR_get_error();
  const char* const reason =
      ERR_SYSTEM_ERROR(code) ? std::strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
  ERR_clear_error();
  return reason != nullptr ? reason : "";
}

// One connection: TLS on one socket, and the plain text on another.
class Tunnel {
 public:
  Tunnel(SSL_CTX* context, int outer, int inner, Tls::Other other)
      : outer_(outer), inner_(inner), ssl_(SSL_new(context), SSL_free), other_(std::move(other)) {
    for (const int socket : {outer, inner})
      fcntl(socket, F_SETFL, fcntl(socket, F_GETFL) | O_NONBLOCK);
    SSL_set_fd(ssl_.get(), outer);
    other_.names.empty() ? SSL_set_accept_state(ssl_.get()) : SSL_set_connect_state(ssl_.get());
    if (!other_.names.empty()) SSL_set_verify(ssl_.get(), SSL_VERIFY_PEER, nullptr);
  }

  // Gives the warning, if it fails in a way that deserves one.
  std::string run() {
    const std::string cause = shake_hands() ? carry() : cause_;
    return cause.empty() ? "" : "warning: no TLS with " + other_.label + ": " + cause + "\n";
  }

 private:
  static constexpr size_t kBufferBytes = 1 << 14;

  // Notes what the outer socket is waited for. False if the call has failed for good.
  bool may_retry(int result) {
    const int error = SSL_get_error(ssl_.get(), result);
    if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) {
      awaited_ = static_cast<short>(awaited_ | (error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT));
      return true;
    }
    const long verdict = SSL_get_verify_result(ssl_.get());
    cause_ = verdict != X509_V_OK     ? X509_verify_cert_error_string(verdict)
             : error == SSL_ERROR_SSL ? openssl_cause()
                                      : "";
    return false;
  }

  bool shake_hands() {
    const int64_t deadline = steady_nanos() + 10 * kNanosPerSecond;
    for (int result = 0; (result = SSL_do_handshake(ssl_.get())) != 1; awaited_ = 0) {
      if (!may_retry(result)) return false;
      pollfd watched = {outer_.get(), awaited_, 0};
      poll(&watched, 1, 1000);
      if (steady_nanos() > deadline) return cause_ = "it does not answer", false;
    }
    X509* const certificate = SSL_get0_peer_certificate(ssl_.get());
    for (const std::string& name : other_.names) {
      if (X509_check_ip_asc(certificate, name.c_str(), 0) == 1 ||
          X509_check_host(certificate, name.c_str(), 0, 0, nullptr) == 1)
        return true;
      cause_ += (cause_.empty() ? "its certificate is not for " : " or ") + name;
    }
    return other_.names.empty();
  }

  std::string carry() {
    cause_.clear();
    while (is_reading_ || is_writing_ || !inward_.empty()) {
      awaited_ = 0;
      has_moved_ = false;
      if (!carry_inward() || !carry_outward()) break;
      if (has_moved_) continue;
      const auto inner = static_cast<short>((inward_.empty() ? 0 : POLLOUT) |
                                            (is_writing_ && outward_.empty() ? POLLIN : 0));
      pollfd watched[] = {{awaited_ != 0 ? outer_.get() : -1, awaited_, 0},
                          {outward_.empty() || inner != 0 ? inner_.get() : -1, inner, 0}};
      poll(watched, 2, -1);
      if (!is_writing_ && (watched[1].revents & POLLHUP) != 0) break;
    }
    return cause_;
  }

  bool carry_inward() {
    if (is_reading_ && inward_.empty()) {
      char bytes[kBufferBytes];
      const int got = SSL_read(ssl_.get(), bytes, sizeof bytes);
      if (got > 0) {
        inward_.assign(bytes, got);
      } else if (SSL_get_error(ssl_.get(), got) == SSL_ERROR_ZERO_RETURN) {
        is_reading_ = false;
        has_moved_ = shutdown(inner_.get(), SHUT_WR) == 0;
      } else if (!may_retry(got)) {
        return false;
      }
    }
    if (inward_.empty()) return true;
    const ssize_t sent = send(inner_.get(), inward_.data(), inward_.size(), MSG_NOSIGNAL);
    if (sent < 0 && (errno == EAGAIN || errno == EINTR)) return true;
    // What nobody will read is dropped, so that what was written still goes out.
    inward_.erase(0, sent < 0 ? inward_.size() : sent);
    is_reading_ &= sent >= 0;
    return has_moved_ = true;
  }

  bool carry_outward() {
    if (is_writing_ && outward_.empty()) {
      char bytes[kBufferBytes];
      const ssize_t got = recv(inner_.get(), bytes, sizeof bytes, 0);
      if (got < 0 && (errno == EAGAIN || errno == EINTR)) return true;
      if (got > 0) {
        outward_.assign(bytes, got);
      } else {
        SSL_shutdown(ssl_.get());
        ERR_clear_error();
        is_writing_ = false;
        has_moved_ = true;
      }
    }
    if (outward_.empty()) return true;
    const int sent = SSL_write(ssl_.get(), outward_.data(), static_cast<int>(outward_.size()));
    if (sent <= 0) return may_retry(sent);
    outward_.clear();
    return has_moved_ = true;
  }

  io::Descriptor outer_, inner_;
  std::unique_ptr<SSL, decltype(&SSL_free)> ssl_;
  Tls::Other other_;
  std::string inward_, outward_, cause_;
  short awaited_ = 0;
  bool is_reading_ = true, is_writing_ = true, has_moved_ = false;
};

class OpenSslTls final : public Tls {
 public:
  // Gives the cause if a file is not what it should be.
  std::string load(const TlsFiles& files) {
    SSL_CTX* const context = context_.get();
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
    const auto refusal = [](const std::string& option, const std::string& path) {
      return "cannot use " + option + " " + path + ": " + openssl_cause();
    };
    if (!files.certificate.empty()) {
      if (SSL_CTX_use_certificate_chain_file(context, files.certificate.c_str()) != 1)
        return refusal("--tls-cert", files.certificate);
      if (SSL_CTX_use_PrivateKey_file(context, files.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
          SSL_CTX_check_private_key(context) != 1)
        return refusal("--tls-key", files.key);
    }
    if (files.authority.empty()) return SSL_CTX_set_default_verify_paths(context), "";
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    return SSL_CTX_load_verify_file(context, files.authority.c_str()) == 1
               ? ""
               : refusal("--tls-ca", files.authority);
  }

  // What was written last is still on its way.
  ~OpenSslTls() override {
    std::unique_lock lock(tunnels_->mutex);
    tunnels_->one_ended.wait_for(lock, std::chrono::seconds(2),
                                 [&] { return tunnels_->count == 0; });
  }

  int wrap(int socket, const Other& other) override {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
      return io::Descriptor(socket).close(), -1;
    auto tunnel = std::make_unique<Tunnel>(context_.get(), socket, ends[0], other);
    const std::lock_guard lock(tunnels_->mutex);
    try {
      std::thread([all = tunnels_, tunnel = std::move(tunnel)] {
        all->end_with(tunnel->run());
      }).detach();
    } catch (const std::system_error&) {
      return io::Descriptor(ends[1]).close(), -1;
    }
    ++tunnels_->count;
    return ends[1];
  }

 private:
  struct Tunnels {
    void end_with(const std::string& warning) {
      constexpr size_t kMostWarnings = 100;
      const std::lock_guard lock(mutex);
      if (warned.size() < kMostWarnings && warned.insert(warning).second)
        io::write_to_stderr(warning);
      --count;
      one_ended.notify_all();
    }

    std::mutex mutex;
    std::condition_variable one_ended;
    size_t count = 0;
    std::set<std::string> warned;
  };

  std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context_{SSL_CTX_new(TLS_method()),
                                                             SSL_CTX_free};
  std::shared_ptr<Tunnels> tunnels_ = std::make_shared<Tunnels>();
};

std::unique_ptr<Tls> open_with_openssl(const TlsFiles& files, std::string& cause) {
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);  // A tunnel may outlive main().
  auto tls = std::make_unique<OpenSslTls>();
  cause = tls->load(files);
  return cause.empty() ? std::move(tls) : nullptr;
}

}  // namespace
}  // namespace hf::host

extern "C" const hf::host::TlsLibrary hf_tls_library = {hf::host::TlsLibrary::kStamp,
                                                        hf::host::open_with_openssl};
