// Streams that transform another: gzip and UTF-16.
#include <zlib.h>

#include <new>
#include <utility>

#include "hf/formats/text/streams.h"
#include "hf/formats/text/unicode.h"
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
      zlib_.next_in = reinterpret_cast<Bytef*>(raw_.data() + used_);
      zlib_.avail_in = raw_.size() - used_;
      const int status = inflate(&zlib_, Z_NO_FLUSH);
      used_ = raw_.size() - zlib_.avail_in;
      if (status == Z_STREAM_END) {
        inflateReset(&zlib_);  // Another member may follow.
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
};

class Utf16Decoder : public Decoder {
 public:
  Utf16Decoder(Stream wide, std::string_view head, bool big_endian)
      : Decoder(std::move(wide), head), big_endian_(big_endian) {}

 private:
  char32_t unit(size_t at) const {
    return static_cast<uint8_t>(raw_[at + big_endian_]) |
           static_cast<uint8_t>(raw_[at + !big_endian_]) << 8;
  }

  size_t decode(char* to, size_t room) override {
    const auto is_half = [](char32_t c, char32_t first) { return (c & 0xfc00) == first; };
    std::string out;
    while (used_ < raw_.size() && out.size() + 4 <= room) {
      const size_t left = raw_.size() - used_;
      const size_t size = left >= 2 && is_half(unit(used_), 0xd800) ? 4 : 2;
      if (left < size && !ended_) break;
      if (left >= size && size == 4 && is_half(unit(used_ + 2), 0xdc00)) {
        append_character(out, 0x10000 + ((unit(used_) & 0x3ff) << 10) + (unit(used_ + 2) & 0x3ff));
        used_ += 4;
        continue;
      }
      if (left < 2 || size == 4 || is_half(unit(used_), 0xdc00)) {
        out += '\xff';
      } else {
        append_character(out, unit(used_));
      }
      used_ += left < 2 ? 1 : 2;
    }
    return out.copy(to, room);
  }

  bool big_endian_;
};

}  // namespace

Stream gunzip(Stream packed, std::string name) {
  return std::make_unique<GzipDecoder>(std::move(packed), std::move(name));
}

Stream decode_utf16(Stream wide, std::string_view head, bool big_endian) {
  return std::make_unique<Utf16Decoder>(std::move(wide), head, big_endian);
}

}  // namespace hf::io
