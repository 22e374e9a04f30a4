// The entry point of hfc: runs one command on a large stack, and reports how it ended.
#include <cstdio>
#include <exception>
#include <new>
#include <string>
#include <vector>

#include "compiler/driver/command.h"
#include "compiler/driver/command_line.h"
#include "compiler/support/large_stack.h"

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + (argc > 0 ? 1 : 0), argv + argc);
  int status = hfc::kFailure;
  hfc::run_on_large_stack([&] {
    try {
      status = hfc::run_command_line(words);
    } catch (const hfc::CommandError& error) {
      if (*error.what() != '\0') std::fprintf(stderr, "hfc: error: %s\n", error.what());
      status = error.status();
    } catch (const std::bad_alloc&) {
      std::fputs("hfc: error: out of memory\n", stderr);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "hfc: internal error: %s\n", error.what());
    }
  });
  return status;
}
