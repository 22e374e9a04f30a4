#include "hf/connectors/registry.h"

#include <algorithm>
#include <array>

#include "hf/values/text.h"

namespace hf::host {

// Each is defined in the folder of its name.
extern const Scheme kCommandScheme, kNatsScheme, kPostgresScheme, kPostgresqlScheme, kPeersScheme,
    kConnectScheme, kTcpScheme, kFileScheme;

// The first whose prefix fits is taken, and that of files is empty.
constexpr std::array kSchemes = {&kCommandScheme,    &kNatsScheme,  &kPostgresScheme,
                                 &kPostgresqlScheme, &kPeersScheme, &kConnectScheme,
                                 &kTcpScheme,        &kFileScheme};

const Scheme& scheme_of(std::string_view path) {
  return **std::ranges::find_if(kSchemes, [&](auto* s) { return path.starts_with(s->prefix); });
}

bool is_file_path(std::string_view path) {
  return !path.empty() && path != "-" && &scheme_of(path) == &kFileScheme;
}

const Shape& row_shape(std::string_view path, const Definition::Stream& stream) {
  const Scheme& scheme = scheme_of(path);
  return scheme.row_shape ? scheme.row_shape(stream) : stream.shape;
}

UnknownScheme unknown_scheme(std::string_view path) {
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  const auto in_word = [&](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || c == '+' || c == '-' || c == '.' || c == '_';
  };
  if (!is_file_path(path) || !is_letter(path[0])) return UnknownScheme::None;
  const std::string_view rest(std::ranges::find_if_not(path, in_word), path.end());
  if (rest.starts_with("://")) return UnknownScheme::Url;
  const size_t colon = rest.rfind(':');
  const bool address = rest.starts_with(':') && colon > 0 && rest.find('/') == rest.npos &&
                       text::parse_unsigned(rest.substr(colon + 1));
  return address ? UnknownScheme::Address : UnknownScheme::None;
}

std::string describe_paths() {
  std::string text(kFileScheme.usage);
  for (size_t i = 0; i + 1 < kSchemes.size(); ++i) {
    if (!kSchemes[i]->usage.empty())
      text.append(i + 2 < kSchemes.size() ? ", " : " or ").append(kSchemes[i]->usage);
  }
  return text;
}

}  // namespace hf::host
