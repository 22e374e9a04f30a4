// What the clients of both servers share: addresses, credentials, and patience.
//
// Secrets come only from the environment or from files that it names, never from a command line or
// a URL, so no message can hold one.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "hf/values/error.h"

namespace hf::cluster {

// A failure that may pass. Any other hf::Error from a server is a refusal.
class Unreachable : public Error {
 public:
  using Error::Error;
};

// From PREFIX_USER, _PASSWORD, _TOKEN, _CREDS, _CA, _CERT and _KEY; or _PASSWORD_FILE, _TOKEN_FILE.
struct Credentials {
  explicit Credentials(const std::string& prefix);

  std::string user, password, token;
  std::string creds_file, ca_file, cert_file, key_file;
};

constexpr const char* kWrongHostName =
    "the server's certificate is for another host name; use a name that it lists";

// Splits a list at commas. A URL without a scheme gets the first of `schemes`. Throws UsageError.
std::vector<std::string> parse_urls(std::string_view list, const std::string& option,
                                    const std::vector<std::string>& schemes);

// Called in every wait. It throws to end the wait.
using Check = std::function<void()>;

int64_t now_millis();
void pause_for(int64_t millis, const Check& check);
// Writes a line to stderr.
void tell(const std::string& line);

// Waits twice as long after each failure, up to a limit.
class Backoff {
 public:
  // Reports the first failure, and waits.
  void failed(const std::string& why, const Check& check);
  void succeeded() { *this = {}; }

 private:
  static constexpr int64_t kFirstMillis = 50, kLongestMillis = 1000, kQuietMillis = 400;
  int64_t millis_ = kFirstMillis;
};

// Repeats `attempt` while it throws Unreachable; after `seconds`, unless 0, throws hf::Error.
void retry(const Check& check, uint64_t seconds, const std::function<void()>& attempt);

}  // namespace hf::cluster
