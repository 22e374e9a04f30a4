// A connection to a server. An input reads what it sends, until it closes, and outputs write to it.
#pragma once

#include <deque>
#include <memory>
#include <string>

#include "hf/connectors/connector.h"
#include "hf/connectors/tcp/sockets.h"
#include "hf/formats/writer.h"
#include "hf/system/system.h"

namespace hf::host::tcp {

class Remote {
 public:
  // Tries for as long as --connect-timeout says. The references are kept.
  Remote(asio::io_context& context, const Address& address, const ConnectorContext& run, Tls* tls);

  std::unique_ptr<Feed> make_feed(FeedContext& context, const Definition::Stream& stream,
                                  Feed::Pace pace, const InputOptions& options);
  Sink& make_sink(const Definition::Stream& stream, const OutputOptions& options);

  // Waits until all is sent. What the server sends meanwhile is held, or it might wait for us too.
  void commit();
  void close();

 private:
  class Answers;
  class AnswerFeed;
  struct RowSink final : Sink {
    RowSink(std::string& to, const Shape& shape, io::WriteSettings settings)
        : unsent(to), writer(shape, settings) {}
    void write(std::string_view items, size_t count) override {
      for (io::ByteReader in(items); count > 0; --count) writer.append_row(unsent, in);
    }

    std::string& unsent;
    io::Writer writer;
  };

  void hold_answers();

  const ConnectorContext& run_;
  std::string name_;
  io::Descriptor socket_;
  std::deque<RowSink> sinks_;
  std::string unsent_, held_;
  size_t taken_ = 0;  // Of what is held.
  bool has_feed_ = false, has_ended_ = false;
};

}  // namespace hf::host::tcp
