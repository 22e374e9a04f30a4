// hfc query: runs a query that is given on the command line.
#include <algorithm>

#include "compiler/driver/query_text.h"
#include "compiler/driver/run_command.h"

namespace hfc {
namespace {

// Up to these sizes of input, the interpreter is done before a C++ compiler would be.
constexpr uint64_t kMostBytesInterpreted = uint64_t{4} << 20;
constexpr uint64_t kMostBytesForAllPairs = uint64_t{16} << 10;

bool interpreting_is_sooner(const Run& run) {
  const auto makes_all_pairs = [](const Node& node) {
    return node.op == Op::CrossJoin || node.op == Op::CrossJoinMultiset;
  };
  const auto is_foreign = [](const Function& function) { return !function.header.empty(); };
  const Program& program = run.program;
  if (!run.input_bytes ||
      std::any_of(program.functions.begin(), program.functions.end(), is_foreign))
    return false;
  const bool pairs = std::any_of(program.nodes.begin(), program.nodes.end(), makes_all_pairs);
  return *run.input_bytes <= (pairs ? kMostBytesForAllPairs : kMostBytesInterpreted);
}

bool asks_for_ranks(const Arguments& arguments) {
  return std::ranges::any_of(arguments.passed_on, [](std::string_view word) {
    return word == "--mpi" || word == "--ranks" || word.starts_with("--ranks=");
  });
}

int run_query(const Arguments& arguments) {
  Run run = load_for_run(query_source(arguments.get("TEXT")), arguments.passed_on);
  if (run.program.outputs.empty())
    throw CommandError("the text must end with a query, such as 'from \"t.csv\" limit 10'",
                       kBadUsage);
  const bool must_compile = arguments.has("--compile") || asks_for_ranks(arguments);
  const bool interprets =
      arguments.has("--interpret") || (!must_compile && interpreting_is_sooner(run));
  return start(std::move(run), arguments, interprets);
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
