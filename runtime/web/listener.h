// The HTTP server of --serve: where it listens, and whom it answers.
#pragma once

#include <httplib.h>

#include <string>
#include <thread>

#include "hf/program/options.h"

namespace hf::web {

class Listener {
 public:
  // Takes the port. Requests wait until start(). Throws hf::Error.
  explicit Listener(const host::Options& options);
  ~Listener() { stop(); }

  httplib::Server& routes() { return server_; }
  const std::string& url() const { return url_; }
  // Both may be called again.
  void start();
  void stop();

 private:
  void admit(const httplib::Request& request) const;

  httplib::Server server_;
  std::string host_ = "127.0.0.1", token_, url_;
  std::thread thread_;
  std::atomic<bool> has_listened_ = false;
};

}  // namespace hf::web
