// What GCC 13 and 14 expect of the C++ library beyond GCC 12's. With these three, regraft runs on the system's own
// library, which it must share with the rest of a process, and a host may link it with GCC 12.
#include <cxxabi.h>

#include <exception>
#include <ios>
#include <string>

#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE >= 13

// NOLINTBEGIN: these names belong to the implementation

template void std::string::_M_replace_cold(char*, std::size_t, const char*, std::size_t, std::size_t);

extern "C" [[gnu::weak, noreturn]] void __cxa_call_terminate(void* exception) noexcept {
  if (exception != nullptr) abi::__cxa_begin_catch(exception);
  std::terminate();
}

// <iostream> refers to this to make sure of a library that sets up the standard streams. An older one has to be asked.
namespace std {
[[gnu::weak]] void ios_base_library_init() {}
}  // namespace std
[[gnu::init_priority(101)]] static const std::ios_base::Init kStreams;

// NOLINTEND

#endif
