#include "postgres/session.h"

#include <poll.h>

#include <algorithm>

#include "hf/connectors/stream_options.h"
#include "hf/formats/text/unicode.h"
#include "hf/system/system.h"
#include "hf/system/time.h"
#include "hf/values/text.h"

namespace hf::postgres {
namespace {

std::string first_line(const char* message) {
  const std::string_view text = message != nullptr ? message : "";
  return io::printable(text.substr(0, text.find('\n')));
}

// None if it is no URL to libpq, whose own message would show it.
std::optional<std::string> read_option(const std::string& url, std::string_view keyword) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  if (!options) return std::nullopt;
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->keyword == keyword && option->val != nullptr) return option->val;
  }
  return "";
}

}  // namespace

Address Address::parse(const std::string& url) {
  const size_t mark = std::min(url.find('?'), url.size());
  Address address = {url.substr(0, mark), "", ""};
  char separator = '?';
  bool is_valid = true;
  for (const std::string_view setting :
       text::split(std::string_view(url).substr(std::min(mark + 1, url.size())), "&")) {
    std::string* const own = setting.starts_with("table=")  ? &address.table
                             : setting.starts_with("slot=") ? &address.slot
                                                            : nullptr;
    if (own != nullptr) {
      const std::optional<std::string> decoded = read_option(
          "postgres://?dbname" + std::string(setting.substr(setting.find('='))), "dbname");
      is_valid &= decoded.has_value();
      *own = decoded.value_or("");
    } else if (!setting.empty()) {
      address.server.append(1, std::exchange(separator, '&')).append(setting);
    }
  }
  if (!is_valid || !read_option(address.server, ""))
    throw host::UsageError(
        "expected postgres://[USER@]HOST[:PORT]/DATABASE?table=NAME, with only libpq's settings "
        "besides");
  if (address.slot.size() > 63 ||
      address.slot.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
    throw host::UsageError("a slot's name has up to 63 small letters, digits and underscores");
  return address;
}

Session::Session(const std::string& server, const std::atomic<bool>& is_called_off, bool replicates)
    : connection_(nullptr, PQfinish), is_called_off_(is_called_off) {
  // The URL overrides what stands before it.
  const char* const keys[] = {"connect_timeout",
                              "keepalives_idle",
                              "fallback_application_name",
                              "dbname",
                              "client_encoding",
                              "replication",
                              nullptr};
  const char* const values[] = {
      "5", "30", "hf", server.c_str(), "UTF8", replicates ? "database" : "false", nullptr};
  connection_.reset(PQconnectdbParams(keys, values, /*expand_dbname=*/1));
  if (PQstatus(connection_.get()) != CONNECTION_OK) {
    const std::string cause = first_line(PQerrorMessage(connection_.get()));
    if (PQpingParams(keys, values, 1) != PQPING_OK || cause.find("FATAL") == std::string::npos ||
        cause.find("the database system is") != std::string::npos ||
        cause.find("too many") != std::string::npos) {
      if (PQconnectionNeedsPassword(connection_.get()) == 0) throw Outage(cause);
    }
    throw Error("error: PostgreSQL: " + cause);
  }
  PQsetNoticeProcessor(
      connection_.get(), [](void*, const char*) {}, nullptr);
  query(
      "SET DateStyle = 'ISO, YMD'; SET TimeZone = UTC; SET IntervalStyle = postgres; SET "
      "extra_float_digits = 3; SET row_security = off");
}

void Session::fail(const PGresult* result, const std::string& sql) const {
  const char* const code = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const std::string state = code != nullptr ? code : "08";
  const std::string cause =
      first_line(code != nullptr ? PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY)
                                 : PQerrorMessage(connection_.get()));
  // A lost connection, a deadlock, a shutdown, or a slot that a killed run still holds.
  if (state.starts_with("08") || state.starts_with("40") || state.starts_with("57P") ||
      state == "55006")
    throw Outage(cause);
  throw Error("error: PostgreSQL: " + cause + "\nnote: in " + io::printable(sql.substr(0, 500)));
}

