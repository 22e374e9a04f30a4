#include "compiler/passes/drop_uniques.h"

#include "compiler/analysis/exclusive.h"
#include "compiler/passes/edit.h"

namespace hfc {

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

}  // namespace hfc
