#include "compiler/syntax/json_attributes.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <string_view>
#include <utility>

#include "compiler/syntax/diagnostic_kinds.h"
#include "compiler/syntax/literals.h"

namespace hfc {
namespace {

constexpr std::array<std::string_view, 8> kCases = {"lowercase",  "UPPERCASE",
                                                    "PascalCase", "camelCase",
                                                    "snake_case", "SCREAMING_SNAKE_CASE",
                                                    "kebab-case", "SCREAMING-KEBAB-CASE"};

std::vector<std::string_view> settings_for(JsonPlace place) {
  switch (place) {
    case JsonPlace::Struct:
      return {"rename_all", "skip_none", "default"};
    case JsonPlace::Enum:
      return {"tag", "rename_all", "skip_none", "default"};
    case JsonPlace::Variant:
      return {"rename", "rename_all", "skip_none", "default"};
    case JsonPlace::Field:
      break;
  }
  return {"rename", "skip_none", "flatten", "default"};
}

// A word starts at each capital, and after each underscore.
std::string in_case(const std::string& label, std::string_view style) {
  if (style.empty()) return label;
  if (style == "lowercase") return llvm::StringRef(label).lower();
  if (style == "UPPERCASE") return llvm::StringRef(label).upper();
  const bool joins = style == "PascalCase" || style == "camelCase";
  std::string name;
  for (size_t i = 0; i < label.size(); ++i) {
    if (label[i] == '_') continue;
    const bool starts_word =
        !name.empty() && (label[i - 1] == '_' || (label[i] != llvm::toLower(label[i])));
    if (starts_word && !joins) name += style.find('-') == style.npos ? '_' : '-';
    const bool is_capital = style.starts_with("SCREAMING") || (joins && starts_word) ||
                            (name.empty() && style == "PascalCase");
    name += is_capital ? llvm::toUpper(label[i]) : llvm::toLower(label[i]);
  }
  return name;
}

void apply_setting(const ast::Name& name, const std::optional<std::string>& value,
                   JsonSettings& settings) {
  const bool takes_text = name.text == "tag" || name.text.starts_with("rename");
  const std::string text = value.value_or("");
  if (takes_text ? text.empty() || text.find('\0') != text.npos : value.has_value()) {
    throw SyntaxError{diag::kSyntax, name.range,
                      takes_text ? fmt::format("write `{} = \"TEXT\"`", name.text)
                                 : fmt::format("`{}` takes no value", name.text)};
  }
  if (name.text == "rename_all" && !llvm::is_contained(kCases, text)) {
    throw SyntaxError{diag::kSyntax, name.range, "`rename_all` has no such case",
                      fmt::format("they are {}", fmt::join(kCases, ", "))};
  }
  if (name.text == "tag") settings.tag = text;
  if (name.text == "rename_all") settings.rename_all = text;
  if (name.text == "rename") settings.rename = text;
  settings.skip_none |= name.text == "skip_none";
  settings.flatten |= name.text == "flatten";
  settings.has_default |= name.text == "default";
}

}  // namespace

JsonSettings json_settings(const ast::Attributes& attributes, JsonPlace place) {
  const std::vector<std::string_view> known = settings_for(place);
  JsonSettings settings;
  for (const ast::Attribute& attribute : attributes) {
    if (attribute.name.text != "json") continue;
    const auto refuse = [&](SourceRange range, const std::string& message) {
      throw SyntaxError{diag::kSyntax, range, message,
                        fmt::format("here it takes {}", fmt::join(known, ", "))};
    };
    if (attribute.args.empty()) refuse(attribute.name.range, "#[json] needs a setting");
    for (const auto [name, value] : llvm::zip(attribute.args, attribute.values)) {
      if (!llvm::is_contained(known, name.text))
        refuse(name.range, fmt::format("#[json] has no `{}` in this place", name.text));
      apply_setting(name, value, settings);
    }
  }
  return settings;
}

void JsonStyle::add(const ast::Name& label, const JsonSettings& settings) {
  const std::string name = settings.rename.value_or(in_case(label.text, rename_all_));
  // A label that is repeated has a message of its own.
  if (labels_.insert(label.text).second && !names_.insert(name).second) {
    throw SyntaxError{diag::kSyntax, label.range,
                      fmt::format("in JSON, `{}` has the name of another member", label.text)};
  }
  const int flags = settings.skip_none + 2 * settings.flatten + 4 * settings.has_default;
  is_plain_ &= flags == 0 && name == label.text;
  style_.push_back(std::to_string(flags) + name);
}

std::vector<std::string> JsonStyle::result() && {
  return is_plain_ ? std::vector<std::string>() : std::move(style_);
}

}  // namespace hfc
