#include "tools/standard.hpp"

#include "ir/eval/evaluation.hpp"
#include "ir/onnx/infer/inference.hpp"
#include "regraft_rules.rules.hpp"

namespace regraft {

engine::Rulebook standard_rulebook() {
  engine::Rulebook book;
  book.add(standard_rules());
  onnx::attach_inference(book.dialect("onnx"));
  eval::attach_evaluation(book.dialect("onnx"));
  return book;
}

}  // namespace regraft
