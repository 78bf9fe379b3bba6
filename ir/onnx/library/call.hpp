// Calls a function of exports.hpp, loading its library first.
#pragma once

#include <string>

#include "ir/onnx/library/exports.hpp"
#include "ir/shared_library.hpp"

namespace regraft::onnx {

struct LibraryAnswer {
  bool succeeded = false;
  std::string bytes;
};

inline LibraryAnswer call_library(const char* name, const std::string& argument) {
  bool (*function)(const char*, RegraftSink) = nullptr;
  SharedLibrary::resident(REGRAFT_ONNX_LIBRARY).bind(function, name);
  LibraryAnswer answer;
  const auto take = [](void* target, const char* bytes, std::size_t size) {
    static_cast<std::string*>(target)->assign(bytes, size);
  };
  answer.succeeded = function(argument.c_str(), {&answer.bytes, take});
  return answer;
}

}  // namespace regraft::onnx
