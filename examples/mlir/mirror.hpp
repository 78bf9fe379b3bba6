// One MLIR block as a regraft graph, and the way back.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <mlir/IR/Builders.h>

#include <vector>

#include <regraft/ir/graph.hpp>

namespace example {

namespace ir = regraft::ir;

/// Each operation becomes an operator, with the operation as its handle. One that no dialect declares, or that has
/// flags, attributes or types that the graph cannot say, is unknown: it keeps its place, and no rule matches it.
class Mirror {
 public:
  using Visit = llvm::function_ref<void(mlir::Operation&)>;

  /// `before_nested` may change the regions of each operation that has any, which saves a walk to find them.
  Mirror(mlir::Block& block, std::shared_ptr<const ir::Dialects> dialects, Visit before_nested);

  ir::Graph& graph() { return graph_; }
  /// Makes the block what the graph has become. Throws, with nothing changed, if MLIR cannot say that.
  void write_back();

 private:
  struct Kinds {
    ir::KindId declared;
    ir::KindId unknown;
  };

  void import(mlir::Operation& operation);
  ir::OperatorId add_operator(mlir::Operation& operation);
  [[nodiscard]] ir::OperandId find(mlir::Value value) const;
  ir::OperandId operand(mlir::Value value);
  void bind(mlir::Value value, ir::OperandId id);
  ir::Type type(mlir::Type given);
  Kinds kinds(mlir::OperationName name);

  mlir::Operation* create(ir::OperatorId id, mlir::OpBuilder& builder);
  [[nodiscard]] mlir::Operation* operation(ir::OperatorId id) const {
    return static_cast<mlir::Operation*>(graph_.handle(id));
  }

  mlir::Block& block_;
  ir::Graph graph_;
  std::uint32_t imported_ = 0;           ///< Operators from this id on were made by rules.
  ir::LargeVector<mlir::Value> values_;  ///< By operand.
  ir::InternTable ids_;                  ///< The way back.
  std::vector<mlir::Value> escaping_;    ///< Those that other blocks read, which are the graph's outputs.
  llvm::DenseMap<mlir::Type, ir::Type> types_;
  llvm::DenseMap<mlir::OperationName, Kinds> kinds_;
};

}  // namespace example
