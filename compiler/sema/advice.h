// What to say about a name that is not defined.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/sema/modules.h"

namespace hfc::sema {

// The `use` that would bring it in, or what this language has in its place, or the nearest of
// `candidates`. May be empty.
std::string advise(const Module& from, std::string_view name,
                   const std::vector<std::string>& candidates);
// The same for an operator.
std::string advise_on_operator(const Module& from, std::string_view name,
                               const std::vector<std::string>& candidates);

}  // namespace hfc::sema
