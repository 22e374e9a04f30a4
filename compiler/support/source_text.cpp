#include "compiler/support/source_text.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

#include "compiler/support/utf8.h"

namespace hfc {

std::string text_at(const Sources& sources, SourceRange range) {
  if (!range.file) return "";
  llvm::StringRef rest = without_byte_order_mark(sources[range.file].text);
  for (uint32_t line = 1; line < range.line; ++line) rest = rest.split('\n').second;
  const std::u32string line = decode_utf8(rest.split('\n').first);
  return encode_utf8(line.substr(std::min<size_t>(range.column - 1, line.size()), range.length));
}

}  // namespace hfc
