#include "compiler/codegen/values/identifiers.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "compiler/codegen/value_emitter.h"

namespace hfc::values {
namespace {

// Keywords, and the macros without parameters that start with a small letter. Names of any other
// form are never used as they stand.
constexpr std::string_view kReservedWords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue decltype default delete do double dynamic_cast else enum explicit export"
    " extern false float for friend goto if import inline int long module mutable namespace new"
    " noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires return short signed sizeof static static_assert static_cast struct"
    " switch template this thread_local throw true try typedef typeid typename typeof union "
    "unsigned"
    " using virtual void volatile wchar_t while xor xor_eq"
    " complex errno h_addr h_errno i386 linux math_errhandling sched_priority stderr stdin"
    " stdout unix ";
constexpr std::string_view kMacroPrefixes[] = {"sa_", "si_", "sigev_", "st_", "d_file", "s6_"};

bool is_small(char c) { return c >= 'a' && c <= 'z'; }
bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }

bool is_plain(std::string_view name) {
  const auto allowed = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  return !name.empty() && is_small(name[0]) && std::all_of(name.begin(), name.end(), allowed) &&
         name.find("__") == name.npos && !name.ends_with('_');
}

bool is_reserved(const std::string& name) {
  return kReservedWords.find(" " + name + " ") != kReservedWords.npos ||
         std::any_of(std::begin(kMacroPrefixes), std::end(kMacroPrefixes), [&](auto prefix) {
           return name.starts_with(prefix) && !llvm::isDigit(name.back());
         });
}

}  // namespace

std::string snake_case(std::string_view name) {
  std::string result;
  char previous = '_';
  for (const char c : name) {
    const bool new_word = !llvm::isAlnum(previous) || (is_small(previous) && is_capital(c));
    previous = c;
    if (!llvm::isAlnum(c)) continue;
    if (new_word && !result.empty()) result += '_';
    result += llvm::toLower(c);
  }
  return result.empty() || llvm::isDigit(result[0]) ? "x" + result : result;
}

std::string camel_case(std::string_view name) {
  std::string result;
  bool new_word = true;
  for (const char c : snake_case(name)) {
    if (c != '_') result += new_word ? llvm::toUpper(c) : c;
    new_word = c == '_';
  }
  return result;
}

NameScope::NameScope(std::initializer_list<std::string_view> taken) {
  for (const std::string_view name : taken) uses_[name] = 1;
}

std::string NameScope::field(std::string_view wanted) {
  const std::string base = is_plain(wanted) ? std::string(wanted) : snake_case(wanted);
  for (;;) {
    const unsigned count = ++uses_[base];
    std::string name = count == 1 ? base : base + std::to_string(count);
    if (!is_reserved(name) && (count == 1 || uses_.try_emplace(name, 1).second)) return name;
  }
}

std::string NameScope::local(std::string_view wanted) {
  std::string base = is_plain(wanted) ? std::string(wanted) : snake_case(wanted);
  for (size_t at = 0; base[at = base.find_last_not_of("0123456789")] == '_';) base.erase(at, 1);
  return field(base);
}

}  // namespace hfc::values

namespace hfc {

std::string cpp_literal(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || (c == '?' && result.back() == '?')) {  // "??" starts a trigraph.
      result += {'\\', c};
    } else if (c == '\n') {
      result += "\\n";
    } else if (llvm::isPrint(c)) {
      result += c;
    } else {
      result += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    }
  }
  return result + '"';
}

}  // namespace hfc
