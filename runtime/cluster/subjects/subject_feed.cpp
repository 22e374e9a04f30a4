#include "cluster/subjects/subject_feed.h"

#include <utility>

namespace hf::cluster {
namespace {

class BundleText final : public io::ByteStream {
 public:
  explicit BundleText(std::string_view& unread) : unread_(unread) {}

  std::optional<size_t> read(char* to, size_t room) override {
    if (unread_.empty()) return std::nullopt;
    const size_t size = unread_.copy(to, room);
    unread_.remove_prefix(size);
    return size;
  }
  bool stored() const override { return false; }

 private:
  std::string_view& unread_;
};

// There is no first row to tell by: a run may start at any message.
io::ReadSettings without_header(io::ReadSettings settings) {
  if (!settings.header) settings.header = false;
  return settings;
}

}  // namespace

SubjectFeed::SubjectFeed(host::FeedContext& context, const Definition::Stream& stream, Pace pace,
                         const host::InputOptions& options, const host::ConnectorContext& run)
    : Feed(context, stream, pace),
      from_(options.path, true, run),
      inflow_(from_, options.skip_lost, run.check),
      reader_(std::make_unique<BundleText>(unread_), options.path, stream.shape,
              without_header(options.read)),
      skip_lost_(options.skip_lost) {
  if (inflow_.stored()) fetched_.anchor = inflow_.stored()->position();
}

host::Feed::Status SubjectFeed::fetch(io::Block& block, bool may_read) {
  for (;;) {
    const Status status = reader_.next(block, may_read);
    fetched_.rows += block.count;
    if (status == Status::Items || !may_read) return status;
    take_bundle();
    constexpr int64_t kResumeMillis = 30'000, kPollMillis = 10;
    for (const int64_t until = now_millis() + kResumeMillis;
         resuming_ && unread_.empty() && now_millis() < until; take_bundle()) {
      pause_for(kPollMillis, {});
    }
    if (unread_.empty()) return Status::NothingYet;
  }
}

void SubjectFeed::take_bundle() {
  if (!bundle_.marks.empty()) fetched_.anchor = bundle_.marks.back().position;
  fetched_.rows = 0;
  first_line_ = reader_.line();
  bundle_ = {};  // In case take() throws.
  bundle_ = inflow_.take();
  unread_ = bundle_.text;
}

// As late an anchor as can be had, since the stream need not keep what lies before it.
SubjectFeed::Place SubjectFeed::place() const {
  const uint64_t taken = fetched_.rows - held();
  Place place{fetched_.anchor, taken};
  const bool row_is_line = reader_.line() - first_line_ == fetched_.rows;
  for (const Inflow::Bundle::Mark& mark : bundle_.marks) {
    if (row_is_line && mark.lines <= taken) place = {mark.position, taken - mark.lines};
  }
  return place;
}

void SubjectFeed::save(std::string& out) {
  Feed::save(out);
  const Place now = place();
  io::put_bits(out, now.anchor.sequence);
  io::put_bits(out, now.rows);
}

void SubjectFeed::save_addendum(std::string& out) {
  io::put_bits(out, from_.stream.has_value(), 1);
  io::put_bits(out, place().anchor.timestamp);
}

void SubjectFeed::restore(io::ByteReader& in) {
  Feed::restore(in);
  fetched_.anchor.sequence = in.bits();
  fetched_.rows = in.bits();
}

void SubjectFeed::resume(io::ByteReader addendum) {
  const bool known = !addendum.rest().empty();
  const bool was_stored = known ? addendum.bits(1) : from_.stream || fetched_.anchor.sequence > 0;
  if (known) fetched_.anchor.timestamp = static_cast<int64_t>(addendum.bits());
  uint64_t rows = std::exchange(fetched_.rows, 0);
  StoredSubject* const stored = inflow_.stored();
  if (!stored) {
    if (was_stored)
      report_loss("no stream stores " + from_.subject +
                      " any more, so the messages since the checkpoint are lost",
                  skip_lost_);
    return;
  }
  // Without an addendum, an anchor of 0 stands for wherever the stream started at the time.
  const bool anchored = known || fetched_.anchor.sequence > 0;
  if (!was_stored || (anchored && !stored->resume(fetched_.anchor))) rows = 0;
  fetched_.anchor = stored->position();
  resuming_ = true;
  if (!skip(rows)) {
    throw Error("error: " + from_.subject + ", the input " + name() +
                ", has lost messages since the checkpoint");
  }
  resuming_ = false;
}

}  // namespace hf::cluster
