#include "dialects/onnx/operators/operator.hpp"

#include <algorithm>

namespace regraft::onnx::operators {

void Inference::apply(Call& call) const {
  if (types != nullptr) types(call);
  for (std::size_t position = 0; position < ranked_inputs; ++position) {
    if (!call.is_ranked(position)) return;
  }
  if (shapes != nullptr) shapes(call);
}

Table::Table() {
  for (const auto family : {attention_family, containers_family, control_family, conversions_family,
                            convolutions_family, elementwise_family, generators_family, indexing_family,
                            normalizations_family, pools_family, products_family, recurrent_family, reductions_family,
                            reshapes_family, resizing_family, slices_family, softmax_family, views_family}) {
    std::ranges::move(family(), std::back_inserter(rows_));
  }
  std::ranges::sort(rows_, {}, &Operator::name);
}

const Operator* Table::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(rows_, name, {}, &Operator::name);
  return found != rows_.end() && found->name == name ? &*found : nullptr;
}

}  // namespace regraft::onnx::operators
