// A tensor file, NumPy's or ONNX's: reads it, and requires that it comes back from a `.pb` file unchanged.
#include "support/output_file.hpp"
#include "support/temporary_folder.hpp"
#include "tests/fuzz/target.hpp"
#include "tools/regraft/npy.hpp"
#include <regraft/dialects/onnx/model.hpp>

void regraft::fuzz::consume(std::string_view input) {
  static const TemporaryFolder kFolder;
  write_file(kFolder / "in", input);
  const ir::ElementType expected = input.size() % 2 == 0 ? ir::ElementType::bf16 : ir::ElementType::f8e4m3fn;
  const onnx::NamedTensor read = input.starts_with("\x93N")
                                     ? onnx::NamedTensor{"x", tools::read_npy(kFolder / "in", expected)}
                                     : onnx::read_tensor(kFolder / "in");
  onnx::write_tensor(read, kFolder / "out");
  const onnx::NamedTensor again = must([] { return onnx::read_tensor(kFolder / "out"); });
  require(again.name == read.name && again.tensor == read.tensor, "a tensor is written as it was read");
}
