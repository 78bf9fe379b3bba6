#include "tests/backends/rocm/amd/runtime/plan.hpp"

#include <algorithm>

#include <regraft/support/error.hpp>

namespace regraft::amd {

std::string Plan::confine(const std::string& kernel, std::span<Argument> arguments) {
  for (std::size_t tried = 0; tried < steps_.size(); ++tried) {
    const rocm::Step& step = steps_[next_++ % steps_.size()];
    const auto* launch = std::get_if<rocm::Step::Launch>(&step.work);
    if (launch == nullptr || launch->kernel != kernel ||
        !std::ranges::equal(step.arguments, arguments, {}, &rocm::Address::offset, &Argument::value))
      continue;
    for (std::size_t at = 0; at < step.footprints.size(); ++at) {
      if (step.arguments[at].area != 0) continue;  // It has an allocation to itself.
      const Region tensor = arguments[at].tensor.value().part(arguments[at].value, step.footprints[at].bytes.value);
      if (step.footprints[at].is_new) std::ranges::fill(tensor.written, 0);
      arguments[at] = {0, tensor};
    }
    return step.operators;
  }
  throw Error("the plan has no such launch of `{}`", kernel);
}

}  // namespace regraft::amd
