#include "dialects/onnx/operators/step.hpp"

#include <cmath>

#include "dialects/onnx/operators/contents.hpp"

namespace regraft::onnx::operators {

Tensor Cells::encode(const Tensor& tensor) {
  if (tensor.type() != ElementType::string) return unpacked(tensor);
  Extents numbers;
  for (const std::string& text : tensor.strings()) {
    numbers.push_back(std::ssize(strings_));
    strings_.push_back(text);
  }
  return flat_tensor(std::move(numbers)).reshaped(tensor.shape());
}

Tensor Cells::decode(const Tensor& cells, ElementType type) const {
  // Arithmetic in f8e5m2 has infinities, as in any IEEE type. The other 8-bit formats have none, and saturate.
  if (type != ElementType::string || cells.type() == type) return convert(cells, type, type != ElementType::f8e5m2);
  std::vector<std::string> texts;
  for (const std::int64_t number : Elements<std::int64_t>(cells)) texts.push_back(strings_.at(number));
  return {cells.shape(), std::move(texts)};
}

Reals to_reals(const Tensor& tensor) {
  Reals values(tensor);
  if (ir::is_integer(tensor.type())) {
    double total = 0;
    for (const double value : values) total += std::abs(value);
    require(total < kExactIntegers, Error::Kind::too_large, "its integers are too large to compute with exactly");
  }
  return values;
}

Step::Step(const infer::Call& call) : Call(call), shapes_(results().size()), tensors_(results().size()) {
  for (std::size_t result = 0; result < results().size(); ++result) {
    if (result > 0 && !wants(result)) continue;
    require(element(result) != ElementType::unknown, "the type of its result is unknown");
    shapes_[result] = infer::static_extents(*this, results()[result].shape);
    if (bounded_count(shapes_[result]) > 0) continue;
    tensors_[result] = element(result) == ElementType::string ? Tensor(shapes_[result], {})
                                                              : Tensor(element(result), shapes_[result], {});
  }
}

const Tensor& Step::input(std::size_t position) const {
  const Tensor* tensor = constant(position);
  if (tensor == nullptr) throw Error("an input is missing");
  return *tensor;
}

Reals Step::spread(std::size_t position, const Extents& shape, std::optional<double> fallback) const {
  const Tensor source = fallback && !has(position) ? flat_tensor(std::vector{*fallback}).reshaped({}) : input(position);
  return to_reals(eval::broadcast(unpacked(source), shape));
}

double Step::number(std::size_t position, std::optional<double> fallback) const {
  if (fallback && !has(position)) return *fallback;
  require(input(position).size() == 1, "an input must have one element");
  return input(position).number(0);
}

Extents Step::indices(std::size_t position) const {
  require(ir::info(input(position).type()).category == ir::Category::signed_integer, "indices must be signed integers");
  const Elements<std::int64_t> values(input(position));
  return {values.begin(), values.end()};
}

bool Step::has_elements() const {
  for (std::size_t result = 0; result < tensors_.size(); ++result) {
    if (wants(result) && tensors_[result].type() == ElementType::unknown) return true;
  }
  return false;
}

void Step::give(const Tensor& tensor, std::size_t result) {
  if (!wants(result)) return;
  if (ir::is_float(tensor.type()) && ir::is_integer(element(result))) require_in_range(tensor, element(result));
  tensors_[result] = cells_.decode(tensor, element(result)).reshaped(shapes_[result]);
}

std::vector<Tensor> Step::take_results() {
  require(!has_elements(), Error::Kind::not_implemented, "one of its outputs is not implemented");
  return std::move(tensors_);
}

namespace {

auto is_in_range(ElementType integer_type, double most) {
  const double lowest = std::max(ir::info(integer_type).lowest, -most);
  const double past = std::min(std::ldexp(1, ir::info(integer_type).precision), most);
  return [=](double value) { return value < past && (value >= lowest || value > lowest - 1); };
}

}  // namespace

void require_in_range(const Tensor& tensor, ElementType integer_type, double most) {
  if (!std::ranges::all_of(Reals(tensor), is_in_range(integer_type, most)))
    throw Error(Error::Kind::unrepresentable, "a value is out of range for {}", ir::name(integer_type));
}

Tensor replace_out_of_range(const Tensor& tensor, ElementType integer_type, double stand_in) {
  const Reals given(tensor);
  std::vector<double> values(given.begin(), given.end());
  std::ranges::replace_if(values, std::not_fn(is_in_range(integer_type, HUGE_VAL)), stand_in);
  return Tensor::from_numbers(tensor.type(), tensor.shape(), values);
}

std::int64_t normalize_index(std::int64_t index, std::int64_t size) {
  if (index < -size || index >= size)
    throw Error(Error::Kind::undefined, "the index {} is out of range for size {}", index, size);
  return index < 0 ? index + size : index;
}

}  // namespace regraft::onnx::operators
