// Keeps joins from storing the columns that nothing reads.
//
//   map(|(k, (a, b))| k + a) (equijoin %1, %2)
//     ⇒  map(|(k, (a, b))| k + a) (map(|(k, a)| (k, (a, 0))) (equijoin %1, (project(0) %2)))
//
// Closures keep their types: a blank stands in for each column that is gone, and the C++ compiler
// removes it. A port that is a set still compares, and so stores, every column.
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

void prune_columns(Program& program);

}  // namespace hfc
