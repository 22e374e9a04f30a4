// What must hold of the front end for any text at all, and a way to make such text. Shared by the
// libFuzzer targets and the seeded run in tests/sema. A check gives what is wrong, or nothing.
#pragma once

#include <algorithm>
#include <cctype>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/analysis/checks/check.h"
#include "compiler/ir/parser.h"
#include "compiler/ir/printer.h"
#include "compiler/ir/verifier.h"
#include "compiler/passes/pipeline.h"
#include "compiler/sema/sema.h"
#include "compiler/syntax/format.h"

namespace hfc::fuzz {

struct Outcome {
  bool accepted = false;
  std::string fault = {};
};

// IR that verifies prints as text that reads back the same.
inline Outcome check_ir(const std::string& text) {
  Diagnostics diagnostics;
  const Program program = parse_ir({"fuzz.ir", text}, diagnostics);
  if (!diagnostics.has_errors()) verify(program, diagnostics);
  if (diagnostics.has_errors())
    return {false, render(diagnostics, program.sources, false).empty() ? "no message" : ""};
  const std::string printed = print_ir(program);
  const Program again = parse_ir({"printed.ir", printed}, diagnostics);
  if (diagnostics.has_errors()) return {true, render(diagnostics, again.sources, false)};
  return {true, print_ir(again) == printed ? "" : "the IR does not read back:\n" + printed};
}

// The checks of the whole graph refuse a program, or the passes leave valid IR.
inline std::string check_passes(Program program) {
  Diagnostics diagnostics;
  check_graph(program, diagnostics);
  const std::string messages = render(diagnostics, program.sources, false);
  if (diagnostics.has_errors()) return messages.empty() ? "no message" : "";
  for (const Pass& pass : pipeline(true)) pass.run(program);
  verify(program, diagnostics);
  return diagnostics.has_errors() ? render(diagnostics, program.sources, false) : "";
}

// Formatting settles at once, and keeps the meaning. What is accepted is valid IR.
inline Outcome check_source(const std::string& text) {
  // A `use` must not lead out of the test's own files.
  if (text.find("\"/") != std::string::npos || text.find("../") != std::string::npos) return {};
  const SemaOptions options{HF_SOURCE_DIR "/stdlib"};
  const std::string path = HF_SOURCE_DIR "/tests/fuzz/fuzz.hf";
  Diagnostics diagnostics;
  const Program program = build_program({path, text}, options, diagnostics);
  const std::string messages = render(diagnostics, program.sources, true);
  Diagnostics later;
  const std::optional<std::string> formatted = format_source(text, FileId(0), later);
  if (formatted && format_source(*formatted, FileId(0), later) != formatted) {
    return {false, "formatting does not settle:\n" + *formatted};
  }
  if (diagnostics.has_errors()) return {false, messages.empty() ? "no message" : ""};

  verify(program, later);
  if (later.has_errors()) return {true, render(later, program.sources, false)};
  const std::string printed = print_ir(program);
  if (formatted != text) {
    const Program same = build_program({path, formatted.value_or("?")}, options, later);
    if (later.has_errors() || print_ir(same) != printed)
      return {true, "formatting changes the meaning"};
  }
  const Outcome reread = check_ir(printed);
  if (!reread.accepted) return {true, "the IR is refused:\n" + printed};
  return {true, reread.fault + check_passes(program)};
}

// Edits whole words and bracketed groups, which gets past the parser far more often than edits to
// bytes do. New pieces come from elsewhere in the text.
inline std::string mutate(const std::string& text, std::mt19937& random) {
  const auto is_word = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
  };
  const auto sort_of = [&](char c) {
    return c >= '0' && c <= '9' ? '0' : is_word(c) ? 'a' : c == '(' || c == '{' ? c : '+';
  };
  struct Piece {
    size_t start;
    size_t size;
  };
  std::vector<Piece> pieces;
  std::vector<size_t> open;
  for (size_t i = 0, end = 0; i < text.size(); i = end) {
    end = i + 1;
    while (is_word(text[i]) && end < text.size() && is_word(text[end])) ++end;
    if (text.compare(i, 2, "//") == 0) {
      end = std::min(text.find('\n', i), text.size());
    } else if (std::string_view("([{").find(text[i]) != std::string_view::npos) {
      open.push_back(i);
    } else if (std::string_view(")]}").find(text[i]) != std::string_view::npos && !open.empty()) {
      pieces.push_back({open.back(), end - open.back()});
      open.pop_back();
    } else if (text[i] != ' ' && text[i] != '\n') {
      pieces.push_back({i, end - i});
    }
  }
  if (pieces.empty()) return text;
  const auto any = [&] { return pieces[random() % pieces.size()]; };
  const Piece target = any();
  Piece source = any();
  const auto how = random() % 10;
  for (int tries = 0;
       how > 2 && tries < 20 && sort_of(text[source.start]) != sort_of(text[target.start]);
       ++tries) {
    source = any();
  }
  std::string edited = text;
  return edited.replace(target.start, how == 0 ? 0 : target.size, text, source.start,
                        how == 1 ? 0 : source.size);
}

}  // namespace hfc::fuzz
