// Binds a graph's inputs by name, and walks it.
#include <array>
#include <bit>
#include <unordered_set>

#include "ir/evaluation/walker.hpp"
#include <regraft/ir/inference.hpp>

namespace regraft::eval {
namespace {

using ir::ElementType;
using ir::OperandId;
using ir::Tensor;

/// Checks the tensors against the graph's inputs, and that one symbol stands for one size.
class Binder {
 public:
  explicit Binder(ir::Graph& graph) : graph_(&graph) {}

  Tensor bind(OperandId input, const Inputs& given) {
    const std::string_view name = graph_->name(input);
    const auto found = given.find(name);
    const Tensor* tensor = found == given.end() ? graph_->default_of(input) : &found->second;
    if (tensor == nullptr) throw Error("the input `{}` has no value", name);
    if (!fits(*tensor, graph_->type(input))) {
      ir::Shapes& shapes = graph_->shapes();
      throw Error("the input `{}` must be {}, but is {}", name, shapes.to_string(graph_->type(input)),
                  shapes.to_string(ir::type_of(shapes, *tensor)));
    }
    return *tensor;
  }

 private:
  using Symbol = std::array<std::uint64_t, 2>;

  bool fits(const Tensor& tensor, const ir::Type& type) {
    if (type.container == ir::Container::sequence) return false;
    if (type.element != ElementType::unknown && type.element != tensor.type()) return false;
    if (!ir::Shapes::is_ranked(type.shape)) return true;
    return std::ranges::equal(graph_->shapes().dims(type.shape), tensor.shape(), [&](ir::Dim dim, std::int64_t size) {
      return dim.is_static() ? dim == size : sizes_.emplace(std::bit_cast<Symbol>(dim), size).first->second == size;
    });
  }

  ir::Graph* graph_;
  std::map<Symbol, std::int64_t> sizes_;
};

}  // namespace

std::vector<Tensor> run(ir::Graph& graph, const Inputs& inputs, const Observer& observer, const Adjust& adjust) {
  const std::vector<OperandId>& declared = graph[ir::RegionId::root].inputs;
  std::unordered_set<std::string_view> names;
  for (const OperandId input : declared) names.insert(graph.name(input));
  for (const std::string& name : std::views::keys(inputs)) {
    if (!names.contains(name)) throw Error("the graph has no input `{}`", name);
  }
  Binder binder(graph);
  Values bound;
  for (const OperandId input : declared) bound.emplace_back(binder.bind(input, inputs));

  Walker walker(graph, observer, adjust, 0);
  Values values;
  try {
    values = walker.run(ir::RegionId::root, bound);
    // An undefined element is harmless if it is discarded. Following it would need a mask beside every tensor in
    // every operator, so the rare graph that has one runs twice more, with a stand-in on either side of the first.
    const auto depends_on = [&](double stand_in) {
      return Walker(graph, {}, adjust, stand_in).run(ir::RegionId::root, bound) != values;
    };
    if (walker.undefined() && (depends_on(100) || depends_on(-100))) throw Refusal(*walker.undefined());
  } catch (const Error&) {
    const std::optional<Refusal>& undefined = walker.undefined();
    if (!undefined) throw;
    throw Refusal(*undefined);
  }
  std::vector<Tensor> outputs;
  for (const Value& value : values) {
    if (!std::holds_alternative<Tensor>(value)) {
      throw Error("the output `{}` is not a tensor", graph[ir::RegionId::root].output_names[outputs.size()]);
    }
    outputs.push_back(std::get<Tensor>(value));
  }
  return outputs;
}

}  // namespace regraft::eval
