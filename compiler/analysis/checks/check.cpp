#include "compiler/analysis/checks/check.h"

#include "compiler/analysis/checks/cycles.h"
#include "compiler/analysis/checks/traps.h"
#include "compiler/analysis/checks/verdict_warnings.h"

namespace hfc {

void check_graph(const Program& program, Diagnostics& diagnostics) {
  const Graph graph(program);
  check_cycles(program, graph, diagnostics);
  if (diagnostics.has_errors()) return;
  const Properties properties(program);
  warn_of_traps(properties, diagnostics);
  check_verdicts(properties, diagnostics);
}

}  // namespace hfc
