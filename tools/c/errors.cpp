#include "tools/c/errors.hpp"

using namespace regraft::c;  // NOLINT(google-build-using-namespace): C's names are global

const char* regraft_version() { return REGRAFT_VERSION; }

RegraftError* regraft_error_create(const char* message) {
  return open_handle<HeldError>(HeldError{message == nullptr ? "" : message});
}

const char* regraft_error_message(const RegraftError* error) {
  if (error == nullptr) return "";
  const std::shared_ptr<HeldError> held = if_open<HeldError>(error);
  return held ? held->message.c_str() : "the error is stale: it was freed, or never made";
}

void regraft_error_free(RegraftError* error) { close_handle<HeldError>(error); }
