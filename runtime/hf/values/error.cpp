#include "hf/values/error.h"

#include "hf/values/text.h"

namespace hf {

void fail(Site site, std::string_view cause) {
  throw ProgramError(std::string(site) + ": error: " + std::string(cause));
}

void fail_on_item(const ProgramError& error, std::string_view item) {
  constexpr size_t kMostShown = 1000;
  const std::string_view shown =
      item.substr(0, text::valid_utf8_prefix(item.substr(0, kMostShown)));
  throw ProgramError(std::string(error.what()).append("\nnote: caused by the item ").append(shown) +
                     (shown.size() < item.size() ? "..." : ""));
}

}  // namespace hf
