// hfc query: runs a query that is given on the command line.
#include "compiler/driver/query_text.h"
#include "compiler/driver/run_command.h"

namespace hfc {
namespace {

int run_query(const Arguments& arguments) {
  Run run = load_for_run(query_source(arguments.get("TEXT")), arguments.passed_on);
  if (run.program.outputs.empty())
    throw CommandError("the text must end with a query, such as 'from \"t.csv\" limit 10'",
                       kBadUsage);
  return start(std::move(run), arguments,
               arguments.has("--interpret") ? Engine::Plan
               : arguments.has("--compile") ? Engine::Built
                                            : Engine::Soonest);
}

}  // namespace

Command query_command() {
  return {"query",
          "Run a query on files, with no program",
          {{"TEXT", "", "Any items, and then a query", Parameter::Required},
           {"--interpret", "", "Use no C++ compiler, however large the input"},
           {"--compile", "", "Build a program, however small the input"},
           optimize_option()},
          run_query,
          /*passes_on=*/true};
}

}  // namespace hfc
