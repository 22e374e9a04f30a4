// hfc run: builds a program and becomes it, or interprets it.
#include "compiler/driver/run_command.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>
#include <vector>

#include "compiler/driver/compile.h"
#include "compiler/driver/format1.h"
#include "compiler/driver/runnable.h"
#include "compiler/driver/soonest.h"
#include "compiler/driver/source.h"
#include "compiler/driver/stored_plans.h"
#include "compiler/driver/toolchain.h"
#include "compiler/interp/interp.h"
#include "compiler/plan_interp/plan_interp.h"
#include "compiler/report/outline.h"

namespace hfc {
namespace {

// Up to these sizes of input, an interpreter is likely to be done before a C++ compiler would be.
constexpr uint64_t kMostBytesForPlan = uint64_t{8} << 20;
constexpr uint64_t kMostBytesForNaive = uint64_t{16} << 10;

// A program's command line, as main() takes it.
class ProgramWords {
 public:
  explicit ProgramWords(const Run& run) : file_(run.program.sources[FileId(0)].path) {
    words_.push_back(file_.c_str());
    for (const std::string& word : run.options) words_.push_back(word.c_str());
    words_.push_back(nullptr);
  }
  ProgramWords(const ProgramWords&) = delete;

  int argc() const { return static_cast<int>(words_.size()) - 1; }
  const char* const* argv() const { return words_.data(); }

 private:
  std::string file_;
  std::vector<const char*> words_;
};

// The defaults if they are wrong, which the program will say itself.
hf::host::Options options_of(const Program& program, const ProgramWords& words) {
  hf::Definition definition = interpret(program);
  // Which inputs need a path is for the plan to say.
  for (hf::Definition::Stream& input : definition.inputs) input.read = false;
  try {
    return hf::host::parse_options(definition, words.argc(), words.argv());
  } catch (const hf::Error&) {
    return {};
  }
}

// The state whose plan may have to run instead of the current one.
std::optional<SavedState> binding_state(const hf::host::Options& options) {
  return options.help || options.upgrade ? std::nullopt : state_for_run(options);
}

// Whether its state must be saved or shown, which takes a name for each store.
bool is_kept(const hf::host::Options& options) {
  return !options.state.empty() || options.cluster.wanted() || !options.serve.empty();
}

int run_interpreted(Program program, const hf::host::Options& options, const ProgramWords& words) {
  if (!is_kept(options)) return hf::run(interpret(program), words.argc(), words.argv());

  const std::string path = program.sources[FileId(0)].path, digest = program_digest(program, {});
  InterpretedPlan plan = {.identities = identify(program)};
  plan.program = std::move(program);
  const std::optional<SavedState> state = binding_state(options);
  if (state && state->plan.format1 &&
      (state->plan.identity.empty() || hf::checkpoint::is_interpreted(state->plan.identity))) {
    interpret_as_released(plan.program, {words.argv() + 1, words.argv() + words.argc()});
  }
  if (state && state->plan.source_digest == digest &&
      hf::checkpoint::is_interpreted(state->plan.identity) &&
      state->plan.identity != std::string(hf::kInterpretedPrefix) + plan.identities.whole) {
    plan = stored_interpreted_plan(*state);
  }
  const std::string text = print_interpreted_plan(plan);
  hf::Definition definition = interpret(plan.program, plan.identities);
  definition.path = path;
  definition.source_digest = digest;
  definition.plan = text;
  const std::string outline = outline_for_interpreter(plan.program, plan.identities);
  definition.outline = outline;
  return hf::run(definition, words.argc(), words.argv());
}

int run_program(const Arguments& arguments) {
  return start(
      load_for_run(read_source(arguments), arguments.passed_on, arguments.all("--watch-stream")),
      arguments, arguments.has("--interpret") ? Engine::Naive : Engine::Built);
}

}  // namespace

int start(Run run, const Arguments& arguments, Engine engine) {
  Program& program = run.program;
  const ProgramWords words(run);
  const hf::host::Options options = options_of(program, words);

  // Help is the same either way, and need not wait for a build.
  if (engine == Engine::Naive || options.help || (engine == Engine::Plan && is_kept(options)))
    return run_interpreted(std::move(program), options, words);

  program.for_ranks = arguments.has("--for-ranks") || options.ranks > 0 || options.mpi;
  // In one process the fragments would only make the build longer.
  const Plans plans = make_plans(program, split_options(arguments), options.cluster.wanted());
  const auto is_within = [&](uint64_t bytes) {
    return engine == Engine::Soonest && !program.for_ranks && run.input_bytes &&
           *run.input_bytes <= bytes;
  };
  if (can_interpret(plans.process)) {
    if (engine == Engine::Plan)
      return hf::run(interpret(plans.process), words.argc(), words.argv());
    if (is_within(kMostBytesForPlan))
      return hf::run(interpret_or_build(plans, optimizes(arguments)), words.argc(), words.argv());
  } else if (engine == Engine::Plan || (is_within(kMostBytesForNaive) && !calls_cpp(program))) {
    return run_interpreted(std::move(program), options, words);
  }
  const std::optional<SavedState> state = binding_state(options);
  const Executable executable =
      state && !fits(*state, plans) && has_plan_for(*state, plans)
          ? build_stored_plan(*state, program, plans, split_options(arguments))
          : build_executable(plans, optimizes(arguments));
  execv(executable.path.c_str(), const_cast<char* const*>(words.argv()));
  throw CommandError(fmt::format("cannot run '{}': {}", executable.path, std::strerror(errno)));
}

Command run_command() {
  return {"run",
          "Build a program, unless it is cached, and run it",
          {file_operand(),
           {"--interpret", "", "Run the naive meaning at once, with no C++ compiler"},
           watch_stream_option(),
           uncoordinated_option(),
           for_ranks_option(),
           optimize_option()},
          run_program,
          /*passes_on=*/true};
}

}  // namespace hfc
