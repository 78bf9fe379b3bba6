// Splits a line of LLVM's AMDGPU assembly into its mnemonic, operands and modifiers.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "tests/backends/rocm/amd/instruction.hpp"

namespace regraft::amd {

struct Syntax {
  /// Throws if an operand is of a kind that is not modelled. It refers to the text.
  explicit Syntax(std::string_view text);

  /// Removes a modifier, and returns what follows its colon. Those that nobody takes are not modelled.
  std::optional<std::string_view> take(std::string_view name);
  /// Removes one such as `op_sel:[1,0,1]`, and returns its entries as bits, the first lowest.
  u32 take_flags(std::string_view name, u32 absent = 0);

  std::vector<Operand> operands;
  std::map<std::string_view, std::string_view> modifiers;
};

/// The first word, without a suffix that only names its encoding.
std::string_view mnemonic_of(std::string_view text);
std::vector<std::string_view> split(std::string_view text, std::string_view separator);
/// Decimal or hexadecimal.
i64 parse_integer(std::string_view text);

}  // namespace regraft::amd
