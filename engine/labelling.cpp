#include "engine/labelling.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace regraft::engine {

/// Union-find, in which each question also knows whether it is turned round against its parent.
class Labelling::Orientation {
 public:
  explicit Orientation(std::size_t questions) : is_refused(questions), parents_(questions), is_turned_(questions) {
    std::iota(parents_.begin(), parents_.end(), 0U);
  }

  /// The same literal, in terms of the first question of its group. It then holds on the side of the sink, or not.
  Literal in_group(Literal literal) {
    while (parents_[literal.question] != literal.question) {
      const std::uint32_t parent = parents_[literal.question];
      is_turned_[literal.question] = is_turned_[literal.question] != is_turned_[parent];
      literal.answer = literal.answer != is_turned_[literal.question];
      literal.question = parents_[literal.question] = parents_[parent];
    }
    return literal;
  }

  /// Makes the two hold on the same side, or else refuses the second.
  void align(Literal first, Literal second) {
    const Literal a = in_group(first);
    const Literal b = in_group(second);
    if (a.question == b.question) {
      if (a.answer != b.answer) is_refused[second.question] = true;
      return;
    }
    const auto [low, high] = std::minmax(a.question, b.question);
    parents_[high] = low;
    is_turned_[high] = a.answer != b.answer;
  }

  std::vector<bool> is_refused;

 private:
  std::vector<std::uint32_t> parents_;
  std::vector<bool> is_turned_;
};

void Labelling::add_cost(Cost cost, std::optional<Literal> condition, std::span<const Literal> triggers) {
  if (cost == 0 || (!condition && triggers.empty())) return;
  terms_.push_back(
      {cost, condition, static_cast<std::uint32_t>(triggers_.size()), static_cast<std::uint32_t>(triggers.size())});
  triggers_.insert(triggers_.end(), triggers.begin(), triggers.end());
}

bool Labelling::is_paid(const Term& term, const std::vector<bool>& answers) const {
  const auto holds = [&](Literal literal) { return answers[literal.question] == literal.answer; };
  return (!term.condition || holds(*term.condition)) &&
         (term.trigger_count == 0 || std::ranges::any_of(triggers(term), holds));
}

/// Where the triggers hold on the side of the sink, the edge goes from the condition to a node that must follow any of
/// them there. Otherwise all is mirrored.
void Labelling::add_edges(const Term& term, Orientation& orientation, MinCut& cut) const {
  const auto is_open = [&](Literal literal) { return !orientation.is_refused[literal.question]; };
  std::optional<Literal> condition = term.condition;
  if (condition && !is_open(*condition) && std::exchange(condition, std::nullopt)->answer) return;
  const auto always_holds = [&](Literal literal) { return !is_open(literal) && !literal.answer; };
  const bool is_triggered = term.trigger_count == 0 || std::ranges::any_of(triggers(term), always_holds);
  auto open = triggers(term) | std::views::filter(is_open);
  if (is_triggered ? !condition : open.empty()) return;

  const bool at_sink =
      is_triggered ? !orientation.in_group(*condition).answer : orientation.in_group(open.front()).answer;
  const auto add_edge = [&](MinCut::Node from, MinCut::Node to, Cost cost) {
    at_sink ? cut.add_edge(from, to, cost) : cut.add_edge(to, from, cost);
  };
  const MinCut::Node start = condition ? condition->question : at_sink ? MinCut::kSource : MinCut::kSink;
  if (is_triggered) return add_edge(start, at_sink ? MinCut::kSink : MinCut::kSource, term.cost);
  if (term.trigger_count == 1) return add_edge(start, open.front().question, term.cost);
  const MinCut::Node any = cut.add_node();
  add_edge(start, any, term.cost);
  for (const Literal trigger : open) add_edge(any, trigger.question, MinCut::kInfinite);
}

std::vector<bool> Labelling::solve() const {
  const auto first_of = [&](const Term& term) {
    return term.condition ? Literal{term.condition->question, !term.condition->answer} : triggers(term).front();
  };
  Orientation orientation(questions_);
  for (const Term& term : terms_) {
    for (const Literal trigger : triggers(term)) orientation.align(first_of(term), trigger);
  }
  MinCut cut(questions_);
  for (const Term& term : terms_) add_edges(term, orientation, cut);
  const std::vector<bool> at_sink = cut.solve();

  std::vector<bool> answers(questions_);
  for (std::uint32_t question = 0; question < questions_; ++question)
    answers[question] =
        !orientation.is_refused[question] && at_sink[question] == orientation.in_group({question, true}).answer;
  const std::vector<bool> all_no(questions_);
  std::vector<Cost> savings(questions_);
  for (const Term& term : terms_) {
    savings[orientation.in_group(first_of(term)).question] +=
        (is_paid(term, all_no) ? term.cost : 0) - (is_paid(term, answers) ? term.cost : 0);
  }
  for (std::uint32_t question = 0; question < questions_; ++question)
    answers[question] = answers[question] && savings[orientation.in_group({question, true}).question] > 0;
  return answers;
}

std::vector<Labelling::Cost> Labelling::regrets(const std::vector<bool>& answers) const {
  const auto holds = [&](Literal literal) { return answers[literal.question] == literal.answer; };
  std::vector<Cost> regrets(questions_);
  for (const Term& term : terms_) {
    const auto holding = std::ranges::count_if(triggers(term), holds);
    if (term.condition && (holding > 0 || term.trigger_count == 0))
      regrets[term.condition->question] += holds(*term.condition) ? -term.cost : term.cost;
    if (term.condition && !holds(*term.condition)) continue;
    for (const Literal trigger : triggers(term)) {
      if (holding == (holds(trigger) ? 1 : 0)) regrets[trigger.question] += holds(trigger) ? -term.cost : term.cost;
    }
  }
  return regrets;
}

}  // namespace regraft::engine
