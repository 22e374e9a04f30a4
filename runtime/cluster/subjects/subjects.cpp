#include "cluster/subjects/subjects.h"

#include <sys/eventfd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "cluster/protocol/mailbox.h"
#include "cluster/servers/jetstream.h"
#include "hf/formats/writer.h"
#include "hf/system/system.h"

namespace hf::cluster {
namespace {

// A subject on its server.
struct Endpoint {
  Endpoint(const std::string& path, bool is_input, uint64_t connect_seconds, const Check& check) {
    const std::string option = is_input ? "--in" : "--out";
    const size_t slash = path.find('/', std::string_view("nats://").size());
    parse_urls(path.find('@') == path.npos ? path.substr(0, slash) : path, option, {"nats"});
    subject = slash == path.npos ? "" : path.substr(slash + 1);
    const auto allowed = [&](char c) {
      return c > ' ' && c <= '~' && (is_input || (c != '*' && c != '>'));
    };
    if (("." + subject + ".").find("..") != subject.npos ||
        !std::all_of(subject.begin(), subject.end(), allowed)) {
      throw host::UsageError(option + ": expected nats://HOST:PORT/SUBJECT" +
                             (is_input ? "" : ", with no wildcard"));
    }
    retry(check, connect_seconds, [&] {
      nats.emplace(path.substr(0, slash), option);
      if (const auto found = Stream::holding(*nats, subject)) stream.emplace(*found);
    });
  }

  std::string subject;
  std::optional<Nats> nats;
  std::optional<Stream> stream;
};

// A subject's messages as lines of text. A thread receives them, since the tick loop can only wait
// on a descriptor.
class Inflow {
 public:
  struct Bundle {
    std::string text;
    uint64_t sequence = 0;  // Of its last message.
  };

  explicit Inflow(Endpoint& from) : from_(from) {
    if (from.stream) return;
    live_.emplace(*from.nats, from.subject);
    retry({}, 1, [&] { from.nats->ping(); });
  }
  ~Inflow() {
    stopping_ = true;
    if (thread_.joinable()) thread_.join();
  }

  int descriptor() const { return wake_.get(); }

  // All that has come. The first call starts it, after the given message.
  Bundle take(uint64_t after) {
    if (!thread_.joinable()) thread_ = std::thread([this, after] { receive_all(after); });
    const std::lock_guard lock(mutex_);
    if (held_.text.empty() && error_) std::rethrow_exception(error_);
    eventfd_t ignored;
    if (!error_) eventfd_read(wake_.get(), &ignored);
    room_.notify_one();
    return std::exchange(held_, {});
  }

 private:
  void receive_all(uint64_t after) try {
    constexpr size_t kBatch = 1024;
    const Check check = [this] {
      if (stopping_) throw Stopped();
    };
    std::optional<Consumer> stored;
    if (from_.stream) stored.emplace(*from_.stream, from_.subject, after, kBatch, check);
    for (;; check()) {
      const Message message = stored ? stored->next() : live_->next(kWaitMillis);
      if (!stored && live_->dropped() > 0) {
        throw Error(
            "error: messages on " + from_.subject +
            " came faster than they were read, and were lost; store them in a JetStream stream");
      }
      if (message && !data_of(message).empty())
        hold(data_of(message), stored ? stored->sequence() : 0);
    }
  } catch (const Stopped&) {
    return;
  } catch (...) {
    const std::lock_guard lock(mutex_);
    error_ = std::current_exception();
    eventfd_write(wake_.get(), 1);
  }

  void hold(std::string_view text, uint64_t sequence) {
    std::unique_lock lock(mutex_);
    while (held_.text.size() > kMostBytes && !stopping_)
      room_.wait_for(lock, std::chrono::milliseconds(kWaitMillis));
    if (held_.text.empty()) eventfd_write(wake_.get(), 1);
    held_.text.append(text).append(text.ends_with('\n') ? "" : "\n");
    held_.sequence = sequence;
  }

  static constexpr size_t kMostBytes = size_t{1} << 20;
  static constexpr int64_t kWaitMillis = 50;

  Endpoint& from_;
  std::optional<Subscription> live_;
  const io::Descriptor wake_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::mutex mutex_;
  std::condition_variable room_;
  Bundle held_;
  std::exception_ptr error_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

// Its position is a message, and a number of rows after it.
class SubjectFeed final : public host::Feed {
 public:
  SubjectFeed(host::FeedContext& context, const Definition::Stream& stream, Pace pace,
              const host::InputOptions& options, uint64_t connect_seconds, const Check& check)
      : Feed(context, stream, pace),
        from_(options.path, true, connect_seconds, check),
        reader_(std::make_unique<Text>(unread_), options.path, stream.shape,
                without_header(options.read)) {}

  int descriptor() const override { return inflow_.descriptor(); }
  bool stored() const override { return false; }
  bool endless() const override { return true; }

  void save(std::string& out) override {
    Feed::save(out);
    io::put_bits(out, anchor_);
    io::put_bits(out, rows_ - held());
  }

