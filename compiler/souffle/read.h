// From text to the AST, through the preprocessor and the files that a program includes.
#pragma once

#include "compiler/souffle/ast.h"
#include "compiler/souffle/translate.h"

namespace hfc::souffle {

// Adds the other files to `main.included`.
Component read(SourceFile& main, const Options& options);

}  // namespace hfc::souffle
