// Files of a glob that are too small to cut, or compressed, as stretches: each worker reads its
// own.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hf/formats/reader.h"
#include "hf/host/stretches.h"

namespace hf::host {

class WholeFiles final : public Stretches {
 public:
  // Whether that is what another process's cut() has given.
  static bool is_place(std::string_view place) { return place.starts_with(kMark); }

  // The shape is kept. A bad row fails the tick, and warnings may be given on any thread.
  WholeFiles(const Shape& shape, io::ReadSettings settings);

  // Takes those at the start of `paths` that suit. Gives whether they are worth sharing out. Rows
  // that must stay `in_order` wait in memory for those of earlier files.
  bool choose(std::span<const std::string> paths, bool in_order);
  // In another process.
  void adopt(std::string_view place);

  std::string cut(size_t count) override;
  Extent parse(size_t stretch) noexcept override;
  Source::Chunk next(size_t stretch) override;
  void pass_over(const Extent& taken) override { taken_ = taken; }

  // Of the latest stretches. Its `lines` are the number of files.
  std::optional<Extent> take_extent() { return std::exchange(taken_, {}); }

 private:
  static constexpr std::string_view kMark = "whole files\n";

  struct File {
    std::string path;
    uint64_t size;
    int64_t changed_at;

    static std::optional<File> at(const std::string& path);
    bool operator==(const File&) const = default;
  };
  struct alignas(64) Stretch {
    std::vector<File> files;
    size_t opened = 0;
    std::optional<io::Reader> reader;
    io::Block block;
  };

  const Shape& shape_;
  io::ReadSettings settings_;
  std::vector<File> chosen_;
  std::vector<std::unique_ptr<Stretch>> stretches_;
  std::optional<Extent> taken_;
};

}  // namespace hf::host
