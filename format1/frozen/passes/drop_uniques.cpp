#include "format1/frozen/passes/drop_uniques.h"

#include "format1/frozen/analysis/exclusive.h"
#include "format1/frozen/passes/edit.h"

namespace frozen {

void drop_uniques(Program& program) {
  const Graph graph(program);
  const EdgeMap<Exclusive> exclusive = exclusive_edges(program, graph);
  for (Node& node : program.nodes) {
    if (node.op != Op::Unique) continue;
    const Input& input = node.inputs[0];
    const bool remembers =
        input.lifetime == Lifetime::Static && node.outputs[0].delivery == Delivery::Items;
    if (exclusive[input.from] >= (remembers ? Exclusive::Ever : Exclusive::InTick)) bypass(node);
  }
  tidy(program);
}

}  // namespace frozen
