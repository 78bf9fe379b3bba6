#include "tools/c/errors.hpp"

const char* regraft_version() { return REGRAFT_VERSION; }

RegraftError* regraft_error_create(const char* message) { return new RegraftError{message == nullptr ? "" : message}; }

const char* regraft_error_message(const RegraftError* error) { return error == nullptr ? "" : error->message.c_str(); }

void regraft_error_free(RegraftError* error) { delete error; }
