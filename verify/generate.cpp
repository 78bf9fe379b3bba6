#include "verify/generate.hpp"

#include <fmt/format.h>

#include "verify/definition.hpp"

namespace regraft::verify {
namespace {

using grammar::syntax::Form;
using Pattern = grammar::syntax::Node;

/// The rule itself, or one use of a named pattern.
struct Expansion {
  std::string prefix;  ///< It keeps the names of two scopes apart.
  std::map<std::string, const Pattern*> arguments;
  const Expansion* caller = nullptr;
  std::map<std::string, double> hints;  ///< What some constants had better hold.
  std::span<const Pattern> guards;
};

/// Where a value is wanted.
struct Hole {
  ConcreteType layout;
  const Node* reader = nullptr;
  std::size_t position = 0;
  bool is_constant = false;
  std::size_t outputs = 1;
  bool has_shape = false;  ///< Whether the pattern demands that shape.
};

/// The number that a parameter must be, if its argument is or leads to a literal.
std::optional<double> argument_number(const Expansion& scope, const std::string& parameter) {
  const auto argument = scope.arguments.find(parameter);
  if (argument == scope.arguments.end()) return std::nullopt;
  const std::optional<double> number = literal_number(*argument->second);
  return number ? number : argument_number(*scope.caller, argument->second->text);
}

/// Given `let k = float(c)` and 6 for `k`, the constant `c` is likely to be 6.
void add_hints(Expansion& scope, const grammar::syntax::Nodes& guards) {
  for (const Pattern& guard : guards) {
    const std::optional<double> number = guard.form == Form::let ? argument_number(scope, guard[0].text) : std::nullopt;
    if (!number) continue;
    contains(guard[1], [&](const Pattern& part) {
      if (part.form == Form::call && part.children.size() == 2 && part[0].text == "float")
        scope.hints.emplace(part[1].text, *number);
      return false;
    });
  }
}

class Generator {
 public:
  explicit Generator(Proposer& proposer) : proposer_(proposer), random_(proposer.random), subject_(proposer.subject) {}

  Instance run() {
    made_.instance.version = proposer_.version();
    const Hole hole{{proposer_.type(), proposer_.shape(random_.pick({0, 1, 1, 2, 2, 3, 3, 4, 4, 4}))}};
    // A placement or a partition has a pattern on each line.
    const grammar::syntax::Rule& rule = *subject_.syntax;
    const grammar::syntax::Claim* line = rule.lines.empty() ? nullptr : &random_.pick(rule.lines);
    const std::span<const Pattern> roots = line != nullptr ? std::span(&line->pattern, 1) : std::span(rule.roots);
    const Expansion scope{.guards = line != nullptr ? line->guards : rule.guards};
    // A root that says where a value of the first one comes from is built before it.
    for (const Pattern& root : roots | std::views::drop(1)) {
      if (is_producer(root)) value(root, scope, hole);
    }
    for (const Pattern& root : roots) {
      if (&root == roots.data() || !is_producer(root)) add_root(root, scope, hole);
    }
    if (rule.strategy == grammar::Strategy::placement && random_.one_in(2)) repeat_last();
    made_.instance.tidy();
    proposer_.set_parameters(made_.instance);
    return std::move(made_.instance);
  }

 private:
  /// All that a failed attempt at an operator must take back.
  struct State {
    Instance instance;
    std::map<std::string, std::vector<Use>> values;
    std::map<std::string, std::map<std::string, Setting>> attributes;
    std::map<std::string, std::int64_t> sizes;
    std::map<std::string, OperatorName> kinds;
  };

  /// A placement also claims that `into` undoes `back`, which shows only between two offers in a row.
  void repeat_last() {
    if (made_.instance.outputs.empty()) return;
    const Use last = made_.instance.outputs.back();
    Node again = made_.instance.nodes[last.node];
    if (again.inputs.empty()) return;
    again.inputs.front() = last;
    made_.instance.outputs.back() = made_.instance.add(std::move(again));
  }

  [[nodiscard]] bool is_producer(const Pattern& root) const {
    return root.is(Form::binary, "@") && contains(root[0], [&](const Pattern& bound) {
             return bound.form == Form::name && bound.text != "_" &&
                    contains(subject_.syntax->roots[0],
                             [&](const Pattern& read) { return read.is(Form::name, bound.text); });
           });
  }