void Session::await_data() {
  if (is_called_off_) throw CalledOff{};
  pollfd watched = {PQsocket(connection_.get()), POLLIN, 0};
  poll(&watched, 1, 50);
  if (PQconsumeInput(connection_.get()) == 0) fail(nullptr, "");
}

void Session::each_row(const std::string& sql, const std::vector<std::string>& values,
                       const std::function<void(const Row&)>& visit) {
  PGconn* const connection = connection_.get();
  std::vector<const char*> pointers;
  for (const std::string& value : values) pointers.push_back(value.c_str());
  if ((values.empty() ? PQsendQuery(connection, sql.c_str())
                      : PQsendQueryParams(connection, sql.c_str(), static_cast<int>(values.size()),
                                          nullptr, pointers.data(), nullptr, nullptr, 0)) == 0)
    fail(nullptr, sql);
  PQsetSingleRowMode(connection);
  for (Row row;;) {
    while (PQisBusy(connection) != 0) await_data();
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQgetResult(connection), PQclear);
    if (!result || PQresultStatus(result.get()) == PGRES_COPY_BOTH) return;
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) fail(result.get(), sql);
    for (int i = 0; i < PQntuples(result.get()); ++i) {
      row.assign(PQnfields(result.get()), std::nullopt);
      for (int column = 0; column < std::ssize(row); ++column) {
        if (PQgetisnull(result.get(), i, column) == 0)
          row[column].emplace(PQgetvalue(result.get(), i, column),
                              PQgetlength(result.get(), i, column));
      }
      visit(row);
    }
  }
}

std::vector<TextRow> Session::query(const std::string& sql,
                                    const std::vector<std::string>& values) {
  std::vector<TextRow> rows;
  each_row(sql, values, [&](const Row& row) {
    rows.emplace_back();
    for (const std::optional<std::string_view>& value : row)
      rows.back().emplace_back(value.value_or(""));
  });
  return rows;
}

std::optional<std::string> Session::receive() {
  char* bytes = nullptr;
  int size = PQgetCopyData(connection_.get(), &bytes, /*async=*/1);
  if (size == 0) {
    await_data();
    size = PQgetCopyData(connection_.get(), &bytes, /*async=*/1);
  }
  const std::unique_ptr<char, decltype(&PQfreemem)> kept(bytes, PQfreemem);
  if (size >= 0) return size == 0 ? std::nullopt : std::optional(std::string(bytes, size));
  const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQgetResult(connection_.get()),
                                                             PQclear);
  if (PQresultStatus(result.get()) != PGRES_FATAL_ERROR)
    throw Outage("the server has ended the replication");
  fail(result.get(), "the replication");
}

void Session::send(const std::string& message) {
  if (PQputCopyData(connection_.get(), message.data(), static_cast<int>(message.size())) < 0 ||
      PQflush(connection_.get()) < 0)
    fail(nullptr, "");
}

std::string quoted_name(std::string_view name) {
  return "\"" + text::replace(name, "\"", "\"\"") + "\"";
}

void outlast_outages(const std::function<void(bool& has_worked)>& work, uint64_t first_seconds,
                     const std::atomic<bool>& is_called_off,
                     const std::function<void()>& on_outage) {
  int64_t deadline = host::steady_nanos() + static_cast<int64_t>(first_seconds) * kNanosPerSecond;
  while (!is_called_off) {
    bool has_worked = false;
    try {
      return work(has_worked);
    } catch (const CalledOff&) {
      return;
    } catch (const Outage& outage) {
      if (has_worked) {
        deadline = host::kForever;
        io::write_to_stderr(std::string("warning: PostgreSQL: ") + outage.what() +
                            "; trying again\n");
      }
      if (host::steady_nanos() > deadline)
        throw Error(std::string("error: PostgreSQL: ") + outage.what());
      if (deadline == host::kForever) on_outage();
      poll(nullptr, 0, 100);
    }
  }
}

}  // namespace hf::postgres
