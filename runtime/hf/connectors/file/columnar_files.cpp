#include "hf/connectors/file/columnar_files.h"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "hf/connectors/command/command.h"
#include "hf/formats/columns.h"
#include "hf/formats/schema.h"
#include "hf/io/cells.h"
#include "hf/system/library.h"

namespace hf::host {
namespace {

std::vector<std::string> arrow_words(const char* verb, const std::string& path, io::Format format,
                                     const Shape& shape) {
  return {locate_helper({"hf-arrow", "Parquet and Arrow files", "arrow"}), verb,
          format == io::Format::Parquet ? "parquet" : "arrow", path, io::schema_text(shape)};
}

class ColumnarFrames {
 public:
  ColumnarFrames(std::string path, const std::vector<std::string>& words)
      : path_(std::move(path)), helper_("hf-arrow", words, io::Command::Role::Producer) {
    io::open_file(path_, O_RDONLY | O_NONBLOCK);
    io::widen_pipe(helper_.pipe());
  }

  const std::string& path() const { return path_; }

  // None at the end. Its content is to be taken next.
  std::optional<ColumnarFrame> next() {
    ColumnarFrame kind{};
    if (helper_.pipe() < 0 || !receive(&kind, sizeof kind)) return std::nullopt;
    left_ = number();
    if (kind == ColumnarFrame::Failure) throw Error("error: cannot read " + path_ + ": " + rest());
    return kind;
  }

  void take(void* to, size_t size) {
    if (!receive(to, size)) io::ByteReader::damaged();
    left_ -= size;
  }
  uint64_t number() {
    uint64_t value = 0;
    take(&value, sizeof value);
    return value;
  }
  void take_rest(std::string& bytes) {
    bytes.resize(left_);
    take(bytes.data(), bytes.size());
  }
  std::string rest() {
    std::string bytes;
    take_rest(bytes);
    return bytes;
  }

 private:
  bool receive(void* to, size_t size) {
    for (size_t done = 0; done < size;) {
      const std::optional<size_t> got =
          io::read_some(helper_.pipe(), static_cast<char*>(to) + done, size - done, path_);
      if (got == 0) return helper_.finish(), false;
      done += got.value_or(0);
    }
    return true;
  }

  std::string path_;
  io::Command helper_;
  uint64_t left_ = 0;
};

// The rows of a Cells frame, a block at a time.
class CellFrame {
 public:
  explicit CellFrame(const Shape& shape) : layout_(io::cell_layout(io::columns_of(shape))) {}

  bool has_rows() const { return given_ < count_; }

  void receive(ColumnarFrames& frames) {
    constexpr size_t kPadding = 16;
    count_ = frames.number();
    given_ = 0;
    const size_t slots = frames.number();
    words_.resize(slots * (1 + count_));
    frames.take(words_.data(), words_.size() * sizeof(uint64_t));
    frames.take_rest(rest_);
    io::ByteReader in(rest_.append(kPadding, '\0'));
    const std::string_view constants = in.text();
    texts_ = in.rest().data();
    if (!cells_.empty()) return;
    cells_.resize((1 + io::count_slots(layout_)) * io::kCellRows);
    constants_.assign(constants).append(kPadding, '\0');
    for (size_t row = 0; row < io::kCellRows; ++row) {
      std::string_view encoded = constants_;
      io::decode_cells(layout_, encoded, &cells_[row]);
    }
  }

  void give(io::Block& block) {
    const size_t count = std::min(count_ - given_, io::kCellRows);
    for (size_t slot = 0; slot < words_.size(); slot += 1 + count_) {
      uint64_t* const to = &cells_.at(words_[slot] / 2 * io::kCellRows);
      std::copy_n(&words_[slot + 1 + given_], count, to);
      for (size_t row = 0; words_[slot] % 2 != 0 && row < count; ++row)
        to[row] += reinterpret_cast<uintptr_t>(texts_);
    }
    given_ += block.count = count;
    block.cells = cells_.data();
  }

 private:
  std::string layout_, constants_, rest_;
  std::vector<uint64_t> words_, cells_;
  const char* texts_ = nullptr;
  size_t count_ = 0, given_ = 0;
};

class ColumnarStream final : public io::RowStream {
 public:
  ColumnarStream(const std::string& path, const std::vector<std::string>& words, const Shape& shape)
      : frames_(path, words), cells_(shape) {}

  bool next(io::Block& block, const io::ReadSettings& settings) override {
    if (cells_.has_rows()) return cells_.give(block), true;
    std::optional<ColumnarFrame> kind;
    while ((kind = frames_.next()) == ColumnarFrame::BadRow) {
      const io::BadRow row{frames_.path(), frames_.number(), frames_.number(), frames_.rest()};
      if (!settings.on_bad_row) throw Error(row.message("error"));
      settings.on_bad_row(row);
    }
    if (!kind) return false;
    position_ = frames_.number();
    if (kind == ColumnarFrame::Cells) {
      cells_.receive(frames_);
      return cells_.give(block), true;
    }
    block.ends.resize(block.count = frames_.number());
    frames_.take(block.ends.data(), block.count * sizeof(size_t));
    frames_.take_rest(block.bytes);
    return true;
  }
  uint64_t position() const override { return position_; }

 private:
  ColumnarFrames frames_;
  CellFrame cells_;
  uint64_t position_ = 0;
};

class ColumnarOutlet final : public Outlet {
 public:
  ColumnarOutlet(std::string path, std::vector<std::string> words)
      : path_(std::move(path)), words_(std::move(words)) {
    io::open_file(path_, O_WRONLY | O_CREAT);
  }

  void start() override { helper_.emplace("hf-arrow", words_, io::Command::Role::Consumer); }
  void write(std::string_view rows) override {
    try {
      if (helper_) io::write_all(helper_->pipe(), rows, path_);
    } catch (const io::ClosedPipe&) {
      close();
      throw;
    }
  }
  void close() override {
    if (helper_) helper_->finish();
  }

 private:
  std::string path_;
  std::vector<std::string> words_;
  std::optional<io::Command> helper_;
};

}  // namespace

io::Stream read_columnar_file(const std::string& path, io::Format format, const Shape& shape,
                              const std::vector<uint32_t>& unread_fields) {
  std::vector<std::string> words = arrow_words("read", path, format, shape);
  words.push_back(std::to_string(static_cast<int>(shape.table)));
  for (const std::vector<uint32_t>* fields : {&shape.key, &unread_fields}) {
    std::string& list = words.emplace_back();
    for (const uint32_t field : *fields) list += std::to_string(field) + " ";
  }
  return std::make_unique<ColumnarStream>(path, words, shape);
}

std::unique_ptr<Outlet> write_columnar_file(const std::string& path, io::Format format,
                                            const Shape& shape) {
  return std::make_unique<ColumnarOutlet>(path, arrow_words("write", path, format, shape));
}

Shape shape_of_columnar_file(const std::string& path, io::Format format) {
  ColumnarFrames frames(path, arrow_words("describe", path, format, {}));
  if (frames.next() != ColumnarFrame::Schema) io::ByteReader::damaged();
  return io::parse_schema(frames.rest());
}

}  // namespace hf::host
