#include "grammar/schedule.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace regraft::grammar {
namespace {

using plan::Action;
using plan::Expression;
using plan::Op;
using plan::Step;
using plan::Steps;
using SlotSet = std::set<std::uint32_t>;

bool carries_values(Type type) { return type.base == Base::value || type.base == Base::op || type.base == Base::graph; }

void add_slots(const Expression& expression, SlotSet& slots) {
  expression.walk([&](const Expression& part) {
    if (part.op == Op::slot) slots.insert(part.index);
  });
}

/// The values that flow into the expression's result, as against those that it only asks about.
void add_kept(const Expression& expression, const plan::Program& program, SlotSet& kept) {
  if (expression.op == Op::slot) kept.insert(expression.index);
  const bool is_call = expression.op == Op::builtin || expression.op == Op::function || expression.op == Op::external;
  const bool only_asks = expression.op == Op::present ||
                         (is_call && !carries_values(expression.type) && !program.calls(expression, "_answer"));
  const bool replaces = program.calls(expression, "_replace");
  for (std::size_t at = 0; at < expression.operands.size(); ++at) {
    const bool names_root = (replaces && at == 0) || (expression.op == Op::build && at > 0 &&
                                                      expression.arguments[at - 1].role == Role::replaces);
    if (!names_root && (replaces || !only_asks)) add_kept(expression.operands[at], program, kept);
  }
}

/// The slots that the replacement keeps, and those through which the pattern reached them.
SlotSet kept_slots(const plan::Rule& rule, const plan::Program& program) {
  SlotSet kept;
  add_kept(rule.steps.back().value, program, kept);
  for (std::size_t known = 0; known != kept.size();) {
    known = kept.size();
    plan::walk(rule.steps, [&](const Step& step) {
      const bool repeats = step.action == Action::gather && step.value.op == Op::slot;
      const bool defines =
          step.action == Action::let || step.action == Action::note || step.action == Action::assign || repeats;
      if (defines && kept.contains(step.slot) && carries_values(step.value.type)) add_kept(step.value, program, kept);
      if (repeats && kept.contains(step.value.index)) kept.insert(step.slot);
      if (step.action != Action::check) return;
      step.value.walk([&](const Expression& part) {
        if (!program.calls(part, "equal") || !carries_values(part.operands[0].type)) return;
        SlotSet sides;
        add_slots(part, sides);
        if (std::ranges::any_of(sides, [&](std::uint32_t slot) { return kept.contains(slot); })) kept.merge(sides);
      });
    });
  }
  return kept;
}

void demand_proved_shape(Expression& expression, const plan::Program& program) {
  if (program.calls(expression, "_replace")) expression.operands[2].literal = true;
  for (Expression& operand : expression.operands) demand_proved_shape(operand, program);
}

template <class Drop>
void erase_steps(Steps& steps, const Drop& drop) {
  for (Step& step : steps) {
    for (Steps& branch : step.branches) erase_steps(branch, drop);
  }
  Steps remaining;
  for (Step& step : steps) {
    if (!drop(step)) remaining.push_back(std::move(step));
  }
  steps = std::move(remaining);
}

void sink_notes(Steps& steps) {
  Steps ordered;
  std::map<std::uint32_t, Step> waiting;
  const auto release = [&](const auto& self, const Step& user) -> void {
    SlotSet needed;
    add_slots(user.value, needed);
    for (const Steps& branch : user.branches)
      plan::walk(branch, [&](const Step& inner) { add_slots(inner.value, needed); });
    for (const std::uint32_t slot : needed) {
      auto note = waiting.extract(slot);
      if (note.empty()) continue;
      self(self, note.mapped());
      ordered.push_back(std::move(note.mapped()));
    }
  };
  for (Step& step : steps) {
    std::ranges::for_each(step.branches, sink_notes);
    if (step.action == Action::note) {
      waiting.emplace(step.slot, std::move(step));
    } else {
      release(release, step);
      ordered.push_back(std::move(step));
    }
  }
  steps = std::move(ordered);
}

}  // namespace

void protect_broadcasts(plan::Rule& rule, const plan::Program& program) {
  const SlotSet kept = kept_slots(rule, program);
  // A replacement that reads an operator's shape has taken care of it.
  SlotSet measured;
  rule.steps.back().value.walk([&](const Expression& part) {
    if (program.calls(part, "shape")) add_slots(part, measured);
  });
  bool root_keeps_nothing = false;
  erase_steps(rule.steps, [&](Step& step) {
    if (step.action != Action::check || !program.calls(step.value, "_keeps_shape")) return false;
    const std::uint32_t op = step.value.operands[0].index;
    std::vector<Expression>& inputs = step.value.operands[1].operands;
    const auto dropped = std::erase_if(inputs, [&](const Expression& input) { return !kept.contains(input.index); });
    root_keeps_nothing |= op == 0 && inputs.empty() && !measured.contains(op);
    return dropped == 0 || inputs.empty() || measured.contains(op);
  });
  if (root_keeps_nothing) demand_proved_shape(rule.steps.back().value, program);
}

void schedule(plan::Rule& rule) {
  for (bool dropped = true; dropped;) {
    SlotSet read;
    plan::walk(rule.steps, [&](const Step& step) {
      SlotSet own;
      add_slots(step.value, own);
      if (step.action == Action::assign) own.erase(step.slot);
      read.merge(own);
    });
    dropped = false;
    erase_steps(rule.steps, [&](const Step& step) {
      const bool is_dead = (step.action == Action::note || step.action == Action::assign) && !read.contains(step.slot);
      dropped |= is_dead;
      return is_dead;
    });
  }
  sink_notes(rule.steps);
}

}  // namespace regraft::grammar
