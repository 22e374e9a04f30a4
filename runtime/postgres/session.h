// A connection to PostgreSQL, whose waits can be called off.
#pragma once

#include <libpq-fe.h>

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hf/values/error.h"

namespace hf::postgres {

// A URL, without the settings that are ours.
struct Address {
  // Throws hf::Error, whose message shows nothing of the URL.
  static Address parse(const std::string& url);

  std::string server, table, slot;
};

// A failure that may pass, such as a server that is restarting. Its message is the cause alone.
class Outage : public Error {
 public:
  using Error::Error;
};
struct CalledOff {};

using Row = std::vector<std::optional<std::string_view>>;
using TextRow = std::vector<std::string>;  // NULL is "".

// Every method may throw hf::Error, Outage or CalledOff.
class Session {
 public:
  // The flag is kept.
  Session(const std::string& server, const std::atomic<bool>& is_called_off,
          bool replicates = false);

  // One that replicates takes no `values`. A row lasts for one call.
  void each_row(const std::string& sql, const std::vector<std::string>& values,
                const std::function<void(const Row&)>& visit);
  std::vector<TextRow> query(const std::string& sql, const std::vector<std::string>& values = {});

  // After START_REPLICATION. None if nothing has come for a moment.
  std::optional<std::string> receive();
  void send(const std::string& message);

 private:
  void await_data();
  [[noreturn]] void fail(const PGresult* result, const std::string& sql) const;

  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
  const std::atomic<bool>& is_called_off_;
};

std::string quoted_name(std::string_view name);

// Calls `work` again after each Outage, until it returns or is called off. It gives up after
// `first_seconds` unless `has_worked` has been set by then.
void outlast_outages(const std::function<void(bool& has_worked)>& work, uint64_t first_seconds,
                     const std::atomic<bool>& is_called_off,
                     const std::function<void()>& on_outage);

}  // namespace hf::postgres
