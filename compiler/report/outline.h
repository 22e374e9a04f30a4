// What a running program knows of its own operators, stores and verdicts; see hf/program/outline.h.
#pragma once

#include <string>

#include "compiler/analysis/identity.h"
#include "compiler/parts/split.h"

namespace hfc {

// `plan` has just been made of `compiled`, which the passes made of `written`.
std::string outline_of_plan(const Program& written, const Program& compiled,
                            const plan::Plan& plan);
std::string outline_of_cluster(const Program& written, const Split& split, const plan::Plan& plan);
std::string outline_for_interpreter(const Program& program, const Identities& identities);

}  // namespace hfc
