// docs/operators.md, made from the table of operators.
#pragma once

#include <string>

namespace hfc {

std::string operator_reference();

}  // namespace hfc
