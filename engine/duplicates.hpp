// Finds the operators that compute the same as a given one, by hash: the table of common subexpression elimination.
#pragma once

#include <regraft/ir/graph.hpp>

namespace regraft::engine {

/// Entries are never updated. One whose operator has changed or died no longer compares equal, and is passed over.
class DuplicateTable {
 public:
  explicit DuplicateTable(ir::Graph& graph) : graph_(graph) {}

  /// Empties the table, and sizes it for the graph.
  void reset();
  void insert(ir::OperatorId id);
  /// Loads the memory that `find` will need.
  void prefetch(ir::OperatorId id) { __builtin_prefetch(&bucket(hash(id, graph_[id].region))); }
  /// The equals of a pure operator in its own region and those around it.
  std::span<const ir::OperatorId> find(ir::OperatorId id, ir::Arena& arena);

 private:
  struct Entry {
    std::uint32_t hash;
    ir::OperatorId id;
    std::uint32_t next;  ///< Entry 0 is unused, and ends a chain.
  };

  struct Bucket {
    std::uint32_t first = 0;
    std::uint32_t filter = 0;  ///< A bit for each hash in the chain, which saves most misses a walk through memory.
  };

  struct Canonical {
    ir::KindId kind = ir::KindId::none;
    ir::AttributesId attributes = ir::AttributesId::empty;
  };

  static std::uint32_t filter_bit(std::uint32_t hash) { return 1U << (hash >> 27U); }
  Bucket& bucket(std::uint32_t hash) { return buckets_[hash & (buckets_.size() - 1)]; }
  void link(std::uint32_t entry);
  std::uint32_t hash(ir::OperatorId id, ir::RegionId region);
  bool equal(ir::OperatorId left, ir::OperatorId right);
  [[nodiscard]] bool commutes(ir::OperatorId id) const;
  /// The attributes without those that only spell out a default.
  ir::AttributesId canonical(ir::OperatorId id);

  ir::Graph& graph_;
  ir::LargeVector<Bucket> buckets_;
  ir::LargeVector<Entry> entries_;
  std::vector<Canonical> canonical_;
};

}  // namespace regraft::engine
