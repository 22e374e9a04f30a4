#include "hf/formats/text/text_buffer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "hf/formats/text/unicode.h"
#include "hf/values/error.h"
#include "hf/values/text.h"

namespace hf::io {
namespace {

constexpr size_t kChunkBytes = 1 << 17;  // Stays in the second-level cache.
constexpr size_t kFirstBytes = 1 << 12;  // For a pipe or a client, which may never need more.

// Windows-1252 hardly ever forms a UTF-8 character by chance, or holds these bytes.
bool looks_like_windows_1252(std::string_view text) {
  if (text.find('\0') != text.npos || text.find('\xff') != text.npos) return false;
  while (!text.empty()) {
    const char32_t c = take_character(text);
    if (c >= 0x80 && c != kNotUtf8) return false;
  }
  return true;
}

Encoding encoding_by_first_bytes(std::string_view head) {
  if (head.starts_with(kByteOrderMark)) return Encoding::Utf8;
  if (head.starts_with("\xff\xfe")) return Encoding::Utf16Le;
  if (head.starts_with("\xfe\xff")) return Encoding::Utf16Be;
  if (head.size() < 4) return Encoding::Unknown;
  if (head[0] && !head[1] && head[2] && !head[3]) return Encoding::Utf16Le;
  if (!head[0] && head[1] && !head[2] && head[3]) return Encoding::Utf16Be;
  return Encoding::Unknown;
}

const char* binary_format(std::string_view head) {
  if (head.starts_with("\x1f\x8b")) return "gzip data; name it *.gz, or unpack it with exec:";
  if (head.starts_with("PK\3\4")) return "a zip archive or an Excel workbook; export it as CSV";
  if (head.starts_with("\xd0\xcf\x11\xe0")) return "an old Excel workbook; export it as CSV";
  if (head.starts_with("\x28\xb5\x2f\xfd")) return "zstd data; unpack it with exec:";
  if (head.starts_with("\3757zXZ")) return "xz data; unpack it with exec:";
  if (head.starts_with("BZh") && head.size() > 4 && head.substr(4).starts_with("1AY&SY"))
    return "bzip2 data; unpack it with exec:";
  if (head.starts_with("PAR1\x15")) return "Parquet; convert it with an exec: command";
  return nullptr;
}

}  // namespace

TextBuffer::TextBuffer(Stream stream, std::string name, Encoding encoding)
    : stream_(std::move(stream)),
      name_(std::move(name)),
      encoding_(encoding),
      bytes_((stream_->stored() ? kChunkBytes : kFirstBytes) + 2 * kPadding) {}

void TextBuffer::make_room() {
  std::memmove(base(), base() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (end_ > capacity() / 2) bytes_.resize(2 * capacity() + 2 * kPadding);
}

bool TextBuffer::fill() {
  if (complete_) return false;
  make_room();
  const size_t before = end_;
  const bool had_started = started_;
  for (;;) {
    const auto got = stream_->read(base() + end_, capacity() - end_);
    if (!got) break;
    end_ += *got;
    complete_ = got == 0;
    if (end_ < capacity() || capacity() >= kChunkBytes) break;
    bytes_.resize(kChunkBytes + 2 * kPadding);
  }
  if (end_ == before && !complete_) return false;
  read_ += end_ - before;
  if (!started_) start();
  if (started_) convert_line_ends(had_started ? before : 0);
  if (complete_ && end_ > begin_ && base()[end_ - 1] != '\n') {
    base()[end_++] = '\n';
    ++read_;
  }
  return true;
}

void TextBuffer::start() {
  const std::string_view head(base(), end_);
  if (!complete_ && head.size() < 4 && head.find('\n') == head.npos) return;
  if (const char* format = binary_format(head)) {
    throw Error(name_ + ": error: this is not text but " + format);
  }
  if (const Encoding marked = encoding_by_first_bytes(head); encoding_ == Encoding::Unknown) {
    encoding_ = marked;
  } else if (encoding_ == Encoding::Utf16Le && head.starts_with("\xfe\xff")) {
    encoding_ = marked;
  }
  if (encoding_ == Encoding::Utf16Le || encoding_ == Encoding::Utf16Be) {
    stream_ = decode_utf16(std::move(stream_), head, encoding_ == Encoding::Utf16Be);
    encoding_ = Encoding::Utf8;
    end_ = 0;
    complete_ = false;
    return;
  }
  started_ = true;
  if (head.starts_with(kByteOrderMark)) begin_ = kByteOrderMark.size();
}

void TextBuffer::convert_line_ends(size_t from) {
  if (!line_end_seen_) {
    from -= from > begin_;
    const std::string_view text(base() + from, end_ - from);
    line_end_seen_ = text.find('\n') != text.npos;
    lone_returns_ = !line_end_seen_ && !text.empty() && text.find('\r') < text.size() - 1;
    line_end_seen_ |= lone_returns_;
  }
  if (lone_returns_) std::replace(base() + from, base() + end_, '\r', '\n');
}

void TextBuffer::pass_over(size_t bytes, uint64_t lines) {
  read_ = offset() + bytes;
  begin_ = end_ = 0;
  line_ += lines;
  stream_->seek(read_);
}

void TextBuffer::consume(size_t bytes) {
  consume(bytes, std::count(base() + begin_, base() + begin_ + bytes, '\n'));
}

bool accept_as_utf8(std::string_view text, Encoding& encoding) {
  if (is_ascii(text)) return true;
  if (encoding == Encoding::Windows1252 || !text::is_utf8(text)) return false;
  encoding = Encoding::Utf8;
  return true;
}

std::optional<std::string_view> TextBuffer::decode(std::string_view row) {
  if (accept_as_utf8(row, encoding_)) return row;
  if (encoding_ == Encoding::Unknown) {
    encoding_ = looks_like_windows_1252(pending()) ? Encoding::Windows1252 : Encoding::Utf8;
  }
  if (encoding_ != Encoding::Windows1252) return std::nullopt;
  if (!windows_1252_) windows_1252_.emplace("WINDOWS-1252");
  decoded_.resize(3 * row.size());
  std::span<char> room = decoded_;
  if (!windows_1252_->convert(row, room)) return std::nullopt;
  return std::string_view(decoded_.data(), room.data());
}

}  // namespace hf::io
