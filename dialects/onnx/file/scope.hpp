// The value names of one graph or function body, while it is being read.
#pragma once

#include <map>
#include <string_view>

#include <regraft/ir/graph.hpp>

namespace regraft::onnx {

/// Nodes may come in any order: a name that is read before it is defined has a stand-in until the scope is closed.
class Scope {
 public:
  Scope(ir::Graph& graph, Scope* outer) : graph_(graph), outer_(outer) {}

  void reserve(std::size_t names);
  /// Says that the name will soon be defined or used.
  void expect(std::string_view name) const { table_.prefetch(hash(name)); }
  /// Throws if this scope has the name already. The text must outlive the scope.
  void define(std::string_view name, ir::OperandId value);
  /// The value that this scope itself gives the name, which is `none` for a function's omitted input.
  [[nodiscard]] const ir::OperandId* find(std::string_view name) const { return find(name, hash(name)); }
  /// Whether a scope around this one has defined the name so far.
  [[nodiscard]] bool is_inherited(std::string_view name) const;
  /// The value to read for a name, or `none` for the empty one.
  ir::OperandId use(std::string_view name);
  /// Replaces the stand-ins. Throws if a name is defined neither here nor, possibly, further out.
  void close();

 private:
  struct Entry {
    const char* text;
    std::uint32_t length;
    ir::OperandId value;
  };

  static std::uint64_t hash(std::string_view name) { return ir::hash_bytes(std::as_bytes(std::span(name))); }
  [[nodiscard]] const ir::OperandId* find(std::string_view name, std::uint64_t hashed) const;

  ir::Graph& graph_;
  Scope* outer_;
  ir::LargeVector<Entry> entries_;
  ir::InternTable table_;
  std::map<std::string_view, ir::OperandId> stand_ins_;
};

}  // namespace regraft::onnx
