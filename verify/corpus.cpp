#include "verify/corpus.hpp"

namespace regraft::verify {
namespace {

using ir::hash_mix;

/// Small whole numbers tell cases apart, and of others only the sign does.
Trait kind_of_number(double number) {
  return std::abs(number) <= 2 && number == std::trunc(number) ? static_cast<Trait>(number + 2) : number > 0 ? 5 : 6;
}

Trait kind_of_list(const Extents& list) {
  Trait kinds = 0;
  for (const std::int64_t entry : list) kinds |= Trait{1} << (std::clamp<std::int64_t>(entry, -1, 2) + 1);
  return hash_mix(kinds, std::min<std::size_t>(list.size(), 2));
}

Trait kind_of_setting(const Setting& setting) {
  const auto* value = std::get_if<ir::AttributeValue>(&setting);
  if (const auto* number = std::get_if<std::int64_t>(value)) return std::clamp<std::int64_t>(*number, -4, 32);
  if (const auto* number = std::get_if<float>(value)) return kind_of_number(*number);
  if (const auto* text = std::get_if<std::string>(value)) return trait_of(*text);
  const auto* list = std::get_if<Extents>(value);
  return list != nullptr ? kind_of_list(*list) : 0;
}

void add_traits_of_input(const Instance& instance, Use input, Trait place, std::vector<Trait>& traits) {
  const auto add = [&](std::string_view aspect, Trait value) {
    traits.push_back(trait_of(aspect, hash_mix(place, value)));
  };
  if (!input) return add("absent", 0);
  const Node& source = instance.nodes[input.node];
  if (!source.is_leaf()) return add(source.schema->name, 0);
  const Extents& shape = source.value.shape();
  add("rank", shape.size());
  add(source.is_input ? "input" : "constant", source.is_input && source.hides_rank ? 1 : 0);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) add(shape[axis] == 1 ? "unit" : "long", axis);
  if (source.is_input && !source.symbols.empty()) add("symbolic", 0);
  if (shape.size() > 1 && shape.back() > 1 && shape.back() == shape[shape.size() - 2]) add("square", 0);
  if (!source.is_input && source.value.type() == ElementType::i64 && source.value.size() <= 8)
    add("list", kind_of_list(source.value.integers()));
}

}  // namespace

Trait trait_of(std::string_view text, std::uint64_t number) {
  return ir::hash_bytes(std::as_bytes(std::span(text)), number);
}

std::vector<Trait> traits_of(const Instance& instance) {
  std::vector<Trait> traits;
  for (const Node& node : instance.nodes) {
    if (node.is_leaf()) {
      if (node.is_input && node.value.size() == 0) traits.push_back(trait_of("empty", node.symbols.empty() ? 0 : 1));
      traits.push_back(trait_of("type", ir::index(node.value.type())));
      continue;
    }
    const Trait op = trait_of(node.schema->name);
    if (const ir::Schema* version = schema_at(*node.dialect, node.schema->name, instance.version))
      traits.push_back(trait_of("version", hash_mix(op, version->since)));
    traits.push_back(trait_of("outputs", hash_mix(op, node.results.size())));
    for (const auto& [name, setting] : node.attributes)
      traits.push_back(trait_of(name, hash_mix(op, kind_of_setting(setting))));
    for (std::size_t position = 0; position < std::max(node.inputs.size(), node.schema->inputs.size()); ++position)
      add_traits_of_input(instance, node.input(position), hash_mix(op, position), traits);
  }
  return traits;
}

void Corpus::add(const Instance& instance, std::span<const Trait> traits, Random& random) {
  constexpr std::size_t kMembers = 6;
  std::shared_ptr<const Instance> copy;
  for (const Trait trait : traits) {
    const auto [place, is_new] = places_.emplace(trait, groups_.size());
    Group& group = is_new ? groups_.emplace_back() : groups_[place->second];
    // The first stays, since chains of changes drift toward the degenerate.
    const std::size_t seat = group.offered < kMembers ? group.offered : 1 + random.below(group.offered);
    ++group.offered;
    if (seat >= kMembers) continue;
    if (!copy) copy = std::make_shared<const Instance>(instance);
    group.members.resize(std::max(group.members.size(), seat + 1));
    group.members[seat] = copy;
  }
}

const Instance& Corpus::pick(Random& random) const { return *random.pick(random.pick(groups_).members); }

}  // namespace regraft::verify
