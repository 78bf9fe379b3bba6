// The cheapest answers to many questions of yes or no, whose costs depend on each other.
#pragma once

#include <optional>
#include <span>

#include "engine/min_cut.hpp"

namespace regraft::engine {

/// Each cost has the form "`condition`, and at least one of `triggers`". For a placement the questions are whether to
/// take an offer, and a conversion is paid if a value is made in one form and at least one reader wants the other.
///
/// That is an edge of a cut as long as the triggers all ask for one answer and the condition for the other. Where they
/// do not, as on the two sides of a Transpose that is its own inverse, some questions are first turned round. One that
/// would have to face both ways is answered with no.
class Labelling {
 public:
  using Cost = MinCut::Cost;

  /// A question, and the answer under which this holds.
  struct Literal {
    std::uint32_t question;
    bool answer;
  };

  explicit Labelling(std::size_t questions) : questions_(questions) {}

  /// With no condition the triggers alone decide, and with no triggers the condition does.
  void add_cost(Cost cost, std::optional<Literal> condition, std::span<const Literal> triggers = {});

  /// Among questions that depend on each other, all answers are no unless others cost strictly less.
  [[nodiscard]] std::vector<bool> solve() const;
  /// For each question, what the other answer to it alone would add to the cost.
  [[nodiscard]] std::vector<Cost> regrets(const std::vector<bool>& answers) const;

 private:
  struct Term {
    Cost cost;
    std::optional<Literal> condition;
    std::uint32_t first_trigger;
    std::uint32_t trigger_count;
  };

  class Orientation;

  [[nodiscard]] std::span<const Literal> triggers(const Term& term) const {
    return std::span(triggers_).subspan(term.first_trigger, term.trigger_count);
  }
  [[nodiscard]] bool is_paid(const Term& term, const std::vector<bool>& answers) const;
  void add_edges(const Term& term, Orientation& orientation, MinCut& cut) const;

  std::size_t questions_;
  std::vector<Term> terms_;
  std::vector<Literal> triggers_;
};

}  // namespace regraft::engine
