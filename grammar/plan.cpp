#include "grammar/plan.hpp"

#include <fmt/ranges.h>

#include <array>

namespace regraft::grammar::plan {
namespace {

class Dumper {
 public:
  Dumper(const Program& program, const Slots& slots) : program_(program), slots_(slots) {}

  [[nodiscard]] std::string show(const Expression& expression) const {
    std::vector<std::string> parts;
    for (const Expression& operand : expression.operands) parts.push_back(show(operand));
    const auto call = [&](std::string_view name) { return fmt::format("{}({})", name, fmt::join(parts, ", ")); };
    const std::uint32_t index = expression.index;
    switch (expression.op) {
      case Op::literal: return std::visit([](const auto& value) { return show_literal(value); }, expression.literal);
      case Op::slot: return slot(index);
      case Op::parameter: return call(fmt::format("parameter{}", index));
      case Op::kind: return fmt::format("{}.{}", program_.kinds[index].dialect, program_.kinds[index].name);
      case Op::builtin: return call(program_.builtins[index].name);
      case Op::function: return call(program_.functions[index].name);
      case Op::external: return call(program_.externals[index].name);
      case Op::list: return fmt::format("[{}]", fmt::join(parts, ", "));
      case Op::conditional: return fmt::format("({} ? {} : {})", parts[0], parts[1], parts[2]);
      case Op::conjunction: return fmt::format("({} && {})", parts[0], parts[1]);
      case Op::disjunction: return fmt::format("({} || {})", parts[0], parts[1]);
      case Op::let: return fmt::format("(let {} = {}, {})", slot(index), parts[0], parts[1]);
      case Op::map: return fmt::format("[{} for {} in {}]", parts[1], slot(index), parts[0]);
      case Op::filter: return fmt::format("[{0} for {0} in {1} if {2}]", slot(index), parts[0], parts[1]);
      case Op::present: return call("present");
      case Op::unwrap: return call("unwrap");
      case Op::wrap: return parts[0];
      case Op::build: break;
    }
    for (std::size_t at = 0; at < expression.arguments.size(); ++at) {
      const Argument& argument = expression.arguments[at];
      if (argument.role != Role::input)
        parts[at + 1].insert(0, (argument.name.empty() ? std::string(name(argument.role)) : argument.name) + ": ");
    }
    return call("build");
  }

  [[nodiscard]] std::string show(const Steps& steps, int indent) const {
    constexpr auto kActions =
        std::to_array<std::string_view>({"let", "note", "assign", "check", "loop", "either", "gather", "rewrite"});
    std::string text;
    for (const Step& step : steps) {
      const std::string_view action = kActions.at(static_cast<std::size_t>(step.action));
      if (step.action == Action::check || step.action == Action::rewrite) {
        text += fmt::format("{:{}}{} {}\n", "", indent, action, show(step.value));
      } else if (step.action != Action::either) {
        text += fmt::format("{:{}}{} {}: {} = {}\n", "", indent, action, slot(step.slot),
                            to_string(slots_[step.slot].type), show(step.value));
      }
      for (const Steps& branch : step.branches) {
        if (step.action == Action::either)
          text += fmt::format("{:{}}{}\n", "", indent, &branch == step.branches.data() ? "either" : "or");
        text += show(branch, indent + 2);
      }
    }
    return text;
  }

 private:
  [[nodiscard]] std::string slot(std::uint32_t index) const { return fmt::format("{}%{}", slots_[index].name, index); }

  static std::string show_literal(std::monostate /*none*/) { return "none"; }
  static std::string show_literal(ir::ElementType type) { return std::string(ir::name(type)); }
  static std::string show_literal(const std::string& text) { return fmt::format("{:?}", text); }
  static std::string show_literal(const auto& number) { return fmt::to_string(number); }

  const Program& program_;
  const Slots& slots_;
};

}  // namespace

std::string dump(const Function& function, const Program& program) {
  return fmt::format("fn {} = {}\n", function.name, Dumper(program, function.slots).show(function.body));
}

std::string dump(const Rule& rule, const Program& program) {
  const bool rewrites = !rule.steps.empty() && rule.steps.back().action == Action::rewrite;
  const bool is_query = !rewrites && rule.strategy == Strategy::rule;
  const std::string heading = is_query ? "query" : fmt::format("{} {}", name(rule.fidelity), name(rule.strategy));
  return fmt::format("{} {}\n{}", heading, rule.name, Dumper(program, rule.slots).show(rule.steps, 2));
}

}  // namespace regraft::grammar::plan
