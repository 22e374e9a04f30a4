// hfc translate: a program of Soufflé's as .hf.
#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"
#include "compiler/driver/source.h"

namespace hfc {
namespace {

int run_translate(const Arguments& arguments) {
  if (!arguments.get("FILE").ends_with(".dl"))
    throw CommandError("translate takes a .dl file", kBadUsage);
  const SourceFile file = read_source(arguments);
  load_program(file, nullptr);
  write_stdout(file.translation);
  return kSuccess;
}

}  // namespace

Command translate_command() {
  return {"translate",
          "Print a program of Soufflé's as .hf",
          {{"FILE", "", "The .dl program", Parameter::Required}},
          run_translate};
}

}  // namespace hfc
