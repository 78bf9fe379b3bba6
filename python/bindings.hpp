// What each file adds to the module `regraft._core`, whose interface is in regraft/_core.pyi.
#pragma once

#include <nanobind/nanobind.h>

#include <array>
#include <string>
#include <string_view>

namespace regraft::python {

namespace nb = nanobind;

void bind_rules(nb::module_& module);
void bind_parts(nb::module_& module);
void bind_graph(nb::module_& module);
void bind_building(nb::module_& module);
void bind_backend(nb::module_& module);

inline nb::str decode(std::string_view bytes, const char* errors) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size follows
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), errors));
}

/// A model's names and strings need not be UTF-8. As with file names, `bytes_of` gives back the very same bytes.
inline nb::str text(std::string_view bytes) { return decode(bytes, "surrogateescape"); }
/// For messages.
inline nb::str printable(std::string_view bytes) { return decode(bytes, "backslashreplace"); }

inline std::string bytes_of(nb::handle string) {
  const auto bytes = nb::steal<nb::bytes>(PyUnicode_AsEncodedString(string.ptr(), "utf-8", "surrogateescape"));
  if (!bytes.is_valid()) throw nb::python_error();
  return {bytes.c_str(), bytes.size()};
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
