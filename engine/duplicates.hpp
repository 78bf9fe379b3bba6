// Finds the operators that compute the same as a given one: common subexpression elimination.
#pragma once

#include "ir/editor.hpp"
#include <regraft/ir/graph.hpp>

namespace regraft::engine {

/// Equal operators read the same values, so a duplicate is among the readers of any input. Most values have few, which
/// lie close by in memory, and looking through those is cheaper than any table. Only where every input has many
/// readers, or there is no input, is a hash table used. A value's readers enter it when the first search needs them,
/// and from then on as they come.
///
/// Entries are never updated. One whose operator has changed or died no longer compares equal, and is passed over.
class DuplicateTable {
 public:
  explicit DuplicateTable(ir::Graph& graph) : graph_(graph) {}

  void reset();
  /// From now on the operator can be found.
  void insert(ir::OperatorId id);
  /// Loads the memory that will be needed for the operator and its readers.
  void prefetch(ir::OperatorId id) {
    constexpr std::size_t kCachedBuckets = 8192;
    if (graph_[id].output_count > 0) ir::Editor(graph_).prefetch_readers(graph_.output(id));
    if (buckets_.size() > kCachedBuckets) __builtin_prefetch(&bucket(hash(id, graph_[id].region)));
  }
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

  /// `none` if it has no input.
  [[nodiscard]] ir::OperandId least_read_input(ir::OperatorId id) const;
  void consider(ir::OperatorId id, ir::OperatorId other);
  void search_table(ir::OperatorId id, ir::OperandId input);
  void add_entry(ir::OperatorId id);
  void reserve(std::size_t entries);

  static std::uint32_t filter_bit(std::uint32_t hash) { return 1U << (hash >> 27U); }
  Bucket& bucket(std::uint32_t hash) { return buckets_[hash & (buckets_.size() - 1)]; }
  void link(std::uint32_t entry);
  std::uint32_t hash(ir::OperatorId id, ir::RegionId region);
  bool equal(ir::OperatorId left, ir::OperatorId right);
  [[nodiscard]] bool commutes(ir::OperatorId id) const;
  /// The attributes without those that only spell out a default.
  ir::AttributesId canonical(ir::OperatorId id);

  ir::Graph& graph_;
  std::vector<bool> is_inserted_;  ///< By operator.
  std::vector<bool> is_hashed_;    ///< By value: whether its readers go into the table.
  ir::LargeVector<Bucket> buckets_;
  ir::LargeVector<Entry> entries_;
  std::vector<Canonical> canonical_;
  std::vector<ir::OperatorId> found_;
};

}  // namespace regraft::engine
