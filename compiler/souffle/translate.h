// Soufflé's Datalog, as .hf rules. docs/souffle.md says what is covered.
//
//   read → instantiate components → make plain rules → infer types → write
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compiler/support/diagnostics.h"

namespace hfc::souffle {

struct Options {
  bool live = false;
  bool wide_words = false;  // Of 64 bits.
  bool writes_files = true;
  bool prints_outputs = false;  // As with `-D -`.
  std::vector<std::string> include_folders = {};
  // Gives a file's text, and that text after the C preprocessor. Both may throw.
  std::function<std::string(const std::string& path)> read = {};
  std::function<std::string(const SourceFile& file)> preprocess = {};
};

// The file with its `translation`, unless an error is reported. Then only `included` is filled in.
SourceFile translate(SourceFile file, const Options& options, Diagnostics& diagnostics);

}  // namespace hfc::souffle
