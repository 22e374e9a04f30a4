#include "compiler/lsp/document.h"

#include <fmt/core.h>

#include "compiler/analysis/checks/check.h"

namespace hfc::lsp {

Document::Document(SourceFile source, std::string stdlib_dir)
    : stdlib_dir_(std::move(stdlib_dir)),
      lines_(source.text),
      program_(build_program(std::move(source), {stdlib_dir_, &index_}, diagnostics_)),
      typed_(!diagnostics_.has_errors()) {
  if (typed_) check_graph(program_, diagnostics_);
}

std::optional<SourceRange> Document::definition(SourceRange place) const {
  const Reference* best = nullptr;
  for (const Reference& reference : index_.references) {
    const bool later = best == nullptr || best->use.column < reference.use.column;
    if (covers(reference.use, place) && later) best = &reference;
  }
  return best != nullptr ? std::optional(best->definition) : std::nullopt;
}

std::string usage_of(const OpInfo& entry) {
  std::string arguments;
  for (const ArgumentInfo& argument : entry.arguments) {
    arguments += fmt::format("{}{}", arguments.empty() ? "" : ", ",
                             argument.kind == ArgumentKind::Stream ? "name" : argument.type);
  }
  return fmt::format("{}({})", entry.name, arguments);
}

}  // namespace hfc::lsp
