#include "compiler/sema/schemas.h"

#include <fmt/core.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>

#include "compiler/infer/file.h"
#include "hf/connectors/file/files.h"
#include "hf/values/error.h"

namespace hfc::sema {
namespace {

Schemas::Found infer_schema(const std::string& path, const Schemas& schemas) try {
  if (path == "-" && !schemas.sample_standard_input) return {"", "stdin is read only by a run"};
  if (path == "-") {
    const std::string sample = schemas.sample_standard_input();
    return {hf::io::infer_source(hf::io::read_memory(sample), path), ""};
  }
  // Of a glob, the first file speaks for all.
  const std::string file = hf::host::expand_path(path).front();
  std::error_code error;
  if (!std::filesystem::exists(file, error)) return {"", fmt::format("there is no file {}", file)};
  if (!std::filesystem::is_regular_file(file, error))
    return {"", fmt::format("{} is not a regular file", file)};
  return {hf::io::infer_file(file), ""};
} catch (const hf::Error& error) {
  std::string message = error.what();
  if (const size_t at = message.find("error: "); at != std::string::npos) message.erase(at, 7);
  return {"", message};
}

}  // namespace

std::filesystem::path Schemas::saved_path(const std::string& table) const {
  return folder_ / (table + ".schema.hf");
}

const Schemas::Found& Schemas::find(const std::string& table, const std::string& path) {
  std::error_code error;
  const auto changed = std::filesystem::last_write_time(path, error);
  Entry& entry = entries_[table];
  if (entry.path == path && entry.changed == changed && !path.empty()) return entry.found;
  entry = {path, changed, {}};
  if (!folder_.empty()) {
    if (const auto saved = llvm::MemoryBuffer::getFile(saved_path(table).string()))
      return entry.found = {(*saved)->getBuffer().str(), ""};
  }
  return entry.found = infer_schema(path, *this);
}

void Schemas::save() const {
  if (folder_.empty()) return;
  for (const auto& [table, entry] : entries_) {
    const std::string path = saved_path(table).string();
    if (std::filesystem::exists(path)) continue;
    std::filesystem::create_directories(folder_);
    if (llvm::Error error = llvm::writeFileAtomically(path + ".%%%%%%", path, entry.found.source))
      throw std::runtime_error(
          fmt::format("cannot write '{}': {}", path, toString(std::move(error))));
  }
}

}  // namespace hfc::sema
