// Parquet and Arrow IPC files, by Apache Arrow. Only its C interface leaves files.cpp, which is
// slow to compile.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "arrow_data/abi.h"

namespace hf::arrow_files {

// All throw hf::Error, with the cause alone.
class Input {
 public:
  static std::unique_ptr<Input> open(const std::string& path, bool is_parquet);
  virtual ~Input() = default;

  virtual void export_schema(ArrowSchema& schema) = 0;
  // If the file says so without being read.
  virtual std::optional<bool> has_nulls(size_t /*column*/) { return std::nullopt; }
  // Decodes only these columns, which are ascending. `share` is how much of the file has been read.
  virtual void read(const std::vector<size_t>& columns,
                    const std::function<void(const ArrowArray&, double share)>& take) = 0;
};

class Output {
 public:
  // It takes the schema, and each batch.
  static std::unique_ptr<Output> open(const std::string& path, bool is_parquet,
                                      ArrowSchema& schema);
  virtual ~Output() = default;

  virtual void write(ArrowArray& batch) = 0;
  virtual void close() = 0;
};

}  // namespace hf::arrow_files
