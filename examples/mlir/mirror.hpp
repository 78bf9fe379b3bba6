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
  Mirror(mlir::Block& block, std::shared_ptr<const ir::Dialects> dialects);

  ir::Graph& graph() { return graph_; }
  /// Makes the block what the graph has become. Throws, with nothing changed, if MLIR cannot say that.
  void write_back();

 private:
  struct Awaited {
    ir::OperandId id;
    std::uint32_t uses;
  };
  struct Kinds {
    ir::KindId declared;
    ir::KindId unknown;
  };

  void import(mlir::Operation& operation);
  ir::OperatorId add_operator(mlir::Operation& operation);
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
  /// A value leaves at its last use, which keeps the table small enough for the cache.
  llvm::DenseMap<mlir::Value, Awaited> awaited_;
  std::vector<mlir::Value> values_;    ///< By operand.
  std::vector<mlir::Value> escaping_;  ///< Those that other blocks read, which are the graph's outputs.
  llvm::DenseMap<mlir::Type, ir::Type> types_;
  llvm::DenseMap<mlir::OperationName, Kinds> kinds_;
};

}  // namespace example
