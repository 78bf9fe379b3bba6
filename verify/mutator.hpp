// What every mutation works with: an instance, the part of it to change, and the source of proposals.
#pragma once

#include <functional>

#include "verify/proposals.hpp"

namespace regraft::verify {

using Nodes = std::vector<std::size_t>;

/// The nodes of an instance by their role, in order.
struct Part {
  /// All of them, or else one operator and what lies up to `depth` steps before it.
  explicit Part(const Instance& instance, std::optional<std::size_t> focus = {}, int depth = INT32_MAX);

  Nodes operators;
  Nodes leaves;
  Nodes structures;  ///< The leaves that hold axes, sizes or positions.
  Nodes data;        ///< The other leaves.
};

struct Mutator : Part {
  Instance& instance;
  Proposer& proposer;
  Random& random;

  [[nodiscard]] Node& any(const Nodes& nodes) const { return instance.nodes[random.pick(nodes)]; }
  [[nodiscard]] Nodes one_or_all(const Nodes& nodes) const {
    return !nodes.empty() && random.one_in(3) ? Nodes{random.pick(nodes)} : nodes;
  }
  void for_each_attribute(const std::function<void(const ir::AttributeSchema&, ir::AttributeValue&)>& visit) const;
};

struct Mutation {
  bool (*apply)(const Mutator&);  ///< Returns whether there was anything to change.
  int weight;
  int weight_to_simplify;
};

/// Of element types and shapes, and of how much of them the graph declares.
std::span<const Mutation> layout_mutations();
/// Of constants, attributes, operands, operators, outputs and the version.
std::span<const Mutation> operator_mutations();

}  // namespace regraft::verify
