// What `hfc explain` prints. docs/explain.md describes it.
#pragma once

#include <string>

#include "compiler/ir/program.h"

namespace hfc {

struct Split;

// Verdicts and properties are those of the program as `written`; deliveries, state and replays
// those of the same program once the passes have `compiled` it. A program with parts is also
// `split`.
std::string explain_as_text(const Program& written, const Program& compiled,
                            const Split* split = nullptr);
std::string explain_as_json(const Program& written, const Program& compiled,
                            const Split* split = nullptr);

}  // namespace hfc
