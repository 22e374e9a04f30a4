// What stateless operators need when they stand in a timeline region.
#pragma once

#include <string>

#include "compiler/codegen/node_emitter.h"

namespace hfc {

// An Option of `call`'s value; None if it failed, which the region has then counted.
std::string attempt(const NodeEmitter& e, std::string_view call);

// `statement`, which throws; on a timeline, its failure is counted instead.
std::string failure(const NodeEmitter& e, std::string_view statement);

void emit_timeline_queue(NodeEmitter& e);

}  // namespace hfc