  void restore(io::ByteReader& in) override {
    Feed::restore(in);
    bundle_.sequence = anchor_ = in.bits();
    restored_rows_ = in.bits();
  }

  void resume(io::ByteReader) override {
    if (!from_.stream) return;
    restoring_ = true;
    if (!skip(restored_rows_))
      throw Error("error: " + from_.subject + ", the input " + name() +
                  ", has lost messages since the checkpoint");
    restoring_ = false;
  }

 private:
  struct Text final : io::ByteStream {
    explicit Text(std::string_view& bytes) : unread(bytes) {}
    std::optional<size_t> read(char* to, size_t room) override {
      if (unread.empty()) return std::nullopt;
      const size_t size = unread.copy(to, room);
      unread.remove_prefix(size);
      return size;
    }
    bool stored() const override { return false; }

    std::string_view& unread;
  };

  // There is no first row to tell by: a run may start at any message.
  static io::ReadSettings without_header(io::ReadSettings settings) {
    if (!settings.header) settings.header = false;
    return settings;
  }

  Status fetch(io::Block& block, bool may_read) override {
    for (;;) {
      const Status status = reader_.next(block, may_read);
      rows_ += block.count;
      if (status == Status::Items || !may_read) return status;
      if (!bundle_.text.empty()) {
        anchor_ = bundle_.sequence;
        rows_ = 0;
      }
      bundle_ = inflow_.take(anchor_);
      constexpr int64_t kRestoreMillis = 30'000, kPollMillis = 10;
      for (const int64_t until = now_millis() + kRestoreMillis;
           restoring_ && bundle_.text.empty() && now_millis() < until;) {
        pause_for(kPollMillis, {});
        bundle_ = inflow_.take(anchor_);
      }
      unread_ = bundle_.text;
      if (unread_.empty()) return Status::NothingYet;
    }
  }

  Endpoint from_;
  Inflow inflow_{from_};
  Inflow::Bundle bundle_;
  std::string_view unread_;
  io::Reader reader_;
  uint64_t anchor_ = 0, rows_ = 0, restored_rows_ = 0;
  bool restoring_ = false;
};

class SubjectSink final : public Sink {
 public:
  SubjectSink(const Definition::Stream& stream, const host::OutputOptions& options,
              uint64_t connect_seconds, const Check& check)
      : check_(check),
        to_(options.path, false, connect_seconds, check),
        writer_(stream.shape, options.write) {
    if (to_.stream) publisher_.emplace(*to_.nats, check, /*deduplicate=*/true);
  }

  void write(std::string_view encoded_items, size_t count) override {
    for (io::ByteReader in(encoded_items); count > 0; --count) {
      writer_.append_row(rows_.emplace_back(), in);
      rows_.back().pop_back();
    }
  }

  void commit() {
    for (std::string& row : rows_) {
      if (publisher_) {
        publisher_->publish(to_.subject, std::move(row));
        continue;
      }
      if (!to_.nats->connected()) ping();
      to_.nats->publish(to_.subject, row);
      unflushed_ = true;
    }
    rows_.clear();
  }

  void flush() {
    if (publisher_) publisher_->flush();
    if (std::exchange(unflushed_, false)) ping();
  }

 private:
  void ping() {
    retry(check_, 0, [&] { to_.nats->ping(); });
  }

  const Check check_;
  Endpoint to_;
  io::Writer writer_;
  std::optional<Publisher> publisher_;
  std::vector<std::string> rows_;  // Of the current tick, which may yet fail.
  bool unflushed_ = false;
};

class Subjects final : public host::Connector {
 public:
  explicit Subjects(host::ConnectorContext run) : run_(std::move(run)) {}

  std::unique_ptr<host::Feed> make_feed(host::FeedContext& context,
                                        const Definition::Stream& stream, host::Feed::Pace pace,
                                        const host::InputOptions& options) override {
    if (pace.whole)
      throw host::UsageError("--in " + stream.name +
                             ": source_batch needs all of the input, and a subject never ends");
    return std::make_unique<SubjectFeed>(context, stream, pace, options, run_.connect_seconds,
                                         run_.check);
  }

  Sink& make_sink(const Definition::Stream& stream, const host::OutputOptions& options) override {
    if (options.write.format == io::Format::Table)
      throw host::UsageError("--format " + stream.name +
                             "=table: a table cannot be sent as messages");
    return *sinks_.emplace_back(
        std::make_unique<SubjectSink>(stream, options, run_.connect_seconds, run_.check));
  }

  void commit() override {
    for (const auto& sink : sinks_) sink->commit();
  }
  void flush() override {
    for (const auto& sink : sinks_) sink->flush();
  }

 private:
  const host::ConnectorContext run_;
  std::vector<std::unique_ptr<SubjectSink>> sinks_;
};

}  // namespace

std::unique_ptr<host::Connector> connect_to_subjects(const host::ConnectorContext& context) {
  return std::make_unique<Subjects>(context);
}

}  // namespace hf::cluster
