#include "hf/values/generic.h"

namespace hf {

Shape make_shape(Shape::Kind kind, std::initializer_list<ShapeMaker> parts, const char* name,
                 std::initializer_list<const char*> labels,
                 std::initializer_list<const char*> json) {
  Shape shape{.kind = kind, .name = name, .labels = {labels.begin(), labels.end()}};
  shape.json.assign(json.begin(), json.end());
  for (const ShapeMaker make : parts) shape.parts.push_back(make());
  return shape;
}

}  // namespace hf
