#include "dialects/onnx/file/library/call.hpp"

#include "dialects/onnx/file/library/exports.hpp"
#include "support/shared_library.hpp"
#include <regraft/support/error.hpp>

namespace regraft::onnx::library {
namespace {

std::string call(const char* name, std::string_view argument, Error::Kind failure = Error::Kind::invalid) {
  RegraftOnnxFunction* function = nullptr;
  SharedLibrary::resident(REGRAFT_ONNX_LIBRARY).bind(function, name);
  std::string answer;
  const auto take = [](void* target, const char* bytes, std::size_t size) {
    static_cast<std::string*>(target)->assign(bytes, size);
  };
  if (!function(argument.data(), argument.size(), {&answer, take})) throw Error(failure, answer);
  return answer;
}

}  // namespace

std::string parse_text(std::string_view text) { return call("regraft_onnx_parse_text", text); }
std::string document(std::string_view spelling) { return call("regraft_onnx_document", spelling); }
std::string define(std::string_view model) { return call("regraft_onnx_define", model, Error::Kind::not_implemented); }

}  // namespace regraft::onnx::library
