#include "postgres/follower.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <random>

#include "hf/formats/schema.h"
#include "hf/system/time.h"
#include "hf/values/text.h"

namespace hf::postgres {
namespace {

std::string publication_of(const FollowedTable& table) { return "hf_table_" + table.source().oid; }

}  // namespace

// Its addendum is the position, the slot, and what it follows.
class Follower::TableFeed final : public host::QueuedFeed {
 public:
  TableFeed(Follower& follower, host::FeedContext& context, const Definition::Stream& declared,
            const std::string& source)
      : QueuedFeed(context, declared),
        stream(declared),
        follower_(follower),
        subject_(source + " " + io::schema_text(declared.shape)) {}

  std::optional<double> lag_seconds() const override { return follower_.lag_seconds_; }
  void save_addendum(std::string& out) override {
    const bool has_started = follower_.thread_.joinable();
    io::put_bits(out, has_started ? follower_.delivered_.position : position);
    io::put_text(out, has_started ? follower_.slot_ : slot);
    io::put_text(out, subject_);
  }
  void resume(io::ByteReader addendum) override {
    position = addendum.bits();
    slot = addendum.text();
    if (addendum.text() != subject_) position = 0;
    set_exhausted(false);
  }

  const Definition::Stream stream;
  Lsn position = 0;  // As they were restored.
  std::string slot;

