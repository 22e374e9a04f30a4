#include "compiler/driver/specialize.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "compiler/analysis/checks/check.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"
#include "compiler/driver/query_text.h"
#include "compiler/driver/runnable.h"
#include "compiler/driver/source.h"
#include "compiler/driver/standard_input.h"
#include "compiler/interp/interp.h"
#include "compiler/passes/exact_sums.h"
#include "compiler/sema/schemas.h"
#include "compiler/sema/sema.h"
#include "hf/connectors/file/files.h"
#include "hf/connectors/registry.h"
#include "hf/formats/text/unicode.h"
#include "hf/program/views.h"

namespace hfc {
namespace {

bool is_view(const OutputStream& output) { return output.emit != Emit::None; }
bool is_table(const InputStream& input) { return input.table != TableKind::None; }

bool has_table_or_view(const Program& program) {
  return std::ranges::any_of(program.outputs, is_view) ||
         std::ranges::any_of(program.inputs, is_table);
}

// The verdicts have been given, for the program as it is written.
Program rebuilt(Program checked, const SemaOptions& options) {
  if (!has_table_or_view(checked) && !options.keeps_checks) return checked;
  if (options.index != nullptr) *options.index = {};
  Diagnostics diagnostics;
  Program program = build_program(checked.sources[FileId(0)], options, diagnostics);
  if (!diagnostics.has_errors() && options.keeps_checks) check_graph(program, diagnostics);
  if (diagnostics.has_errors()) report(diagnostics, program.sources);
  make_sums_exact(program);
  return program;
}

// For the few that are needed before the program, and so its other options, are known.
std::string value_of(const std::string& option, const std::vector<std::string>& words) {
  std::string value;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == option && i + 1 < words.size()) value = words[i + 1];
    if (words[i].starts_with(option + "=")) value = words[i].substr(option.size() + 1);
  }
  return value;
}

// About how much there is to read, if it is all in regular files.
std::optional<uint64_t> stored_bytes(const hf::host::InputOptions& input) {
  constexpr uint64_t kUsualCompression = 5;
  const bool is_stdin = input.path == "-";
  if (input.follow || !(is_stdin || hf::host::is_file_path(input.path))) return std::nullopt;
  uint64_t total = 0;
  for (const std::string& file : hf::host::expand_path(is_stdin ? "/dev/stdin" : input.path)) {
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(file, error);
    if (error) return std::nullopt;
    total += size * (hf::io::names_gzip(file) ? kUsualCompression : 1);
  }
  return total;
}

// A view that is watched, or served and written in another way, has every mode, so an option must
// now ask for that of its attribute.
void choose_modes(const hf::host::Options& given, Run& run, SemaOptions& options) {
  if (hf::host::runs_until_stopped(given)) options.default_emit = Emit::Changes;
  for (size_t i = 0; i < run.program.outputs.size(); ++i) {
    const OutputStream& output = run.program.outputs[i];
    const auto asked = static_cast<Emit>(given.emits[i]);
    const Emit mode = asked != Emit::None ? asked : output.emit;
    const bool needs_changes_too =
        !given.serve.empty() && (mode == Emit::Final || mode == Emit::Full);
    if ((given.watch || needs_changes_too) && is_view(output)) {
      options.emit[output.name] = Emit::Chosen;
      if (asked != Emit::None || output.emit == Emit::FinalByDefault) continue;
      run.options.push_back(fmt::format("--emit={}={}", output.name,
                                        kEmitNames.at(static_cast<size_t>(output.emit))));
    } else if (asked != Emit::None) {
      options.emit[output.name] = asked;
    }
  }
}

void choose_batches(const hf::host::Options& given, Run& run, SemaOptions& options) {
  if (given.batch != 0 || !given.state.empty() || !given.ticks.empty() || !given.record.empty() ||
      given.cluster.wanted() || !given.serve.empty()) {
    return;
  }
  options.one_tick = !uses_builtin(run.program, Builtin::WakeAt);
  run.input_bytes = 0;
  for (size_t i = 0; i < run.program.inputs.size(); ++i) {
    const InputStream& input = run.program.inputs[i];
    if (given.inputs[i].path.empty()) continue;
    const std::optional<uint64_t> bytes = stored_bytes(given.inputs[i]);
    if (bytes && is_table(input)) options.batch_tables[input.name] = *bytes;
    run.input_bytes =
        bytes && run.input_bytes ? std::optional(*bytes + *run.input_bytes) : std::nullopt;
  }
}

