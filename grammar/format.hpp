// The one layout of a rule file.
#pragma once

#include <string>

namespace regraft::grammar {

/// Only white space changes. The result depends on the tokens, the comments, and where there are blank lines between
/// statements. Throws a `CompileError` if the text does not parse.
std::string format(std::string text, const std::string& path, bool colour = false);

}  // namespace regraft::grammar
