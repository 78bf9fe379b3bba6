#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers.hpp>

#include "backends/rocm/compile.hpp"
#include "ir/onnx/model.hpp"
#include "ir/temporary_folder.hpp"
#include "tools/standard.hpp"

namespace regraft::rocm {
namespace {

ir::Tensor pair(std::int64_t first, std::int64_t second) {
  return ir::Tensor::from_integers(ir::ElementType::i64, {2}, std::array{first, second});
}

TEST_CASE("a session runs again as if for the first time") {
  const engine::Rulebook book = standard_rulebook();
  onnx::Model model = onnx::parse_model_text(R"(
      <ir_version: 10, opset_import: ["": 21]>
      pick (int64[2] at, int64[2] table = {10, 20}) => (int64[2] y) { y = Gather(table, at) })",
                                             book.dialects());
  const ir::TemporaryFolder folder;
  const std::unique_ptr<Device> device = open_host();
  save(compile(model.graph, book, {.architecture = device->architecture(), .cache = folder / "cache"}).program,
       folder / "compiled");
  Session session(load(folder / "compiled"), *device);

  CHECK(session.run({{"at", pair(1, 0)}, {"table", pair(3, 4)}})[0] == pair(4, 3));
  CHECK_THROWS_WITH(session.run({{"at", pair(0, 2)}}), "an index that the model gathers by is out of range");
  CHECK(session.run({{"at", pair(1, 0)}})[0] == pair(20, 10));
}

}  // namespace
}  // namespace regraft::rocm
