#include <catch2/catch_test_macros.hpp>
#include <set>

#include "backends/rocm/operators/definition.hpp"
#include <regraft/rules/standard.hpp>

namespace regraft::rocm {
namespace {

TEST_CASE("every version of an operator that has a kernel has a trait that fits it") {
  const engine::Rulebook book = standard_rulebook();
  std::set<const Definition*> seen;
  for (const ir::Dialect& dialect : book.dialects()->all()) {
    for (const ir::Schema& schema : dialect.operators | std::views::values | std::views::join) {
      const Definition* definition =
          find_definition({.domain = dialect.domain, .dialect = &dialect, .schema = &schema});
      if (definition == nullptr || schema.removed) continue;
      CAPTURE(schema.name, schema.since);
      CHECK((role_of(schema) == FusionRole::reduction) == (definition->reduced != nullptr));
      CHECK((role_of(schema) == FusionRole::product) == (definition->product != nullptr));
      seen.insert(definition);
    }
  }
  CHECK(seen.size() == definitions().size());
}

}  // namespace
}  // namespace regraft::rocm
