// Where input bytes come from. No stream waits: it says that it has nothing yet, and on which
// descriptor to wait for more.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace hf::io {

class ByteStream {
 public:
  virtual ~ByteStream() = default;
  // How many bytes were read: 0 at the end, none if more may come later. `room` is at least 16.
  virtual std::optional<size_t> read(char* to, size_t room) = 0;
  // Becomes readable when read() may have more.
  virtual int descriptor() const { return -1; }
  // Whether the bytes are already there, as in a regular file, rather than arriving over time.
  virtual bool stored() const { return true; }
  // Whether, having given what is stored, it waits for more.
  virtual bool grows() const { return false; }
  // Bytes taken from the underlying file.
  virtual uint64_t position() const { return 0; }
  // Whether the bytes are those of the regular file descriptor(), from its start.
  virtual bool seekable() const { return false; }
  // If so: where the next read() starts.
  virtual void seek(uint64_t) {}
};

using Stream = std::unique_ptr<ByteStream>;

// `bytes` must outlive the stream.
Stream read_memory(std::string_view bytes);

Stream gunzip(Stream packed, std::string name);
// Gives UTF-8, starting with `head`, which was already read. Bad input becomes invalid UTF-8.
Stream decode_utf16(Stream wide, std::string_view head, bool big_endian);

}  // namespace hf::io
