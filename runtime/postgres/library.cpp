// libhf_postgres.so: the connector of postgres://, and what `hfc infer` asks of a database.
#include <map>

#include "hf/connectors/postgres/postgres_library.h"
#include "hf/formats/text/unicode.h"
#include "postgres/follower.h"
#include "postgres/keeper.h"

namespace hf::postgres {
namespace {

// Streams with the same URL but for the table share their transactions.
class PostgresConnector final : public host::Connector {
 public:
  explicit PostgresConnector(host::ConnectorContext run) : run_(std::move(run)) {}

  std::unique_ptr<host::Feed> make_feed(host::FeedContext& context,
                                        const Definition::Stream& stream, host::Feed::Pace /*pace*/,
                                        const host::InputOptions& options) override {
    if (stream.shape.table == Shape::Table::None || stream.batch)
      throw host::UsageError("--in " + stream.name +
                             ": only a `table` that is not #[batch] can follow PostgreSQL");
    const Address address = Address::parse(options.path);
    return followers_.try_emplace(address.server, address.server, run_, bell_)
        .first->second.add_table(context, stream, address);
  }

  Sink& make_sink(const Definition::Stream& stream, const host::OutputOptions& options) override {
    const Address address = Address::parse(options.path);
    if (!kept_.emplace(address.server, address.table.empty() ? stream.name : address.table).second)
      throw host::UsageError("--out " + stream.name + ": another view is kept in that table");
    return keepers_.try_emplace(address.server, address.server, run_, bell_)
        .first->second.add_view(stream, address);
  }

  void start() override {
    for (auto& [server, keeper] : keepers_) keeper.restore();
  }
  int descriptor() const override { return bell_.descriptor(); }
  bool poll() override {
    if (!bell_.has_rung() && std::exchange(has_polled_, true)) return false;
    for (auto& [server, keeper] : keepers_) keeper.check();
    bool wants_tick = false;
    for (auto& [server, follower] : followers_) wants_tick |= follower.poll();
    return wants_tick;
  }
  void commit() override {
    for (auto& [server, keeper] : keepers_) keeper.commit();
    if (!run_.is_repeating()) answered();
  }
  void answered() override {
    for (auto& [server, keeper] : keepers_) keeper.start();
  }
  void checkpointing() override {
    for (auto& [server, keeper] : keepers_) keeper.await_written(/*insists=*/false);
    for (auto& [server, follower] : followers_) follower.checkpointing();
  }
  void checkpointed() override {
    for (auto& [server, follower] : followers_) follower.checkpointed();
  }
  void close() override {
    for (auto& [server, keeper] : keepers_) keeper.await_written(/*insists=*/true);
  }

 private:
  const host::ConnectorContext run_;
  host::Doorbell bell_;
  bool has_polled_ = false;
  std::set<std::pair<std::string, std::string>> kept_;
  std::map<std::string, Follower> followers_;
  std::map<std::string, Keeper> keepers_;
};

Definition::Stream stream_for(const Table& table) {
  Shape rows = {.kind = Shape::Kind::Struct, .table = Shape::Table::Changes};
  for (const Column& column : table.columns) {
    if (column.is_generated) continue;
    if (table.identity.contains(column.name)) rows.key.push_back(rows.parts.size());
    rows.parts.push_back(column.shape);
    rows.labels.push_back(column.name);
  }
  return {table.plain_name, rows};
}

std::vector<Definition::Stream> describe(const std::string& url) try {
  const Address address = Address::parse(url);
  const std::atomic<bool> never = false;
  Session session(address.server, never);
  std::vector<Definition::Stream> tables;
  for (const std::string& name :
       address.table.empty() ? all_table_names(session) : std::vector{address.table}) {
    const std::optional<Table> table = Table::find(session, name);
    if (!table) throw Error("error: PostgreSQL has no table " + io::excerpt(name));
    tables.push_back(stream_for(*table));
  }
  return tables;
} catch (const Outage& outage) {
  throw Error(std::string("error: PostgreSQL: ") + outage.what());
}

std::unique_ptr<host::Connector> connect(const host::ConnectorContext& context) {
  return std::make_unique<PostgresConnector>(context);
}

}  // namespace
}  // namespace hf::postgres

extern "C" const hf::host::PostgresLibrary hf_postgres_library = {
    hf::host::PostgresLibrary::kStamp, hf::postgres::connect, hf::postgres::describe};
