// Streams that transform another: gzip and UTF-16.
#include <zlib.h>

#include <algorithm>
#include <new>
#include <utility>

#include "hf/formats/text/streams.h"
#include "hf/formats/text/transcoder.h"
#include "hf/values/error.h"

namespace hf::io {
namespace {

class Decoder : public ByteStream {
 public:
  int descriptor() const override { return inner_->descriptor(); }
  bool stored() const override { return inner_->stored(); }
  bool grows() const override { return inner_->grows(); }
  uint64_t position() const override { return inner_->position(); }

  std::optional<size_t> read(char* to, size_t room) override {
    for (;;) {
      if (const size_t made = decode(to, room)) return made;
      if (ended_) return 0;
      raw_.erase(0, std::exchange(used_, 0));
      const size_t kept = raw_.size();
      raw_.resize(kept + kChunk);
      const auto got = inner_->read(raw_.data() + kept, kChunk);
      raw_.resize(kept + got.value_or(0));
      if (!got) return std::nullopt;
      ended_ = got == 0;
    }
  }

 protected:
  Decoder(Stream inner, std::string_view head) : raw_(head), inner_(std::move(inner)) {}

  // Uses some of raw_. Gives 0 only if it needs more.
  virtual size_t decode(char* to, size_t room) = 0;

  std::string raw_;
  size_t used_ = 0;
  bool ended_ = false;

 private:
  static constexpr size_t kChunk = 1 << 16;
  Stream inner_;
};

class GzipDecoder : public Decoder {
 public:
  GzipDecoder(Stream packed, std::string name)
      : Decoder(std::move(packed), {}), name_(std::move(name)) {
    constexpr int kGzipWindow = 15 + 16;
    if (inflateInit2(&zlib_, kGzipWindow) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecoder() override { inflateEnd(&zlib_); }

 private:
  size_t decode(char* to, size_t room) override {
    zlib_.next_out = reinterpret_cast<Bytef*>(to);
    zlib_.avail_out = room;
    do {
      // Tape drives and some archivers pad a file with zeros.
      if (between_members_) used_ = std::min(raw_.find_first_not_of('\0', used_), raw_.size());
      between_members_ &= used_ == raw_.size();
      zlib_.next_in = reinterpret_cast<Bytef*>(raw_.data() + used_);
      zlib_.avail_in = raw_.size() - used_;
      const int status = inflate(&zlib_, Z_NO_FLUSH);
      used_ = raw_.size() - zlib_.avail_in;
      if (status == Z_STREAM_END) {
        inflateReset(&zlib_);  // Another member may follow.
        between_members_ = true;
      } else if (status != Z_OK && status != Z_BUF_ERROR) {
        fail(zlib_.msg ? zlib_.msg : "unknown fault");
      }
    } while (zlib_.avail_out == room && used_ < raw_.size());
    if (zlib_.avail_out == room && ended_ && zlib_.total_in > 0) fail("the file is truncated");
    return room - zlib_.avail_out;
  }

  [[noreturn]] void fail(const char* cause) const {
    throw Error(name_ + ": error: bad gzip data: " + cause);
  }

  std::string name_;
  z_stream zlib_{};
  bool between_members_ = false;
};

class Utf16Decoder : public Decoder {
 public:
  Utf16Decoder(Stream wide, std::string_view head, bool big_endian)
      : Decoder(std::move(wide), head), transcoder_(big_endian ? "UTF-16BE" : "UTF-16LE") {}

 private:
  size_t decode(char* to, size_t size) override {
    std::string_view rest = std::string_view(raw_).substr(used_);
    std::span<char> room(to, size);
    const bool valid = transcoder_.convert(rest, room);
    // A bad unit becomes invalid UTF-8, so that the parser reports it with its row.
    const bool bad = room.size() == size && !rest.empty() && (!valid || ended_);
    used_ = std::min(raw_.size(), raw_.size() - rest.size() + (bad ? 2 : 0));
    if (bad) *to = '\xff';
    return size - room.size() + bad;
  }

  Transcoder transcoder_;
};

}  // namespace

Stream gunzip(Stream packed, std::string name) {
  return std::make_unique<GzipDecoder>(std::move(packed), std::move(name));
}

Stream decode_utf16(Stream wide, std::string_view head, bool big_endian) {
  return std::make_unique<Utf16Decoder>(std::move(wide), head, big_endian);
}

}  // namespace hf::io
