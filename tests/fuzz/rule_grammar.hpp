// Writes random rule files from the grammar of the language, typed well enough that many compile and run their tests.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace regraft::fuzz {

std::string random_rule_file(std::uint64_t seed);

/// With one more declaration, or with a word replaced by an expression or a pattern.
std::string grown(std::string_view text, std::uint64_t seed);

}  // namespace regraft::fuzz
