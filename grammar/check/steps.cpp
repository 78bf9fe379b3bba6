// Emits steps, and joins what the branches of an alternative bind.
#include "grammar/check/patterns.hpp"

namespace regraft::grammar::check {

using plan::Action;

Expression Patterns::add(Action action, Expression value, std::string_view name) {
  if (value.type.is_error() || (value.op == plan::Op::slot && action != Action::loop)) return value;
  if (action == Action::loop) count_choice(value.span);
  Expression slot = e_.new_slot(name, action == Action::loop ? value.type.element() : value.type, value.span);
  steps_->push_back({action, slot.span, slot.index, std::move(value)});
  return slot;
}

void Patterns::require(Expression condition, std::string subject) {
  const Span span = condition.span;
  steps_->push_back({Action::check, span, 0, std::move(condition), {}, std::move(subject)});
}

void Patterns::assign(const Expression& slot, Expression value) {
  const Span span = value.span;
  steps_->push_back({Action::assign, span, slot.index, e_.convert(std::move(value), slot.type)});
}

Expression Patterns::as_value(const Scrutinee& subject) { return add(Action::let, e_.convert(subject.value, kValue)); }

void Patterns::count_choice(Span span) {
  if (choices_++ == kMostChoices)
    e_.context.diagnostics.error(span, "one rule may have at most {} places with a choice", kMostChoices);
}

plan::Steps Patterns::nested(const std::function<void()>& body) {
  plan::Steps inner;
  plan::Steps* outer = std::exchange(steps_, &inner);
  body();
  steps_ = outer;
  return inner;
}

void Patterns::either(Span span, std::size_t count, const std::function<void(std::size_t)>& branch) {
  count_choice(span);
  const Scope outer = e_.scope;
  const std::vector<Tracked> tracked_outside = std::exchange(tracked_, {});
  plan::Step step{Action::either, span};
  std::vector<Scope> scopes;
  std::vector<std::vector<Tracked>> tracked;
  std::vector<std::string> names;
  for (std::size_t at = 0; at < count; ++at) {
    step.branches.push_back(nested([&] { branch(at); }));
    for (const Binding& binding : std::span(e_.scope.bindings).subspan(outer.bindings.size())) {
      if (std::ranges::count(names, binding.name) == 0) names.push_back(binding.name);
    }
    scopes.push_back(std::exchange(e_.scope, outer));
    tracked.push_back(std::exchange(tracked_, {}));
  }

  // Every branch ends by setting one shared slot for each thing that any of them found.
  const auto join = [&](const Expression& slot, const std::function<const Expression*(std::size_t)>& found_by) {
    for (std::size_t at = 0; at < count; ++at) {
      plan::Steps* saved = std::exchange(steps_, &step.branches[at]);
      assign(slot, found_by(at) != nullptr ? *found_by(at) : literal(kNone, {}, span));
      steps_ = saved;
    }
  };
  for (const std::string& name : names) {
    Binding joined{name};
    std::optional<Type> type;
    for (const Scope& scope : scopes) {
      const Binding* own = scope.find(name);
      joined.presence = std::max(joined.presence, own != nullptr ? own->presence : Presence::one_sided);
      if (own == nullptr) continue;
      const std::optional<Type> wider = type ? common_type(*type, own->value.type) : own->value.type;
      if (!wider) {
        e_.context.diagnostics.error(own->places.back(), "`{}` is of type {} here", name, to_string(own->value.type))
            .note(joined.places.front(), "and of type " + to_string(*type) + " in another alternative");
      }
      type = wider.value_or(kError);
      joined.places.insert(joined.places.end(), own->places.begin(), own->places.end());
    }
    const Type whole = type.value_or(kError);
    joined.value = e_.new_slot(name, joined.presence == Presence::always ? whole : whole.nullable(), span);
    join(joined.value,
         [&](std::size_t at) { return scopes[at].find(name) != nullptr ? &scopes[at].find(name)->value : nullptr; });
    e_.scope.bindings.push_back(std::move(joined));
  }

  // The nth operator of one branch shares a slot with the nth of another, which keeps the plan's size linear.
  tracked_ = tracked_outside;
  for (const bool sole : {false, true}) {
    std::vector<std::vector<const Expression*>> columns(count);
    std::size_t rows = 0;
    for (std::size_t at = 0; at < count; ++at) {
      for (const Tracked& item : tracked[at]) {
        if (item.must_be_sole == sole) columns[at].push_back(&item.value);
      }
      rows = std::max(rows, columns[at].size());
    }
    for (std::size_t row = 0; row < rows; ++row) {
      const auto cell = [&](std::size_t at) { return row < columns[at].size() ? columns[at][row] : nullptr; };
      std::size_t first = 0;
      while (cell(first) == nullptr) ++first;
      tracked_.push_back({e_.new_slot("", sole ? kValue : kOperator, cell(first)->span), sole});
      join(tracked_.back().value, cell);
    }
  }
  steps_->push_back(std::move(step));
}

}  // namespace regraft::grammar::check
