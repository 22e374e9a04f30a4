#include "cluster/subjects/subjects.h"

#include "cluster/servers/publisher.h"
#include "cluster/subjects/subject_feed.h"

namespace hf::cluster {
namespace {

class SubjectSink final : public Sink {
 public:
  SubjectSink(const Definition::Stream& stream, const host::OutputOptions& options,
              const host::ConnectorContext& run)
      : run_(run), to_(options.path, false, run), writer_(stream.shape, options.write) {
    if (!to_.stream) return;
    publisher_.emplace(*to_.nats, run.check,
                       Publisher::Settings{true, [this](auto& why) { give_up_if_asked(why); }});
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
    retry(run_.check, 0, [&] {
      try {
        to_.nats->ping();
      } catch (const Unreachable& failure) {
        give_up_if_asked(failure.what());
        throw;
      }
    });
  }

  void give_up_if_asked(const std::string& why) const {
    if (run_.stop_requested())
      throw Error("error: interrupted before all of " + to_.subject + " was delivered; " + why);
  }

  const host::ConnectorContext& run_;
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
    return std::make_unique<SubjectFeed>(context, stream, pace, options, run_);
  }

  Sink& make_sink(const Definition::Stream& stream, const host::OutputOptions& options) override {
    if (options.write.format == io::Format::Table)
      throw host::UsageError("--format " + stream.name +
                             "=table: a table cannot be sent as messages");
    return *sinks_.emplace_back(std::make_unique<SubjectSink>(stream, options, run_));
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
