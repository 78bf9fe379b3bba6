// Tries a rule on one instance at a time, and keeps the score.
#pragma once

#include <set>

#include "verify/proposals.hpp"
#include "verify/trial.hpp"
#include "verify/variety.hpp"
#include <regraft/verify/verify.hpp>

namespace regraft::verify {

/// How far an instance got.
struct Reaction {
  enum class Stage : std::uint8_t {
    invalid,
    missed,
    refused,    ///< The rule matched, but the engine turned down its replacement.
    repeated,   ///< The rule fired, on a graph that has been examined before.
    undefined,  ///< It fired, but no results could be compared.
    vacuous,    ///< The results agree, but have no elements.
    compared,
  };

  Stage stage = Stage::invalid;
  int progress = 0;                    ///< Within the stage.
  std::optional<std::size_t> culprit;  ///< The node at which it stopped.
  std::uint32_t place = 0;             ///< Where in the rule's text the matcher stopped.
  std::string reason;                  ///< Of a miss or a refusal. If the rule fired, the operators that it left.

  [[nodiscard]] bool has_fired() const { return stage > Stage::refused; }
  [[nodiscard]] auto rank() const { return std::pair(stage, progress); }
};

class Examiner {
 public:
  Examiner(Proposer& proposer, const Options& options)
      : subject_(proposer.subject),
        options_(options),
        proposer_(proposer),
        random_(proposer.random),
        variety_(subject_) {}

  /// Lets in the sorts of graph that this one, from a `test` line, shows the rule to be meant for.
  void allow_like(const Instance& instance, const Realisation& built, bool fires);
  [[nodiscard]] bool admits(const Instance& instance, const Realisation& built) const;

  enum class Depth : std::uint8_t {
    usual,
    explains,  ///< Finds out why the rule misses, which costs a second match.
    thorough,  ///< Also tries every style of input.
  };
  /// Annotates the instance, if it is valid.
  Reaction examine(Instance& instance, Depth depth);
  bool fires(const Instance& instance);

  /// Counted, not timed, so that runs repeat. Its unit is about one operator built or evaluated.
  std::int64_t work = 0;
  std::optional<Instance> failure;

  [[nodiscard]] bool has_few_instances() const { return telling_ < 30; }
  [[nodiscard]] const Variety& variety() const { return variety_; }
  /// Without a counterexample, or with this one.
  Verdict conclude();
  Verdict refute(const Instance& instance);

 private:
  enum class Cover : std::uint8_t { none, swept, proved };

  void spend(const Instance& instance) { work += std::ssize(instance.nodes) + (instance.element_count() / 1000); }
  Reaction explain_miss(const Instance& instance, Realisation& built);
  Reaction::Stage test(Instance instance, Trial& trial, Depth depth, const Variety::Values& values);
  void note_gap(const Instance& instance, Trial& trial, bool is_written);
  bool is_due_to_folding(const Instance& instance);
  void plant_numbers(Instance& instance);
  Cover cover_all_inputs(const Instance& instance, Realisation& built);
  std::optional<Instance> made_valid(Instance form);

  const Subject& subject_;
  const Options& options_;
  Proposer& proposer_;
  Random& random_;
  Variety variety_;
  Verdict verdict_;

  ir::ElementTypeSet allowed_foreign_types_;
  std::int64_t most_elements_ = 4096;  ///< Of any one value, unless a `test` line has larger ones.
  bool allows_constant_ = false;
  std::set<std::string> seen_;
  std::map<std::string, Cover> forms_;
  int telling_ = 0;  ///< The instances that were not vacuous.
  double sweeps_ = 0;
  double proofs_ = 0;
  std::size_t style_ = 0;
  Reaction nearest_;
  std::string undefined_;
  std::string gap_;  ///< Why some of what the rule does could not be judged.
};

}  // namespace regraft::verify
