#include "compiler/driver/query_text.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

#include "compiler/driver/files.h"
#include "compiler/sema/modules.h"
#include "compiler/sema/standard_library.h"
#include "compiler/syntax/parse.h"

namespace hfc {

std::string as_item(std::string text) {
  text.resize(llvm::StringRef(text).rtrim().size());
  Diagnostics diagnostics;
  parse_file(text, FileId(0), diagnostics);
  if (!diagnostics.has_errors() || text.ends_with(';')) return text;
  // The last line may end in a comment.
  return text + (text.find("//", text.rfind('\n') + 1) != std::string::npos ? "\n;" : ";");
}

std::set<std::string> words_in(const std::string& text) {
  std::set<std::string> words;
  const auto in_word = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  for (llvm::StringRef rest = text; !(rest = rest.drop_until(in_word)).empty();) {
    const llvm::StringRef word = rest.take_while(in_word);
    rest = rest.drop_front(word.size());
    words.insert(word.str());
  }
  return words;
}

std::string standard_uses(const std::string& text) {
  sema::StandardLibrary library(find_installation().stdlib_dir);
  std::set<std::string> modules;
  for (const std::string& word : words_in(text)) modules.insert(library.home_of(word));
  std::string uses;
  for (const std::string& module : modules) {
    const std::string use = fmt::format("use std::{};\n", module);
    if (!module.empty() && text.find(use) == std::string::npos) uses += use;
  }
  return uses;
}

SourceFile query_source(const std::string& text) {
  return {std::string(sema::kQueryPath), as_item(text) + "\n" + standard_uses(text)};
}

}  // namespace hfc