Program load_with(const Arguments& arguments, SemaOptions options) {
  sema::Schemas schemas;
  options.stdlib_dir = find_installation().stdlib_dir;
  options.schemas = &schemas;
  SourceFile source = read_source(arguments);
  if (arguments.has("--query")) source = query_source(source.text);
  Program program = load_program(std::move(source), &schemas, options.index);
  for (const std::string& setting : arguments.all("--emit")) {
    const size_t equals = setting.find('=');
    const std::optional<Emit> mode = find_emit(setting.substr(equals + 1));
    if (!mode) {
      throw CommandError(fmt::format("--emit {}: expected one of final, changes, full", setting),
                         kBadUsage);
    }
    bool found = false;
    for (const OutputStream& output : program.outputs) {
      if (!is_view(output) ||
          (equals != std::string::npos && setting.substr(0, equals) != output.name))
        continue;
      options.emit[output.name] = *mode;
      found = true;
    }
    if (!found)
      throw CommandError(fmt::format("--emit {}: there is no such view", setting), kBadUsage);
  }
  program = rebuilt(std::move(program), options);
  program.for_ranks = arguments.has("--for-ranks");
  return program;
}

Program load_runnable_with(const Arguments& arguments, SemaOptions options) {
  const std::vector<std::string> watched = arguments.all("--watch-stream");
  SourceIndex index;
  options.index = watched.empty() ? nullptr : &index;
  Program program = load_with(arguments, std::move(options));
  make_runnable(program, index, watched, arguments.get("--on-error") == "skip");
  return program;
}

Run specialized(SourceFile source, const std::vector<std::string>& options, SourceIndex* index) {
  sema::Schemas schemas(value_of("--state", options));
  schemas.sample_standard_input = sample_standard_input;
  Run run{load_program(std::move(source), &schemas, index), options};
  if (!has_table_or_view(run.program)) return run;
  SemaOptions chosen{
      .stdlib_dir = find_installation().stdlib_dir, .index = index, .schemas = &schemas};
  std::vector<const char*> words = {""};
  for (const std::string& word : options) words.push_back(word.c_str());
  try {
    const hf::host::Options given = hf::host::parse_options(
        interpret(run.program), static_cast<int>(words.size()), words.data());
    if (given.help) return run;
    choose_modes(given, run, chosen);
    choose_batches(given, run, chosen);
  } catch (const hf::Error&) {
    run.input_bytes = 0;
    return run;  // It will say so itself.
  }
  schemas.save();
  run.program = rebuilt(std::move(run.program), chosen);
  return run;
}

}  // namespace

Run load_for_run(SourceFile source, const std::vector<std::string>& options,
                 const std::vector<std::string>& watched) {
  SourceIndex index;
  Run run = specialized(std::move(source), options, watched.empty() ? nullptr : &index);
  make_runnable(run.program, index, watched,
                hf::io::lowercase(value_of("--on-error", options)) == "skip");
  return run;
}

Program load_for_executable(const Arguments& arguments) {
  return load_runnable_with(arguments, {.default_emit = Emit::Chosen, .absolute_paths = true});
}

Program load_for_shared_library(const Arguments& arguments) {
  return load_runnable_with(arguments, {.default_emit = Emit::Changes});
}

Program with_checks(Program program) {
  const SourceIndex none;
  sema::Schemas schemas;
  program = rebuilt(std::move(program), {.stdlib_dir = find_installation().stdlib_dir,
                                         .schemas = &schemas,
                                         .default_emit = Emit::Changes,
                                         .keeps_checks = true});
  make_runnable(program, none, {}, /*skips_errors=*/false);
  return program;
}

Program load_with_emit(const Arguments& arguments) { return load_with(arguments, {}); }

Program load_runnable(const Arguments& arguments) { return load_runnable_with(arguments, {}); }

Parameter emit_option() {
  return {"--emit", "[NAME=]MODE", "Fix how views are written: final, changes or full",
          Parameter::Any};
}

}  // namespace hfc
