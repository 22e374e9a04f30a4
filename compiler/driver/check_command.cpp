// hfc check: diagnostics only.
#include "compiler/driver/command.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/source.h"

namespace hfc {

Command check_command() {
  return {"check",
          "Report a program's errors and warnings",
          {file_operand()},
          [](const Arguments& arguments) -> int {
            load_program(read_source(arguments), nullptr);
            return kSuccess;
          }};
}

}  // namespace hfc
