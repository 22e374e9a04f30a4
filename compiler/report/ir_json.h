// A program's graph as JSON, for other tools. docs/ir.md lists the fields.
#pragma once

#include <string>

#include "compiler/ir/program.h"

namespace hfc {

std::string ir_to_json(const Program& program);

}  // namespace hfc
