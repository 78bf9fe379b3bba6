#include "engine/duplicates.hpp"

#include <array>
#include <bit>
#include <utility>

namespace regraft::engine {

using ir::index;
using ir::OperandId;
using ir::OperatorId;

void DuplicateTable::reset() {
  const std::size_t expected = graph_.operator_count() + graph_.operator_count(ir::KindId::constant);
  buckets_.assign(std::bit_ceil((expected / 2) + 1), Bucket{});
  entries_.reserve(2 * buckets_.size());
  entries_.resize(1);
}

void DuplicateTable::insert(OperatorId id) {
  if (entries_.size() > 2 * buckets_.size()) {
    buckets_.assign(4 * buckets_.size(), Bucket{});
    for (std::uint32_t entry = 1; entry < entries_.size(); ++entry) link(entry);
  }
  entries_.push_back({hash(id, graph_[id].region), id, 0});
  link(entries_.size() - 1);
}

void DuplicateTable::link(std::uint32_t entry) {
  Bucket& chain = bucket(entries_[entry].hash);
  entries_[entry].next = std::exchange(chain.first, entry);
  chain.filter |= filter_bit(entries_[entry].hash);
}

std::span<const OperatorId> DuplicateTable::find(OperatorId id, ir::Arena& arena) {
  // A rule that turns every duplicate down must not make a thousand equal operators cost a million comparisons.
  std::array<OperatorId, 16> found;
  std::size_t count = 0;
  const auto has_no_other_reader = [&](OperandId input) {
    return input != OperandId::none && graph_[input].use_count == 1;
  };
  if (std::ranges::any_of(graph_.inputs(id), has_no_other_reader) || !graph_.is_pure(id)) return {};
  std::uint32_t before = UINT32_MAX;
  for (ir::RegionId region = graph_[id].region; region != ir::RegionId::none; region = graph_[region].parent) {
    const std::uint32_t key = hash(id, region);
    const std::uint32_t first = (bucket(key).filter & filter_bit(key)) != 0 ? bucket(key).first : 0;
    for (std::uint32_t at = first; at != 0 && count < found.size(); at = entries_[at].next) {
      const OperatorId other = entries_[at].id;
      if (entries_[at].hash != key || other == id || !graph_.is_live(other)) continue;
      if (graph_[other].region == region && graph_[other].rank < before && equal(id, other)) found[count++] = other;
    }
    if (region != ir::RegionId::root) before = graph_[graph_[region].owner].rank;
  }
  std::reverse(found.begin(), found.begin() + static_cast<std::ptrdiff_t>(count));
  return arena.copy(std::span<const OperatorId>(found.data(), count));
}

bool DuplicateTable::commutes(OperatorId id) const {
  return graph_[id].input_count == 2 && graph_.kind_of(id).traits.has(ir::Trait::commutative);
}

std::uint32_t DuplicateTable::hash(OperatorId id, ir::RegionId region) {
  const auto pair = [](std::uint64_t high, std::uint32_t low) { return high << 32U | low; };
  std::uint64_t key = ir::hash_mix(index(region) + graph_[id].output_count * 0x10000ULL,
                                   pair(index(graph_[id].kind), index(canonical(id))));
  const std::span<const OperandId> inputs = graph_.inputs(id);
  if (commutes(id)) {
    key = ir::hash_mix(key, pair(index(std::min(inputs[0], inputs[1])), index(std::max(inputs[0], inputs[1]))));
  } else {
    for (const OperandId input : inputs) key = ir::hash_mix(key, index(input));
  }
  return static_cast<std::uint32_t>(key);
}

bool DuplicateTable::equal(OperatorId left, OperatorId right) {
  if (graph_[left].kind != graph_[right].kind || canonical(left) != canonical(right)) return false;
  const auto is_omitted = [&](OperandId output) { return graph_[output].omitted; };
  if (!std::ranges::equal(graph_.outputs(left), graph_.outputs(right), {}, is_omitted, is_omitted)) return false;
  return std::ranges::equal(graph_.inputs(left), graph_.inputs(right)) ||
         (commutes(left) && std::ranges::equal(graph_.inputs(left), graph_.inputs(right) | std::views::reverse));
}

ir::AttributesId DuplicateTable::canonical(OperatorId id) {
  const ir::Operator& op = graph_[id];
  if (op.attributes == ir::AttributesId::empty || op.kind == ir::KindId::constant) return op.attributes;
  if (canonical_.size() <= index(op.attributes)) canonical_.resize(graph_.attribute_table().size());
  Canonical& cached = canonical_[index(op.attributes)];
  if (cached.kind != op.kind) {
    const ir::Schema* schema = graph_[op.kind].schema;
    std::vector<ir::Attribute> kept;
    for (const ir::Attribute& given : graph_.attributes(id)) {
      const ir::AttributeSchema* declared = schema != nullptr ? schema->attribute(given.name) : nullptr;
      if (declared == nullptr || !declared->default_value || !ir::identical(given.value, *declared->default_value))
        kept.push_back(given);
    }
    cached = {op.kind, graph_.attribute_table().intern(kept)};
  }
  return cached.attributes;
}

}  // namespace regraft::engine
