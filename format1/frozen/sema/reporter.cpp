#include "format1/frozen/sema/reporter.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace frozen::sema {

void Reporter::report(DiagnosticKind kind, SourceRange range, std::string message) {
  diagnostics_.report(kind, range, std::move(message));
  if (kind.severity == Severity::Error) throw Abandoned{};
}

void Reporter::too_large(SourceRange range, std::string message) {
  report(diag::kTooLarge, range, std::move(message));
  throw Abandoned{};
}

std::string count_of(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string list_of(const std::vector<std::string>& names, std::string_view open,
                    std::string_view close) {
  constexpr size_t kMaxListed = 12;
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i == kMaxListed) return fmt::format("{} and {} more", text, names.size() - i);
    const char* const before = i == 0 ? "" : i + 1 == names.size() ? " and " : ", ";
    text += fmt::format("{}{}{}{}", before, open, names[i], close);
  }
  return text;
}

}  // namespace frozen::sema
