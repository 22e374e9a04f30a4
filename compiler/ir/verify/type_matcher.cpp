#include "compiler/ir/verify/type_matcher.h"

#include <algorithm>

namespace hfc {
namespace {

bool skip_prefix(std::string_view& pattern, char prefix) {
  if (!pattern.starts_with(prefix)) return false;
  pattern.remove_prefix(std::min(pattern.size(), pattern.find_first_not_of(' ', 1)));
  return true;
}

bool has_one_item_type(TypeKind kind) {
  return kind == TypeKind::Vec || kind == TypeKind::Set || kind == TypeKind::Option;
}

}  // namespace

bool TypeMatcher::match_function(std::string_view pattern, std::span<const TypeId> params,
                                 TypeId result) {
  const bool params_fit =
      skip_prefix(pattern, '|') ? consume_all(pattern, params, '|') : params.empty();
  return params_fit && consume(pattern, result);
}

bool TypeMatcher::consume(std::string_view& pattern, TypeId type) {
  const Type& actual = types_[type];
  if (skip_prefix(pattern, '(')) {
    return actual.kind == TypeKind::Tuple && consume_all(pattern, actual.parts, ')');
  }
  if (skip_prefix(pattern, '[')) {
    if (has_one_item_type(actual.kind)) return consume_all(pattern, actual.parts, ']');
    if (actual.kind != TypeKind::Map) return false;
    for (const TypeId entry : types_.ids()) {
      if (types_.kind(entry) != TypeKind::Tuple || types_[entry].parts != actual.parts) continue;
      return consume(pattern, entry) && skip_prefix(pattern, ']');
    }
    return false;
  }
  const std::string_view word = pattern.substr(0, pattern.find_first_of("<>,)]|"));
  pattern.remove_prefix(word.size());
  if (word.size() == 1) return bind(word[0], type);
  return word == type_kind_name(actual.kind) &&
         (!skip_prefix(pattern, '<') || consume_all(pattern, actual.parts, '>'));
}

bool TypeMatcher::consume_all(std::string_view& pattern, std::span<const TypeId> types,
                              char close) {
  for (const TypeId type : types) {
    if (pattern.starts_with(close) || !consume(pattern, type)) return false;
    skip_prefix(pattern, ',');
  }
  return skip_prefix(pattern, close);
}

bool TypeMatcher::bind(char variable, TypeId type) {
  if ((variable == 'I' || variable == 'J') && !is_integer(types_.kind(type))) return false;
  if (variable == 'N' && !is_number(types_.kind(type))) return false;
  if (variable == 'D' && types_.kind(type) != TypeKind::Decimal) return false;
  if (variable == 'L' && !types_.is_lattice(type)) return false;
  TypeId& bound = bound_.at(variable - 'A');
  if (!bound) bound = type;
  return bound == type;
}

bool iterates_over(const Types& types, TypeId collection, TypeId item) {
  TypeMatcher matcher(types);
  return matcher.match("T", item) && matcher.match("[T]", collection);
}

}  // namespace hfc
