// Hands out names that are unique among a graph, the graphs around it and those within it.
#pragma once

#include "ir/graph.hpp"

namespace regraft::onnx {

/// Two branches may use the same name, as ONNX allows.
class NameTable {
 public:
  struct Request {
    std::uint32_t index;  ///< Into a list of names.
    ir::RegionId region;
  };

  NameTable(ir::Graph& graph, std::size_t expected);

  /// False if the name is empty or taken.
  bool claim(ir::NameId name, ir::RegionId region);
  /// Claims `wanted`, or else a new name like it.
  ir::NameId claim_like(ir::NameId wanted, ir::RegionId region);
  /// Keeps the requested names where they are free, the earlier first, and then replaces the others.
  void claim_all(std::span<const Request> requests, std::span<ir::NameId> names);

 private:
  struct Entry {
    ir::NameId name;
    ir::RegionId region;
    bool is_within;  ///< The name belongs to a graph inside this one.
  };

  [[nodiscard]] std::uint64_t hash(ir::NameId name) const {
    return ir::hash_bytes(std::as_bytes(std::span(graph_.name(name))));
  }
  [[nodiscard]] const Entry* find(ir::NameId name, std::uint64_t hashed, ir::RegionId region) const;
  void insert(std::uint64_t hashed, Entry entry);

  ir::Graph& graph_;
  ir::LargeVector<Entry> entries_;
  ir::InternTable table_;
  std::uint32_t suffix_ = 0;
};

}  // namespace regraft::onnx
