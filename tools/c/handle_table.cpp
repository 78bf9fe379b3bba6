#include "tools/c/handle_table.hpp"

namespace regraft::c {

HandleTable& HandleTable::instance() {
  // It is never destroyed, as a host may free handles, or leave sessions open, while the process ends.
  static auto& table = *new HandleTable;
  return table;
}

}  // namespace regraft::c
