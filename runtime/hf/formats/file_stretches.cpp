#include "hf/formats/file_stretches.h"

#include <sys/stat.h>

#include <algorithm>

#include "hf/values/bytes.h"

namespace hf::io {

std::pair<FileStretches::Place, std::string> FileStretches::read_place(std::string_view text) {
  hf::Reader in(text);
  return {in.get<Place>(), std::string(text.substr(sizeof(Place)))};
}

FileStretches::Place FileStretches::place_here() const {
  struct stat status {};
  fstat(text_.stream().descriptor(), &status);
  return {text_.offset(),  0, 0, static_cast<uint64_t>(status.st_size), status.st_mtime,
          text_.encoding()};
}

bool FileStretches::are_worthwhile() {
  if (text_.offset() < paused_until_ || !text_.seekable()) return false;
  place_ = place_here();
  if (place_.offset + 2 * kLeastBytes > place_.file_size) paused_until_ = UINT64_MAX;
  return paused_until_ != UINT64_MAX;
}

bool FileStretches::adopt(const Place& place) {
  const Place own = place_here();
  place_ = place;
  stretches_.resize(place.count);
  return own.file_size == place.file_size && own.file_changed_at == place.file_changed_at;
}

std::string FileStretches::cut(size_t count) {
  const uint64_t left = place_.file_size - place_.offset - 2 * Piece::kOverlap;
  place_.count = count;
  place_.bytes_each = std::clamp<uint64_t>(left / count, 1, kMostBytes);
  stretches_.resize(count);
  return std::string(reinterpret_cast<const char*>(&place_), sizeof place_) + text_.name();
}

Stretches::Extent FileStretches::parse(size_t stretch) noexcept {
  Stretch& own = stretches_[stretch];
  own.blocks_given = 0;
  if (!own.parser) own.parser = parser_.copy();
  Extent sum;
  sum.whole =
      own.piece.parse(text_.stream().descriptor(), place_.offset + stretch * place_.bytes_each,
                      place_.bytes_each, place_.encoding, *own.parser);
  for (const ParsedRows& block : own.piece.blocks()) {
    sum.items += block.items.count;
    sum.bytes += block.bytes;
    sum.lines += block.lines;
    sum.encoding = static_cast<uint32_t>(block.encoding);
  }
  return sum;
}

Source::Chunk FileStretches::next(size_t stretch) {
  Stretch& own = stretches_[stretch];
  if (own.blocks_given == own.piece.blocks().size()) return {};
  const Block& block = own.piece.blocks()[own.blocks_given++].items;
  return {block.bytes, block.count, block.cells};
}

// Where they soon meet an irregular row, they are cut again only after an ever longer pause.
void FileStretches::pass_over(const Extent& taken) {
  const uint64_t end = place_.offset + taken.bytes;
  if (end > text_.offset()) text_.pass_over(end - text_.offset(), taken.lines);
  if (taken.encoding != 0) text_.settle_encoding(static_cast<Encoding>(taken.encoding));
  if (taken.whole) return;
  // The general parser may learn something there.
  stretches_.clear();
  const bool has_paid = end - resumed_at_ > 2 * place_.count * kMostBytes;
  pause_ = has_paid ? kLeastBytes : 2 * pause_;
  resumed_at_ = paused_until_ = end + pause_;
}

}  // namespace hf::io
