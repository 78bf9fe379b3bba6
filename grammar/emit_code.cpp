#include "grammar/emit_code.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <set>

namespace regraft::grammar {
namespace {

using plan::Action;
using plan::Expression;
using plan::Op;
using plan::Step;

std::string cpp_literal(std::monostate /*none*/, Type type) { return fmt::format("nothing<{}>()", cpp_type(type)); }
std::string cpp_literal(bool value, Type /*type*/) { return value ? "true" : "false"; }
std::string cpp_literal(std::int64_t value, Type /*type*/) {
  return value == INT64_MIN ? "Int{INT64_MIN}" : fmt::format("Int{{{}}}", value);
}
std::string cpp_literal(ir::ElementType value, Type /*type*/) {
  return fmt::format("DType::{}", value == ir::ElementType::boolean ? "boolean" : ir::name(value));
}
std::string cpp_literal(const std::string& text, Type /*type*/) { return cpp_string(text) + "sv"; }
std::string cpp_literal(double value, Type /*type*/) {
  if (std::isinf(value)) return value < 0 ? "-kInfinity" : "kInfinity";
  return std::isnan(value) ? R"(std::nan(""))" : fmt::format("{:#}", value);
}

class Emitter {
 public:
  Emitter(const Compilation& compilation, const plan::Slots& slots)
      : sources_(compilation.sources), program_(compilation.program), slots_(slots) {}

  [[nodiscard]] std::string variable(std::uint32_t slot) const {
    return slots_[slot].name.empty() ? fmt::format("v{}", slot) : fmt::format("v{}_{}", slot, slots_[slot].name);
  }
  [[nodiscard]] std::string declaration(std::uint32_t slot) const {
    return cpp_type(slots_[slot].type) + " " + variable(slot);
  }

  [[nodiscard]] std::string print(const Expression& expression) const {
    std::vector<std::string> parts;
    for (const Expression& operand : expression.operands) parts.push_back(print(operand));
    const auto call = [&](std::string_view name) {
      return fmt::format("{}(m{}{})", name, parts.empty() ? "" : ", ", fmt::join(parts, ", "));
    };
    const std::uint32_t index = expression.index;
    const std::string type = cpp_type(expression.type);
    switch (expression.op) {
      case Op::literal:
        return std::visit([&](const auto& value) { return cpp_literal(value, expression.type); }, expression.literal);
      case Op::slot: return variable(index);
      case Op::parameter: {
        const std::string given = fmt::format("unpack<{}>(m, m.parameter({}))", type, index);
        return parts.empty() ? given : fmt::format("(m.parameter({}).is_none() ? {} : {})", index, parts[0], given);
      }
      case Op::kind: return fmt::format("m.kind({})", cpp_name(program_.kinds[index], index));
      case Op::builtin: {
        const plan::Signature& builtin = program_.builtins[index];
        const std::string called = call(cpp_builtin(builtin.name));
        return builtin.result.base == Base::any ? fmt::format("unpack<{}>(m, {})", type, called) : called;
      }
      case Op::function: return call(cpp_name(program_.functions[index], index));
      case Op::external:
        for (std::string& part : parts) part = fmt::format("pack(m, {})", part);
        return fmt::format("unpack<{}>(m, m.call_external({} /* {} */, {{{}}}))", type, index,
                           program_.externals[index].name, fmt::join(parts, ", "));
      case Op::list:
        return fmt::format("list<{}>(m, {{{}}})", cpp_type(expression.type.element()), fmt::join(parts, ", "));
      case Op::conditional: return fmt::format("({} ? {} : {})", parts[0], parts[1], parts[2]);
      case Op::conjunction: return fmt::format("({} && {})", parts[0], parts[1]);
      case Op::disjunction: return fmt::format("({} || {})", parts[0], parts[1]);
      case Op::let: return fmt::format("[&] {{ const {} = {}; return {}; }}()", declaration(index), parts[0], parts[1]);
      case Op::map:
      case Op::filter:
        return fmt::format("{}(m, {}, [&]({}) {{ return {}; }})", expression.op == Op::map ? "map" : "filter", parts[0],
                           declaration(index), parts[1]);
      case Op::present: return fmt::format("present({})", parts[0]);
      case Op::unwrap: return call("unwrap");
      case Op::wrap: return fmt::format("{}({})", type, parts[0]);
      case Op::build: break;
    }
    std::vector<std::string> arguments;
    for (const plan::Argument& argument : expression.arguments) {
      const std::string label = argument.name.empty() ? "" : ", " + cpp_string(argument.name);
      arguments.push_back(
          fmt::format("{{Role::{}, pack(m, {}){}}}", name(argument.role), parts[arguments.size() + 1], label));
    }
    return fmt::format("build(m, {}, {{{}}})", parts[0], fmt::join(arguments, ", "));
  }

