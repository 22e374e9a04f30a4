#include "cluster/servers/access.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "hf/connectors/stream_options.h"
#include "hf/system/system.h"
#include "hf/system/time.h"

namespace hf::cluster {
namespace {

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value ? value : "";
}

std::string readable_file(const std::string& name) {
  std::string path = variable(name);
  // Without the value, which may be the secret itself, put there by mistake.
  if (!path.empty() && access(path.c_str(), R_OK) != 0)
    io::fail_with_errno("cannot read the file that " + name + " names");
  return path;
}

std::string secret(const std::string& name) {
  const std::string path = readable_file(name + "_FILE");
  if (path.empty()) return variable(name);
  std::string text(size_t{1} << 16, '\0');
  const ssize_t size = read(io::open_file(path, O_RDONLY).get(), text.data(), text.size());
  if (size < 0) io::fail_with_errno("cannot read the file that " + name + "_FILE names");
  text.resize(size);
  text.resize(text.find_last_not_of("\r\n") + 1);
  return text;
}

}  // namespace

Credentials::Credentials(const std::string& prefix)
    : user(variable(prefix + "_USER")),
      password(secret(prefix + "_PASSWORD")),
      token(secret(prefix + "_TOKEN")),
      creds_file(readable_file(prefix + "_CREDS")),
      ca_file(readable_file(prefix + "_CA")),
      cert_file(readable_file(prefix + "_CERT")),
      key_file(readable_file(prefix + "_KEY")) {
  if (cert_file.empty() != key_file.empty())
    throw host::UsageError(prefix + "_CERT and " + prefix + "_KEY go together");
}

std::vector<std::string> parse_urls(std::string_view list, const std::string& option,
                                    const std::vector<std::string>& schemes) {
  if (list.find('@') != list.npos) {
    throw host::UsageError(
        option +
        ": a URL may not hold credentials, which other users could see; set HF_ETCD_USER and "
        "HF_ETCD_PASSWORD, or HF_NATS_USER and HF_NATS_PASSWORD");
  }
  std::vector<std::string> urls;
  for (size_t start = 0; start <= list.size();) {
    const size_t end = std::min(list.find(',', start), list.size());
    std::string url(list.substr(start, end - start));
    start = end + 1;
    if (url.find("://") == url.npos) url.insert(0, schemes.front() + "://");
    if (url.ends_with('/')) url.pop_back();
    const size_t host = url.find("://");
    const auto plain = [](unsigned char c) {
      return std::isalnum(c) != 0 ||
             std::string_view(".-_:[]").find(static_cast<char>(c)) != std::string_view::npos;
    };
    if (host == url.npos || std::count(schemes.begin(), schemes.end(), url.substr(0, host)) == 0 ||
        url.size() == host + 3 || url[host + 3] == ':' ||
        !std::all_of(url.begin() + static_cast<std::ptrdiff_t>(host) + 3, url.end(), plain)) {
      throw host::UsageError(option + ": expected " + schemes.front() + "://HOST:PORT or " +
                             schemes.back() + "://HOST:PORT");
    }
    urls.push_back(std::move(url));
  }
  return urls;
}

int64_t now_millis() { return host::steady_nanos() / 1'000'000; }

void pause_for(int64_t millis, const Check& check) {
  constexpr int64_t kSliceMillis = 50;
  for (const int64_t until = now_millis() + millis; now_millis() < until;) {
    if (check) check();
    poll(nullptr, 0, static_cast<int>(std::clamp<int64_t>(until - now_millis(), 0, kSliceMillis)));
  }
}

void tell(const std::string& line) { io::write_to_stderr(line + "\n"); }

void Backoff::failed(const std::string& why, const Check& check) {
  if (millis_ == kQuietMillis) tell("warning: " + why + "; trying again");
  pause_for(millis_, check);
  millis_ = std::min(2 * millis_, kLongestMillis);
}

void retry(const Check& check, uint64_t seconds, const std::function<void()>& attempt) {
  const int64_t give_up_at = now_millis() + static_cast<int64_t>(seconds) * 1000;
  for (Backoff backoff;;) {
    try {
      return attempt();
    } catch (const Unreachable& failure) {
      if (seconds > 0 && now_millis() >= give_up_at) {
        throw Error(std::string("error: ") + failure.what() + "; gave up after " +
                    std::to_string(seconds) + " s");
      }
      backoff.failed(failure.what(), check);
    }
  }
}

}  // namespace hf::cluster
