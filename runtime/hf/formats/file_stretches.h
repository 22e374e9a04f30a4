// Stretches of a regular file, for workers to share out.
#pragma once

#include <optional>

#include "hf/formats/piece.h"
#include "hf/host/stretches.h"

namespace hf::io {

class FileStretches final : public Stretches {
 public:
  // Where they are. Another process must have the same file at the same path.
  struct Place {
    uint64_t offset, bytes_each, count;
    uint64_t file_size;
    int64_t file_changed_at;
    Encoding encoding;
  };
  static std::pair<Place, std::string> read_place(std::string_view text);

  // The references are kept.
  FileStretches(TextBuffer& text, const BulkParser& parser) : text_(text), parser_(parser) {}

  // For a text that stands at the start of a row: whether they are worth cutting there.
  bool are_worthwhile();
  // In another process, whose text has come at least as far: whether its file is that one.
  bool adopt(const Place& place);

  std::string cut(size_t count) override;
  Extent parse(size_t stretch) noexcept override;
  Source::Chunk next(size_t stretch) override;
  void pass_over(const Extent& taken) override;

 private:
  static constexpr size_t kLeastBytes = 1 << 16, kMostBytes = 1 << 19;

  struct alignas(64) Stretch {
    std::unique_ptr<BulkParser> parser;
    Piece piece;
    size_t blocks_given = 0;
  };

  Place place_here() const;

  TextBuffer& text_;
  const BulkParser& parser_;
  Place place_ = {};
  std::vector<Stretch> stretches_;
  uint64_t paused_until_ = 0, pause_ = kLeastBytes, resumed_at_ = 0;
};

}  // namespace hf::io
