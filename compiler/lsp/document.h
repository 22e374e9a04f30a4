// One version of an open file, and what the compiler knows about it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/lsp/positions.h"
#include "compiler/sema/sema.h"

namespace hfc::lsp {

struct Completion {
  enum class Kind : uint8_t { Operator, Flow, Stream, Port, Column };
  Kind kind;
  std::string label;
  std::string detail = {};
  std::string documentation = {};
};

class Document {
 public:
  Document(SourceFile source, std::string stdlib_dir);

  const Lines& lines() const { return lines_; }
  const Sources& sources() const { return program_.sources; }
  const Diagnostics& diagnostics() const { return diagnostics_; }
  SourceRange place(Position position) const { return lines_.place(position, kFile); }

  std::optional<SourceRange> definition(SourceRange place) const;
  // Markdown, or nothing. See hover.cpp.
  std::string hover(SourceRange place);
  // Works on text with errors too. See completion.cpp.
  std::vector<Completion> completions(SourceRange place) const;

  static constexpr FileId kFile{0};

 private:
  std::vector<NodeId> nodes_at(SourceRange place) const;

  std::string stdlib_dir_;
  Lines lines_;
  Diagnostics diagnostics_;
  SourceIndex index_;
  Program program_;
  bool typed_ = false;                // Whether more of `program_` than its sources may be read.
  std::optional<Program> optimized_;  // Made for the first hover.
};

// The columns or fields that the word which ends at the byte `offset` could name.
std::vector<Completion> complete_column(const SourceFile& source, size_t offset,
                                        const std::string& stdlib_dir);

// "fold(|| A, |A, T| A)".
std::string usage_of(const OpInfo& entry);

}  // namespace hfc::lsp
