// All that regraft asks of the ONNX library. With protobuf that is over 60 shared objects, which take longer to load
// than most models take to optimise, so these functions are in a library of their own that is loaded on first use.
#pragma once

#include <cstddef>

extern "C" {

/// Takes a result or a message.
struct RegraftSink {
  void* target;
  void (*take)(void* target, const char* bytes, std::size_t size);
};

/// Gives the binary model that the text describes, or else says why not and returns false.
bool regraft_onnx_parse_text(const char* text, RegraftSink sink) noexcept;

/// Gives what the specification says of an operator, and returns whether it says anything.
bool regraft_onnx_document(const char* spelling, RegraftSink sink) noexcept;
}
