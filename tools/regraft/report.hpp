// What a run of the rules did, for people and for programs.
#pragma once

#include <map>
#include <string>

#include "engine/rewrite.hpp"

namespace regraft::tools {

/// The operators that run, by kind.
using Census = std::map<std::string, std::size_t>;

Census census(const ir::Graph& graph);

/// The kinds whose number changed, the total, and the rules that fired.
void print_summary(const Census& before, const Census& after, const engine::Outcome& outcome);

struct Seconds {
  double read = 0;
  double rewrite = 0;
  double write = 0;
};

std::string json_report(const ir::Graph& graph, const Census& before, const Census& after,
                        const engine::Outcome& outcome, const Seconds& seconds);

}  // namespace regraft::tools
