// The parser, the checker and the interpreter recurse over the program, and need room for that.
#pragma once

#include <functional>

namespace hfc {

// Meanwhile, signals go to `work`. It must not throw.
void run_on_large_stack(const std::function<void()>& work);

}  // namespace hfc
