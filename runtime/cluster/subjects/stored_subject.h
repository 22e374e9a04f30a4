// Reads a subject from the stream that stores it, and notices messages that the stream has dropped
// before they were read. JetStream itself passes over those without a word.
//
// A gap in the sequence numbers proves a loss only if the stream stores nothing but our subject.
// Otherwise the test is whether the stream's start has moved past our position.
#pragma once

#include "cluster/servers/consumer.h"
#include "hf/connectors/connector.h"

namespace hf::cluster {

// Warns if the user has chosen to `skip` lost rows, and otherwise throws hf::Error.
void report_loss(const std::string& loss, bool skip);

class StoredSubject {
 public:
  struct Position {
    uint64_t sequence = 0;  // All up to here has been read.
    int64_t timestamp = 0;  // Of some message that has been read. A younger stream is another one.
  };

  // It starts with the stream's first message. Losses go to report_loss().
  StoredSubject(const Stream& stream, const std::string& subject, bool skip_lost, Check check);

  // Goes on from an earlier run's position instead. False if what comes next there has been lost.
  bool resume(Position position);
  // Null if none has come after a moment. The position may move even so.
  Message next();
  Position position() const { return position_; }

 private:
  StreamState state() const;
  bool check_start();
  void check_gap(uint64_t next, bool was_behind);
  void report_dropped(uint64_t first, uint64_t last) const;

  const Stream stream_;
  const std::string subject_;
  const bool skip_lost_;
  const Check check_;
  Consumer consumer_;

  Position position_;
  bool alone_ = true;     // Whether the stream stores no other subjects.
  uint64_t backlog_ = 0;  // Gaps up to here were there before we started.
  bool gap_checked_ = false, doubt_told_ = false;
};

}  // namespace hf::cluster
