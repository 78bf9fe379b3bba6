// HIP's status codes, and the handles that it gives out.
#pragma once

#include <fmt/format.h>

#include <bit>
#include <cstdint>
#include <map>
#include <string>

namespace regraft::amd {

/// `hipError_t`.
enum class Status {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  invalid_configuration = 9,
  no_device = 100,
  invalid_device = 101,
  invalid_image = 200,
  no_binary_for_gpu = 209,
  invalid_handle = 400,
  illegal_state = 401,
  not_found = 500,
  not_ready = 600,
  launch_failure = 719,
  not_supported = 801,
  capture_unsupported = 900,
  capture_invalidated = 901,
};

struct Refusal {
  Status status;
  std::string reason;
};

inline void require(bool holds, Status status, std::string_view reason) {
  if (!holds) throw Refusal{status, std::string(reason)};
}

using Handle = void*;

/// A handle is a number that is never used again, not even for another kind of thing, and is no valid host address. Its
/// low bits are clear, so that device memory can be one too.
template <class T>
class Handles {
 public:
  static constexpr std::uintptr_t kSpacing = std::uintptr_t{1} << 36U;

  Handles(const char* noun, std::uintptr_t kind) : noun_(noun), next_((kind + 8) << 58U) {}
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles() {
    if (!live_.empty()) fmt::print(stderr, "libamdhip64: leaked: {} {}\n", live_.size(), noun_);
  }

  Handle add(T value) {
    auto* handle = std::bit_cast<Handle>(next_ += kSpacing);
    live_.emplace(handle, std::move(value));
    return handle;
  }
  T& operator[](Handle handle) {
    const auto found = live_.find(handle);
    if (found == live_.end()) throw Refusal{Status::invalid_handle, fmt::format("there is no such {}", noun_)};
    return found->second;
  }
  void remove(Handle handle) {
    (*this)[handle];
    live_.erase(handle);
  }
  auto begin() { return live_.begin(); }
  auto end() { return live_.end(); }

 private:
  const char* noun_;
  std::uintptr_t next_;
  std::map<Handle, T> live_;
};

}  // namespace regraft::amd