  /// Makes the pattern anew, as each of its repeats binds its own values.
  Use repeated(const Pattern& pattern, const Expansion& scope, const Hole& hole) {
    const auto outer = made_.values;
    const Use use = value(pattern, scope, hole);
    made_.values = outer;
    return use;
  }

  void add_readers(const Pattern& root, const Expansion& scope, const Hole& hole) {
    for (const Use element : std::vector(made_.values[scope.prefix + root[3].text])) {
      made_.values[scope.prefix + root[1].text] = {element};
      const Use use = repeated(root[0], scope, hole);
      if (use) made_.instance.outputs.push_back(use);
    }
  }

  void add_root(const Pattern& root, const Expansion& scope, const Hole& hole) {
    if (root.form == Form::each_for) return add_readers(root, scope, hole);
    const bool is_group = root.form == Form::each;
    for (std::int64_t left = is_group ? random_.between(1, 3) : 1; left > 0; --left) {
      Use use = value(is_group ? root[0] : root, scope, hole);
      if (!use || made_.instance.nodes[use.node].is_leaf()) throw Error("a root is not an operator");
      for (; use.output < made_.instance.nodes[use.node].results.size(); ++use.output)
        made_.instance.outputs.push_back(use);
      if (!is_group) return;
      std::erase_if(made_.values, [&](const auto& bound) {
        if (!root[1]) return bound.second != std::vector{Use{0}};
        return !contains(root[1], [&](const Pattern& shared) { return shared.text == bound.first; });
      });
      if (random_.one_in(2)) made_.attributes.clear();
    }
  }

  Use value(const Pattern& pattern, const Expansion& scope, Hole hole) {
    if (const std::optional<double> number = literal_number(pattern)) {
      if (random_.one_in(2)) hole.layout.shape.clear();
      const Tensor like = leaf(hole).value;
      return made_.instance.add(
          {.value = Tensor::from_numbers(like.type(), like.shape(), std::vector(like.size(), *number))});
    }
    if (pattern.form == Form::name) return named(pattern.text, scope, hole);
    if (pattern.form == Form::call) return call(pattern, scope, hole);
    if (pattern.form == Form::optional) return random_.one_in(2) ? value(pattern[0], scope, hole) : Use{};
    if (pattern.is(Form::binary, "|")) return value(random_.pick(pattern.children), scope, hole);
    if (pattern.is(Form::binary, "@")) return bind(pattern, scope, hole);
    if (pattern.is(Form::binary, "is")) constrain(pattern[1], scope, hole);
    hole.is_constant |= !pattern.is(Form::unary, "sole") && !pattern.is(Form::binary, "is");
    if (pattern.is(Form::binary, "is") || pattern.is(Form::unary, "const") || pattern.is(Form::unary, "sole"))
      return value(pattern[0], scope, hole);
    if (pattern.form != Form::list) return made_.instance.add(leaf(hole));
    const Extents list = sizes(pattern.children, scope);
    return made_.instance.add({.value = Tensor::from_integers(ElementType::i64, {std::ssize(list)}, list)});
  }

  Node leaf(const Hole& hole) {
    const bool is_input = !hole.is_constant && !random_.one_in(8);
    if (hole.reader == nullptr) return proposer_.leaf(hole.layout, is_input);
    return proposer_.operand(made_.instance, *hole.reader, hole.position, hole.layout, is_input);
  }

  Use named(const std::string& name, const Expansion& scope, Hole hole) {
    if (name == "none") return {};
    if (name == "_") return made_.instance.add(leaf(hole));
    const auto bound = made_.values.find(scope.prefix + name);
    if (bound != made_.values.end() && !bound->second.empty()) return bound->second[0];
    if (const auto hint = scope.hints.find(name); hint != scope.hints.end()) {
      return made_.instance.add({.value = Tensor::from_numbers(hole.layout.type, {}, std::array{hint->second})});
    }
    const Pattern* source = nullptr;
    for (const Pattern& guard : scope.guards) {
      if (guard.is(Form::binary, "is") && guard[0].is(Form::name, name)) constrain(guard[1], scope, hole);
      if (guard.form == Form::let && guard[0].form == Form::call && guard[1].is(Form::name, name)) source = &guard[0];
    }
    const auto argument = scope.arguments.find(name);
    const Use use = source != nullptr                   ? value(*source, scope, hole)
                    : argument != scope.arguments.end() ? value(*argument->second, *scope.caller, hole)
                                                        : made_.instance.add(leaf(hole));
    made_.values[scope.prefix + name] = {use};
    return use;
  }

