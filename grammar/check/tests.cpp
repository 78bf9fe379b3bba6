// The `test` lines beside the rules.
#include "grammar/check/declarations.hpp"
#include "grammar/check/expressions.hpp"

namespace regraft::grammar::check {
namespace {

plan::Test::Input check_input(const Node& node, Diagnostics& diagnostics) {
  plan::Test::Input input{node.text};
  if (node.form != Form::labelled) {
    diagnostics.error(node.span, "expected an input, such as `x: f32[2, n]`");
    return input;
  }
  const Node& type = node[0];
  const Node& element = type.form == Form::index ? type[0] : type;
  input.element = ir::element_type_named(element.text).value_or(ir::ElementType::unknown);
  if (input.element == ir::ElementType::unknown && !element.is(Form::name, "_"))
    diagnostics.error(element.span, "expected an element type");
  if (type.form != Form::index) return input;
  input.shape.emplace();
  for (const Node& size : type.arguments()) {
    if (size.form == Form::name) {
      input.shape->emplace_back(size.text);
    } else if (size.form == Form::integer) {
      input.shape->emplace_back(small_integer(size, diagnostics));
    } else {
      diagnostics.error(size.span, "expected a size or a name for one");
    }
  }
  return input;
}

plan::Function check_graph(const Module& module, const syntax::Test& test, const syntax::Nodes& statements,
                           Context& context) {
  plan::Function graph{{"", std::vector(test.inputs.size(), kValue), kValue.list()}, test.span};
  ExpressionChecker e(context, module, graph.slots, Building::allowed);
  for (const Node& input : test.inputs) {
    const Expression slot = e.new_slot(input.text, kValue);
    if (input.form == Form::labelled) e.declare({input.text, input.span}, slot);
  }
  const auto as_value = [&](const Node& node) {
    Expression value = e.check(node);
    return value.type == kTensor ? e.call("constant", node.span, {value}) : value;
  };
  graph.body = e.sequence(statements, [&](const Node& last) {
    if (last.form == Form::tuple && std::ranges::count(last.children, Form::spread, &Node::form) == 0) {
      std::vector<Expression> values;
      for (const Node& output : last.children) values.push_back(as_value(output));
      return e.list_of(std::move(values), last.span, kValue);
    }
    Expression value = as_value(last);
    if (value.type == kOperator) return e.call("outputs", last.span, {value});
    return value.type.is_list() ? e.convert(value, kValue.list()) : e.list_of({value}, last.span, kValue);
  });
  return graph;
}

void check_option(const Module& module, const Node& option, plan::Test& test, Context& context) {
  if (option.is(Form::labelled, "opset")) {
    test.opset = small_integer(option[0], context.diagnostics);
    return;
  }
  std::vector<std::string> known{"opset", "target"};
  for (const int rule : test.rules) {
    if (rule == GroupEntry::kNextPhase) continue;
    for (const plan::Parameter& parameter : context.program.rules[rule].parameters) {
      known.push_back(parameter.name);
      if (!option.is(Form::labelled, parameter.name)) continue;
      plan::Function& setting =
          test.settings.emplace_back(plan::Function{{parameter.name, {}, parameter.type}, option.span});
      setting.body =
          ExpressionChecker(context, module, setting.slots, Building::forbidden).check(option[0], parameter.type);
      return;
    }
  }
  if (option.is(Form::labelled, "target") && option[0].form == Form::name) {
    test.target = option[0].text;
    return;
  }
  context.diagnostics.error(option.span, "expected `opset:`, `target:` or a parameter of the rule{}",
                            did_you_mean(option.text, known));
}

}  // namespace

plan::Test check_test(const Module& module, const syntax::Test& test, std::vector<int> rules, Context& context) {
  plan::Test checked{test.span, std::move(rules)};
  for (const Node& input : test.inputs) checked.inputs.push_back(check_input(input, context.diagnostics));
  checked.before = check_graph(module, test, test.before, context);
  if (!test.after.empty()) checked.after = check_graph(module, test, test.after, context);
  for (const Node& option : test.options) check_option(module, option, checked, context);
  return checked;
}

}  // namespace regraft::grammar::check
