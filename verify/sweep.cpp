#include "verify/sweep.hpp"

#include "ir/evaluation/elements.hpp"
#include "verify/definition.hpp"
#include <regraft/engine/builtins/graphs.hpp>

namespace regraft::verify {
namespace {

int bits_of(ElementType type) { return type == ElementType::boolean ? 1 : ir::info(type).bits; }

/// The inputs whose bits, end to end, are the numbers from `begin` up to `end`.
Instance with_patterns(Instance form, std::uint64_t begin, std::uint64_t end) {
  int shift = 0;
  for (Node& node : form.nodes) {
    if (!node.is_input) continue;
    const int bits = bits_of(node.value.type());
    std::vector<std::uint64_t> patterns;
    for (std::uint64_t all = begin; all < end; ++all) patterns.push_back((all >> shift) % (std::uint64_t{1} << bits));
    node.value = from_bits(node.value.type(), {std::ssize(patterns)}, patterns);
    shift += bits;
  }
  return form;
}

}  // namespace

std::optional<std::uint64_t> elementwise_hash(const Instance& instance, Realisation& built) {
  std::uint64_t hash = 0;
  for (std::size_t at = 0; at < instance.nodes.size(); ++at) {
    if (instance.nodes[at].is_leaf()) continue;
    const std::optional<std::uint64_t> own = elementwise_hash(built.graph, built.operators[at]);
    if (!own) return std::nullopt;
    hash = ir::hash_mix(hash, *own);
  }
  return hash;
}

std::optional<Instance> scalar_form(const Instance& instance) {
  const auto is_real = [](const Node& node) { return !node.is_leaf() || ir::info(node.value.type()).precision > 0; };
  if (!std::ranges::all_of(instance.nodes, is_real)) return std::nullopt;
  // A dialect may have nothing but scalars.
  const bool has_axes =
      std::ranges::any_of(instance.nodes, [](const Node& node) { return !node.value.shape().empty(); });
  Instance form = instance;
  // An input stands for any constant.
  for (Node& node : form.nodes) node.is_input |= node.is_leaf() && !engine::builtin::is_uniform(node.value);
  if (std::ranges::none_of(form.nodes, &Node::is_input)) form.nodes.front().is_input = form.nodes.front().is_leaf();
  for (Node& node : form.nodes) {
    if (!node.is_leaf()) continue;
    const ElementType type = node.value.type();
    const std::uint64_t zero = 0;
    const Tensor first = node.is_input        ? from_bits(type, has_axes ? Extents{1} : Extents{}, {&zero, 1})
                         : ir::is_float(type) ? Tensor::from_numbers(type, {}, std::array{node.value.number(0)})
                                              : from_bits(type, {}, eval::Elements<std::uint64_t>(node.value).first(1));
    node = {.value = first, .is_input = node.is_input};
  }
  return form;
}

int input_bits(const Instance& form) {
  int bits = 0;
  for (const Node& node : form.nodes) bits += node.is_input ? bits_of(node.value.type()) : 0;
  return bits;
}

Coverage sweep(const Subject& subject, const Instance& form, const engine::Options& host) {
  // The evaluator refuses a whole tensor for one element, so ranges are halved until each is all right or one input.
  constexpr int kMostRanges = 540;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges{{0, std::uint64_t{1} << input_bits(form)}};
  for (int tried = 0; !ranges.empty(); ++tried) {
    const auto [begin, end] = ranges.back();
    ranges.pop_back();
    Instance batch = with_patterns(form, begin, end);
    std::optional<Trial> trial = Trial::of(subject, batch, host);
    if (!trial || tried == kMostRanges) return {};
    const Comparison::Result result = trial->compare(batch).result;
    if (result == Comparison::Result::differ && end - begin == 1) return {.counterexample = std::move(batch)};
    if (result == Comparison::Result::agree || end - begin == 1) continue;
    ranges.emplace_back((begin + end) / 2, end);
    ranges.emplace_back(begin, (begin + end) / 2);
  }
  return {.is_complete = true};
}

}  // namespace regraft::verify
