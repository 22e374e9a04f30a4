#include "compiler/sema/reporter.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace hfc::sema {

Diagnostic& Reporter::report(DiagnosticKind kind, SourceRange range, std::string message) {
  constexpr size_t kMaxErrors = 100;
  if (errors_ == kMaxErrors) throw Abandoned{};
  // A mistake that shows in a library is the caller's, so it is placed at the call.
  const UseSite* use = site_;
  while (use != nullptr && use->range.file != kMainFile && use->outer != nullptr) use = use->outer;
  const bool in_library = use != nullptr && range.file != kMainFile;
  if (!seen_.emplace(in_library ? use->range : range, message).second) return repeated_ = {};
  errors_ += kind.severity == Severity::Error ? 1 : 0;

  Diagnostic& diagnostic =
      diagnostics_.report(kind, in_library ? use->range : range, std::move(message));
  if (in_library) {
    diagnostic.note(range, fmt::format("here, inside `{}`", use->name));
  } else if (use != nullptr && use->range.line != range.line) {
    diagnostic.note(use->range, fmt::format("in this use of `{}`", use->name));
  }
  return diagnostic;
}

void Reporter::too_large(SourceRange range, std::string message) {
  report(diag::kTooLarge, range, std::move(message));
  throw Abandoned{};
}

void Reporter::refer(SourceRange use, SourceRange definition) {
  if (index_ != nullptr && use.file == kMainFile && use != definition) {
    index_->references.push_back({use, definition});
  }
}

void Reporter::name_stream(SourceRange name, NodeId node) {
  if (index_ != nullptr && name.file == kMainFile) index_->streams.push_back({name, node});
}

std::string suggest(std::string_view name, const std::vector<std::string>& candidates,
                    std::string otherwise) {
  constexpr size_t kMaxLength = 64;
  const std::string wanted = llvm::StringRef(name).lower();
  const std::string* best = nullptr;
  size_t least = std::min<size_t>((name.size() + 1) / 3, 3) + 1;
  for (const std::string& candidate : candidates) {
    if (candidate == name || candidate.size() > kMaxLength || name.size() > kMaxLength) continue;
    const size_t distance =
        std::ranges::is_permutation(name, candidate)
            ? 1
            : llvm::StringRef(wanted).edit_distance(llvm::StringRef(candidate).lower());
    if (distance < least && distance < name.size()) {
      least = distance;
      best = &candidate;
    }
  }
  return best != nullptr ? fmt::format("did you mean `{}`?", *best) : std::move(otherwise);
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

}  // namespace hfc::sema
