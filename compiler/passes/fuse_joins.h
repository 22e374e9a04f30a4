// Replaces joins that close a loop of relations, as a triangle's do, by one equijoin of them all,
// which intersects candidates instead of listing pairs.
//
//   equijoin (project (equijoin %ba, %bc)), %ca  ⇒  project (equijoin(intersect) %ba, %bc, %ca)
//
// The original maps and filters run on whole matches, so they see only items that they would have
// seen anyway.
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

void fuse_joins(Program& program);

}  // namespace hfc
