// All that regraft asks of the ONNX library. With protobuf that is over 60 shared objects, which take longer to load
// than most models take to optimise, so these functions are in a library of their own that is loaded on first use.
#pragma once

#include <cstddef>

extern "C" {

struct RegraftSink {
  void* target;
  void (*take)(void* target, const char* bytes, std::size_t size);
};

/// Each gives its result, or else says why not and returns false.
using RegraftOnnxFunction = bool(const char* bytes, std::size_t size, RegraftSink sink) noexcept;

/// From a model's text form to its binary form.
RegraftOnnxFunction regraft_onnx_parse_text;
/// From an operator's name to what the specification says of it, which may be nothing.
RegraftOnnxFunction regraft_onnx_document;
/// From a model of one operator, whose inputs are the graph's, to one that calls the standard's definition of it.
RegraftOnnxFunction regraft_onnx_define;
}
