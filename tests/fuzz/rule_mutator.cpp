// Gives libFuzzer the grammar of rule files. Changes of bytes alone seldom arrive at a well-typed new construct.
#include "tests/fuzz/rule_grammar.hpp"

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);  // NOLINT: libFuzzer's

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most, unsigned seed) {
  using namespace regraft::fuzz;
  if (seed % 2 == 0) return LLVMFuzzerMutate(data, size, most);
  return (seed % 8 == 1 ? random_rule_file(seed) : grown({data, size}, seed)).copy(data, most);
}
