#include "backends/rocm/tiles/methods.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

namespace regraft::rocm {
namespace {

using ir::ElementType;

Method::Kind fastest(const char* architecture, const Problem& problem) {
  return rank_methods(Architecture::named(architecture), problem)[0].method.kind;
}

TEST_CASE("every attention has a method on every architecture") {
  const char* name = GENERATE("host", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201", "sm_60", "sm_86", "sm_90");
  for (const ElementType type : {ElementType::f16, ElementType::f32}) {
    for (const std::int64_t key_width : {0, 1, 80, 250, 256}) {
      for (const std::int64_t value_width : {1, 40, 63, 250, 512}) {
        CAPTURE(name, type, key_width, value_width);
        const Problem problem{
            .type = type, .rows = 3, .columns = value_width, .depth = 5, .is_attention = true, .key_width = key_width};
        CHECK(!rank_methods(Architecture::named(name), problem).empty());
      }
    }
  }
}

TEST_CASE("a BLAS gets the large products, and our kernels the small and the thin") {
  const char* name = GENERATE("gfx942", "sm_90");
  const auto product = [](std::int64_t rows, std::int64_t columns, std::int64_t depth) {
    return Problem{.type = ElementType::f16,
                   .rows = rows,
                   .columns = columns,
                   .depth = depth,
                   .reader = FirstReader::epilogue,
                   .suits_blas = true,
                   .suits_rows = rows == 1};
  };
  CHECK(fastest(name, product(8192, 8192, 8192)) == Method::Kind::blas);
  CHECK(fastest(name, product(64, 256, 256)) == Method::Kind::tiles);
  CHECK(fastest(name, product(1, 4096, 4096)) == Method::Kind::rows);
}

}  // namespace
}  // namespace regraft::rocm
