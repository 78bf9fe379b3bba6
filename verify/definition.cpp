#include "verify/definition.hpp"

#include "ir/editor.hpp"
#include "verify/advisor.hpp"

namespace regraft::verify {
namespace {

using ir::hash_mix;
using ir::OperandId;
using ir::OperatorId;

std::uint64_t hash_text(std::string_view text, std::uint64_t seed = 0) {
  return ir::hash_bytes(std::as_bytes(std::span(text)), seed);
}

/// Hashes the values of one body, in terms of the inputs of the operator that it defines.
class BodyHasher {
 public:
  BodyHasher(ir::Graph& graph, OperatorId id) : graph_(graph) {
    for (std::size_t position = 0; position < graph[id].input_count; ++position)
      hashes_[graph.input(id, position)] = position;
    hashes_[OperandId::none] = UINT64_MAX;
  }

  std::optional<std::uint64_t> operator()(OperandId value) {
    if (const auto known = hashes_.find(value); known != hashes_.end()) return known->second;
    if (const Tensor* constant = graph_.constant(value))
      return constant->size() == 1 ? std::optional(ir::hash_bytes(constant->bytes())) : std::nullopt;
    const OperatorId id = graph_.producer(value);
    std::optional<std::uint64_t> hash = elementwise_hash(graph_, id);
    for (std::size_t position = 0; hash && position < graph_[id].input_count; ++position) {
      const std::optional<std::uint64_t> input = (*this)(graph_.input(id, position));
      hash = input ? std::optional(hash_mix(*hash, *input)) : std::nullopt;
    }
    return hashes_[value] = hash;
  }

 private:
  ir::Graph& graph_;
  std::map<OperandId, std::optional<std::uint64_t>> hashes_;
};

bool maps_elements(const ir::Graph& graph, OperatorId id) {
  const auto is_fixed = [&](OperandId input) { return input == OperandId::none || graph.constant(input) != nullptr; };
  return graph.kind_of(id).traits.has(ir::Trait::elementwise) ||
         (behaviour_of(graph.kind_of(id)).maps_first_input &&
          std::ranges::all_of(graph.inputs(id).subspan(1), is_fixed));
}

}  // namespace

StagedBody::StagedBody(ir::Graph& graph, OperatorId id)
    : graph_(graph), id_(id), first_staged_(graph.operator_limit()) {
  const ir::Schema* schema = graph.kind_of(id).schema;
  if (schema != nullptr && schema->body) results_ = schema->body(graph, id);
}

StagedBody::~StagedBody() { ir::Editor(graph_).discard_staged(first_staged_); }

OperandId StagedBody::result_for(OperandId output) const {
  const std::size_t position = ir::index(output) - ir::index(graph_.output(id_));
  return position < results_.size() ? results_[position] : OperandId::none;
}

const ir::Schema* find_undefined(ir::Graph& graph, OperatorId id) {
  const ir::Schema* schema = graph.kind_of(id).schema;
  if (schema == nullptr || schema->evaluate || schema->walk) return nullptr;
  if (!schema->body) return schema;
  const std::uint32_t first = graph.operator_limit();
  const StagedBody body(graph, id);
  for (std::uint32_t part = first; body.exists() && part < graph.operator_limit(); ++part) {
    if (const ir::Schema* found = find_undefined(graph, OperatorId{part})) return found;
  }
  return nullptr;
}

std::optional<std::uint64_t> elementwise_hash(ir::Graph& graph, OperatorId id) {
  std::uint64_t hash = hash_text(graph.kind_of(id).name());
  for (const ir::Attribute& attribute : graph.attributes(id))
    hash = hash_text(attribute.name, hash_mix(hash, hash_of(graph, attribute.value)));
  if (maps_elements(graph, id)) return hash;
  const StagedBody body(graph, id);
  if (!body.exists()) return std::nullopt;
  BodyHasher hasher(graph, id);
  for (const OperandId output : graph.outputs(id)) {
    const std::optional<std::uint64_t> result = hasher(body.result_for(output));
    if (!result) return std::nullopt;
    hash = hash_mix(hash, *result);
  }
  return hash;
}

std::uint64_t hash_of(const ir::Graph& graph, const ir::AttributeValue& value) {
  return std::visit(
      [&]<class T>(const T& held) {
        if constexpr (std::is_same_v<T, ir::TensorId>) {
          return ir::hash_bytes(graph.tensors()[held].bytes());
        } else if constexpr (std::is_same_v<T, ir::OpaqueAttribute>) {
          return hash_text(held.bytes);
        } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
          std::uint64_t hash = 0;
          for (const std::string& text : held) hash = hash_text(text, hash);
          return hash;
        } else if constexpr (std::ranges::range<T>) {
          return ir::hash_bytes(std::as_bytes(std::span(held)));
        } else {
          return ir::hash_bytes(std::as_bytes(std::span(&held, 1)));
        }
      },
      value);
}

}  // namespace regraft::verify
