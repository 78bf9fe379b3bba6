// regraft doctor
#include "tools/tasks/doctor.hpp"

#include <fmt/base.h>

#include <cstdio>

#include "tools/regraft/commands.hpp"

namespace regraft::tools {

int doctor(const DoctorArguments& arguments) {
  const auto write = [](std::string_view text) {
    fmt::print("{}", text);
    std::fflush(stdout);
  };
  return tasks::doctor(arguments.device, write) ? 0 : 1;
}

}  // namespace regraft::tools