 private:
  Follower& follower_;
  std::string subject_;
};

Follower::Follower(std::string server, const host::ConnectorContext& run, host::Doorbell& bell)
    : server_(std::move(server)), run_(run), bell_(bell) {}

Follower::~Follower() {
  is_called_off_ = true;
  if (thread_.joinable()) thread_.join();
}

std::unique_ptr<host::Feed> Follower::add_table(host::FeedContext& context,
                                                const Definition::Stream& stream,
                                                const Address& address) {
  if (!address.slot.empty()) slot_ = address.slot;
  const std::string source = address.table.empty() ? stream.name : address.table;
  tables_.emplace_back(stream, source);
  auto feed = std::make_unique<TableFeed>(*this, context, stream, source);
  feeds_.push_back(feed.get());
  waiting_.changes.emplace_back();
  return feed;
}

// After recovery, so that the tables' logs and the positions agree.
void Follower::start() {
  received_ = feeds_[0]->position;
  for (size_t i = 0; i < feeds_.size(); ++i) {
    FollowedTable& table = tables_[i];
    if (feeds_[i]->position != received_) needs_snapshot_ = true;
    if (slot_.empty()) slot_ = feeds_[i]->slot;
    if (!run_.state.empty() && table.knows_rows)
      table.knows_rows =
          run_.logged_rows(feeds_[i]->stream, [&](io::Change row) { table.rows().apply(row); });
  }
  // A run that is killed before it saves anything must find its slot again.
  if (slot_.empty()) {
    const std::string owner = run_.state.empty() ? std::to_string(std::random_device()())
                                                 : std::filesystem::canonical(run_.state).string();
    char machine[256] = {};
    gethostname(machine, sizeof machine - 1);
    slot_ = "hf_" + std::to_string(text::stable_hash(machine + owner + feeds_[0]->name()));
  }
  delivered_.position = waiting_.position = ticked_at_ = received_;
  thread_ = std::thread([this] {
    try {
      outlast_outages([this](bool& has_worked) { follow(has_worked); }, run_.connect_seconds,
                      is_called_off_, [] {});
    } catch (...) {
      const std::lock_guard lock(mutex_);
      failure_ = std::current_exception();
    }
    changed_.notify_all();
    bell_.ring();
  });
  std::unique_lock lock(mutex_);
  while (!is_streaming_ && !failure_ && !run_.stop_requested())
    changed_.wait_for(lock, std::chrono::milliseconds(50));
}

bool Follower::poll() {
  // The server keeps its log until a checkpoint, and there is none without a tick.
  constexpr Lsn kMostIdleLog = 16 << 20;
  if (!thread_.joinable()) start();
  const std::lock_guard lock(mutex_);
  bool has_rows = false;
  for (size_t i = 0; i < feeds_.size(); ++i) {
    has_rows |= waiting_.changes[i].count > 0;
    feeds_[i]->queue().append(std::exchange(waiting_.changes[i], {}));
  }
  if (failure_ && !has_rows) std::rethrow_exception(failure_);
  if (failure_) bell_.ring();
  if (const std::optional<double> time = std::exchange(waiting_.committed_at, {}))
    lag_seconds_ =
        std::max(0.0, static_cast<double>(host::read_clock(CLOCK_REALTIME)) / 1e9 - *time);
  delivered_.position = waiting_.position;
  if (run_.state.empty()) confirmed_ = delivered_.position;
  const bool wants_tick =
      has_rows || (!run_.state.empty() && delivered_.position - ticked_at_ > kMostIdleLog);
  if (wants_tick) ticked_at_ = delivered_.position;
  return wants_tick;
}

// False if one had to be made, and so has missed changes.
bool Follower::publish(Session& session) const {
  bool were_there = true;
  for (const FollowedTable& table : tables_) {
    const std::string name = publication_of(table);
    if (!session.query("SELECT FROM pg_publication WHERE pubname = $1", {name}).empty()) continue;
    were_there = false;
    session.query("CREATE PUBLICATION " + name + " FOR TABLE " + table.source().sql_name +
                  " WITH (publish_via_partition_root = true)");
  }
  return were_there;
}

// Drops a slot that is of no use.
bool Follower::can_resume(Session& session) {
  if (run_.state.empty()) return false;
  const std::vector<TextRow> found = session.query(
      "SELECT confirmed_flush_lsn, wal_status FROM pg_replication_slots WHERE slot_name = $1",
      {slot_});
  if (found.empty()) return false;
  if (!needs_snapshot_ && received_ != 0 && !found[0][0].empty() &&
      parse_lsn(found[0][0]) <= received_ && found[0][1] != "lost")
    return true;
  session.query("SELECT pg_drop_replication_slot($1)", {slot_});
  return false;
}

void Follower::follow(bool& has_worked) {
  if (is_mid_snapshot_)
    throw Error("error: PostgreSQL went away during a snapshot; start the program again");
  std::optional<Session> session(std::in_place, server_, is_called_off_);
  if (session->query("SHOW wal_level")[0][0] != "logical")
    throw Error(
        "error: PostgreSQL's wal_level is not logical; run this, and then restart the server:\n  "
        "ALTER SYSTEM SET wal_level = logical;");
  for (FollowedTable& table : tables_) table.bind(*session);
  needs_snapshot_ |= !publish(*session);
  const bool resumes = can_resume(*session);
  session.reset();

  Session replication(server_, is_called_off_, /*replicates=*/true);
  if (!resumes) take_snapshot(replication);
  std::string names;
  for (const FollowedTable& table : tables_)
    names += (names.empty() ? "" : ",") + publication_of(table);
  replication.query("START_REPLICATION SLOT " + slot_ + " LOGICAL " + spell_lsn(received_) +
                    " (proto_version '1', publication_names '" + names + "')");
  {
    const std::lock_guard lock(mutex_);
    has_worked = is_streaming_ = true;
  }
  changed_.notify_all();
  stream(replication);
}

void Follower::take_snapshot(Session& replication) {
  replication.query("BEGIN READ ONLY ISOLATION LEVEL REPEATABLE READ");
  const TextRow made =
      replication
          .query("CREATE_REPLICATION_SLOT " + slot_ + (run_.state.empty() ? " TEMPORARY" : "") +
                 " LOGICAL pgoutput USE_SNAPSHOT")
          .at(0);
  if (!run_.state.empty()) {
    io::write_to_stderr(
        "note: PostgreSQL keeps its log for this program; once that is gone for good, run SELECT "
        "pg_drop_replication_slot('" +
        slot_ + "');\n");
  }
  // Rows that are known can be compared again after an outage, and others would come twice.
  is_mid_snapshot_ = !std::ranges::all_of(tables_, &FollowedTable::knows_rows);
  needs_snapshot_ = true;
  for (FollowedTable& table : tables_)
    table.take_snapshot(replication, /*is_first=*/received_ == 0);
  replication.query("COMMIT");
  is_mid_snapshot_ = needs_snapshot_ = false;
  hand_over(parse_lsn(made.at(1)), std::nullopt);
}

bool Follower::is_full() {
  constexpr size_t kMostWaiting = 64 << 20;
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(
      waiting_.changes, [](const io::Block& block) { return block.bytes.size() > kMostWaiting; });
}

void Follower::stream(Session& replication) {
  constexpr double kYear2000 = 946'684'800;
  std::optional<std::vector<std::string>> transaction;
  Lsn told = 0;
  for (int64_t report_at = 0; !is_called_off_;) {
    if (host::coarse_nanos() >= report_at) {
      // A server that shuts down waits until all is confirmed, unless the last report confirms
      // nothing.
      if (const Lsn confirmed = confirmed_; confirmed > told)
        replication.send(status_message(received_, told = confirmed));
      replication.send(status_message(received_, 0));
      report_at = host::coarse_nanos() + kNanosPerSecond;
    }
    if (!transaction && is_full()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      continue;
    }
    const std::optional<std::string> message = replication.receive();
    if (!message) continue;
    io::ByteReader in(*message);
    if (in.take(1) == "k") {
      if (const Lsn sent = take_number(in, 8); !transaction && sent > received_)
        hand_over(sent, std::nullopt);
      if (in.take(9).back() != 0) report_at = 0;
      continue;
    }
    in.take(24);
    if (in.rest().starts_with('B')) transaction.emplace();
    if (!transaction) continue;
    if (!in.rest().starts_with('C')) {
      transaction->emplace_back(in.rest());
      continue;
    }
    for (const std::string& each : *transaction) apply_message(each, tables_);
    transaction.reset();
    in.take(10);
    const Lsn end = take_number(in, 8);
    hand_over(end, kYear2000 + static_cast<double>(take_number(in, 8)) / 1e6);
  }
}

void Follower::hand_over(Lsn position, std::optional<double> committed_at) {
  {
    const std::lock_guard lock(mutex_);
    waiting_.position = received_ = position;
    if (!waiting_.committed_at) waiting_.committed_at = committed_at;
    for (size_t i = 0; i < tables_.size(); ++i)
      waiting_.changes[i].append(tables_[i].take_changes());
  }
  bell_.ring();
}

}  // namespace hf::postgres
