// What each file adds to the module `regraft._core`, whose interface is in regraft/_core.pyi.
#pragma once

#include <nanobind/nanobind.h>

#include <array>
#include <string_view>

namespace regraft::python {

namespace nb = nanobind;

void bind_rules(nb::module_& module);
void bind_parts(nb::module_& module);
void bind_graph(nb::module_& module);
void bind_building(nb::module_& module);
void bind_backend(nb::module_& module);

/// Names in a model need not be UTF-8.
inline nb::str text(std::string_view bytes) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size follows
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace"));
}

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

template <class Range, class Convert>
nb::list list_of(const Range& range, const Convert& convert) {
  nb::list list;
  for (const auto& element : range) list.append(convert(element));
  return list;
}

/// Shows the member `held` of a bound class to the garbage collector, since a user's objects may lead back to it.
template <class Class>
nb::type_slots collected() {
  constexpr traverseproc kTraverse = [](PyObject* self, visitproc visit, void* arg) {
    Py_VISIT(Py_TYPE(self));
    if (nb::inst_ready(self)) Py_VISIT(nb::inst_ptr<Class>(self)->held.ptr());
    return 0;
  };
  static const std::array<PyType_Slot, 2> kSlots{{{Py_tp_traverse, reinterpret_cast<void*>(kTraverse)}, {}}};
  return {kSlots.data()};
}

}  // namespace regraft::python
