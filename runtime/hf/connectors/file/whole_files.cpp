#include "hf/connectors/file/whole_files.h"

#include <sys/stat.h>

#include <algorithm>

#include "hf/connectors/file/files.h"
#include "hf/io/bytes.h"
#include "hf/values/error.h"

namespace hf::host {

std::optional<WholeFiles::File> WholeFiles::File::at(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return File{path, static_cast<uint64_t>(status.st_size), status.st_mtime};
}

WholeFiles::WholeFiles(const Shape& shape, io::ReadSettings settings)
    : shape_(shape), settings_(std::move(settings)) {
  settings_.threads = nullptr;
  settings_.on_bad_row = [](const io::BadRow& row) { throw Error(row.message("error")); };
}

bool WholeFiles::choose(std::span<const std::string> paths, bool in_order) {
  constexpr uint64_t kWorthCutting = 4 << 20, kMostWaiting = 16 << 20;
  constexpr size_t kMostFiles = 4096;
  chosen_.clear();
  for (const std::string& path : paths.first(std::min(paths.size(), kMostFiles))) {
    const std::optional<File> file = File::at(path);
    const uint64_t most = !io::names_gzip(path) ? kWorthCutting
                          : in_order            ? kMostWaiting
                                                : UINT64_MAX;
    if (!file || file->size > most || io::is_columnar(settings_.format) ||
        io::is_columnar(io::format_of_path(path))) {
      break;
    }
    chosen_.push_back(*file);
  }
  return chosen_.size() > 1;
}

std::string WholeFiles::cut(size_t count) {
  constexpr uint64_t kMostBytes = 2 << 20;
  uint64_t left = 0;
  for (const File& file : chosen_) left += file.size;
  const uint64_t share = std::min(left / count, kMostBytes);
  std::string place(kMark);
  auto next = chosen_.begin();
  for (size_t stretch = 0; stretch < count; ++stretch) {
    const auto first = next;
    for (uint64_t bytes = 0;
         next != chosen_.end() && (next == first || bytes + next->size / 2 <= share); ++next)
      bytes += next->size;
    io::put_bits(place, next - first);
    for (const File& file : std::span(first, next)) {
      io::put_text(place, file.path);
      io::put_bits(place, file.size);
      io::put_bits(place, file.changed_at);
    }
  }
  adopt(place);
  return place;
}

void WholeFiles::adopt(std::string_view place) {
  stretches_.clear();
  for (io::ByteReader in(place.substr(kMark.size())); !in.rest().empty();) {
    Stretch& stretch = *stretches_.emplace_back(std::make_unique<Stretch>());
    for (uint64_t left = in.bits(); left > 0; --left)
      stretch.files.push_back({std::string(in.text()), in.bits(), static_cast<int64_t>(in.bits())});
  }
}

// A process that has other files at these paths reads none of them.
Stretches::Extent WholeFiles::parse(size_t stretch) noexcept {
  std::vector<File>& files = stretches_[stretch]->files;
  Extent extent = {.whole = true, .is_uncounted = true};
  for (const File& file : files) {
    if (File::at(file.path) != file) return files.clear(), Extent{.is_uncounted = true};
    extent.bytes += file.size;
    ++extent.lines;
  }
  return extent;
}

Source::Chunk WholeFiles::next(size_t stretch) {
  Stretch& own = *stretches_[stretch];
  while (!own.reader || own.reader->next(own.block) != io::Reader::Status::Items) {
    if (own.opened == own.files.size()) return {};
    const std::string& path = own.files[own.opened++].path;
    io::ReadSettings settings = settings_;
    if (settings.format == io::Format::Unknown) settings.format = io::format_of_path(path);
    own.reader.emplace(io::read_file(path), path, shape_, std::move(settings));
  }
  return {own.block.bytes, own.block.count, own.block.cells};
}

}  // namespace hf::host
