// A change to one argument, with the other changes that it may need to be valid.
//
// A grouped convolution shows why. Setting its number of groups to 2 is valid only if the channels of its input and the
// filters of its weights double too. Nothing says which axes those are, so a few are tried.
#include "verify/advisor.hpp"
#include "verify/definition.hpp"
#include "verify/mutate.hpp"
#include "verify/mutator.hpp"
#include "verify/nudge.hpp"

namespace regraft::verify {
namespace {

/// Moves to a version in which the operator takes the argument, unless it does already.
void require_argument(Instance& instance, const OperatorName& op, const std::string& argument, Random& random) {
  const auto takes_it = [&](std::optional<int> version) {
    const ir::Schema* schema = schema_at(*op.dialect, op.name, version);
    return schema != nullptr && (schema->attribute(argument) != nullptr || schema->input_position(argument));
  };
  if (takes_it(instance.version)) return;
  std::vector<int> versions;
  for (int version = advisor_of(*op.dialect).oldest_version(); version <= op.dialect->version; ++version) {
    if (takes_it(version)) versions.push_back(version);
  }
  if (!versions.empty()) instance.version = random.pick(versions);
}

/// For each input, multiplies one axis or none, in all the leaves before it that are like it there.
void scale_operands(Instance& instance, const Nodes& operators, std::int64_t factor, Random& random) {
  std::set<std::size_t> scaled;
  const Instance old = instance;
  for (std::size_t position = 0; position < old.nodes[operators[0]].inputs.size(); ++position) {
    if (random.one_in(4)) continue;
    const std::size_t axis = random.below(old.layout(old.nodes[operators[0]].input(position)).shape.size());
    for (const std::size_t op : operators) {
      const Use input = old.nodes[op].input(position);
      const Extents model = old.layout(input).shape;
      for (const std::size_t leaf : axis < model.size() ? Part(old, input.node).data : Nodes{}) {
        Extents shape = old.nodes[leaf].value.shape();
        if (shape.size() != model.size() || shape[axis] != model[axis] || !scaled.insert(leaf).second) continue;
        shape[axis] *= factor;
        instance.nodes[leaf].value = refit(old.nodes[leaf].value, shape);
      }
    }
  }
}

void scale_until_valid(Instance& instance, const Nodes& operators, std::int64_t factor, const Proposer& proposer) {
  constexpr int kTries = 24;
  const auto is_valid = [&](const Instance& candidate) {
    std::optional<Realisation> built = realise(candidate, proposer.subject.book.dialects());
    return built && built->meets_conditions && std::ranges::all_of(operators, [&](std::size_t op) {
             return !candidate.nodes[op].schema->body || StagedBody(built->graph, built->operators[op]).exists();
           });
  };
  if (is_valid(instance) && proposer.random.one_in(2)) return;
  for (int left = kTries; left > 0; --left) {
    Instance candidate = instance;
    scale_operands(candidate, operators, factor, proposer.random);
    if (!is_valid(candidate)) continue;
    instance = std::move(candidate);
    return;
  }
}

void vary_attribute(Instance& instance, const Nodes& operators, const ir::AttributeSchema& declared,
                    Proposer& proposer) {
  constexpr std::int64_t kLargestFactor = 4;
  const std::optional<Setting> setting = proposer.attribute(instance, instance.nodes[operators[0]], declared);
  if (!setting) return;
  for (const std::size_t op : operators) instance.nodes[op].attributes[declared.name] = *setting;
  const auto* count = std::get_if<std::int64_t>(std::get_if<ir::AttributeValue>(&*setting));
  if (count != nullptr && declared.type == ir::AttributeType::integer && *count > 1 && *count <= kLargestFactor)
    scale_until_valid(instance, operators, *count, proposer);
}

void vary_input(Instance& instance, const Nodes& operators, std::size_t position, Proposer& proposer) {
  const bool is_constant = !proposer.random.one_in(3);
  for (const std::size_t at : operators) {
    Node op = instance.nodes[at];
    const ir::Port& port = op.schema->inputs[position];
    const bool drops = op.input(position) && port.arity == ir::Arity::optional && proposer.random.one_in(2);
    const ConcreteType layout = proposer.operand_layout(instance, op, position, instance.layout(op.input(0)));
    op.set_input(position,
                 drops ? Use{} : instance.add(proposer.operand(instance, op, position, layout, !is_constant)));
    op.attributes.erase(port.name);
    instance.nodes[at] = std::move(op);
  }
}

}  // namespace

void vary_argument(Instance& instance, Proposer& proposer, const OperatorName& op, const std::string& argument) {
  Nodes operators;
  for (std::size_t at = 0; at < instance.nodes.size(); ++at) {
    if (instance.nodes[at].is(op)) operators.push_back(at);
  }
  if (operators.empty()) return;
  proposer.random.shuffle(operators);
  const ir::Schema& schema = *instance.nodes[operators[0]].schema;
  std::erase_if(operators, [&](std::size_t at) { return instance.nodes[at].schema != &schema; });
  if (proposer.random.one_in(3)) operators.resize(1);
  require_argument(instance, op, argument, proposer.random);
  if (const std::optional<std::size_t> position = schema.input_position(argument)) {
    vary_input(instance, operators, *position, proposer);
  } else if (const ir::AttributeSchema* declared = schema.argument(argument)) {
    vary_attribute(instance, operators, *declared, proposer);
  }
  instance.tidy();
}

}  // namespace regraft::verify
