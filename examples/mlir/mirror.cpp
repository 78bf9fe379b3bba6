#include "mirror.hpp"

#include <mlir/Dialect/Arith/IR/Arith.h>

#include <regraft/support/error.hpp>

namespace example {
namespace {

using ir::ElementType;
using ir::OperandId;
using ir::OperatorId;

/// A splat is spelled out in a graph, so a large one is left unknown.
constexpr std::int64_t kMostElements = 1 << 16;

/// Values that lie close in memory stay close in the table, as they are mostly read together.
std::uint64_t hash_of(mlir::Value value) {
  const auto address = reinterpret_cast<std::uintptr_t>(value.getAsOpaquePointer());
  return ir::hash_mix(0, address / 4096) + (address % 4096 / 32);
}

/// Null for one that this example leaves out.
mlir::Type element_type(ElementType type, mlir::MLIRContext* context) {
  mlir::Builder builder(context);
  switch (type) {
    case ElementType::f16: return builder.getF16Type();
    case ElementType::bf16: return builder.getBF16Type();
    case ElementType::f32: return builder.getF32Type();
    case ElementType::f64: return builder.getF64Type();
    case ElementType::i8:
    case ElementType::i16:
    case ElementType::i32:
    case ElementType::i64: return builder.getIntegerType(ir::info(type).bits);
    default: return {};
  }
}

/// Whether it says more than its name and its types do.
bool has_extras(mlir::Operation& operation) {
  namespace arith = mlir::arith;
  if (auto flagged = mlir::dyn_cast<arith::ArithFastMathInterface>(operation)) {
    const arith::FastMathFlagsAttr flags = flagged.getFastMathFlagsAttr();
    if (flags && flags.getValue() != arith::FastMathFlags::none) return true;
  }
  if (auto flagged = mlir::dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(operation)) {
    if (flagged.hasNoSignedWrap() || flagged.hasNoUnsignedWrap()) return true;
  }
  auto rounded = mlir::dyn_cast<arith::ArithRoundingModeInterface>(operation);
  return (rounded && rounded.getRoundingModeAttr()) || !operation.getRawDictionaryAttrs().empty();
}

std::optional<ir::Tensor> tensor_of(mlir::Operation& operation, ElementType element) {
  auto constant = mlir::dyn_cast<mlir::arith::ConstantOp>(operation);
  if (!constant) return std::nullopt;
  const auto dense =
      mlir::isa<mlir::FloatAttr, mlir::IntegerAttr>(constant.getValue())
          ? mlir::DenseElementsAttr::get(mlir::RankedTensorType::get({}, constant.getType()), constant.getValue())
          : mlir::dyn_cast<mlir::DenseElementsAttr>(constant.getValue());
  if (!dense || dense.size() > kMostElements) return std::nullopt;
  const auto stored = std::as_bytes(std::span(dense.getRawData().data(), dense.getRawData().size()));
  std::vector<std::byte> bytes(ir::byte_count(element, dense.size()));
  for (std::size_t at = 0; at < bytes.size(); ++at) bytes[at] = stored[at % stored.size()];
  return ir::Tensor(element, dense.getType().getShape().vec(), std::move(bytes));
}

void require_writable(const ir::Graph& graph, OperatorId id, mlir::MLIRContext* context) {
  const ir::Type& type = graph.type(graph.output(id));
  const bool is_operation = graph[id].kind == ir::KindId::constant ||
                            mlir::RegisteredOperationName::lookup(graph.kind_of(id).qualified_spelling(), context);
  if (!is_operation || !element_type(type.element, context) || !graph.shapes().extents(type.shape))
    throw regraft::Error("a rule built {} of type {}, which has no form here", graph.kind_of(id).name(),
                         graph.shapes().to_string(type));
}

}  // namespace

Mirror::Mirror(mlir::Block& block, std::shared_ptr<const ir::Dialects> dialects, Visit before_nested)
    : block_(block), graph_(std::move(dialects)) {
  bool is_whole = block.getParent()->hasOneBlock();
  for (mlir::Operation& operation : block) {
    if (operation.getNumRegions() > 0) {
      is_whole = false;
      before_nested(operation);
    }
    import(operation);
  }
  imported_ = graph_.operator_limit();
  std::vector<OperandId> outputs;
  for (std::uint32_t id = 0; !is_whole && id < values_.size(); ++id) {
    if (graph_.handle(graph_.producer(OperandId{id})) == nullptr || !values_[id].isUsedOutsideOfBlock(&block)) continue;
    escaping_.push_back(values_[id]);
    outputs.push_back(OperandId{id});
  }
  graph_.set_outputs(std::vector<std::string>(outputs.size()), outputs);
}

void Mirror::import(mlir::Operation& operation) {
  const OperatorId id = add_operator(operation);
  graph_.set_handle(id, &operation);
  for (const mlir::OpResult result : operation.getResults()) {
    const OperandId value = graph_.output(id, result.getResultNumber());
    if (graph_[id].kind != ir::KindId::constant) graph_.set_type(value, type(result.getType()));
    bind(result, value);
  }
}

OperatorId Mirror::add_operator(mlir::Operation& operation) {
  llvm::SmallVector<OperandId> inputs;
  for (const mlir::Value value : operation.getOperands()) inputs.push_back(operand(value));
  const auto is_typed = [&](OperandId input) { return graph_.type(input).element != ElementType::unknown; };
  const ElementType element =
      operation.getNumResults() == 1 ? type(operation.getResult(0).getType()).element : ElementType::unknown;
  const Kinds kind = kinds(operation.getName());
  ir::OperatorSpec spec{.kind = kind.unknown, .inputs = inputs, .output_count = operation.getNumResults()};
  if (element == ElementType::unknown || !llvm::all_of(inputs, is_typed) || has_extras(operation))
    return graph_.add(spec);
  // A block that is never reached may read a value before it defines it.
  if (!block_.isEntryBlock() && find(operation.getResult(0)) != OperandId::none) return graph_.add(spec);
  if (std::optional<ir::Tensor> tensor = tensor_of(operation, element))
    return graph_.producer(graph_.add_constant(graph_.tensors().intern(*std::move(tensor))));
  spec.kind = kind.declared;
  if (const ir::Schema* schema = graph_[spec.kind].schema; schema != nullptr && schema->attribute("to") != nullptr) {
    std::array attributes{ir::Attribute{"to", static_cast<std::int64_t>(element)}};
    spec.attributes = graph_.attribute_table().intern(attributes);
  }
  return graph_.add(spec);
}

OperandId Mirror::find(mlir::Value value) const {
  const std::uint32_t id = ids_.find(hash_of(value), [&](std::uint32_t other) { return values_[other] == value; });
  return id == ir::InternTable::kAbsent ? OperandId::none : OperandId{id};
}

/// What the block does not define is an input.
OperandId Mirror::operand(mlir::Value value) {
  OperandId id = find(value);
  if (id == OperandId::none) bind(value, id = graph_.add_input("", type(value.getType())));
  return id;
}

/// Call it on each new operand, in order.
void Mirror::bind(mlir::Value value, OperandId id) {
  values_.push_back(value);
  ids_.insert(hash_of(value), index(id));
}

/// Rank 0 stands for a scalar. Tensors of rank 0 or of dynamic shape, and vectors, are of unknown type.
ir::Type Mirror::type(mlir::Type given) {
  const auto [entry, is_new] = types_.try_emplace(given);
  if (!is_new) return entry->second;
  const auto tensor = mlir::dyn_cast<mlir::RankedTensorType>(given);
  const bool is_plain = tensor && tensor.hasStaticShape() && tensor.getRank() > 0 && !tensor.getEncoding();
  const ir::Extents shape = is_plain ? tensor.getShape().vec() : ir::Extents{};
  for (int number = 0; number < ir::kElementTypeCount; ++number) {
    const ElementType element = ir::element_type_numbered(number);
    if (element_type(element, given.getContext()) == (is_plain ? tensor.getElementType() : given))
      entry->second = {.element = element, .shape = graph_.shapes().intern(shape)};
  }
  return entry->second;
}

Mirror::Kinds Mirror::kinds(mlir::OperationName name) {
  const auto [entry, is_new] = kinds_.try_emplace(name);
  if (is_new) {
    entry->second = {graph_.kind(name.getDialectNamespace(), name.stripDialect()),
                     graph_.unknown_kind(name.getDialectNamespace(), name.stripDialect(), "unknown")};
  }
  return entry->second;
}

void Mirror::write_back() {
  for (std::uint32_t id = imported_; id < graph_.operator_limit(); ++id) {
    if (graph_.is_live(OperatorId{id}) && graph_[OperatorId{id}].kind >= ir::KindId::constant)
      require_writable(graph_, OperatorId{id}, block_.getParent()->getContext());
  }
  values_.resize(graph_.operand_limit());
  mlir::OpBuilder builder = mlir::OpBuilder::atBlockBegin(&block_);
  // Ids ascend through the block as it was, so an operation whose id is the highest so far can stay where it is.
  OperatorId highest{};
  for (const OperatorId id : graph_.sorted()) {
    if (graph_[id].kind < ir::KindId::constant) continue;
    mlir::Operation* placed = operation(id);
    if (placed == nullptr) {
      placed = create(id, builder);
    } else if (id >= highest) {
      highest = id;
    } else {
      placed->moveBefore(&block_, builder.getInsertionPoint());
    }
    builder.setInsertionPointAfter(placed);
    for (const auto [use, input] : llvm::zip(placed->getOpOperands(), graph_.inputs(id))) {
      if (use.get() != values_[index(input)]) use.set(values_[index(input)]);
    }
  }
  for (const auto [old, output] : llvm::zip(escaping_, graph_.outputs(ir::RegionId::root))) {
    if (old != values_[index(output)]) old.replaceAllUsesWith(values_[index(output)]);
  }
  // Backwards, so that readers go first.
  for (std::uint32_t id = imported_; id-- > 0;) {
    if (!graph_.is_live(OperatorId{id}) && operation(OperatorId{id}) != nullptr) operation(OperatorId{id})->erase();
  }
}

mlir::Operation* Mirror::create(OperatorId id, mlir::OpBuilder& builder) {
  const OperandId result = graph_.output(id);
  const ir::Extents shape = graph_.shapes().extents(graph_.type(result).shape).value();
  const mlir::Type element = element_type(graph_.type(result).element, builder.getContext());
  const auto tensor = mlir::RankedTensorType::get(shape, element);
  mlir::OperationState state(operation(graph_.origin(id))->getLoc(), "arith.constant");
  state.addTypes(shape.empty() ? element : tensor);
  if (const ir::Tensor* constant = graph_.constant(result)) {
    const llvm::ArrayRef bytes(reinterpret_cast<const char*>(constant->bytes().data()), constant->bytes().size());
    const auto dense = mlir::DenseElementsAttr::getFromRawBuffer(tensor, bytes);
    state.addAttribute("value", shape.empty() ? dense.getSplatValue<mlir::Attribute>() : mlir::Attribute(dense));
  } else {
    state.name = mlir::OperationName(graph_.kind_of(id).qualified_spelling(), builder.getContext());
    for (const OperandId input : graph_.inputs(id)) state.addOperands(values_[index(input)]);
  }
  mlir::Operation* made = builder.create(state);
  values_[index(result)] = made->getResult(0);
  return made;
}

}  // namespace example
