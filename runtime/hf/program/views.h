// How each view is written, for a program that was built with all the ways of doing so.
//
// Such a view has a param that says which, and an output for each. Users see only one of these.
#pragma once

#include "hf/program/options.h"

namespace hf::host {

// Whether an input is followed, kept open or a server, so that final results might never come.
bool runs_until_stopped(const Options& options);

// Whether it is such a param or output.
bool is_hidden(const Definition& definition, const Definition::Stream& stream);

// Sets those params, and gives each view's name and options to the output that will be written. The
// others are left without a name. Throws UsageError if --emit or --watch asks for what the program
// was not built for.
void choose_emits(Definition& definition, Options& options);

}  // namespace hf::host
