// hfc explain: verdicts, properties, stored state and replays.
#include "compiler/driver/command.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"
#include "compiler/driver/specialize.h"
#include "compiler/report/explain.h"

namespace hfc {
namespace {

int run_explain(const Arguments& arguments) {
  const Program written = load_with_emit(arguments);
  Program compiled = written;
  run_passes(compiled, optimizes(arguments));
  const auto explain = arguments.get("--format") == "json" ? explain_as_json : explain_as_text;
  const std::optional<Split> split = split_if_parted(written, split_options(arguments));
  write_stdout(explain(written, compiled, split ? &*split : nullptr));
  return kSuccess;
}

}  // namespace

Command explain_command() {
  return {"explain",
          "Show what timing can change, what is stored and what is replayed",
          {file_operand(),
           {"--format",
            "FORMAT",
            "How to show it (default: text)",
            Parameter::Optional,
            {"text", "json"}},
           emit_option(),
           uncoordinated_option(),
           for_ranks_option(),
           optimize_option()},
          run_explain};
}

}  // namespace hfc
