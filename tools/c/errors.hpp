// Turns exceptions into the C API's errors, and back.
#pragma once

#include <memory>
#include <span>
#include <string>

#include <regraft/regraft.h>
#include <regraft/support/error.hpp>

struct RegraftError {
  std::string message;
};

namespace regraft::c {

template <class Work>
RegraftError* attempt(const Work& work) try {
  work();
  return nullptr;
} catch (const std::exception& error) {
  return new RegraftError{error.what()};
}

/// Throws what a callback returned, if anything.
inline void rethrow(RegraftError* returned) {
  if (const std::unique_ptr<RegraftError> error{returned}) throw Error(error->message);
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
