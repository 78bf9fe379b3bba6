#include "engine/interpreter.hpp"

#include <array>

#include <regraft/engine/build.hpp>

namespace regraft::engine {

using grammar::plan::Action;
using grammar::plan::Expression;
using grammar::plan::Op;
using grammar::plan::Step;

bool Interpreter::match(const grammar::plan::Rule& rule, OperatorId root, const Observer* observer) {
  if (rule_slots_.size() < rule.slots.size()) rule_slots_.resize(rule.slots.size());
  slots_ = rule_slots_.data();
  slots_[0] = root;
  observer_ = observer;
  return run(rule.steps, nullptr, 0);
}

bool Interpreter::run(std::span<const Step> steps, const Continuation* next, int progress) {
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const Step& step = steps[at];
    bool passes = true;
    switch (step.action) {
      case Action::let:
      case Action::note:
      case Action::assign:
        if (const Value& value = evaluate(step.value, slots_[step.slot]); &value != &slots_[step.slot])
          slots_[step.slot] = value;
        passes = !m_.failed();
        break;
      case Action::check:
        passes = m_.holds(truth(step.value));
        progress += passes ? 1 : 0;
        break;
      case Action::rewrite: passes = m_.commit(truth(step.value)); break;
      default: return choose(step, {steps.subspan(at + 1), next}, progress);
    }
    if (passes) continue;
    if (observer_ != nullptr) (*observer_)(step, progress);
    return false;
  }
  return next == nullptr || run(next->steps, next->next, progress);
}

bool Interpreter::choose(const Step& step, const Continuation& after, int progress) {
  if (step.action == Action::either) {
    const auto passes = [&](const grammar::plan::Steps& branch) { return run(branch, &after, progress); };
    if (m_.spend(Match::kStepsForAChoice)) return std::ranges::any_of(step.branches, passes);
    if (observer_ != nullptr) (*observer_)(step, progress);
    return false;
  }
  const List<Value> choices = m_.defined(evaluate(step.value).elements());
  if (choices.empty() && observer_ != nullptr) (*observer_)(step, progress);
  for (const Value& choice : choices) {
    slots_[step.slot] = choice;
    if (step.action == Action::loop) {
      if (run(after.steps, after.next, progress)) return true;
    } else {
      // That some reader is no sibling is no reason for the rule to miss.
      const Observer* observer = std::exchange(observer_, nullptr);
      run(step.branches.front(), nullptr, progress);
      observer_ = observer;
    }
  }
  return step.action == Action::gather && run(after.steps, after.next, progress);
}

Value Interpreter::call(const grammar::plan::Function& function, List<Value> arguments) {
  if (!m_.spend_on<Value>(function.slots.size() + 1)) return {};
  const std::span<Value> frame = m_.arena.make<Value>(function.slots.size());
  std::ranges::copy(arguments, frame.begin());
  Value* const caller = std::exchange(slots_, frame.data());
  const Value result = evaluate(function.body);
  slots_ = caller;
  return result;
}

List<Value> Interpreter::evaluate_all(std::span<const Expression> expressions) {
  m_.spend_on<Value>(expressions.size());
  const std::span<Value> values = m_.arena.make<Value>(expressions.size());
  std::ranges::transform(expressions, values.begin(), [&](const Expression& one) { return evaluate(one); });
  return values;
}

void Interpreter::call_builtin(const Expression& expression, Value& result) {
  constexpr std::size_t kMostArguments = 4;
  // Left unset, as clearing them would cost more than most calls do.
  union Temporary {
    Temporary() {}  // NOLINT(modernize-use-equals-default)
    Value value;
  };
  std::array<Temporary, kMostArguments> temporaries;
  std::array<const Value*, kMostArguments> arguments;
  std::size_t count = 0;
  for (const Expression& operand : expression.operands) {
    arguments[count] = &evaluate(operand, *std::construct_at(&temporaries[count].value));
    ++count;
  }
  kBuiltins[expression.index](m_, arguments.data(), result);
}

const Value& Interpreter::evaluate_simple(const Expression& expression, Value& storage) {
  switch (expression.op) {
    case Op::wrap: return evaluate(expression.operands[0], storage);
    case Op::parameter: {
      const Value& given = m_.parameter(expression.index);
      return given.is_none() && !expression.operands.empty() ? evaluate(expression.operands[0], storage) : given;
    }
    case Op::kind: storage.emplace<KindId>(m_.kind(expression.index)); break;
    case Op::present: storage.emplace<bool>(!evaluate(expression.operands[0], storage).is_none()); break;
    case Op::literal:
      std::visit(
          [&]<class T>(const T& value) {
            storage.emplace<std::conditional_t<std::is_same_v<T, std::string>, String, T>>(value);
          },
          expression.literal);
      break;
    default: std::construct_at(&storage, evaluate_compound(expression));
  }
  return storage;
}

Value Interpreter::evaluate_compound(const Expression& expression) {
  const std::vector<Expression>& operands = expression.operands;
  const auto with = [&](const Value& bound) {
    slots_[expression.index] = bound;
    return evaluate(operands[1]);
  };
  switch (expression.op) {
    case Op::function: return call(program_.functions[expression.index], evaluate_all(operands));
    case Op::external: return m_.call_external(expression.index, evaluate_all(operands));
    case Op::list: return pack(m_, evaluate_all(operands));
    case Op::conditional: return evaluate(operands[truth(operands[0]) ? 1 : 2]);
    case Op::conjunction: return truth(operands[0]) && truth(operands[1]);
    case Op::disjunction: return truth(operands[0]) || truth(operands[1]);
    case Op::let: return with(evaluate(operands[0]));
    case Op::map: return pack(m_, map(m_, evaluate(operands[0]).elements(), with));
    case Op::filter:
      return pack(m_, filter(m_, evaluate(operands[0]).elements(),
                             [&](const Value& element) { return unpack<bool>(m_, with(element)); }));
    case Op::unwrap: return unwrap(m_, unpack<Maybe<Value>>(m_, evaluate(operands[0])));
    default: break;
  }
  const List<Value> values = evaluate_all(operands);
  const Value* next = values.data();
  const List<Argument> arguments = map(m_, expression.arguments, [&](const grammar::plan::Argument& argument) {
    return Argument{argument.role, *++next, argument.name};
  });
  return pack(m_, build(m_, unpack<KindId>(m_, values[0]), arguments));
}

}  // namespace regraft::engine
