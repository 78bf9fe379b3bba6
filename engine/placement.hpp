// Picks the cheapest mix of the offers that a placement makes.
#pragma once

#include "engine/activation.hpp"
#include "engine/labelling.hpp"
#include "engine/transaction.hpp"

namespace regraft::engine {

/// It works in three steps. The survey rehearses the rule at each operator, and reads off the staged replacement which
/// values the offer takes in their second form, which it gives in that form, and what it costs. `Labelling` then picks
/// the offers. Last, each of those is committed as the ordinary rewrite that it is, in the graph's order, while `into`
/// reuses the second forms that are there. A conversion between two operators that both moved thus dies unread:
///
///     Relu(Neg(x))  ->  Relu(back(Neg(into(x))))  ->  back(Relu(Neg(into(x))))
///
/// So the graph is right after every step, and if the target refuses one, only the cost suffers.
class Placement {
 public:
  /// Tries the rule at an operator.
  using Attempt = std::function<bool(OperatorId)>;

  /// One value of the `for` line's variable, and where the survey for it starts.
  struct Problem {
    Value variable;
    std::vector<OperatorId> seeds;
  };

  struct Offer {
    OperatorId op;
    bool is_binding = false;
    /// An offer that is only `into(x)` or `back(x)` says that the operator is a conversion. It may be both.
    bool is_into = false;
    bool is_back = false;
    bool is_taken = false;
    std::uint32_t source = 0;  ///< Of a conversion: the position of `x` among its inputs.
    Labelling::Cost cost = 0;  ///< Over that of the operator as it is.

    [[nodiscard]] bool is_conversion() const { return is_into || is_back; }
  };

  Placement(Match& match, Transaction& transaction, RunnableRule& rule);

  /// Whether the graph has an operator of a kind at which a survey could start.
  [[nodiscard]] bool may_apply() const;
  std::vector<Problem> problems();
  /// Returns the offers in the graph's order. They last until the next call.
  std::span<const Offer> choose(const Problem& problem, const Attempt& attempt, bool takes_every_offer);
  /// For each of those, what deciding otherwise for it alone would add to the cost.
  [[nodiscard]] std::vector<Labelling::Cost> regrets() const;
  /// Call it on each in turn. Returns whether the graph has changed.
  bool carry_out(const Offer& offer);

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  /// An offer's use of a value.
  struct Read {
    OperatorId reader;
    OperandId value;
    bool wants_second;
  };

  /// What the survey has learnt of a value.
  struct Flow {
    Labelling::Cost cost = 0;     ///< Of converting it.
    bool is_made_second = false;  ///< If its producer's offer is taken.
    bool is_reached = false;
  };

  void survey(const Problem& problem, const Attempt& attempt);
  void reach(OperatorId id);
  void reach(OperandId value);
  [[nodiscard]] const Conversions::Note* lone_conversion(OperatorId id,
                                                         std::span<const Replacement> replacements) const;
  bool read_offer(OperatorId id, std::span<const Replacement> replacements);
  void read_value(Offer& offer, OperandId value);
  void note_cost(OperandId value, const Conversions::Note& note);
  Labelling::Cost cost_of(OperatorId id, Labelling::Cost fallback);
  Labelling::Cost cost_of(const Conversions::Note& note);
  void price_conversions();
  void pass_on_names(OperatorId root);
  [[nodiscard]] const Offer* offer_at(OperatorId id) const {
    return offer_of_[ir::index(id)] == kNone ? nullptr : &offers_[offer_of_[ir::index(id)]];
  }

  Match& m_;
  ir::Graph& graph_;
  Transaction& transaction_;
  Conversions& conversions_;
  RunnableRule& rule_;
  Match queries_;
  Match variables_;  ///< Its arena holds the values of the variable.
  std::optional<std::vector<KindId>> seed_kinds_;

  // Of one problem.
  std::vector<Offer> offers_;
  std::vector<Read> reads_;
  std::vector<OperatorId> operators_;  ///< Those that the survey has reached.
  std::vector<OperandId> values_;
  std::vector<bool> is_reached_;         ///< By operator.
  std::vector<std::uint32_t> offer_of_;  ///< By operator.
  std::vector<Flow> flows_;              ///< By value.
  std::vector<OperatorId> priced_;       ///< The staged operators of one offer that have been counted.
  Labelling labelling_{0};
};

}  // namespace regraft::engine
