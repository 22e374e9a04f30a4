#include "format1/frozen/support/utf8.h"

#include <llvm/Support/ConvertUTF.h>

#include <array>

namespace frozen {
namespace {

const llvm::UTF8* utf8_bytes(std::string_view text) {
  return reinterpret_cast<const llvm::UTF8*>(text.data());
}

}  // namespace

size_t valid_utf8_prefix(std::string_view text) {
  const llvm::UTF8* at = utf8_bytes(text);
  llvm::isLegalUTF8String(&at, at + text.size());
  return static_cast<size_t>(at - utf8_bytes(text));
}

std::u32string decode_utf8(std::string_view text) {
  std::u32string decoded;
  const llvm::UTF8* const end = utf8_bytes(text) + text.size();
  for (const llvm::UTF8* at = utf8_bytes(text); at != end;) {
    const llvm::UTF8* next = at;
    llvm::UTF32 point = 0;
    const bool valid =
        llvm::convertUTF8Sequence(&next, end, &point, llvm::strictConversion) == llvm::conversionOK;
    decoded += valid ? static_cast<char32_t>(point) : U'\uFFFD';
    at = valid ? next : at + 1;
  }
  return decoded;
}

std::string encode_utf8(std::u32string_view text) {
  std::string encoded;
  for (const char32_t point : text) {
    std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{};
    char* end = bytes.data();
    if (llvm::ConvertCodePointToUTF8(point, end)) encoded.append(bytes.data(), end);
  }
  return encoded;
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

}  // namespace frozen
