// hfc lsp: the language server, on stdin and stdout.
#include <iostream>

#include "compiler/driver/command.h"
#include "compiler/driver/files.h"
#include "compiler/lsp/server.h"

namespace hfc {

Command lsp_command() {
  return {"lsp",
          "Run the language server, for an editor",
          {{"--stdio", "", "Talk on stdin and stdout, as it always does; some editors pass this"}},
          [](const Arguments&) -> int {
            return lsp::serve(std::cin, std::cout, find_installation().stdlib_dir) ? kSuccess
                                                                                   : kFailure;
          }};
}

}  // namespace hfc
