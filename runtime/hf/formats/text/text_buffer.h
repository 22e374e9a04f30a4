// A window on a stream of text. It removes a byte-order mark, converts UTF-16, and ends the last
// line. It holds one chunk, and grows only for a longer row.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hf/formats/text/streams.h"
#include "hf/formats/text/transcoder.h"

namespace hf::io {

enum class Encoding : uint8_t { Unknown, Utf8, Windows1252, Utf16Le, Utf16Be };

// Whether the text can stand as it is. If so, and it is not ASCII, that settles the encoding.
bool accept_as_utf8(std::string_view text, Encoding& encoding);

class TextBuffer {
 public:
  // This many bytes on either side of pending() may be loaded, though they mean nothing.
  static constexpr size_t kPadding = 64;

  // `name` is for messages.
  TextBuffer(Stream stream, std::string name, Encoding encoding = Encoding::Unknown);

  // Reads some more, which may move the pending text. False if nothing has arrived.
  bool fill();

  std::string_view pending() const { return {base() + begin_, started_ ? end_ - begin_ : 0}; }
  // Whether pending() is all that there will ever be. If so, it is empty or ends in a line feed.
  bool complete() const { return complete_; }

  void consume(size_t bytes, uint64_t lines) {
    begin_ += bytes;
    line_ += lines;
  }
  void consume(size_t bytes);

  // The number of the line on which pending() starts.
  uint64_t line() const { return line_; }
  const std::string& name() const { return name_; }
  const ByteStream& stream() const { return *stream_; }

  // Gives `row`, which lies in pending(), as UTF-8 that lasts until the next call. The first text
  // that is not ASCII decides between UTF-8 and Windows-1252. None if the row breaks that choice.
  std::optional<std::string_view> decode(std::string_view row);
  Encoding encoding() const { return encoding_; }
  void settle_encoding(Encoding encoding) { encoding_ = encoding; }

  // Where pending() starts in the stream's text.
  uint64_t offset() const { return read_ - (end_ - begin_); }
  // Whether that is an offset in a regular file which holds the text as it is, and has more.
  bool seekable() const { return stream_->seekable() && !lone_returns_ && !complete_; }
  // If seekable(): passes over text that was read another way. Call fill() to go on from there.
  void pass_over(size_t bytes, uint64_t lines);

 private:
  char* base() { return bytes_.data() + kPadding; }
  const char* base() const { return bytes_.data() + kPadding; }
  size_t capacity() const { return bytes_.size() - 2 * kPadding; }
  void make_room();
  void start();
  void convert_line_ends(size_t from);

  Stream stream_;
  std::string name_;
  Encoding encoding_;
  std::vector<char> bytes_;
  size_t begin_ = 0, end_ = 0;
  uint64_t line_ = 1, read_ = 0;
  bool started_ = false;  // Whether the first bytes have been looked at.
  bool complete_ = false, line_end_seen_ = false;
  bool lone_returns_ = false;  // Lines end in a carriage return, as on the old Macintosh.
  std::optional<Transcoder> windows_1252_;
  std::string decoded_;
};

}  // namespace hf::io
