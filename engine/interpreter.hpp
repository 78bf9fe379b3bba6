// Runs a match plan without compiling it.
#pragma once

#include "grammar/plan.hpp"
#include <regraft/engine/match.hpp>

namespace regraft::engine {

/// Values are passed by reference and returned in place, since copying them was most of the interpreter's time.
using Builtin = void (*)(Match&, const Value* const* arguments, Value& result);

/// In the order of the prelude. `rulec` generates it.
extern const Builtin kBuiltins[];

class Interpreter {
 public:
  /// Hears of each step that fails, and of how many had passed before it. It may call `evaluate`.
  using Observer = std::function<void(const grammar::plan::Step&, int progress)>;

  Interpreter(Match& match, const grammar::plan::Program& program) : m_(match), program_(program) {}

  bool match(const grammar::plan::Rule& rule, OperatorId root, const Observer* observer = nullptr);
  Value call(const grammar::plan::Function& function, List<Value> arguments);
  Value evaluate(const grammar::plan::Expression& expression) {
    Value storage;
    return evaluate(expression, storage);
  }

 private:
  /// The steps that follow the branch being run.
  struct Continuation {
    std::span<const grammar::plan::Step> steps;
    const Continuation* next;
  };

  bool run(std::span<const grammar::plan::Step> steps, const Continuation* next, int progress);
  bool choose(const grammar::plan::Step& step, const Continuation& after, int progress);
  /// Returns the value where it already lies, or else in `storage`.
  const Value& evaluate(const grammar::plan::Expression& expression, Value& storage) {
    if (expression.op == grammar::plan::Op::slot) return slots_[expression.index];
    if (expression.op != grammar::plan::Op::builtin) return evaluate_simple(expression, storage);
    call_builtin(expression, storage);
    return storage;
  }
  void call_builtin(const grammar::plan::Expression& expression, Value& result);
  const Value& evaluate_simple(const grammar::plan::Expression& expression, Value& storage);
  Value evaluate_compound(const grammar::plan::Expression& expression);
  bool truth(const grammar::plan::Expression& expression) {
    Value storage;
    return unpack<bool>(m_, evaluate(expression, storage));
  }
  List<Value> evaluate_all(std::span<const grammar::plan::Expression> expressions);

  Match& m_;
  const grammar::plan::Program& program_;
  const Observer* observer_ = nullptr;
  std::vector<Value> rule_slots_;
  Value* slots_ = nullptr;
};

}  // namespace regraft::engine
