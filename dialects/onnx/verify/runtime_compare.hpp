// Whether two ONNX files give the same results in ONNX Runtime.
#pragma once

#include "dialects/onnx/verify/onnxruntime.hpp"
#include "verify/compare.hpp"

namespace regraft::onnx {

class RuntimeComparer {
 public:
  /// `graph` is what the file holds. Throws if the runtime cannot load it.
  RuntimeComparer(const OnnxRuntime& runtime, const std::filesystem::path& original, const ir::Graph& graph);

  /// A model to compare with the original, or the reason that it cannot stand in for it at all.
  struct Candidate {
    std::optional<OnnxRuntime::Session> session;
    std::string fault;
  };

  [[nodiscard]] Candidate load(const std::filesystem::path& rewritten);
  [[nodiscard]] verify::Comparison compare(const Candidate& candidate, const eval::Inputs& inputs);

 private:
  /// The original under the runtime's own rewrites, or null if they fail.
  const OnnxRuntime::Session* optimised();
  [[nodiscard]] bool repeats(const eval::Inputs& inputs, const std::vector<ir::Tensor>& results) const;
  std::vector<double> own_spread(const eval::Inputs& inputs, const std::vector<ir::Tensor>& results);

  OnnxRuntime runtime_;
  std::filesystem::path path_;
  std::vector<std::string> outputs_;
  double tolerance_;
  OnnxRuntime::Session original_;
  std::optional<OnnxRuntime::Session> optimised_;
  bool has_tried_optimising_ = false;
};

}  // namespace regraft::onnx
