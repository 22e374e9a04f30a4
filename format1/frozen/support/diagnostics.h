// A user's mistake as a value. Each folder lists its kinds in its own diagnostic_kinds.h.
#pragma once

#include <algorithm>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "format1/frozen/support/source.h"

namespace frozen {

enum class Severity : uint8_t { Warning, Error };

struct DiagnosticKind {
  std::string_view name;  // Shown in brackets; for a warning, what #[allow(...)] takes.
  Severity severity;
};

struct Diagnostic {
  DiagnosticKind kind;
  SourceRange range;
  std::string message;
};

class Diagnostics {
 public:
  Diagnostic& report(DiagnosticKind kind, SourceRange range, std::string message) {
    return all_.emplace_back(Diagnostic{kind, range, std::move(message)});
  }
  void add(Diagnostic diagnostic) { all_.push_back(std::move(diagnostic)); }

  bool has_errors() const {
    return std::any_of(all_.begin(), all_.end(),
                       [](const Diagnostic& d) { return d.kind.severity == Severity::Error; });
  }
  const std::deque<Diagnostic>& all() const { return all_; }

 private:
  std::deque<Diagnostic> all_;
};

}  // namespace frozen
