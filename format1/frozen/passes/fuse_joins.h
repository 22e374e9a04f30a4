// Replaces joins that close a loop of relations, as a triangle's do, by one multi_join, which
// intersects candidates instead of listing pairs.
//
//   join (map(|(b, (a, c))| ((c, a), b)) (join %ba, %bc)), %ca  ⇒  map (multi_join %ba, %bc, %ca)
//
// Its first closures give each input's values of the variables, with () for those that it lacks.
// Any others test variables, and take () for those that they do not read. The original maps and
// filters run on whole matches, so they see only items that they would have seen anyway.
#pragma once

#include "format1/frozen/ir/program.h"

namespace frozen {

void fuse_joins(Program& program);

}  // namespace frozen
