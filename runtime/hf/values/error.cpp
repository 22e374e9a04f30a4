#include "hf/values/error.h"

namespace hf {

void fail(Site site, std::string_view cause) {
  throw Error(std::string(site) + ": error: " + std::string(cause));
}

}  // namespace hf
