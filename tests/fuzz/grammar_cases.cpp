// Puts files from the grammar through the fuzz target of rules, with no need of libFuzzer.
//
//     grammar_cases FIRST_SEED COUNT    checks so many
//     grammar_cases SEED                prints one
#include <fmt/format.h>

#include <span>

#include "tests/fuzz/rule_grammar.hpp"
#include <regraft/support/error.hpp>

namespace regraft::fuzz {
void consume(std::string_view input);
}  // namespace regraft::fuzz

namespace {

bool is_accepted(std::uint64_t seed) {
  // A crash leaves the seed as the last line.
  fmt::print(stderr, "{}\r", seed);
  try {
    regraft::fuzz::consume(regraft::fuzz::random_rule_file(seed));
    return true;
  } catch (const regraft::Error&) {
    return false;
  }
}

int run(std::span<char*> arguments) {
  if (arguments.empty()) throw regraft::Error("usage: grammar_cases SEED [COUNT]");
  const std::uint64_t first = std::stoull(arguments[0]);
  if (arguments.size() == 1) {
    fmt::print("{}", regraft::fuzz::random_rule_file(first));
    return 0;
  }
  const std::uint64_t count = std::stoull(arguments[1]);
  std::uint64_t accepted = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) accepted += is_accepted(seed) ? 1 : 0;
  fmt::print("{} of {} files compiled and ran their tests\n", accepted, count);
  // Otherwise the grammar has fallen behind the language, and only the diagnostics are tried.
  return accepted * 2 >= count ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) try { return run({argv + 1, argv + argc}); } catch (const std::exception& error) {
  std::fputs((std::string("\n") + error.what() + "\n").c_str(), stderr);
  return 1;
}