  Use bind(const Pattern& pattern, const Expansion& scope, Hole hole) {
    const std::span<const Pattern> names =
        pattern[0].form == Form::tuple ? std::span(pattern[0].children) : std::span(&pattern[0], 1);
    if (names.empty()) throw Error("an operator has no outputs");
    const bool is_spread = names[0].form == Form::spread;
    hole.outputs = is_spread ? random_.between(1, 3) : names.size();
    const Use first = value(pattern[1], scope, hole);
    if (!first || (hole.outputs > 1 && made_.instance.nodes[first.node].results.size() < hole.outputs))
      throw Error("too few outputs");
    for (std::uint32_t output = 0; output < hole.outputs; ++output) {
      std::vector<Use>& bound = made_.values[scope.prefix + (is_spread ? names[0][0] : names[output]).text];
      bound.push_back(hole.outputs == 1 ? first : Use{first.node, output});
    }
    return first;
  }

  Extents sizes(std::span<const Pattern> parts, const Expansion& scope) {
    Extents list;
    for (const Pattern& part : parts) {
      if (part.form == Form::spread || part.form == Form::rest) {
        std::ranges::copy(proposer_.shape(random_.below(3)), std::back_inserter(list));
      } else if (const std::optional<double> number = literal_number(part)) {
        list.push_back(whole(*number));
      } else {
        const bool is_named = part.form == Form::name && part.text != "_";
        list.push_back(is_named ? made_.sizes.emplace(scope.prefix + part.text, proposer_.size()).first->second
                                : proposer_.size());
      }
    }
    return list;
  }

  void constrain(const Pattern& type, const Expansion& scope, Hole& hole) {
    if (type.is(Form::binary, "|")) return constrain(random_.pick(type.children), scope, hole);
    if (type.form == Form::index) constrain(type[0], scope, hole);
    if (type.form == Form::index || type.form == Form::list) {
      hole.layout.shape = sizes(type.form == Form::list ? type.children : type.arguments(), scope);
      hole.has_shape = true;
    }
    if (type.form == Form::name) hole.layout.type = ir::element_type_named(type.text).value_or(hole.layout.type);
  }

  Use call(const Pattern& pattern, const Expansion& scope, const Hole& hole) {
    const Pattern& callee = pattern[0].form == Form::operators ? random_.pick(pattern[0].children) : pattern[0];
    if (const auto* declared = callee.form == Form::name ? subject_.names.pattern(callee.text) : nullptr) {
      constexpr int kMostScopes = 200;
      if (scopes_ > kMostScopes) throw Error("a recursive pattern does not end");
      Expansion inner{fmt::format("{}.", ++scopes_), {}, &scope, {}, declared->guards};
      for (std::size_t at = 0; at < declared->parameters.size(); ++at)
        inner.arguments[declared->parameters[at].text] = &pattern.arguments()[at];
      add_hints(inner, declared->guards);
      return value(declared->body, inner, hole);
    }
    std::optional<OperatorName> name = subject_.names.op(callee);
    if (callee.form == Form::any_operator)
      name = made_.kinds.emplace(scope.prefix + callee.text, proposer_.operator_name()).first->second;
    if (!name) return made_.instance.add(proposer_.leaf(hole.layout, false));
    const ir::Schema* schema = schema_at(*name->dialect, name->name, made_.instance.version);
    if (schema == nullptr) throw Error("this version lacks an operator");
    return operation({.dialect = name->dialect, .schema = schema}, pattern.arguments(), scope, hole);
  }

