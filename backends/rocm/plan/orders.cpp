#include "backends/rocm/plan/orders.hpp"

#include <ranges>
#include <set>

namespace regraft::rocm {
namespace {

using ir::OperandId;

Swap channels_last(const Shape& image) { return {image[1], count_of(std::span(image).subspan(2))}; }

/// Whether a kernel reads the one at positions that follow those of the other.
bool are_alike(const Shape& image, const Shape& other) {
  return image.size() == other.size() && image[0] == other[0] &&
         (image[1] == other[1] || std::ranges::equal(image | std::views::drop(2), other | std::views::drop(2)));
}

class Orderer {
 public:
  explicit Orderer(ir::Graph& graph)
      : graph_(graph), orders_(graph.operand_limit()), is_image_(graph.operand_limit()) {}

  std::vector<Swap> run(const std::vector<Group>& groups) {
    for (const ir::OperatorId id : graph_.sorted()) {
      if (graph_.kind_of(id).name() == "Transpose") join_heads(id);
    }
    for (const Group& group : groups | std::views::reverse) {
      settle(group);
      for (const OperandId product : group.products) serve(group, Operation(graph_, product));
    }
    for (const auto& [weight, wishes] : weights_) {
      if (std::ranges::count(wishes, wishes[0]) == count_readers(graph_, weight)) orders_[index(weight)] = wishes[0];
    }
    return std::move(orders_);
  }

 private:
  void join_heads(ir::OperatorId transpose) {
    OperandId value = graph_.input(transpose, 0);
    const Shape shape = shape_of(graph_, value);
    const Extents permutation = Operation(graph_, graph_.output(transpose)).integers("perm");
    if (permutation != Extents{0, 2, 1, 3}) return;
    while (count_readers(graph_, value) == 1 && find_definition(graph_.kind_of(graph_.producer(value))) != nullptr) {
      const FusionRole role = Operation(graph_, value).role();
      if (role == FusionRole::attention) orders_[index(value)] = {shape[1], shape[2], shape[3]};
      if (role != FusionRole::reshape && role != FusionRole::conversion) return;
      value = graph_.input(graph_.producer(value), 0);
    }
  }

  /// Its readers have all made their wishes.
  void settle(const Group& group) {
    const auto is_output = [&](OperandId value) { return outputs_.contains(value); };
    const bool is_free = group.schedule != Schedule::rows && group.schedule != Schedule::library &&
                         std::ranges::none_of(group.results, is_output);
    const auto wished =
        std::ranges::find_if(group.results, [&](OperandId value) { return orders_[index(value)].moves_anything(); });
    const Swap order = is_free && wished != group.results.end() ? orders_[index(*wished)] : Swap{};
    if (order.moves_anything() && is_image_[index(*wished)]) want_images(group, shape_of(graph_, *wished));
    for (const OperandId result : group.results) orders_[index(result)] = order;
    settled_.insert(group.results.begin(), group.results.end());
  }

  void serve(const Group& group, const Operation& operation) {
    const Product product = operation.definition().product(operation);
    if (product.walks_channels && group.schedule != Schedule::library) want_images(group, operation.shape(0));
    const OperandId weight = graph_.input(operation.id(), 1);
    // A BLAS takes the same order, so that plans for different sizes share their weights.
    if (graph_.constant(weight) != nullptr) weights_[weight].push_back(product.weight_order);
  }

  void want_images(const Group& group, const Shape& like) {
    for (const OperandId input : group.inputs) {
      const Shape shape = shape_of(graph_, input);
      if (settled_.contains(input) || !are_alike(shape, like)) continue;
      orders_[index(input)] = channels_last(shape);
      is_image_[index(input)] = true;
    }
  }

  ir::Graph& graph_;
  std::set<OperandId> outputs_{graph_.outputs(ir::RegionId::root).begin(), graph_.outputs(ir::RegionId::root).end()};
  std::vector<Swap> orders_;
  std::set<OperandId> settled_;  ///< A group that joins a split and stores it also counts it among its inputs.
  std::vector<bool> is_image_;
  std::map<OperandId, std::vector<Swap>> weights_;  ///< What each reader wants.
};

}  // namespace

std::vector<Swap> choose_orders(ir::Graph& graph, const std::vector<Group>& groups) {
  return Orderer(graph).run(groups);
}

}  // namespace regraft::rocm
