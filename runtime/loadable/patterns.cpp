// libhf_patterns.so: hf::Pattern, by RE2.
#include "hf/patterns/patterns.h"

#include <re2/re2.h>

namespace {

re2::StringPiece piece(std::string_view text) { return {text.data(), text.size()}; }

class Re2Pattern final : public hf::Pattern {
 public:
  explicit Re2Pattern(std::string_view source)
      : expression_(piece(source), RE2::Quiet), takes_bytes_(has_byte_escape(source)) {}

  std::string error() const override {
    return takes_bytes_ ? "\\C could split a character" : expression_.error();
  }

  std::string error_in_replacement(std::string_view with) const override {
    std::string error;
    expression_.CheckRewriteString(piece(with), &error);
    return error;
  }

  bool find(std::string_view text, std::vector<std::string_view>* groups) const override {
    std::vector<re2::StringPiece> found(groups ? expression_.NumberOfCapturingGroups() + 1 : 0);
    if (!expression_.Match(piece(text), 0, text.size(), RE2::UNANCHORED, found.data(),
                           static_cast<int>(found.size()))) {
      return false;
    }
    for (const re2::StringPiece group : found) groups->emplace_back(group.data(), group.size());
    return true;
  }

  std::string replace_all(std::string_view text, std::string_view with) const override {
    std::string result(text);
    RE2::GlobalReplace(&result, expression_, piece(with));
    return result;
  }

 private:
  static bool has_byte_escape(std::string_view source) {
    for (size_t at = 0; (at = source.find('\\', at)) != source.npos; at += 2) {
      if (source.substr(at).starts_with("\\C")) return true;
    }
    return false;
  }

  RE2 expression_;
  bool takes_bytes_;
};

hf::Pattern* compile(std::string_view source) { return new Re2Pattern(source); }

}  // namespace

extern "C" const hf::PatternLibrary hf_pattern_library = {hf::PatternLibrary::kStamp, compile};
