#include "dialects/onnx/file/scope.hpp"

#include "ir/editor.hpp"
#include <regraft/support/error.hpp>

namespace regraft::onnx {

using ir::OperandId;

void Scope::reserve(std::size_t names) {
  entries_.reserve(names);
  table_.reserve(names);
}

const OperandId* Scope::find(std::string_view name, std::uint64_t hashed) const {
  const std::uint32_t found = table_.find(
      hashed, [&](std::uint32_t at) { return std::string_view(entries_[at].text, entries_[at].length) == name; });
  return found == ir::InternTable::kAbsent ? nullptr : &entries_[found].value;
}

void Scope::define(std::string_view name, OperandId value) {
  if (name.empty()) throw Error("an input or an initializer has no name");
  const std::uint64_t hashed = hash(name);
  if (find(name, hashed) != nullptr) throw Error("the value `{}` is defined twice", name);
  table_.insert(hashed, entries_.size());
  entries_.push_back({name.data(), static_cast<std::uint32_t>(name.size()), value});
}

bool Scope::is_inherited(std::string_view name) const {
  for (const Scope* scope = outer_; scope != nullptr; scope = scope->outer_) {
    if (scope->find(name) != nullptr) return true;
  }
  return false;
}

OperandId Scope::use(std::string_view name) {
  if (name.empty()) return OperandId::none;
  const std::uint64_t hashed = hash(name);
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer_) {
    if (const OperandId* value = scope->find(name, hashed)) return *value;
  }
  const auto [stand_in, is_new] = stand_ins_.try_emplace(name);
  if (is_new) stand_in->second = graph_.output(graph_.add({.kind = ir::KindId::input}));
  return stand_in->second;
}

void Scope::close() {
  for (const auto& [name, stand_in] : stand_ins_) {
    const OperandId* value = find(name);
    if (value == nullptr && outer_ == nullptr) throw Error("the value `{}` is read but never defined", name);
    ir::Editor(graph_).replace_uses(stand_in, value != nullptr ? *value : outer_->use(name));
    ir::Editor(graph_).erase(graph_.producer(stand_in));
  }
}

}  // namespace regraft::onnx
