#include <regraft/rules/standard.hpp>

#include "dialects/onnx/verify/advisor.hpp"
#include "regraft_pnnx_rules.rules.hpp"
#include "regraft_rules.rules.hpp"
#include <regraft/dialects/onnx/operators.hpp>

namespace regraft {

engine::Rulebook standard_rulebook(Format format) {
  engine::Rulebook book;
  book.add(standard_rules());
  onnx::attach_inference(book.dialect("onnx"));
  eval::attach_evaluation(book.dialect("onnx"));
  onnx::attach_advisor(book.dialect("onnx"));
  format == Format::pnnx ? book.add(pnnx_rules()) : book.offer(pnnx_rules());
  return book;
}

}  // namespace regraft
