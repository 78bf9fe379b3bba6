// Hands out names that are unique among a graph, the graphs around it and those within it.
#pragma once

#include <regraft/ir/graph.hpp>

namespace regraft::ir {

/// Two branches may use the same name, as ONNX allows.
class NameTable {
 public:
  struct Request {
    std::uint32_t index;  ///< Into a list of names.
    RegionId region;
  };

  NameTable(Graph& graph, std::size_t expected);

  /// False if the name is empty or taken.
  bool claim(NameId name, RegionId region);
  /// Claims `wanted`, or else a new name like it.
  NameId claim_like(NameId wanted, RegionId region);
  /// Keeps the requested names where they are free, the earlier first, and then replaces the others.
  void claim_all(std::span<const Request> requests, std::span<NameId> names);

 private:
  struct Entry {
    NameId name;
    RegionId region;
    bool is_within;  ///< The name belongs to a graph inside this one.
  };

  [[nodiscard]] std::uint64_t hash(NameId name) const {
    return ir::hash_bytes(std::as_bytes(std::span(graph_.name(name))));
  }
  [[nodiscard]] const Entry* find(NameId name, std::uint64_t hashed, RegionId region) const;
  void insert(std::uint64_t hashed, Entry entry);

  Graph& graph_;
  LargeVector<Entry> entries_;
  InternTable table_;
  std::uint32_t suffix_ = 0;
};

}  // namespace regraft::ir
