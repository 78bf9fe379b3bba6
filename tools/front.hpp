// What the programs have in common: how they report, and with what exit status.
#pragma once

#include <fmt/base.h>
#include <unistd.h>

#include <cstdlib>
#include <new>

#include "grammar/compilation.hpp"

namespace regraft::tools {

inline constexpr int kBadInput = 1;
inline constexpr int kBadUsage = 2;

inline bool wants_colour(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && std::getenv("NO_COLOR") == nullptr;
}

/// Parses the arguments with a CLI11 application, then runs `command`, and returns the exit status.
template <class ParseError, class Application, class Command>
int run_program(Application& application, int argc, char** argv, const Command& command) {
  try {
    application.parse(argc, argv);
    return command();
  } catch (const ParseError& error) {
    return application.exit(error) == 0 ? 0 : kBadUsage;
  } catch (const grammar::CompileError& error) {
    fmt::print(stderr, "{}", error.what());
  } catch (const std::bad_alloc&) {
    fmt::print(stderr, "{}: out of memory\n", application.get_name());
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", application.get_name(), error.what());
  }
  return kBadInput;
}

}  // namespace regraft::tools
