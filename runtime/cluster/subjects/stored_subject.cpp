#include "cluster/subjects/stored_subject.h"

#include <algorithm>
#include <utility>

#include "cluster/subjects/endpoint.h"

namespace hf::cluster {

void report_loss(const std::string& loss, bool skip) {
  if (!skip) throw Error("error: " + loss + "; --on-lost-rows skip goes on with what is left");
  tell("warning: " + loss);
}

StoredSubject::StoredSubject(const Stream& stream, const std::string& subject, bool skip_lost,
                             Check check)
    : stream_(stream),
      subject_(subject),
      skip_lost_(skip_lost),
      check_(std::move(check)),
      consumer_(stream, subject, /*batch=*/1024, check_, [this] {
        check_start();
        return position_.sequence;
      }) {
  const StreamState now = state();
  position_.sequence = now.first - 1;
  backlog_ = now.last;
  // A mirror has no subjects of its own, and may hold any.
  alone_ = !now.subjects.empty() &&
           std::ranges::all_of(now.subjects, [&](auto& stored) { return covers(subject, stored); });
  if (std::ranges::none_of(now.subjects, [&](auto& stored) { return covers(stored, subject); })) {
    tell("warning: the stream " + stream.name() + " stores only part of " + subject +
         ", and the rest is not read");
  }
}

StreamState StoredSubject::state() const {
  std::optional<StreamState> now;
  retry(check_, 0, [&] {
    now = stream_.state();
    if (!now) stream_.nats().unreachable("the stream " + stream_.name() + " is not there");
  });
  return *now;
}

bool StoredSubject::resume(Position position) {
  position_ = position;
  return check_start();
}

bool StoredSubject::check_start() {
  const StreamState now = state();
  if (now.last < position_.sequence || (position_.timestamp && now.created > position_.timestamp)) {
    report_loss("the stream " + stream_.name() +
                    " has been made anew, or has lost its end, since message " +
                    std::to_string(position_.sequence) + " was read; any that followed it on " +
                    subject_ + " are lost",
                skip_lost_);
    position_ = {now.first - 1, 0};
    backlog_ = now.last;
    return false;
  }
  if (now.first <= position_.sequence + 1) return true;
  report_dropped(position_.sequence + 1, now.first - 1);
  position_.sequence = now.first - 1;
  return false;
}

Message StoredSubject::next() {
  const bool was_behind = !consumer_.drained();
  Message message = consumer_.next();
  if (!message) {
    // Or a quiet subject would seem to fall behind a busy stream.
    if (!alone_) position_.sequence = std::max(position_.sequence, consumer_.scanned());
    return nullptr;
  }
  gap_checked_ &= !consumer_.fetched_anew();
  if (consumer_.sequence() > position_.sequence + 1) check_gap(consumer_.sequence(), was_behind);
  position_ = {consumer_.sequence(), consumer_.timestamp()};
  return message;
}

void StoredSubject::check_gap(uint64_t next, bool was_behind) {
  const uint64_t expected = position_.sequence + 1;
  if (alone_ && next > backlog_ + 1)
    return report_dropped(std::max(expected, backlog_ + 1), next - 1);
  // It takes a request, so once for each batch.
  if (std::exchange(gap_checked_, true) || (doubt_told_ && !was_behind)) return;
  const uint64_t first = std::min(state().first, next);
  if (first <= expected) return;
  if (was_behind) return report_dropped(expected, first - 1);
  // We were waiting for the next message, so these most likely belonged to other subjects.
  doubt_told_ = true;
  tell("warning: the stream " + stream_.name() + " drops messages as fast as " + subject_ +
       " is read, so a burst on that subject could be lost unseen; raise the stream's limits");
}

void StoredSubject::report_dropped(uint64_t first, uint64_t last) const {
  report_loss("the stream " + stream_.name() + " dropped " +
                  (first == last ? "message " : "messages " + std::to_string(first) + " to ") +
                  std::to_string(last) + " unread, so " +
                  (alone_ ? subject_ + " has lost " + std::to_string(last - first + 1)
                          : "any of them on " + subject_ + " are lost"),
              skip_lost_);
}

}  // namespace hf::cluster
