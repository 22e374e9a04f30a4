// The text of the program that a command is given: .hf, or Soufflé's .dl with its translation.
#pragma once

#include "compiler/driver/command.h"
#include "compiler/support/source.h"

namespace hfc {

// Of "FILE". Throws CommandError, after reporting what is wrong with a .dl.
SourceFile read_source(const Arguments& arguments);

// A command with the options that say how a .dl is read.
Command with_souffle_options(Command command);

}  // namespace hfc
