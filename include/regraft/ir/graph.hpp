// The operator and operand graph, with its subgraphs as regions.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/attributes.hpp>
#include <regraft/ir/dialect.hpp>
#include <regraft/ir/ids.hpp>
#include <regraft/ir/shapes.hpp>
#include <regraft/ir/storage.hpp>
#include <regraft/ir/tensor.hpp>

namespace regraft::ir {

/// An operator type, at the graph's version of its domain.
struct Kind {
  std::string domain;
  std::string spelling;
  std::string overload;
  const Dialect* dialect = nullptr;
  const Schema* schema = nullptr;  ///< Null for an unknown operator, and for inputs, outputs and constants.
  Traits traits;

  /// What a file calls it, with its domain if it has one.
  [[nodiscard]] std::string qualified_spelling() const { return domain.empty() ? spelling : domain + "." + spelling; }
  /// What rules call it.
  [[nodiscard]] const std::string& name() const { return schema != nullptr ? schema->name : spelling; }
};

struct Operator {
  /// A staged operator has types and may be read by other staged ones, but the rest of the graph cannot see it.
  enum class State : std::uint8_t { staged, live, erased };

  KindId kind;
  AttributesId attributes;
  std::uint32_t first_input;
  std::uint32_t input_count;
  OperandId first_output;
  std::uint32_t output_count;
  RegionId region;
  /// Never lower than the rank of what it depends on. It bounds searches, and keeps the order of the source file.
  std::uint32_t rank;
  NameId name;
  State state;
};

struct Operand {
  OperatorId producer;
  std::uint32_t first_use;
  std::uint32_t use_count;
  NameId name;
  Type type;
  bool omitted;  ///< An optional output that is not asked for. It holds a position, and has no readers.
};

/// The main graph or a subgraph. A subgraph reads the values of the regions around it directly.
struct Region {
  RegionId parent = RegionId::none;
  OperatorId owner = OperatorId::none;
  std::vector<OperandId> inputs;
  /// The operator whose inputs are the region's outputs. Their names stay here, whatever becomes of the values.
  OperatorId output = OperatorId::none;
  std::vector<std::string> output_names;
  /// Every operator that a subgraph has had, erased ones too. Not kept for the main graph.
  std::vector<OperatorId> members;
  /// The positions of the outputs to which a lossy rule has given another type.
  std::vector<std::size_t> retyped_outputs;
};

struct OperatorSpec {
  KindId kind = KindId::none;
  std::span<const OperandId> inputs;  ///< `OperandId::none` for an omitted one.
  AttributesId attributes = AttributesId::empty;
  std::uint32_t output_count = 1;
  RegionId region = RegionId::root;
  void* handle = nullptr;  ///< See `Graph::handle`.
};

/// Build one in any order, call `infer_types`, and hand it to the engine. Once built, it is changed only by rules:
///
///     Graph graph(dialects);
///     graph.set_version("", 18);
///     const OperandId x = graph.add_input("x", {.element = ElementType::f32});
///     const OperatorId neg = graph.add({.kind = graph.kind("", "Neg"), .inputs = std::array{x}});
///     graph.set_outputs({"y"}, std::array{graph.output(neg)});
class Graph {
 public:
  explicit Graph(std::shared_ptr<const Dialects> dialects);
  Graph(Graph&&) noexcept = default;
  Graph& operator=(Graph&&) noexcept = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() = default;

  // Operator types.

  [[nodiscard]] const std::shared_ptr<const Dialects>& dialects() const { return dialects_; }
  /// A domain without a version has its dialect's newest. Existing kinds take the schemas of the new version, so their
  /// operators must fit those.
  void set_version(std::string_view domain, int version);
  [[nodiscard]] const std::map<std::string, int, std::less<>>& versions() const { return versions_; }
  [[nodiscard]] int version(const Dialect& dialect) const;
  KindId kind(std::string_view domain, std::string_view spelling, std::string_view overload = {});
  /// Makes a kind unknown whatever the dialects say, as when a model's own function takes a standard name. No
  /// pattern matches it, and `traits` say what is known of its effects.
  KindId unknown_kind(std::string_view domain, std::string_view spelling, std::string_view overload = {},
                      Traits traits = {});
  [[nodiscard]] std::size_t kind_count() const { return kinds_.size(); }

  // Reading. References last until the next addition.

