// Runs ONNX files in ONNX Runtime, whose library is loaded on first use.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include <regraft/ir/evaluation.hpp>

namespace regraft::onnx {

class RuntimeApi;

class OnnxRuntime {
 public:
  /// Throws if that is not its library.
  explicit OnnxRuntime(const std::string& library);
  /// The one that $REGRAFT_ONNXRUNTIME names, unless that is `none`. Or else the one in the Python package at
  /// `package`, or in that of the `python3` on the path, or that the loader finds.
  static std::optional<OnnxRuntime> find(const std::filesystem::path& package = {});

  [[nodiscard]] const std::string& version() const;

  /// A loaded model, on the CPU.
  class Session {
   public:
    /// Throws with the runtime's reason, as `run` does. With `optimises`, it applies its own rewrites.
    Session(const OnnxRuntime& runtime, const std::filesystem::path& model, bool optimises);
    [[nodiscard]] std::vector<ir::Tensor> run(const eval::Inputs& inputs, std::span<const std::string> outputs) const;

   private:
    std::shared_ptr<const RuntimeApi> api_;
    std::shared_ptr<void> handle_;
  };

 private:
  std::shared_ptr<const RuntimeApi> api_;
};

}  // namespace regraft::onnx
