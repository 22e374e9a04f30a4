// Names that the compiler makes and later looks for. No program can write them.
#pragma once

#include <string_view>

namespace hfc {

// `lattice L(T) = f;` also declares a function of two `L`s, whose name is this and then L.
inline constexpr std::string_view kMergePrefix = "merge of ";

}  // namespace hfc