  const Operator& operator[](OperatorId id) const { return operators_[index(id)]; }
  const Operand& operator[](OperandId id) const { return operands_[index(id)]; }
  const Region& operator[](RegionId id) const { return regions_[index(id)]; }
  const Kind& operator[](KindId id) const { return *kinds_[index(id)]; }
  /// One more than the highest id.
  [[nodiscard]] std::uint32_t operator_limit() const { return operators_.size(); }
  [[nodiscard]] std::uint32_t operand_limit() const { return operands_.size(); }
  [[nodiscard]] std::uint32_t region_limit() const { return regions_.size(); }
  /// The live operators that run: all but inputs, outputs and constants.
  [[nodiscard]] std::size_t operator_count() const;
  /// The same, for each kind.
  [[nodiscard]] std::size_t operator_count(KindId kind) const { return live_counts_[index(kind)]; }

  [[nodiscard]] const Kind& kind_of(OperatorId id) const { return (*this)[(*this)[id].kind]; }
  [[nodiscard]] bool is_live(OperatorId id) const { return (*this)[id].state == Operator::State::live; }
  [[nodiscard]] std::span<const OperandId> inputs(OperatorId id) const {
    return {inputs_.data() + (*this)[id].first_input, (*this)[id].input_count};
  }
  /// `none` if omitted or past the end.
  [[nodiscard]] OperandId input(OperatorId id, std::size_t position) const {
    return position < (*this)[id].input_count ? inputs_[(*this)[id].first_input + position] : OperandId::none;
  }
  [[nodiscard]] OperandId output(OperatorId id, std::uint32_t position = 0) const {
    return OperandId{index((*this)[id].first_output) + position};
  }
  [[nodiscard]] auto outputs(OperatorId id) const {
    const std::uint32_t first = index((*this)[id].first_output);
    return std::views::iota(first, first + (*this)[id].output_count) |
           std::views::transform([](std::uint32_t at) { return OperandId{at}; });
  }
  [[nodiscard]] std::span<const OperandId> outputs(RegionId id) const { return inputs((*this)[id].output); }
  [[nodiscard]] OperatorId producer(OperandId id) const { return (*this)[id].producer; }
  [[nodiscard]] const Type& type(OperandId id) const { return (*this)[id].type; }
  /// Calls `visit(reader)` once for each use, region outputs included, until it returns false.
  template <class Visit>
  bool all_readers(OperandId id, Visit visit) const {
    for (std::uint32_t use = (*this)[id].first_use; use != kNoUse; use = uses_[use].next) {
      if (!visit(uses_[use].reader)) return false;
    }
    return true;
  }
  template <class Visit>
  void for_each_reader(OperandId id, Visit visit) const {
    for (std::uint32_t use = (*this)[id].first_use; use != kNoUse; use = uses_[use].next) visit(uses_[use].reader);
  }
  /// Calls `visit` on the producers of the inputs and on the live operators of the subgraphs.
  template <class Visit>
  void for_each_dependency(OperatorId id, Visit visit) const {
    for (const OperandId value : inputs(id)) {
      if (value != OperandId::none) visit(producer(value));
    }
    for (const RegionId region : regions(id)) {
      for (const OperatorId member : (*this)[region].members) {
        if (is_live(member)) visit(member);
      }
    }
  }

  /// Null unless the value is a constant. An input with a default is not one.
  [[nodiscard]] const Tensor* constant(OperandId id) const;
  /// What an input is when the caller leaves it out, or null.
  [[nodiscard]] const Tensor* default_of(OperandId input) const;
  /// Those that the operator spells out.
  [[nodiscard]] Attributes attributes(OperatorId id) const { return attribute_table_[(*this)[id].attributes]; }
  /// As spelled out, or else the schema's default, computed ones included.
  [[nodiscard]] std::optional<AttributeValue> attribute(OperatorId id, std::string_view name) const;
  [[nodiscard]] std::span<const RegionId> regions(OperatorId id) const {
    return attribute_table_.regions((*this)[id].attributes);
  }
  /// Whether `outer` is `inner` or surrounds it.
  [[nodiscard]] bool encloses(RegionId outer, RegionId inner) const;

  /// Whether it may be merged with its equal, folded or moved.
  [[nodiscard]] bool is_pure(OperatorId id) const;
  /// Whether it must run even if nothing reads it.
  [[nodiscard]] bool has_effects(OperatorId id) const;

  /// Names need not be unique; a file format makes them so where it must.
  [[nodiscard]] std::string_view name(NameId id) const;
  [[nodiscard]] std::string_view name(OperatorId id) const { return name((*this)[id].name); }
  [[nodiscard]] std::string_view name(OperandId id) const { return name((*this)[id].name); }
  /// For messages: ``Add `node_3` ``.
  [[nodiscard]] std::string describe(OperatorId id) const;

  // What ties an operator to a host's own IR.