  void mark(Span span) {
    const Location place = sources_.locate(span);
    // Consecutive steps often come from one line, and each needs its own mark to stay there.
    text_ +=
        fmt::format("#line {}{}\n", place.line, place.file == marked_file_ ? "" : " " + cpp_string(place.file->path));
    marked_file_ = place.file;
  }

  void line(std::string_view code) { text_ += fmt::format("{:{}}{}\n", "", 2 * depth_, code); }

  void open(std::string_view code) {
    line(code);
    ++depth_;
  }

  void close(std::string_view code) {
    --depth_;
    line(code);
  }

  /// Prints the body of a function that returns whether the steps, and then `last`, succeed.
  void body(std::span<const Step> steps, const std::string& last) {
    int loops = 0;
    bool ended = false;
    for (std::size_t at = 0; at < steps.size() && !ended; ++at) {
      const Step& step = steps[at];
      const std::string_view fail = loops > 0 ? "continue;" : "return false;";
      if (step.action == Action::either) {
        either(step, steps.subspan(at + 1), last);
        ended = true;
      } else {
        loops += step.action == Action::loop ? 1 : 0;
        ended = step.action == Action::rewrite;
        simple(step, fail);
      }
    }
    if (!ended) line(loops > 0 ? fmt::format("if ({}) return true;", last) : fmt::format("return {};", last));
    for (int open_loops = loops; open_loops > 0; --open_loops) close("}");
    if (ended || loops > 0) line("return false;");
  }

  void declare_assigned(const plan::Steps& steps) {
    std::set<std::uint32_t> assigned;
    plan::walk(steps, [&](const Step& step) {
      if (step.action == Action::assign && assigned.insert(step.slot).second) line(declaration(step.slot) + "{};");
    });
  }

  std::string take() { return std::move(text_); }

 private:
  void simple(const Step& step, std::string_view fail) {
    const std::string value = print(step.value);
    const std::string check =
        step.value.op == Op::slot || step.value.op == Op::literal ? "" : fmt::format(" if (m.failed()) {}", fail);
    mark(step.span);
    switch (step.action) {
      case Action::let: return line(fmt::format("const {} = {};{}", declaration(step.slot), value, check));
      case Action::note: return line(fmt::format("const {} = {};", declaration(step.slot), value));
      case Action::assign: return line(fmt::format("{} = {};{}", variable(step.slot), value, check));
      case Action::check: return line(fmt::format("if (!m.holds({})) {}", value, fail));
      case Action::rewrite: return line(fmt::format("if (m.commit({})) return true;", value));
      default: break;
    }
    open(fmt::format("for (const {} : m.defined({})) {{", declaration(step.slot), value));
    if (step.action == Action::loop) return;
    open("[&] {");
    body(step.branches.front(), "true");
    close("}();");
    close("}");
  }

  /// The steps after an alternative are printed once, as a function that every branch ends with.
  void either(const Step& step, std::span<const Step> after, const std::string& last) {
    line("if (!m.spend(Match::kStepsForAChoice)) return false;");
    std::string next = last;
    if (!after.empty()) {
      const std::string name = fmt::format("then{}", ++continuations_);
      open(fmt::format("const auto {} = [&] {{", name));
      body(after, last);
      close("};");
      next = name + "()";
    }
    for (const plan::Steps& branch : step.branches) {
      open("if ([&] {");
      body(branch, next);
      close("}()) return true;");
    }
  }

