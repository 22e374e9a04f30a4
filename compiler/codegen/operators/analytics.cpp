// rolling, windows, align and asof_join.
#include <stdexcept>

#include "compiler/codegen/operators/operators.h"
#include "compiler/codegen/operators/reducer.h"

namespace hfc {

void emit_analytics(NodeEmitter&) { throw std::logic_error("no emitter for this operator"); }

Reducer aggregate_reducer(NodeEmitter&, bool) {
  throw std::logic_error("no emitter for aggregates");
}

}  // namespace hfc
