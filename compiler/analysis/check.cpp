#include "compiler/analysis/check.h"

#include "compiler/analysis/cycles.h"
#include "compiler/analysis/traps.h"
#include "compiler/analysis/verdict_warnings.h"

namespace hfc {

void check_graph(const Program& program, Diagnostics& diagnostics) {
  const Graph graph(program);
  check_cycles(program, graph, diagnostics);
  if (diagnostics.has_errors()) return;
  warn_of_traps(program, graph, diagnostics);
  check_verdicts(program, diagnostics);
}

}  // namespace hfc