  const Sources& sources_;
  const plan::Program& program_;
  const plan::Slots& slots_;
  std::string text_;
  int depth_ = 0;
  int continuations_ = 0;
  const SourceFile* marked_file_ = nullptr;
};

/// `last` is what the function returns if it gets past all the steps.
std::string emit_matcher(const Compilation& compilation, const plan::Rule& rule, std::string_view name,
                         const std::string& last) {
  Emitter emitter(compilation, rule.slots);
  emitter.mark(rule.span);
  emitter.open(fmt::format("bool {}(Match& m, {}) {{", name, emitter.declaration(0)));
  emitter.declare_assigned(rule.steps);
  emitter.body(rule.steps, last);
  emitter.close("}\n");
  return emitter.take();
}

}  // namespace

std::string cpp_string(std::string_view text) {
  std::string result = "\"";
  for (const char byte : text) {
    if (byte == '"' || byte == '\\' || (byte == '?' && result.ends_with('?'))) {
      result += {'\\', byte};
    } else if (byte == '\n') {
      result += "\\n";
    } else {
      result +=
          byte >= ' ' && byte <= '~' ? std::string(1, byte) : fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
    }
  }
  return result + '"';
}

std::string cpp_type(Type type, std::string_view generic) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"Value", "Nothing", "", "Value", "bool", "Int", "Float", "String", "DType",
                                       "Dim", "OperandId", "OperatorId", "KindId", "TensorId", "Rest", "OperatorId"});
  std::string result(type.base == Base::generic ? generic : kNames.at(static_cast<std::size_t>(type.base)));
  for (int level = 0; level < type.depth; ++level) result = fmt::format("List<{}>", result);
  return type.optional ? fmt::format("Maybe<{}>", result) : result;
}

std::string cpp_builtin(std::string_view name) {
  if (name.starts_with('_')) return fmt::format("pattern::{}", name.substr(1));
  return fmt::format("builtin::{}{}", name == "int" || name == "float" ? "to_" : "", name);
}

// Every name from a rule file gets a prefix and a number, so none can be a keyword, a macro or the same as another.
std::string cpp_name(const plan::Function& function, std::size_t index) {
  return fmt::format("fn{}_{}", index, function.name);
}

std::string cpp_name(const plan::KindReference& kind, std::size_t index) {
  return fmt::format("k{}_{}", index, kind.name);
}

std::string cpp_name(const plan::Rule& rule, std::size_t index) { return fmt::format("rule{}_{}", index, rule.name); }

std::string cpp_query_name(const plan::Rule& query, std::size_t index) {
  return fmt::format("query{}_{}", index, query.name);
}

std::string emit_function(const Compilation& compilation, std::uint32_t index) {
  const plan::Function& function = compilation.program.functions[index];
  Emitter emitter(compilation, function.slots);
  std::string parameters = "Match& m";
  for (std::uint32_t slot = 0; slot < function.parameters.size(); ++slot)
    parameters += ", " + emitter.declaration(slot);
  emitter.mark(function.span);
  emitter.open(fmt::format("{} {}({}) {{", cpp_type(function.result), cpp_name(function, index), parameters));
  emitter.line(
      fmt::format("if (!m.spend({})) return nothing<{}>();", function.slots.size() + 1, cpp_type(function.result)));
  emitter.mark(function.body.span);
  emitter.line(fmt::format("return {};", emitter.print(function.body)));
  emitter.close("}\n");
  return emitter.take();
}

std::string emit_rule(const Compilation& compilation, std::uint32_t index) {
  const plan::Rule& rule = compilation.program.rules[index];
  return emit_matcher(compilation, rule, cpp_name(rule, index),
                      rule.strategy == Strategy::partition ? "true" : "false");
}

std::string emit_query(const Compilation& compilation, std::uint32_t index) {
  const plan::Rule& query = compilation.program.queries[index];
  return emit_matcher(compilation, query, cpp_query_name(query, index), "true");
}

}  // namespace regraft::grammar
