// A program as a header, for embedding in other C++.
#pragma once

#include <string>
#include <string_view>

#include "compiler/plan/plan.h"

namespace hfc {

// "order-book" gives "OrderBookFlow".
std::string library_class_name(std::string_view file_stem);

// One class, with typed members for each input, output and param, over hf::Embedded.
std::string emit_library(const plan::Plan& plan, const std::string& class_name);

}  // namespace hfc
