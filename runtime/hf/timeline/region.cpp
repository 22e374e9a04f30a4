#include "hf/timeline/region.h"

#include "hf/io/json.h"

namespace hf {

std::string spell_encoded(const Shape& shape, std::string_view encoded) {
  return to_json(shape, encoded);
}

}  // namespace hf