  /// Whatever the host attached, or null, as for an operator that a rule made. It outlasts the operator's erasure.
  [[nodiscard]] void* handle(OperatorId id) const {
    return index(id) < handles_.size() ? handles_[index(id)] : nullptr;
  }
  void set_handle(OperatorId id, void* handle);
  /// For an operator that a rule made, the host's own at which its chain of rewrites began, and otherwise itself. A
  /// host takes the source location from there.
  [[nodiscard]] OperatorId origin(OperatorId id) const;
  /// What the file or the host has noted of an operator under a key, or the empty string. The text must stay in place.
  using Metadata = std::function<std::string_view(OperatorId, std::string_view key)>;
  void set_metadata(Metadata metadata) { metadata_ = std::move(metadata); }
  /// An operator that a rule made has that of its origin.
  [[nodiscard]] std::string_view metadata(OperatorId id, std::string_view key) const {
    return metadata_ ? metadata_(origin(id), key) : std::string_view();
  }

  // The interned tables.

  Shapes& shapes() { return shapes_; }
  [[nodiscard]] const Shapes& shapes() const { return shapes_; }
  TensorTable& tensors() { return tensors_; }
  [[nodiscard]] const TensorTable& tensors() const { return tensors_; }
  AttributeTable& attribute_table() { return attribute_table_; }
  [[nodiscard]] const AttributeTable& attribute_table() const { return attribute_table_; }

  // Building.

  /// Makes room for a graph of this size and its rewrites. Room that is never used costs no memory.
  void reserve(std::size_t operators, std::size_t name_bytes = 0);
  /// A subgraph. Fill it, then add its owner with the id in an attribute.
  RegionId add_region(RegionId parent);
  OperandId add_input(std::string_view name, const Type& type, RegionId region = RegionId::root,
                      TensorId default_value = TensorId::none);
  /// Constants belong to the main graph, so every region can read them.
  OperandId add_constant(TensorId tensor);
  OperatorId add(const OperatorSpec& spec);
  /// Once for each region.
  void set_outputs(std::vector<std::string> names, std::span<const OperandId> values, RegionId region = RegionId::root);
  /// The value may be one that was added after the operator.
  void set_input(OperatorId id, std::size_t position, OperandId value);
  void omit(OperandId output) { operands_[index(output)].omitted = true; }
  /// An unknown shape becomes the value's own symbol.
  void set_type(OperandId id, Type type) {
    if (type.shape == ShapeId::none) type.shape = Shapes::unranked(id);
    operands_[index(id)].type = type;
  }
  NameId add_name(std::string_view text);
  void set_name(OperatorId id, NameId name) { operators_[index(id)].name = name; }
  void set_name(OperandId id, NameId name) { operands_[index(id)].name = name; }

  /// Every live operator, each after all that it depends on, and otherwise in the order of their ranks, which this
  /// renumbers. Throws on a cycle. The span lasts until the next call.
  std::span<const OperatorId> sorted();

 private:
  friend class Editor;

  static constexpr std::uint32_t kNoUse = UINT32_MAX;

  /// A link in an operand's list of uses. It has the same index as the operand in `inputs_`.
  struct Use {
    OperatorId reader;
    std::uint32_t previous;
    std::uint32_t next;
  };

  OperatorId stage(const OperatorSpec& spec);
  OperandId stage_constant(TensorId tensor);
  void link(OperatorId id, std::uint32_t rank);
  void derive(OperatorId id, OperatorId source);
  void discard_staged(std::uint32_t from);
  void replace_uses(OperandId from, OperandId to);
  void erase(OperatorId id);
  void set_rank(OperatorId id, std::uint32_t rank);
  void hoist(RegionId id);

  KindId intern_kind(std::string_view domain, std::string_view spelling, std::string_view overload);
  void bind_schema(Kind& kind) const;
  void attach(std::uint32_t use);
  void detach(std::uint32_t use);
  [[nodiscard]] const Tensor* tensor_of(OperandId id, KindId producer_kind) const;

  std::shared_ptr<const Dialects> dialects_;
  std::map<std::string, int, std::less<>> versions_;
  std::vector<std::unique_ptr<Kind>> kinds_;
  InternTable kind_table_;
  std::vector<std::size_t> live_counts_;

  LargeVector<Operator> operators_;
  LargeVector<Operand> operands_;
  LargeVector<OperandId> inputs_;
  LargeVector<Use> uses_;
  std::vector<Region> regions_;
  LargeVector<char> names_;  ///< Each is a 32-bit length and then its bytes.

  // These two reach only as far as they have been set.
  LargeVector<void*> handles_;
  LargeVector<OperatorId> origins_;
  Metadata metadata_;

  Shapes shapes_;
  TensorTable tensors_;
  AttributeTable attribute_table_;

  LargeVector<OperatorId> order_;
  bool order_is_current_ = true;
  std::uint32_t next_rank_ = 0;
};

}  // namespace regraft::ir
