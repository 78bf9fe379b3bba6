#include "engine/spent_tensors.hpp"

namespace regraft::engine {

void SpentTensors::update(const Change& change) {
  const auto for_each_held = [&](std::span<const OperatorId> ids, const auto& visit) {
    for (const OperatorId id : ids) {
      for (const ir::Attribute& attribute : graph_.attributes(id)) {
        const auto* tensor = std::get_if<TensorId>(&attribute.value);
        if (tensor != nullptr && ir::index(*tensor) >= first_) visit(ir::index(*tensor) - first_);
      }
    }
  };
  const auto known = static_cast<std::uint32_t>(reference_counts_.size());
  reference_counts_.resize(graph_.tensors().limit() - first_);
  for_each_held(change.added, [&](std::uint32_t at) { ++reference_counts_[at]; });
  for_each_held(change.erased, [&](std::uint32_t at) {
    --reference_counts_[at];
    release_if_unheld(at);
  });
  // Those of attempts that failed, and of the steps within one replacement.
  for (std::uint32_t at = known; at < reference_counts_.size(); ++at) release_if_unheld(at);
}

void SpentTensors::release_if_unheld(std::uint32_t at) {
  // Small ones come again and again, and are worth finding in the table.
  constexpr std::int64_t kFewestElements = 1024;
  const TensorId id{first_ + at};
  if (reference_counts_[at] == 0 && graph_.tensors()[id].size() >= kFewestElements) graph_.tensors().release(id);
}

}  // namespace regraft::engine
