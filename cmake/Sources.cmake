# The engine's three libraries. Each is the machine's own if it has one, and is otherwise built from its sources, so
# that a host which fetches regraft needs only CMake and a compiler.
include(FetchContent)

# Sets NAME_folder to the one that holds HEADER. SOURCE_SUBDIR keeps the library's own CMake files out of the host's build.
function(regraft_fetch name header url hash)
  FetchContent_Declare(regraft_${name} URL ${url} URL_HASH SHA256=${hash} SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(regraft_${name})
  find_path(folder ${header} PATHS ${regraft_${name}_SOURCE_DIR} PATH_SUFFIXES include NO_DEFAULT_PATH NO_CACHE REQUIRED
            NO_CMAKE_FIND_ROOT_PATH)
  set(${name}_folder ${folder} PARENT_SCOPE)
endfunction()

if(NOT TARGET fmt::fmt)
  find_package(fmt 11 QUIET)
endif()
if(NOT TARGET fmt::fmt)
  regraft_fetch(fmt fmt/base.h https://github.com/fmtlib/fmt/archive/12.2.0.tar.gz
                8b852bb5aa6e7d8564f9e81394055395dd1d1936d38dfd3a17792a02bebd7af0)
  add_library(fmt::fmt INTERFACE IMPORTED GLOBAL)
  target_include_directories(fmt::fmt INTERFACE ${fmt_folder})
  target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
endif()

find_path(XXHASH_INCLUDE_DIR xxhash.h)
if(NOT XXHASH_INCLUDE_DIR)
  regraft_fetch(xxhash xxhash.h https://github.com/Cyan4973/xxHash/archive/v0.8.3.tar.gz
                aae608dfe8213dfd05d909a57718ef82f30722c392344583d3f39050c7f29a80)
  set(XXHASH_INCLUDE_DIR ${xxhash_folder})
endif()

if(NOT TARGET CLI11::CLI11)
  find_package(CLI11 2.4 QUIET)
endif()
if(NOT TARGET CLI11::CLI11)
  regraft_fetch(cli11 CLI/CLI.hpp https://github.com/CLIUtils/CLI11/archive/v2.7.2.tar.gz
                46eef3101da70852ec7af026e09d485ccee81813331c8c6052d39344443b83da)
  add_library(CLI11::CLI11 INTERFACE IMPORTED)
  target_include_directories(CLI11::CLI11 INTERFACE ${cli11_folder})
endif()
