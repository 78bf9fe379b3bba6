// Verifies many rules at once, and reports what it finds.
#pragma once

#include <regraft/verify/verify.hpp>

namespace regraft::tasks {

/// The rules of these units' own files, or those of them that are named. Throws on an unknown name, or if there are
/// none.
std::vector<engine::Rule> own_rules(std::span<const std::shared_ptr<const engine::RuleUnit>> libraries,
                                    const std::vector<std::string>& names);

/// Each rule is from one of the books.
/// Works on `jobs` threads, by default one for each core. `receive` gets the verdicts in order, on the caller's thread,
/// and may throw to stop.
void verify_each(std::span<const engine::Rulebook> books, std::span<const engine::Rule> rules,
                 const verify::Options& options, std::optional<std::size_t> jobs,
                 const std::function<void(const engine::Rule&, verify::Verdict&)>& receive);

/// As a diagnostic at the rule.
std::string describe(const engine::Rule& rule, const verify::Counterexample& found, bool colour);

/// In ONNX's test-data layout, with the original's results. It takes the graph out of `found`.
void save(verify::Counterexample& found, const std::filesystem::path& folder);

}  // namespace regraft::tasks
