// A small mlir-opt with one more pass, `--regraft`, which rewrites each block by rules.
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlow.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/RegionKindInterface.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>
#include <mlir/Transforms/Passes.h>

#include "mirror.hpp"
#include "regraft-opt.rules.hpp"
#include <regraft/engine/rewrite.hpp>
#include <regraft/support/error.hpp>

namespace example {
namespace {

class RegraftPass : public mlir::PassWrapper<RegraftPass, mlir::OperationPass<mlir::func::FuncOp>> {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RegraftPass)

  RegraftPass() = default;
  /// MLIR copies a pass for each thread. The copies share the rules.
  RegraftPass(const RegraftPass& other) : PassWrapper(other), book_(other.book_), pipeline_(other.pipeline_) {}

  [[nodiscard]] llvm::StringRef getArgument() const override { return "regraft"; }
  [[nodiscard]] llvm::StringRef getDescription() const override { return "Rewrite arith and math by regraft's rules"; }
  void getDependentDialects(mlir::DialectRegistry& registry) const override {
    registry.insert<mlir::arith::ArithDialect, mlir::math::MathDialect>();
  }

  mlir::LogicalResult initialize(mlir::MLIRContext* context) override try {
    book_ = std::make_shared<regraft::engine::Rulebook>();
    book_->add(arith_rules());
    pipeline_ = rules_.empty() ? book_->pipeline("default") : book_->load_file(rules_.getValue());
    return mlir::success();
  } catch (const regraft::Error& error) {
    return mlir::emitError(mlir::UnknownLoc::get(context), error.what());
  }

  void runOnOperation() override try { rewrite_regions(*getOperation()); } catch (const regraft::Error& error) {
    getOperation().emitError(error.what());
    signalPassFailure();
  }

 private:
  /// Inner blocks come first, so that what they stop reading is dead by the time that its own block is rewritten.
  void rewrite_regions(mlir::Operation& owner) {
    const auto descend = [&](mlir::Operation& operation) { rewrite_regions(operation); };
    for (mlir::Region& region : owner.getRegions()) {
      for (mlir::Block& block : region) {
        // There, operations are not in the order in which they run.
        if (mlir::mayBeGraphRegion(region)) {
          llvm::for_each(block, descend);
          continue;
        }
        Mirror mirror(block, book_->dialects(), descend);
        rewrite(mirror.graph(), pipeline_);
        mirror.write_back();
      }
    }
  }

  Option<std::string> rules_{*this, "rules", llvm::cl::desc("A .rules file to run in place of the compiled ones")};
  std::shared_ptr<regraft::engine::Rulebook> book_;
  regraft::engine::Pipeline pipeline_;
};

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  mlir::DialectRegistry registry;
  registry.insert<mlir::arith::ArithDialect, mlir::cf::ControlFlowDialect, mlir::func::FuncDialect,
                  mlir::math::MathDialect, mlir::scf::SCFDialect>();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  mlir::PassRegistration<example::RegraftPass>();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "MLIR's optimiser, with regraft\n", registry));
}
