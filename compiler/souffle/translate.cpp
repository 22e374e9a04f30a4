#include "compiler/souffle/translate.h"

#include "compiler/souffle/components.h"
#include "compiler/souffle/plain_rules.h"
#include "compiler/souffle/read.h"
#include "compiler/souffle/write_program.h"

namespace hfc::souffle {

SourceFile translate(SourceFile file, const Options& options, Diagnostics& diagnostics) {
  try {
    Component program = instantiate(read(file, options));
    make_rules_plain(program);
    const Types types(program);
    write_program(program, types, options, file);
  } catch (const Diagnostic& mistake) {
    diagnostics.add(mistake);
  }
  return file;
}

}  // namespace hfc::souffle
