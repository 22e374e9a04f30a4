// The Language Server Protocol: framing, requests and notifications.
#pragma once

#include <iosfwd>
#include <string>

namespace hfc::lsp {

// Answers until the client exits or the input ends. True if it was shut down in good order.
bool serve(std::istream& in, std::ostream& out, const std::string& stdlib_dir);

}  // namespace hfc::lsp
