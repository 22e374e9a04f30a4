#include "compiler/driver/subprocess.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include "compiler/driver/command.h"
#include "compiler/driver/files.h"

namespace hfc {
namespace {

struct ScratchFile {
  llvm::SmallString<128> path;

  ScratchFile() {
    if (const std::error_code error = llvm::sys::fs::createTemporaryFile("hfc", "txt", path)) {
      throw CommandError("cannot make a temporary file: " + error.message());
    }
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { llvm::sys::fs::remove(path); }
  std::string text() const { return read_file(std::string(path), SIZE_MAX); }
};

}  // namespace

Outcome run_subprocess(const std::vector<std::string>& command) {
  const ScratchFile output;
  const ScratchFile messages;
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  std::string failure;
  const int status = llvm::sys::ExecuteAndWait(
      command.front(), words, {}, {llvm::StringRef(), output.path.str(), messages.path.str()}, 0, 0,
      &failure);
  return {status == 0, output.text(), llvm::StringRef(messages.text() + failure).rtrim().str()};
}

}  // namespace hfc
