#include "verify/mutate.hpp"

#include "verify/mutator.hpp"

namespace regraft::verify {
namespace {

const Mutation& choose(Random& random, int Mutation::* weight) {
  const std::array families{layout_mutations(), operator_mutations()};
  auto all = families | std::views::join;
  int total = 0;
  for (const Mutation& mutation : all) total += mutation.*weight;
  std::int64_t left = random.between(1, total);
  return *std::ranges::find_if(all, [&](const Mutation& mutation) { return (left -= mutation.*weight) <= 0; });
}

void apply_one(Instance& instance, Proposer& proposer, int Mutation::* weight, std::optional<std::size_t> focus) {
  Random& random = proposer.random;
  const Part part(instance, focus, random.pick({1, 1, 2, INT32_MAX}));
  for (int attempt = 0; attempt < 8 && !part.operators.empty(); ++attempt) {
    Instance changed = instance;
    if (!choose(random, weight).apply({part, changed, proposer, random})) continue;
    changed.tidy();
    instance = std::move(changed);
    return;
  }
}

}  // namespace

Part::Part(const Instance& instance, std::optional<std::size_t> focus, int depth) {
  const std::size_t count = instance.nodes.size();
  std::vector<bool> holds_structure(count);
  std::vector<int> reach(count, focus ? -1 : INT32_MAX);
  if (focus) reach[*focus] = depth;
  for (std::size_t at = count; at-- > 0;) {
    const Node& node = instance.nodes[at];
    for (std::size_t position = 0; position < node.inputs.size(); ++position) {
      const Use input = node.inputs[position];
      const ir::Port* port = ir::port_at(node.schema->inputs, position);
      if (input) reach[input.node] = std::max(reach[input.node], reach[at] - 1);
      if (input && port != nullptr && port->meaning != ir::Meaning::data) holds_structure[input.node] = true;
    }
  }
  for (std::size_t at = 0; at < count; ++at) {
    const Node& node = instance.nodes[at];
    if (reach[at] < 0) continue;
    (node.is_leaf() ? leaves : operators).push_back(at);
    if (node.is_leaf()) (holds_structure[at] && ir::is_integer(node.value.type()) ? structures : data).push_back(at);
  }
}

void Mutator::for_each_attribute(
    const std::function<void(const ir::AttributeSchema&, ir::AttributeValue&)>& visit) const {
  for (Node& node : instance.nodes) {
    for (auto& [name, setting] : node.attributes) {
      const ir::AttributeSchema* declared = node.schema->argument(name);
      if (auto* value = std::get_if<ir::AttributeValue>(&setting); value != nullptr && declared != nullptr)
        visit(*declared, *value);
    }
  }
}

void mutate(Instance& instance, Proposer& proposer, std::optional<std::size_t> focus) {
  apply_one(instance, proposer, &Mutation::weight, focus);
}

void simplify(Instance& instance, Proposer& proposer) {
  apply_one(instance, proposer, &Mutation::weight_to_simplify, {});
}

void hide_sizes(Instance& instance, Proposer& proposer) {
  Random& random = proposer.random;
  // Guards need some sizes known and some proved equal, so axes are hidden by a place or a size that they share.
  const bool by_size = random.one_in(2);
  const bool are_distinct = random.one_in(2);
  const std::uint64_t chosen =
      random.one_in(4) ? UINT64_MAX : random.bits() & (random.one_in(2) ? random.bits() : UINT64_MAX);
  const std::size_t spared = random.one_in(2) ? 3 : SIZE_MAX;
  int symbol = 100;
  for (Node& node : instance.nodes) {
    if (!node.is_input || random.one_in(spared)) continue;
    node.hides_rank |= random.one_in(12);
    const Extents& shape = node.value.shape();
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const std::size_t key = by_size ? shape[axis] : shape.size() - axis;
      if ((chosen >> (key % 64)) % 2 == 1) node.symbols[axis] = are_distinct ? ++symbol : 1;
    }
  }
}

}  // namespace regraft::verify
