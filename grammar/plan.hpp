// The match plan: typed expressions and backtracking steps. The C++ emitter prints it, and the interpreter walks it.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <regraft/grammar/catalog.hpp>
#include <regraft/grammar/source.hpp>
#include <regraft/ir/dialect.hpp>

namespace regraft::grammar::plan {

struct Argument {
  Role role = Role::input;
  std::string name;
};

/// An expression may be undefined, as the rank of an unranked value is. The step that holds it then fails.
struct Expression {
  enum class Op : std::uint8_t {
    literal,
    slot,         ///< The variable `index`.
    parameter,    ///< The rule's parameter `index`; `operands[0]`, if there, is its default.
    kind,         ///< `Program::kinds[index]`
    builtin,      ///< `Program::builtins[index](operands…)`
    function,     ///< `Program::functions[index](operands…)`
    external,     ///< `Program::externals[index](operands…)`
    list,         ///< `[operands…]`
    conditional,  ///< `operands[0] ? operands[1] : operands[2]`
    conjunction,
    disjunction,
    let,      ///< `operands[1]`, with the slot `index` set to `operands[0]`.
    map,      ///< `operands[1]` for each element of `operands[0]`, which the slot `index` holds.
    filter,   ///< The elements of `operands[0]` for which `operands[1]` holds.
    present,  ///< Whether `operands[0]` is not `none`.
    unwrap,   ///< From `T?` to `T`.
    wrap,     ///< From `T` to `T?`.
    build,    ///< A new operator of kind `operands[0]`; `arguments` describes the other operands.
  };

  /// The empty state is `none`.
  using Literal = std::variant<std::monostate, bool, std::int64_t, double, std::string, ir::ElementType>;

  Op op = Op::literal;
  Type type;
  Span span;
  std::uint32_t index = 0;
  std::vector<Expression> operands;
  Literal literal;
  std::vector<Argument> arguments;
  bool builds = false;  ///< Whether evaluating it may stage operators.
  int height = 1;       ///< How deep evaluating it goes, in the functions that it calls too.

  /// Calls `visit` on this expression and all those inside it.
  template <class Visit>
  void walk(const Visit& visit) const {
    visit(*this);
    for (const Expression& operand : operands) operand.walk(visit);
  }
};

using Op = Expression::Op;

struct Step;
using Steps = std::vector<Step>;

/// When a step fails, matching resumes at the latest `loop` or `either` that has a choice left.
struct Step {
  enum class Action : std::uint8_t {
    let,      ///< Sets `slot`, and fails if `value` is undefined.
    note,     ///< Sets `slot` to a value that is always defined, so the step may be delayed or dropped.
    assign,   ///< Like `note`, for a slot that several steps set: the ends of an `either`, or a list being gathered.
    check,    ///< Fails unless `value` is true.
    loop,     ///< Tries the steps that follow with `slot` set to each element of `value`.
    either,   ///< Tries each branch, and after it the steps that follow.
    gather,   ///< Runs its branch once for each element of `value`, whether or not it fails.
    rewrite,  ///< Evaluates the replacement and commits it. The match ends here if that works.
  };

  Action action = Action::check;
  Span span;
  std::uint32_t slot = 0;
  Expression value;
  std::vector<Steps> branches;
  std::string subject;  ///< What a comparison looks at, for `explain`: "`keepdims`".
};

using Action = Step::Action;

/// Calls `visit` on every step, in branches too.
template <class StepList, class Visit>
void walk(StepList& steps, const Visit& visit) {
  for (auto& step : steps) {
    visit(step);
    for (auto& branch : step.branches) walk(branch, visit);
  }
}

struct Slot {
  std::string name;
  Type type;
};

using Slots = std::vector<Slot>;

struct Signature {
  std::string name;
  std::vector<Type> parameters;
  Type result;
};

/// Its parameters are its first slots.
struct Function : Signature {
  Span span;
  Slots slots;
  Expression body;
};

struct Parameter {
  std::string name;
  Type type;
  bool required = false;
};

/// Slot 0 holds the root.
struct Rule {
  std::string name;
  std::string doc;
  Span span;
  Fidelity fidelity = Fidelity::exact;
  int priority = 0;
  std::vector<Parameter> parameters;
  Slots slots;
  Steps steps;
  bool is_required = false;
};

struct Target {
  std::string name;
  std::string doc;
  Span span;
  std::vector<ClaimEntry> claims;
};

struct Group {
  std::string name;
  std::string doc;
  Span span;
  GroupEntry::Form form = GroupEntry::Form::file;
  std::vector<int> rules;  ///< As in `GroupEntry`.
};

struct Test {
  struct Input {
    std::string name;
    ir::ElementType element = ir::ElementType::unknown;
    /// Sizes and symbols, where `_` is a new symbol each time. Nothing for an unknown rank.
    std::optional<std::vector<std::variant<std::int64_t, std::string>>> shape;
  };

  Span span;
  std::vector<int> rules;  ///< What it runs, as in `GroupEntry`.
  std::vector<Input> inputs;
  Function before;                ///< From the inputs to the graph's outputs.
  std::optional<Function> after;  ///< Nothing if the graph must stay as it is.
  std::optional<int> opset;
  std::vector<Function> settings;  ///< Named after the rule's parameters.
  std::string target;              ///< Empty for none.
};

/// A part of a schema that is an expression over an operator, which the engine installs when it loads the dialect.
struct Hook {
  enum class Purpose : std::uint8_t { fallback, purity, validity, element_type, shape, body };

  Purpose purpose = Purpose::fallback;
  std::string spelling;
  int since = 1;
  std::string target;  ///< The attribute or the output.
  std::uint32_t function = 0;
  std::uint32_t file = 0;  ///< An index into `Dialect::files`.
};

/// An `extend` that sets what a type variable allows, or a fixed default. The schema has the new value.
struct Amendment {
  std::string spelling;
  int since = 1;
  std::string target;      ///< The type variable or the attribute.
  std::uint32_t file = 0;  ///< An index into `Dialect::files`.
};

/// A dialect as one compilation sees it. It says which file did what, so that the engine can join it with the same
/// dialect as other files left it.
struct Dialect {
  ir::Dialect declared;
  Span span;
  std::vector<Hook> hooks;
  std::vector<Amendment> amendments;
  std::vector<std::uint64_t> files;  ///< A hash of each that declares or extends a part of it.
  std::uint64_t fingerprint = 0;     ///< Of them all.
};

struct KindReference {
  std::string dialect;
  std::string name;
};

struct Program {
  std::vector<Signature> builtins;  ///< In the order of the prelude.
  std::vector<Signature> externals;
  std::vector<KindReference> kinds;
  std::deque<Dialect> dialects;
  std::deque<Function> functions;  ///< Each after those that it calls.
  std::vector<Rule> rules;
  std::deque<Rule> queries;  ///< As in `Catalog`.
  std::vector<Group> groups;
  std::vector<Target> targets;
  std::vector<Test> tests;

  [[nodiscard]] bool calls(const Expression& expression, std::string_view builtin) const {
    return expression.op == Op::builtin && builtins[expression.index].name == builtin;
  }
};

/// A step to a line.
std::string dump(const Rule& rule, const Program& program);
std::string dump(const Function& function, const Program& program);

}  // namespace regraft::grammar::plan
