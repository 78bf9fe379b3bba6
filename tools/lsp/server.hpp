// The language server.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace regraft::lsp {

/// Speaks the Language Server Protocol until told to exit, and returns the exit status.
int serve(std::istream& input, std::ostream& output, std::vector<std::string> plugins);

}  // namespace regraft::lsp
