// Shapes for an operator's inputs that are likely to suit those that it has already.
#include "dialects/onnx/verify/knowledge.hpp"
#include "verify/proposals.hpp"

namespace regraft::onnx {
namespace {

using ir::Extents;
using verify::ArgumentSite;
using verify::Proposer;
using verify::size_at;

Extents of_product(const ArgumentSite& site, std::size_t position, const Extents& other, Proposer& proposer) {
  if (position == 0) return {proposer.size(), size_at(other, -2)};
  if (position == 1) return {size_at(other, -1), proposer.size()};
  return proposer.broadcastable({size_at(other, 0), size_at(site.shape_of(1), 1)});
}

Extents of_convolution(const ArgumentSite& site, std::size_t position, Extents other) {
  const bool is_transposed = site.op.schema->spelling == "ConvTranspose";
  if (position == 2) return {size_at(site.shape_of(1), is_transposed ? 1 : 0)};
  const std::int64_t channels = size_at(other, 1);
  other.resize(std::max<std::size_t>(other.size(), 2));
  std::ranges::generate(other, [&] { return site.random.between(1, 2); });
  other[is_transposed ? 0 : 1] = channels;
  return other;
}

/// Each of these has a scale and a bias for each channel.
constexpr auto kPerChannel =
    std::to_array<std::string_view>({"BatchNormalization", "GroupNormalization", "InstanceNormalization"});

}  // namespace

std::optional<Extents> likely_operand_shape(const ArgumentSite& site, std::size_t position, const Extents& preferred,
                                            Proposer& proposer) {
  const ir::Schema& schema = *site.op.schema;
  const std::string& name = schema.spelling;
  std::optional<Extents> other = site.shape_besides(position);
  if (!other) {
    if (name == "Gemm") return proposer.shape(2);
    const bool is_image = schema.argument("kernel_shape") != nullptr;
    return is_image && preferred.size() < 3 ? proposer.shape(site.random.between(3, 4)) : preferred;
  }
  if (name == "Concat") return other;
  if (name == "Clip" || name == "Pad" || name == "Dropout" || name == "Range") return Extents{};
  if (name == "OneHot") return Extents{2};
  if (name == "MatMul" || name == "MatMulInteger" || name == "Gemm")
    return of_product(site, position, *other, proposer);
  if (name == "Conv" || name == "ConvTranspose") return of_convolution(site, position, *other);
  if (position > 0 && std::ranges::count(kPerChannel, name) > 0) return Extents{size_at(*other, 1)};
  if (schema.traits.has(ir::Trait::elementwise)) return std::nullopt;
  if (position > 1 && site.random.one_in(2)) return site.shape_of(1);
  if (schema.attribute("block_size") != nullptr && !other->empty() && site.random.one_in(3)) {
    std::int64_t& blocked = site.random.pick(*other);
    blocked = (blocked + 1) / 2;
    return other;
  }
  return site.random.pick({Extents{}, Extents{size_at(*other, 0)}, Extents{size_at(*other, 1)},
                           Extents{size_at(*other, -1)}, proposer.broadcastable(*other)});
}

}  // namespace regraft::onnx
