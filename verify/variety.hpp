// Keeps track of what the search has varied, so that a rule does not pass for want of trying.
//
// `Scale(x, ..)` leaves Scale's `factor` open. If all the instances that were compared have one factor, the verdict
// says so. That is harmless if instances with other factors were made and the rule left them alone. But if none could
// be made, or the rule fired on some that could not be evaluated, then the pattern lets through what was never checked.
#pragma once

#include "verify/instance.hpp"
#include "verify/subject.hpp"

namespace regraft::verify {

/// An attribute or an optional input that the pattern does not fix.
struct Opening {
  OperatorName op;
  std::string argument;  ///< If it is empty, the operator itself is meant, which may be one of several alternatives.
};

class Variety {
 public:
  enum class Fate : std::uint8_t {
    harmless,     ///< The rule left the instance alone, or claims nothing of it.
    unevaluated,  ///< It fired, and the evaluator lacks something.
    compared,
  };
  /// For each opening that is still tracked, its position and a hash of its value at each operator that has it.
  using Values = std::vector<std::pair<std::size_t, std::uint64_t>>;

  explicit Variety(const Subject& subject);

  /// Call it before the graph is rewritten.
  [[nodiscard]] Values values_in(const Instance& instance, const Realisation& built) const;
  void record(const Values& values, Fate fate);

  [[nodiscard]] std::vector<Opening> all() const;
  [[nodiscard]] std::vector<Opening> unvaried() const;
  /// Those of the unvaried that the rule is not known to turn away.
  [[nodiscard]] std::vector<Opening> unchecked() const;

 private:
  struct Record {
    Opening opening;
    std::size_t listed = 0;  ///< How many words the schema allows. Each has a meaning of its own, so all are tracked.
    std::array<std::set<std::uint64_t>, 3> values;  ///< By fate. Without a list, at most two.

    [[nodiscard]] const std::set<std::uint64_t>& under(Fate fate) const { return values.at(ir::index(fate)); }
    [[nodiscard]] bool is_unvaried() const {
      return under(Fate::compared).size() < (opening.argument.empty() ? 1U : 2U) ||
             (listed > 0 && has_another(Fate::unevaluated));
    }
    /// Whether some instance of that fate had a value that none of the compared had.
    [[nodiscard]] bool has_another(Fate fate) const {
      return !std::ranges::includes(under(Fate::compared), under(fate));
    }
  };

  /// An argument counts only if its operator was compared at all.
  [[nodiscard]] std::vector<Opening> unvaried_and(bool (*is_wanted)(const Record&)) const;

  std::vector<Record> records_;
};

/// `Scale.factor`, or `Scale`.
std::string to_string(const Opening& opening);

}  // namespace regraft::verify
