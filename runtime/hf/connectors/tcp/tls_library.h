// What needs OpenSSL is in libhf_tls.so, whose source is runtime/tls.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "hf/connectors/stream_options.h"
#include "hf/system/library.h"

namespace hf::host {

class Tls {
 public:
  struct Other {
    std::string label;  // For messages.
    // If it is a server: its certificate must be for one of these hosts.
    std::vector<std::string> names = {};
  };

  virtual ~Tls() = default;
  // Takes over a connected socket, and gives another for the plain text. A thread carries that to
  // and fro. If the handshake fails, it warns on stderr and closes both. -1 if the system has no
  // room.
  virtual int wrap(int socket, const Other& other) = 0;
};

struct TlsLibrary {
  static constexpr size_t kStamp = sizeof(TlsFiles) << 16 | 1;

  size_t stamp;
  // Null, with the cause, if a file is not what it should be.
  std::unique_ptr<Tls> (*open)(const TlsFiles& files, std::string& cause);
};

// Null if none is wanted. Throws hf::Error.
inline std::unique_ptr<Tls> open_tls(const TlsFiles& files) {
  if (!files.is_wanted()) return nullptr;
  std::string cause;
  auto tls =
      load_entry<TlsLibrary>({"libhf_tls.so", "--tls-cert and --tls-ca", "tls"}, "hf_tls_library")
          .open(files, cause);
  if (!tls) throw Error("error: " + cause);
  return tls;
}

}  // namespace hf::host
