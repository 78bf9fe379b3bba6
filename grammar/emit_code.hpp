// Prints expressions and steps as C++.
#pragma once

#include <string>
#include <string_view>

#include "grammar/compilation.hpp"

namespace regraft::grammar {

/// A string literal that holds exactly these bytes, whatever they are.
std::string cpp_string(std::string_view text);
/// `generic` stands in for `T`.
std::string cpp_type(Type type, std::string_view generic = "Value");
std::string cpp_builtin(std::string_view name);
std::string cpp_name(const plan::KindReference& kind, std::size_t index);
std::string cpp_name(const plan::Function& function, std::size_t index);
std::string cpp_name(const plan::Rule& rule, std::size_t index);
std::string cpp_query_name(const plan::Rule& query, std::size_t index);

std::string emit_function(const Compilation& compilation, std::uint32_t index);
std::string emit_rule(const Compilation& compilation, std::uint32_t index);
std::string emit_query(const Compilation& compilation, std::uint32_t index);

}  // namespace regraft::grammar
