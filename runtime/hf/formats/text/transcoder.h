// Turns text in another encoding into UTF-8, with the C library's iconv.
#pragma once

#include <iconv.h>

#include <cerrno>
#include <span>
#include <string_view>

#include "hf/system/system.h"

namespace hf::io {

class Transcoder {
 public:
  explicit Transcoder(const char* encoding) : iconv_(iconv_open("UTF-8", encoding)) {
    if (iconv_ == reinterpret_cast<iconv_t>(-1))
      fail_with_errno(std::string("the C library cannot convert from ") + encoding);
  }
  Transcoder(const Transcoder&) = delete;
  ~Transcoder() { iconv_close(iconv_); }

  // Moves whole characters from the front of `from` to that of `room`, and shortens both. False if
  // it has stopped at bytes that mean nothing.
  bool convert(std::string_view& from, std::span<char>& room) {
    char *in = const_cast<char*>(from.data()), *out = room.data();
    size_t in_left = from.size(), out_left = room.size();
    const bool valid = from.empty() ||
                       iconv(iconv_, &in, &in_left, &out, &out_left) != size_t(-1) ||
                       errno != EILSEQ;
    from = {in, in_left};
    room = {out, out_left};
    return valid;
  }

 private:
  iconv_t iconv_;
};

}  // namespace hf::io
