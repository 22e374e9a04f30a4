// Rules are sugar for pipelines. They are spelled out as syntax, before anything has a type.
#pragma once

#include <deque>

#include "compiler/sema/modules.h"

namespace hfc::sema {

// Adds to the pipelines of each file and flow those that its rules stand for.
void expand_rules(std::deque<Module>& modules, Reporter& reporter);

}  // namespace hfc::sema
