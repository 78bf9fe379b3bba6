// All that C++ knows of one ONNX operator. Each family's file has the functions, and ends in a row for each operator.
#pragma once

#include <vector>

#include "dialects/onnx/operators/step.hpp"
#include "dialects/onnx/operators/upgrade_steps.hpp"
#include "ir/evaluation/walker.hpp"

namespace regraft::onnx::operators {

/// It throws `Error` on an operator that it proves invalid. What it cannot derive it leaves unknown, as it does
/// whatever the specification and ONNX Runtime disagree on. The evaluator runs it too, to check and size its tensors.
struct Inference {
  void (*shapes)(Call&) = nullptr;
  std::size_t ranked_inputs = 1;   ///< `shapes` runs only if this many leading inputs have a known rank.
  void (*types)(Call&) = nullptr;  ///< Runs first, for the element types that no type variable fixes.

  void apply(Call& call) const;
};

/// For a version whose old form is no longer enough. An attribute that only became an input needs none, as the schemas
/// say that.
struct Upgrade {
  int version;  ///< The first with the new form.
  /// Throws, with just the reason, if the operator has no equal.
  void (*apply)(upgrade::Draft&);
};

struct Operator {
  std::string_view name;
  Inference inference;
  /// It runs only after inference has accepted the shapes, and only if some result has elements.
  void (*evaluate)(Step&) = nullptr;
  std::vector<Upgrade> upgrades;
  /// For what tensors alone cannot express: subgraphs, sequences and optionals.
  Values (*walk)(Walker&, const Call&, Values& inputs) = nullptr;
};

std::vector<Operator> attention_family();
std::vector<Operator> containers_family();
std::vector<Operator> control_family();
std::vector<Operator> conversions_family();
std::vector<Operator> convolutions_family();
std::vector<Operator> elementwise_family();
std::vector<Operator> generators_family();
std::vector<Operator> indexing_family();
std::vector<Operator> normalizations_family();
std::vector<Operator> pools_family();
std::vector<Operator> products_family();
std::vector<Operator> recurrent_family();
std::vector<Operator> reductions_family();
std::vector<Operator> reshapes_family();
std::vector<Operator> resizing_family();
std::vector<Operator> slices_family();
std::vector<Operator> softmax_family();
std::vector<Operator> views_family();

/// The rows of every family.
class Table {
 public:
  Table();

  /// Null for an operator of which its schema says all.
  [[nodiscard]] const Operator* find(std::string_view name) const;

 private:
  std::vector<Operator> rows_;
};

}  // namespace regraft::onnx::operators