  /// Inner operators come first, and leaves and attributes are then tried until they fit those.
  Use operation(Node op, std::span<const Pattern> arguments, const Expansion& scope, const Hole& hole) {
    const std::vector<ir::Port>& ports = op.schema->outputs;
    const bool is_open =
        hole.outputs == 1 && hole.reader == nullptr && ir::port_at(ports, 1) != nullptr && random_.one_in(2);
    op.results.resize(
        std::max<std::size_t>(is_open ? 2 : hole.outputs, std::ranges::count(ports, ir::Arity::one, &ir::Port::arity)));
    std::vector<const Pattern*> inputs = spread_inputs(op, arguments, scope);
    add_inputs(op, inputs, scope, hole, [](const Pattern& input) {
      return contains(input, [](const Pattern& part) { return part.form == Form::call; });
    });
    const State start = made_;
    // Less is known of an operator that only its body describes.
    for (int left = op.schema->body ? 12 : 4; left > 0; --left, made_ = start) {
      Node tried = op;
      add_inputs(tried, inputs, scope, hole,
                 [](const Pattern& input) { return !literal_number(input) && input.form != Form::unary; });
      add_inputs(tried, inputs, scope, hole,
                 [](const Pattern& input) { return literal_number(input) || input.form == Form::unary; });
      for (const Pattern& argument : arguments) add_named(tried, argument, scope, hole);
      complete(tried, hole);
      if (hole.has_shape && left % 2 == 0) aim(tried, hole.layout.shape);
      const Use use = made_.instance.add(std::move(tried));
      std::optional<Realisation> built = realise(made_.instance, subject_.book.dialects());
      if (!built || !built->meets_conditions) continue;
      // The last try may be a form that the body does not cover, which the verdict must own up to.
      if (left > 1 && op.schema->body && !StagedBody(built->graph, built->operators.back()).exists()) continue;
      annotate(made_.instance, *built);
      remember_spreads(made_.instance.nodes[use.node], inputs, scope);
      return use;
    }
    throw Error("no valid operator was found");
  }

  /// Tells an operator the shape of its result, if it takes one. A size may be left open, so that the elements of its
  /// input need only divide.
  void aim(Node& op, Extents target) {
    if (!target.empty() && random_.one_in(2)) random_.pick(target) = -1;
    made_.instance.set_result_shape(op, target);
  }

  /// A pattern for each input. A spread stands once for each of its elements.
  std::vector<const Pattern*> spread_inputs(Node& op, std::span<const Pattern> arguments, const Expansion& scope) {
    std::vector<const Pattern*> inputs;
    const std::vector<ir::Port>& ports = op.schema->inputs;
    for (const Pattern& argument : arguments) {
      if (argument.form == Form::labelled || argument.form == Form::rest) continue;
      const auto bound =
          argument.form == Form::spread ? made_.values.find(scope.prefix + argument[0].text) : made_.values.end();
      if (bound != made_.values.end()) {
        for (const Use use : bound->second) op.set_input(inputs.size(), use), inputs.push_back(&argument);
        continue;
      }
      const std::int64_t missing = std::ranges::count(ports, ir::Arity::one, &ir::Port::arity) - std::ssize(inputs);
      const std::int64_t most = ir::port_at(ports, SIZE_MAX) != nullptr ? 3 : std::ssize(ports) - std::ssize(inputs);
      inputs.insert(inputs.end(),
                    argument.form == Form::spread ? random_.between(std::max<std::int64_t>(missing, 0), most) : 1,
                    &argument);
    }
    const bool commutes =
        op.schema->traits.has(ir::Trait::commutative) || op.schema->traits.has(ir::Trait::commutative_in_value);
    if (commutes && op.inputs.empty()) random_.shuffle(inputs);
    return inputs;
  }

  void remember_spreads(const Node& op, std::span<const Pattern* const> inputs, const Expansion& scope) {
    std::map<std::string, std::vector<Use>> lists;
    for (std::size_t position = 0; position < inputs.size(); ++position) {
      const Pattern& input = *inputs[position];
      if (input.form == Form::spread && input[0].form == Form::name && input[0].text != "_")
        lists[scope.prefix + input[0].text].push_back(op.input(position));
    }
    made_.values.merge(lists);
  }

  Hole hole_at(const Node& op, std::size_t position, const Hole& outer) {
    return {proposer_.operand_layout(made_.instance, op, position, outer.layout), &op, position};
  }

  void add_inputs(Node& op, std::span<const Pattern* const> inputs, const Expansion& scope, const Hole& outer,
                  bool (*is_due)(const Pattern&)) {
    for (std::size_t position = 0; position < inputs.size(); ++position) {
      const Pattern& input = *inputs[position];
      if (op.input(position) || !is_due(input)) continue;
      Hole hole = hole_at(op, position, outer);
      hole.is_constant = input.form == Form::spread && input[0].is(Form::unary, "const");
      if (input.form == Form::spread && input[0].form != Form::name && !hole.is_constant) {
        op.set_input(position, repeated(input[0], scope, hole));
        continue;
      }
      op.set_input(position, input.form == Form::spread ? made_.instance.add(leaf(hole)) : value(input, scope, hole));
    }
  }

