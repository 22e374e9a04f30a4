#include "hf/timeline/point.h"

namespace hf {

Shape point_shape(size_t coordinates) {
  return {Shape::Kind::Tuple, std::vector<Shape>(coordinates, shape_of<i64>())};
}

}  // namespace hf
