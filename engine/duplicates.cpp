#include "engine/duplicates.hpp"

#include <bit>
#include <utility>

namespace regraft::engine {

using ir::index;
using ir::OperandId;
using ir::OperatorId;

namespace {

/// A rule that turns every duplicate down must not make a thousand equal operators cost a million comparisons.
constexpr std::size_t kMostFound = 16;

bool has(const std::vector<bool>& flags, std::uint32_t at) { return at < flags.size() && flags[at]; }

void set(std::vector<bool>& flags, std::uint32_t at) {
  if (at >= flags.size()) flags.resize(2 * (std::size_t{at} + 1));
  flags[at] = true;
}

}  // namespace

void DuplicateTable::reset() {
  is_inserted_.assign(graph_.operator_limit(), false);
  is_hashed_.clear();
  buckets_.assign(std::bit_ceil(graph_.operator_count(ir::KindId::constant) + 1), Bucket{});
  entries_.resize(1);
}

OperandId DuplicateTable::least_read_input(OperatorId id) const {
  OperandId least = OperandId::none;
  for (const OperandId input : graph_.inputs(id)) {
    if (input != OperandId::none && (least == OperandId::none || graph_[input].use_count < graph_[least].use_count))
      least = input;
  }
  return least;
}

void DuplicateTable::insert(OperatorId id) {
  set(is_inserted_, index(id));
  const auto is_absent = [](OperandId input) { return input == OperandId::none; };
  const auto is_hashed = [&](OperandId input) { return has(is_hashed_, index(input)); };
  if (std::ranges::any_of(graph_.inputs(id), is_hashed) || std::ranges::all_of(graph_.inputs(id), is_absent))
    add_entry(id);
}

std::span<const OperatorId> DuplicateTable::find(OperatorId id, ir::Arena& arena) {
  const OperandId input = least_read_input(id);
  if (input != OperandId::none && graph_[input].use_count == 1) return {};
  found_.clear();
  if (input != OperandId::none && graph_[input].use_count <= kMostFound) {
    graph_.for_each_reader(input, [&](OperatorId reader) { consider(id, reader); });
  } else {
    search_table(id, input);
  }
  if (found_.empty() || !graph_.is_pure(id)) return {};
  std::ranges::sort(found_, {}, [&](OperatorId other) { return std::pair(graph_[other].rank, other); });
  return arena.copy(std::span<const OperatorId>(found_.begin(), std::ranges::unique(found_).begin()));
}

/// One in a region further out must come before the operator that holds this one.
void DuplicateTable::consider(OperatorId id, OperatorId other) {
  if (other == id || !has(is_inserted_, index(other)) || !equal(id, other)) return;
  OperatorId holder = id;
  while (graph_[holder].region != graph_[other].region) {
    if (graph_[holder].region == ir::RegionId::root) return;
    holder = graph_[graph_[holder].region].owner;
  }
  if (holder == id || graph_[other].rank < graph_[holder].rank) found_.push_back(other);
}

void DuplicateTable::search_table(OperatorId id, OperandId input) {
  if (input != OperandId::none && !has(is_hashed_, index(input))) {
    set(is_hashed_, index(input));
    reserve(entries_.size() + graph_[input].use_count);
    graph_.for_each_reader(input, [&](OperatorId reader) {
      if (has(is_inserted_, index(reader))) add_entry(reader);
    });
  }
  for (ir::RegionId region = graph_[id].region; region != ir::RegionId::none; region = graph_[region].parent) {
    const std::uint32_t key = hash(id, region);
    const std::uint32_t first = (bucket(key).filter & filter_bit(key)) != 0 ? bucket(key).first : 0;
    for (std::uint32_t at = first; at != 0 && found_.size() < kMostFound; at = entries_[at].next) {
      if (entries_[at].hash == key && graph_.is_live(entries_[at].id)) consider(id, entries_[at].id);
    }
  }
}

void DuplicateTable::reserve(std::size_t entries) {
  if (entries <= 2 * buckets_.size()) return;
  buckets_.assign(std::max(4 * buckets_.size(), std::bit_ceil(entries / 2)), Bucket{});
  entries_.reserve(2 * buckets_.size());
  for (std::uint32_t entry = 1; entry < entries_.size(); ++entry) link(entry);
}

void DuplicateTable::add_entry(OperatorId id) {
  reserve(entries_.size() + 1);
  entries_.push_back({hash(id, graph_[id].region), id, 0});
  link(entries_.size() - 1);
}

void DuplicateTable::link(std::uint32_t entry) {
  Bucket& chain = bucket(entries_[entry].hash);
  entries_[entry].next = std::exchange(chain.first, entry);
  chain.filter |= filter_bit(entries_[entry].hash);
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
