// Random graphs of the dialect in toy.rules, with dead code, effects and subgraphs.
#pragma once

#include <random>

#include "tests/engine/toy_graph.hpp"

namespace regraft::tests {

class RandomGraph : public ToyGraph {
 public:
  RandomGraph(const engine::Rulebook& book, unsigned seed) : ToyGraph(book), random_(seed) {
    values_ = {input("a"), input("b", graph.shapes().symbol("n")), input("c")};
    grow(120, 2);
    std::vector<ir::OperandId> outputs;
    std::ranges::copy_if(values_, std::back_inserter(outputs),
                         [&](ir::OperandId value) { return graph[value].use_count == 0 && random_() % 8 != 0; });
    finish(outputs);
  }

 private:
  ir::OperandId any() { return values_[values_.size() - 1 - (random_() % std::min<std::size_t>(values_.size(), 6))]; }

  void grow(int count, int nesting) {
    for (int at = 0; at < count; ++at) values_.push_back(next(nesting));
  }

  ir::OperandId next(int nesting) {
    constexpr auto kUnary =
        std::to_array<std::string_view>({"Neg", "Abs", "Exp", "Neg", "Abs", "Exp", "Noise", "Print"});
    const unsigned choice = random_() % 32;
    if (choice < 12) return add(kUnary[random_() % kUnary.size()], {any()});
    if (choice < 22) return add(choice < 18 ? "Add" : "Sub", {any(), any()});
    if (choice < 27) return add("Scale", {any()}, {{"factor", static_cast<float>(1 + (random_() % 3))}});
    if (choice < 29) return add("Join", {any(), any(), any()});
    if (choice < 31 || nesting == 0)
      return graph.add_constant(graph.tensors().intern(
          ir::Tensor::from_numbers(ir::ElementType::f32, {}, std::array{1.0 + (random_() % 2)})));
    return block([&] {
      const std::size_t outside = values_.size();
      grow(6, nesting - 1);
      const ir::OperandId result = values_.back();
      values_.resize(outside);
      return result;
    });
  }

  std::mt19937 random_;
  std::vector<ir::OperandId> values_;
};

}  // namespace regraft::tests
