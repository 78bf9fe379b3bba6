// Prints a plan as C++.
#pragma once

#include <string>
#include <string_view>

#include "grammar/compilation.hpp"

namespace regraft::grammar {

/// `name` is that of the function which returns the library, such as `my::rules`. Throws if C++ cannot spell it.
std::string emit_header(std::string_view name);
/// `path` is where the text will be saved, for the `#line` marks that lead back to it.
std::string emit_source(const Compilation& compilation, std::string_view name, std::string_view path);

/// The table through which the interpreter calls the built-in functions.
std::string emit_builtin_table(const plan::Program& program);

}  // namespace regraft::grammar
