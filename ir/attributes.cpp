#include <regraft/ir/attributes.hpp>

#include <regraft/support/error.hpp>

namespace regraft::ir {
namespace {

using Bytes = std::span<const std::byte>;
using Strings = std::vector<std::string>;

/// Empty for a list of strings, the one value that is not contiguous.
Bytes bytes_of(const AttributeValue& value) {
  return std::visit(
      []<class T>(const T& held) -> Bytes {
        if constexpr (std::is_same_v<T, OpaqueAttribute>) {
          return std::as_bytes(std::span(held.bytes));
        } else if constexpr (std::is_same_v<T, Strings>) {
          return {};
        } else if constexpr (std::is_scalar_v<T>) {
          return std::as_bytes(std::span(&held, 1));
        } else {
          return std::as_bytes(std::span(held));
        }
      },
      value);
}

std::uint64_t hash_of(Attributes attributes) {
  std::uint64_t hash = 0;
  const auto add = [&](const std::string& text) { hash = hash_bytes(std::as_bytes(std::span(text)), hash); };
  for (const auto& [name, value] : attributes) {
    add(name);
    hash = hash_bytes(bytes_of(value), hash);
    if (const auto* strings = std::get_if<Strings>(&value)) std::ranges::for_each(*strings, add);
  }
  return hash;
}

}  // namespace

bool identical(const AttributeValue& left, const AttributeValue& right) {
  if (left.index() != right.index()) return false;
  if (const auto* strings = std::get_if<Strings>(&left)) return *strings == std::get<Strings>(right);
  return std::ranges::equal(bytes_of(left), bytes_of(right));
}

AttributeTable::AttributeTable() : sets_(1) {}

AttributesId AttributeTable::intern(std::span<Attribute> attributes) {
  if (attributes.empty()) return AttributesId::empty;
  if (attributes.size() > 1) std::ranges::sort(attributes, {}, &Attribute::name);
  const std::uint64_t hash = hash_of(attributes);
  const std::uint32_t found = table_.find(hash, [&](std::uint32_t other) {
    return std::ranges::equal(sets_[other].attributes, attributes, [](const Attribute& a, const Attribute& b) {
      return a.name == b.name && identical(a.value, b.value);
    });
  });
  if (found != InternTable::kAbsent) return AttributesId{found};

  if (const auto twice = std::ranges::adjacent_find(attributes, {}, &Attribute::name); twice != attributes.end()) {
    throw Error("the attribute `{}` is given twice", twice->name);
  }
  Set set{{attributes.begin(), attributes.end()}, {}};
  for (const Attribute& attribute : attributes) {
    if (const auto* region = std::get_if<RegionId>(&attribute.value)) set.regions.push_back(*region);
    if (const auto* regions = std::get_if<std::vector<RegionId>>(&attribute.value)) {
      set.regions.insert(set.regions.end(), regions->begin(), regions->end());
    }
  }
  const auto id = static_cast<std::uint32_t>(sets_.size());
  table_.insert(hash, id);
  sets_.push_back(std::move(set));
  return AttributesId{id};
}

}  // namespace regraft::ir
