// The objects that the host holds, by handles that can be checked.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>

#include <regraft/support/error.hpp>

namespace regraft::c {

/// A handle looks like a pointer, but is a serial number that is never used twice. So one that was freed, or is of
/// another sort, finds nothing here. Each call shares the object while it runs, so a callback may free it.
class HandleTable {
 public:
  static HandleTable& instance();

  template <class Object>
  Object::Handle* open(std::shared_ptr<Object> object) {
    const std::scoped_lock lock(mutex_);
    entries_.emplace(++last_, Entry{&typeid(Object), std::move(object)});
    return reinterpret_cast<Object::Handle*>(last_);  // NOLINT(*-no-int-to-ptr, *-reinterpret-cast): never followed
  }

  /// Null unless the handle is open.
  template <class Object>
  std::shared_ptr<Object> find(const Object::Handle* handle, bool closes = false) {
    const std::scoped_lock lock(mutex_);
    const auto entry = entries_.find(reinterpret_cast<std::uintptr_t>(handle));  // NOLINT(*-reinterpret-cast)
    if (entry == entries_.end() || *entry->second.type != typeid(Object)) return nullptr;
    std::shared_ptr<Object> object = std::static_pointer_cast<Object>(entry->second.object);
    if (closes) entries_.erase(entry);
    return object;
  }

 private:
  struct Entry {
    const std::type_info* type;
    std::shared_ptr<void> object;
  };

  std::mutex mutex_;
  std::unordered_map<std::uintptr_t, Entry> entries_;
  std::uintptr_t last_ = 0;
};

template <class Object, class... Arguments>
Object::Handle* open_handle(Arguments&&... arguments) {
  return HandleTable::instance().open(std::make_shared<Object>(std::forward<Arguments>(arguments)...));
}

/// Returns the object, or null if the handle was not open.
template <class Object>
std::shared_ptr<Object> close_handle(const typename Object::Handle* handle) {
  return HandleTable::instance().find<Object>(handle, true);
}

template <class Object>
std::shared_ptr<Object> if_open(const typename Object::Handle* handle) {
  return HandleTable::instance().find<Object>(handle);
}

template <class Object>
std::shared_ptr<Object> object_of(const typename Object::Handle* handle) {
  std::shared_ptr<Object> object = if_open<Object>(handle);
  if (!object)
    throw Error("{} is {}", Object::kName, handle == nullptr ? "null" : "stale: it was freed, or never made");
  return object;
}

}  // namespace regraft::c
