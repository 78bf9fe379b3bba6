#include "ir/name_table.hpp"

#include <string>

namespace regraft::ir {

NameTable::NameTable(Graph& graph, std::size_t expected) : graph_(graph) {
  entries_.reserve(expected);
  table_.reserve(expected);
}

const NameTable::Entry* NameTable::find(NameId name, std::uint64_t hashed, RegionId region) const {
  const std::uint32_t found = table_.find(hash_mix(hashed, index(region)), [&](std::uint32_t at) {
    return entries_[at].region == region && graph_.name(entries_[at].name) == graph_.name(name);
  });
  return found == InternTable::kAbsent ? nullptr : &entries_[found];
}

void NameTable::insert(std::uint64_t hashed, Entry entry) {
  table_.insert(hash_mix(hashed, index(entry.region)), entries_.size());
  entries_.push_back(entry);
}

bool NameTable::claim(NameId name, RegionId region) {
  const std::uint64_t hashed = hash(name);
  if (name == NameId::empty || find(name, hashed, region) != nullptr) return false;
  // The nearest entry further out decides: had a graph beyond it owned the name, it could not have been made.
  RegionId marked = graph_[region].parent;
  for (; marked != RegionId::none; marked = graph_[marked].parent) {
    const Entry* entry = find(name, hashed, marked);
    if (entry == nullptr) continue;
    if (!entry->is_within) return false;
    break;
  }
  for (RegionId at = region; at != marked; at = graph_[at].parent) insert(hashed, {name, at, at != region});
  return true;
}

NameId NameTable::claim_like(NameId wanted, RegionId region) {
  NameId name = wanted;
  while (!claim(name, region)) {
    const std::string stem(wanted == NameId::empty ? "value" : graph_.name(wanted));
    name = graph_.add_name(stem + '_' + std::to_string(++suffix_));
  }
  return name;
}

void NameTable::claim_all(std::span<const Request> requests, std::span<NameId> names) {
  // On a large graph, each claim would otherwise wait for memory.
  constexpr std::size_t kLookahead = 16;
  std::vector<Request> refused;
  for (std::size_t at = 0; at < requests.size(); ++at) {
    const Request coming = requests[std::min(at + kLookahead, requests.size() - 1)];
    table_.prefetch(hash_mix(hash(names[coming.index]), index(coming.region)));
    if (!claim(names[requests[at].index], requests[at].region)) refused.push_back(requests[at]);
  }
  for (const Request request : refused) names[request.index] = claim_like(names[request.index], request.region);
}

}  // namespace regraft::ir
