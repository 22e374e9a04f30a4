#include "hf/formats/text/streams.h"

namespace hf::io {
namespace {

class MemoryStream : public ByteStream {
 public:
  explicit MemoryStream(std::string_view bytes) : rest_(bytes) {}

  std::optional<size_t> read(char* to, size_t room) override {
    const size_t size = rest_.copy(to, room);
    rest_.remove_prefix(size);
    return size;
  }

 private:
  std::string_view rest_;
};

}  // namespace

Stream read_memory(std::string_view bytes) { return std::make_unique<MemoryStream>(bytes); }

}  // namespace hf::io
