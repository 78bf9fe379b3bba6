// The module `regraft._core`, and how its failures reach Python.
#include <filesystem>

#include "python/bindings.hpp"
#include <regraft/support/error.hpp>

namespace regraft::python {
namespace {

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const std::exception& error) {
    PyErr_SetObject(nb::module_::import_("regraft._errors").attr("Error").ptr(), printable(error.what()).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    raise(error);
  } catch (const std::filesystem::filesystem_error& error) {
    raise(error);
  }
}

}  // namespace

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): the macro's signature
  // What a program still holds when it exits is no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = REGRAFT_VERSION;
  bind_rules(module);
  bind_parts(module);
  bind_graph(module);
  bind_building(module);
  bind_backend(module);
}

}  // namespace regraft::python
