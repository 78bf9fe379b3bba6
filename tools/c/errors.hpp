// Turns exceptions into the C API's errors, and back.
#pragma once

#include <span>
#include <string>

#include "tools/c/handle_table.hpp"
#include <regraft/regraft.h>
#include <regraft/support/error.hpp>

namespace regraft::c {

struct HeldError {
  using Handle = RegraftError;

  std::string message;
};

template <class Work>
RegraftError* attempt(const Work& work) try {
  work();
  return nullptr;
} catch (const std::exception& error) {
  return regraft_error_create(error.what());
}

/// Gives the work the object of an open handle.
template <class Object, class Work>
RegraftError* attempt_on(const typename Object::Handle* handle, const Work& work) {
  return attempt([&] { work(*object_of<Object>(handle)); });
}

/// Throws what a callback returned, if anything.
inline void rethrow(RegraftError* returned) {
  if (returned == nullptr) return;
  const std::string message = regraft_error_message(returned);
  regraft_error_free(returned);
  throw Error(message);
}

template <class T>
T& required(T* pointer, std::string_view what) {
  if (pointer == nullptr) throw Error("{} is null", what);
  return *pointer;
}

inline std::string_view text_of(const char* text, std::string_view what) { return &required(text, what); }

template <class T>
std::span<const T> items_of(const T* first, std::size_t count, std::string_view what) {
  return {count == 0 ? first : &required(first, what), count};
}

}  // namespace regraft::c