  void add_named(Node& op, const Pattern& argument, const Expansion& scope, const Hole& outer) {
    if (argument.form == Form::rest) return add_rest(op, argument.text.empty() ? "" : scope.prefix + argument.text);
    if (argument.form != Form::labelled) return;
    if (const ir::AttributeSchema* declared = op.schema->argument(argument.text)) {
      if (std::optional<Setting> chosen = setting(op, *declared, argument[0], scope))
        op.attributes[argument.text] = *std::move(chosen);
    } else if (const std::optional<std::size_t> position = op.schema->input_position(argument.text)) {
      op.set_input(*position, value(argument[0], scope, hole_at(op, *position, outer)));
    }
  }

  void add_rest(Node& op, const std::string& name) {
    if (const auto bound = made_.attributes.find(name); bound != made_.attributes.end())
      return op.attributes.insert(bound->second.begin(), bound->second.end());
    for (const ir::AttributeSchema& declared : op.schema->attributes) {
      if (declared.required || random_.one_in(4)) propose(op, declared);
    }
    if (!name.empty()) made_.attributes[name] = op.attributes;
  }

  void propose(Node& op, const ir::AttributeSchema& declared) {
    if (std::optional<Setting> chosen = proposer_.attribute(made_.instance, op, declared))
      op.attributes.emplace(declared.name, *std::move(chosen));
  }

  std::optional<Setting> setting(const Node& op, const ir::AttributeSchema& declared, const Pattern& pattern,
                                 const Expansion& scope) {
    using ir::AttributeValue;
    if (pattern.is(Form::name, "none") || (pattern.form == Form::optional && random_.one_in(2))) return std::nullopt;
    if (pattern.form == Form::optional || pattern.is(Form::binary, "|"))
      return setting(op, declared, random_.pick(pattern.children), scope);
    if (pattern.form == Form::string) return AttributeValue(pattern.text);
    if (const auto type = ir::element_type_named(pattern.text)) return AttributeValue(static_cast<std::int64_t>(*type));
    if (const std::optional<double> number = literal_number(pattern)) {
      return declared.type == ir::AttributeType::real ? AttributeValue(static_cast<float>(*number))
                                                      : AttributeValue(whole(*number));
    }
    if (pattern.form == Form::list && random_.one_in(2)) return AttributeValue(sizes(pattern.children, scope));
    const bool is_named = pattern.form == Form::name && pattern.text != "_";
    if (is_named && made_.attributes.contains(scope.prefix + pattern.text))
      return made_.attributes[scope.prefix + pattern.text][""];
    const bool keeps_default = (declared.default_value || declared.computed_default) && random_.one_in(3);
    if (keeps_default || (op.schema->attribute(declared.name) == nullptr && !op.schema->input_position(declared.name)))
      return std::nullopt;
    std::optional<Setting> chosen = proposer_.attribute(made_.instance, op, declared);
    if (chosen && is_named) made_.attributes[scope.prefix + pattern.text][""] = *chosen;
    return chosen;
  }

  /// Adds what the schema requires and the pattern leaves open.
  void complete(Node& op, const Hole& outer) {
    for (const ir::AttributeSchema& declared : op.schema->attributes) {
      if (declared.required) propose(op, declared);
      if (declared.type == ir::AttributeType::graph)
        op.branches[declared.name] = {{made_.instance.add(leaf({outer.layout}))}};
    }
    for (std::size_t position = 0; position < op.schema->inputs.size(); ++position) {
      const ir::Port& port = op.schema->inputs[position];
      if (port.arity == ir::Arity::optional || op.input(position) || op.attributes.contains(port.name)) continue;
      op.set_input(position, made_.instance.add(leaf(hole_at(op, position, outer))));
    }
  }

  Proposer& proposer_;
  Random& random_;
  const Subject& subject_;
  State made_;
  int scopes_ = 0;
};

}  // namespace

Instance generate(Proposer proposer) {
  // Sizes that are all equal meet most of what operators and guards demand of them.
  if (proposer.random.one_in(4)) proposer.only_size = proposer.random.pick({1, 2, 2, 2, 3});
  return Generator(proposer).run();
}

}  // namespace regraft::verify
