// Attribute values, and the table that gives equal sets of them one id.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <regraft/ir/ids.hpp>
#include <regraft/ir/storage.hpp>

namespace regraft::ir {

/// A value that only its file format understands, carried through as it came.
struct OpaqueAttribute {
  std::string bytes;
};

/// Booleans and element types are held as integers.
using AttributeValue =
    std::variant<std::int64_t, float, std::string, TensorId, RegionId, std::vector<std::int64_t>, std::vector<float>,
                 std::vector<std::string>, std::vector<RegionId>, OpaqueAttribute>;

/// Bit for bit: an `alpha` of 0 and one of -0 give different results.
bool identical(const AttributeValue& left, const AttributeValue& right);

struct Attribute {
  std::string name;
  AttributeValue value;
};

/// Sorted by name.
using Attributes = std::span<const Attribute>;

inline const AttributeValue* find(Attributes attributes, std::string_view name) {
  for (const Attribute& attribute : attributes) {
    if (attribute.name == name) return &attribute.value;
  }
  return nullptr;
}

class AttributeTable {
 public:
  AttributeTable();

  /// Reorders `attributes`. Throws if a name occurs twice.
  AttributesId intern(std::span<Attribute> attributes);
  AttributesId intern(std::vector<Attribute>&& attributes) { return intern(std::span(attributes)); }

  /// The span lives as long as this table.
  Attributes operator[](AttributesId id) const { return sets_[index(id)].attributes; }
  /// The subgraphs that the set holds.
  [[nodiscard]] std::span<const RegionId> regions(AttributesId id) const { return sets_[index(id)].regions; }
  [[nodiscard]] std::size_t size() const { return sets_.size(); }

 private:
  struct Set {
    std::vector<Attribute> attributes;
    std::vector<RegionId> regions;
  };

  std::vector<Set> sets_;
  InternTable table_;
};

}  // namespace regraft::ir
