// Values of one type as values of a later version of it.
#pragma once

#include <string>

#include "hf/values/bytes.h"
#include "hf/values/shape.h"

namespace hf::io {

// Empty if every value of `before` is one of `now`: a struct may gain an Option field or lose any,
// an enum may gain a variant, a number may widen, and a value may become optional.
std::string why_no_evolution(const Shape& before, const Shape& now);
// Takes one value.
void evolve(const Shape& before, const Shape& now, hf::Reader& in, std::string& out);

}  // namespace hf::io
