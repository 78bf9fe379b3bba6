#include <regraft/ir/graph.hpp>

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <numeric>
#include <utility>

#include <regraft/ir/inference.hpp>
#include <regraft/support/error.hpp>

namespace regraft::ir {
namespace {

constexpr std::string_view kOwnDomain = "regraft";

/// Whether `test` holds for every operator in the subgraphs of `id`.
template <class Test>
bool all_members(const Graph& graph, OperatorId id, Test test) {
  return std::ranges::all_of(graph.regions(id), [&](RegionId region) {
    return std::ranges::all_of(graph[region].members, [&](OperatorId member) {
      return !graph.is_live(member) || graph[member].kind <= KindId::constant || test(member);
    });
  });
}

}  // namespace

Graph::Graph(std::shared_ptr<const Dialects> dialects) : dialects_(std::move(dialects)), regions_(1) {
  for (const std::string_view spelling : {"Input", "Output", "Constant"}) intern_kind(kOwnDomain, spelling, " ");
  kinds_[index(KindId::constant)]->traits.add(Trait::pure);
  names_.resize(sizeof(std::uint32_t));
}

void Graph::set_version(std::string_view domain, int version) {
  versions_.insert_or_assign(std::string(domain), version);
  for (const std::unique_ptr<Kind>& kind : kinds_) {
    if (kind->domain == domain) bind_schema(*kind);
  }
}

void Graph::bind_schema(Kind& kind) const {
  if (kind.dialect == nullptr) return;
  kind.schema = kind.dialect->find(kind.spelling, version(*kind.dialect));
  kind.traits = kind.schema == nullptr ? Traits{} : kind.schema->traits;
}

int Graph::version(const Dialect& dialect) const {
  const auto found = versions_.find(dialect.domain);
  return found == versions_.end() ? dialect.version : found->second;
}

KindId Graph::intern_kind(std::string_view domain, std::string_view spelling, std::string_view overload) {
  std::uint64_t hash = 0;
  for (const std::string_view part : {domain, spelling, overload}) {
    if (!part.empty()) hash = hash_bytes(std::as_bytes(std::span(part)), hash);
  }
  std::uint32_t found = kind_table_.find(hash, [&](std::uint32_t other) {
    const Kind& kind = *kinds_[other];
    return kind.spelling == spelling && kind.domain == domain && kind.overload == overload;
  });
  if (found == InternTable::kAbsent) {
    found = kinds_.size();
    kind_table_.insert(hash, found);
    kinds_.push_back(std::make_unique<Kind>(Kind{std::string(domain), std::string(spelling), std::string(overload)}));
    live_counts_.push_back(0);
  }
  return KindId{found};
}

KindId Graph::kind(std::string_view domain, std::string_view spelling, std::string_view overload) {
  const std::size_t known = kinds_.size();
  const KindId id = intern_kind(domain, spelling, overload);
  if (kinds_.size() > known && overload.empty()) {
    Kind& kind = *kinds_.back();
    kind.dialect = dialects_->of_operator(domain, spelling);
    bind_schema(kind);
  }
  return id;
}

KindId Graph::unknown_kind(std::string_view domain, std::string_view spelling, std::string_view overload,
                           Traits traits) {
  const KindId id = intern_kind(domain, spelling, overload);
  kinds_[index(id)]->dialect = nullptr;
  kinds_[index(id)]->schema = nullptr;
  kinds_[index(id)]->traits = traits;
  return id;
}

std::size_t Graph::operator_count() const {
  return std::reduce(live_counts_.begin() + index(KindId::constant) + 1, live_counts_.end());
}

const Tensor* Graph::tensor_of(OperandId id, KindId producer_kind) const {
  if (id == OperandId::none || (*this)[producer(id)].kind != producer_kind) return nullptr;
  const Attributes held = attributes(producer(id));
  return held.empty() ? nullptr : &tensors_[std::get<TensorId>(held.front().value)];
}

const Tensor* Graph::constant(OperandId id) const { return tensor_of(id, KindId::constant); }

const Tensor* Graph::default_of(OperandId input) const { return tensor_of(input, KindId::input); }

std::optional<AttributeValue> Graph::attribute(OperatorId id, std::string_view name) const {
  if (const AttributeValue* given = find(attributes(id), name)) return *given;
  const Schema* schema = kind_of(id).schema;
  const AttributeSchema* declared = schema == nullptr ? nullptr : schema->attribute(name);
  if (declared == nullptr) return std::nullopt;
  return declared->computed_default ? declared->computed_default(*this, id) : declared->default_value;
}

bool Graph::encloses(RegionId outer, RegionId inner) const {
  while (inner != outer && inner != RegionId::none) inner = (*this)[inner].parent;
  return inner == outer;
}

bool Graph::is_pure(OperatorId id) const {
  const Kind& kind = kind_of(id);
  if (!kind.traits.has(Trait::pure)) {
    return kind.schema != nullptr && kind.schema->pure_if && kind.schema->pure_if(*this, id);
  }
  return regions_.size() == 1 || all_members(*this, id, [&](OperatorId member) { return is_pure(member); });
}

bool Graph::has_effects(OperatorId id) const {
  const Traits traits = kind_of(id).traits;
  if (!traits.has(Trait::pure) && !traits.has(Trait::random)) return true;
  return regions_.size() > 1 && !all_members(*this, id, [&](OperatorId member) { return !has_effects(member); });
}

std::string_view Graph::name(NameId id) const {
  std::uint32_t length = 0;
  std::memcpy(&length, &names_[index(id)], sizeof length);
  return {names_.data() + index(id) + sizeof length, length};
}

NameId Graph::add_name(std::string_view text) {
  if (text.empty()) return NameId::empty;
  const std::size_t at = names_.size();
  const auto length = static_cast<std::uint32_t>(text.size());
  const std::size_t end = at + sizeof length + text.size();
  if (end > UINT32_MAX) throw Error("the names in the graph take more than 4 GB");
  // The text may be one of our own names, which growing would move.
  const std::string copy(end > names_.capacity() ? text : "");
  names_.resize(end);
  std::memcpy(&names_[at], &length, sizeof length);
  std::memcpy(&names_[at + sizeof length], copy.empty() ? text.data() : copy.data(), length);
  return NameId{static_cast<std::uint32_t>(at)};
}

std::string Graph::describe(OperatorId id) const {
  const std::string& kind = kind_of(id).name();
  if (!name(id).empty()) return fmt::format("{} `{}`", kind, name(id));
  for (const OperandId value : outputs(id)) {
    if (!name(value).empty()) return fmt::format("{} `{}`", kind, name(value));
  }
  return kind;
}

void Graph::reserve(std::size_t operators, std::size_t name_bytes) {
  operators_.reserve(2 * operators);
  operands_.reserve(2 * operators);
  inputs_.reserve(4 * operators);
  uses_.reserve(4 * operators);
  order_.reserve(2 * operators);
  handles_.reserve(operators);
  origins_.reserve(2 * operators);
  names_.reserve(2 * name_bytes);
}

RegionId Graph::add_region(RegionId parent) {
  regions_.push_back({.parent = parent});
  return RegionId{region_limit() - 1};
}

OperandId Graph::add_input(std::string_view name, const Type& type, RegionId region, TensorId default_value) {
  OperatorSpec spec{.kind = KindId::input, .region = region};
  if (default_value != TensorId::none) spec.attributes = attribute_table_.intern({{"default", default_value}});
  const OperandId value = output(add(spec));
  set_name(value, add_name(name));
  set_type(value, type);
  regions_[index(region)].inputs.push_back(value);
  return value;
}

OperandId Graph::stage_constant(TensorId tensor) {
  std::array attribute{Attribute{"value", tensor}};
  const OperandId value = output(stage({.kind = KindId::constant, .attributes = attribute_table_.intern(attribute)}));
  set_type(value, type_of(shapes_, tensors_[tensor]));
  return value;
}

OperandId Graph::add_constant(TensorId tensor) {
  const OperandId value = stage_constant(tensor);
  link(producer(value), next_rank_);
  return value;
}

OperatorId Graph::add(const OperatorSpec& spec) {
  const OperatorId id = stage(spec);
  link(id, next_rank_);
  if (spec.handle != nullptr) set_handle(id, spec.handle);
  return id;
}

void Graph::set_handle(OperatorId id, void* handle) {
  if (index(id) >= handles_.size()) handles_.resize(index(id) + 1, nullptr);
  handles_[index(id)] = handle;
}

OperatorId Graph::origin(OperatorId id) const {
  return index(id) < origins_.size() && origins_[index(id)] != OperatorId::none ? origins_[index(id)] : id;
}

void Graph::derive(OperatorId id, OperatorId source) {
  if (index(id) >= origins_.size()) origins_.resize(index(id) + 1, OperatorId::none);
  origins_[index(id)] = origin(source);
}

void Graph::set_outputs(std::vector<std::string> names, std::span<const OperandId> values, RegionId region) {
  const OperatorId id = add({.kind = KindId::output, .inputs = values, .output_count = 0, .region = region});
  regions_[index(region)].output = id;
  regions_[index(region)].output_names = std::move(names);
}

void Graph::set_input(OperatorId id, std::size_t position, OperandId value) {
  const auto use = static_cast<std::uint32_t>((*this)[id].first_input + position);
  detach(use);
  inputs_[use] = value;
  attach(use);
  order_is_current_ = false;
}

OperatorId Graph::stage(const OperatorSpec& spec) {
  const OperatorId id{operator_limit()};
  operators_.push_back({spec.kind, spec.attributes, static_cast<std::uint32_t>(inputs_.size()),
                        static_cast<std::uint32_t>(spec.inputs.size()), OperandId{operand_limit()}, spec.output_count,
                        spec.region, 0, NameId::empty, Operator::State::staged});
  // The inputs may be another operator's, which growing would move.
  std::vector<OperandId> copy;
  if (inputs_.size() + spec.inputs.size() > inputs_.capacity()) copy.assign(spec.inputs.begin(), spec.inputs.end());
  for (const OperandId value : copy.empty() ? spec.inputs : std::span<const OperandId>(copy)) {
    inputs_.push_back(value);
    uses_.push_back({id, kNoUse, kNoUse});
  }
  for (std::uint32_t position = 0; position < spec.output_count; ++position) {
    const Type unknown{.shape = Shapes::unranked(OperandId{operand_limit()})};
    operands_.push_back({id, kNoUse, 0, NameId::empty, unknown, false});
  }
  // Doubling would touch three times the memory that is needed, which costs more than all the rest of building.
  constexpr std::size_t kLarge = 1U << 14U;
  constexpr std::size_t kHuge = 1U << 22U;
  if (const std::size_t size = operators_.size(); size == operators_.capacity() && size >= kLarge && size < kHuge)
    reserve(4 * size);
  return id;
}

void Graph::link(OperatorId id, std::uint32_t rank) {
  Operator& added = operators_[index(id)];
  added.state = Operator::State::live;
  added.rank = rank;
  ++live_counts_[index(added.kind)];
  for (std::uint32_t position = 0; position < added.input_count; ++position) attach(added.first_input + position);
  if (added.region != RegionId::root) regions_[index(added.region)].members.push_back(id);
  for (const RegionId region : regions(id)) regions_[index(region)].owner = id;
  if (rank == next_rank_) {
    order_.push_back(id);
  } else {
    order_is_current_ = false;
  }
  next_rank_ = std::max(next_rank_, rank + 1);
}

void Graph::discard_staged(std::uint32_t from) {
  if (from == operator_limit()) return;
  const Operator first = operators_[from];
  operators_.resize(from);
  operands_.resize(index(first.first_output));
  inputs_.resize(first.first_input);
  uses_.resize(first.first_input);
}

void Graph::replace_uses(OperandId from, OperandId to) {
  Operand& source = operands_[index(from)];
  if (source.first_use == kNoUse) return;
  Operand& target = operands_[index(to)];
  std::uint32_t last = source.first_use;
  for (std::uint32_t use = last; use != kNoUse; use = uses_[use].next) {
    inputs_[use] = to;
    last = use;
  }
  uses_[last].next = target.first_use;
  if (target.first_use != kNoUse) uses_[target.first_use].previous = last;
  target.first_use = std::exchange(source.first_use, kNoUse);
  target.use_count += std::exchange(source.use_count, 0);
  order_is_current_ = false;
}

void Graph::hoist(RegionId id) {
  Region& region = regions_[index(id)];
  for (const OperatorId member : std::exchange(region.members, {region.output})) {
    if (member == region.output) continue;
    operators_[index(member)].region = region.parent;
    if (region.parent != RegionId::root) regions_[index(region.parent)].members.push_back(member);
    for (const RegionId nested : regions(member)) regions_[index(nested)].parent = region.parent;
  }
}

void Graph::erase(OperatorId id) {
  Operator& erased = operators_[index(id)];
  erased.state = Operator::State::erased;
  --live_counts_[index(erased.kind)];
  for (std::uint32_t position = 0; position < erased.input_count; ++position) detach(erased.first_input + position);
  order_is_current_ = false;
}

void Graph::set_rank(OperatorId id, std::uint32_t rank) {
  operators_[index(id)].rank = rank;
  order_is_current_ = false;
}

void Graph::attach(std::uint32_t use) {
  if (inputs_[use] == OperandId::none) return;
  Operand& value = operands_[index(inputs_[use])];
  uses_[use].previous = kNoUse;
  uses_[use].next = value.first_use;
  if (value.first_use != kNoUse) uses_[value.first_use].previous = use;
  value.first_use = use;
  ++value.use_count;
}

void Graph::detach(std::uint32_t use) {
  if (inputs_[use] == OperandId::none) return;
  Operand& value = operands_[index(inputs_[use])];
  const Use link = uses_[use];
  (link.previous == kNoUse ? value.first_use : uses_[link.previous].next) = link.next;
  if (link.next != kNoUse) uses_[link.next].previous = link.previous;
  --value.use_count;
}

}  // namespace regraft::ir
