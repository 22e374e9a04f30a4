// #[json(...)]: how a struct or an enum is spelled in JSON.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/syntax/ast.h"

namespace hfc {

enum class JsonPlace : uint8_t { Struct, Enum, Variant, Field };

struct JsonSettings {
  std::string tag = {}, rename_all = {};
  std::optional<std::string> rename = {};
  bool skip_none = false, flatten = false, has_default = false;
};

// Of those attributes that are #[json]. Throws SyntaxError.
JsonSettings json_settings(const ast::Attributes& attributes, JsonPlace place);

// Gathers the members of one type, in the form of Shape::json.
class JsonStyle {
 public:
  explicit JsonStyle(const JsonSettings& whole)
      : rename_all_(whole.rename_all), style_{whole.tag}, is_plain_(whole.tag.empty()) {}

  // Throws SyntaxError if another member has the same name in JSON.
  void add(const ast::Name& label, const JsonSettings& settings);
  std::vector<std::string> result() &&;

 private:
  std::string rename_all_;
  std::vector<std::string> style_;
  std::set<std::string> labels_, names_;
  bool is_plain_;
};

}  // namespace hfc
