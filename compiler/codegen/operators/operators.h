// The emitters, one per family of operators.
#pragma once

#include "compiler/codegen/node_emitter.h"

namespace hfc {

// Writes the code of any operator.
void emit_operator(NodeEmitter& e);

void emit_boundary(NodeEmitter& e);  // Sources and sinks.
void emit_stateless(NodeEmitter& e);
void emit_join(NodeEmitter& e);  // Joins and negation.
void emit_sieve(NodeEmitter& e);
void emit_multi_join(NodeEmitter& e);
void emit_reduction(NodeEmitter& e);  // Folds, aggregates and merges; delta and grow.
void emit_multiset(NodeEmitter& e);   // What counts items: unique, changes, integrate, ...
void emit_sequence(NodeEmitter& e);   // What depends on order: sort, zip, scan, ...
void emit_ticks(NodeEmitter& e);      // What moves items between ticks: defer, seal, replay.
void emit_analytics(NodeEmitter& e);  // rolling, windows, align and asof_join.
void emit_timeline(NodeEmitter& e);   // Stateful operators in a timeline region, and as_of.

}  // namespace hfc
