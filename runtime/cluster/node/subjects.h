// Inputs and outputs on nats://HOST:PORT/SUBJECT. An output sends one message per item.
//
// If a JetStream stream stores the subject, an input reads it from its start, or from where the
// checkpoint left it, and an output waits for acknowledgements. If not, they are plain NATS.
#pragma once

#include <memory>
#include <vector>

#include "cluster/servers/access.h"
#include "hf/program/extension.h"

namespace hf::cluster {

class Subjects : public host::Extension {
 public:
  explicit Subjects(uint64_t connect_seconds);
  ~Subjects() override;

  std::unique_ptr<host::Feed> make_feed(host::FeedContext& context,
                                        const Definition::Stream& stream, host::Feed::Pace pace,
                                        const host::InputOptions& options) override;
  Sink& make_sink(const Definition::Stream& stream, const host::OutputOptions& options) override;
  void commit() override;
  void flush() override;

 private:
  class SubjectSink;

  uint64_t connect_seconds_;
  std::vector<std::unique_ptr<SubjectSink>> sinks_;
};

}  // namespace hf::cluster
