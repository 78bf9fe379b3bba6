// What the names in a file stand for, as the checker resolves them. Editors ask for this.
#pragma once

#include <string>
#include <vector>

#include <regraft/grammar/source.hpp>

namespace regraft::grammar {

struct Symbol {
  enum class Role : std::uint8_t { binding, op, attribute, function, pattern, group, file };

  Role role = Role::binding;
  std::string name;
  std::string signature;
  std::string doc;
  Span definition;
  std::vector<Symbol> attributes;  ///< Of an operator in `Symbols::visible`.
};

struct Reference {
  Span use;
  Symbol symbol;
};

struct Symbols {
  std::vector<Reference> references;
  /// The operators, functions and patterns that the last file can name.
  std::vector<Symbol> visible;

  /// The innermost reference around an offset, or null.
  [[nodiscard]] const Reference* at(std::uint32_t offset) const {
    const Reference* found = nullptr;
    for (const Reference& reference : references) {
      if (offset < reference.use.begin || offset > reference.use.end) continue;
      if (found == nullptr || reference.use.end - reference.use.begin < found->use.end - found->use.begin)
        found = &reference;
    }
    return found;
  }
};

}  // namespace regraft::grammar
