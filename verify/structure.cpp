#include "verify/structure.hpp"

#include <numeric>

namespace regraft::verify {
namespace {

struct Site {
  const Instance& instance;
  const Node& op;
  Random& random;
  Extents shape;  ///< Of the first input.

  [[nodiscard]] std::int64_t rank() const { return std::ssize(shape); }
  [[nodiscard]] bool is(std::string_view name) const { return op.schema->name == name; }

  /// An argument that the operator has already, whether as an attribute or as an input.
  [[nodiscard]] std::optional<Extents> given(const std::string& name) const {
    if (const auto found = op.attributes.find(name); found != op.attributes.end()) {
      const auto* value = std::get_if<ir::AttributeValue>(&found->second);
      if (const auto* list = std::get_if<Extents>(value)) return *list;
      if (const auto* one = std::get_if<std::int64_t>(value)) return Extents{*one};
    }
    const Use use = op.input(op.schema->input_position(name).value_or(SIZE_MAX));
    if (!use || !ir::is_integer(instance.nodes[use.node].value.type())) return std::nullopt;
    return instance.nodes[use.node].value.integers();
  }

  [[nodiscard]] std::int64_t size_of_axis() const {
    const Extents axis = given("axis").value_or(Extents{0});
    return rank() == 0 || axis.empty() ? 1 : shape[((axis[0] % rank()) + rank()) % rank()];
  }

  /// The lists of a Slice have one length.
  [[nodiscard]] std::int64_t list_length(std::int64_t most) const {
    for (const char* name : {"starts", "ends", "steps"}) {
      if (const std::optional<Extents> list = given(name)) return std::ssize(*list);
    }
    return random.one_in(2) ? 1 : random.between(random.one_in(8) ? 0 : 1, most);
  }

  [[nodiscard]] Extents draw(std::int64_t count, std::initializer_list<std::int64_t> choices) const {
    Extents list(std::max<std::int64_t>(count, 0));
    for (std::int64_t& element : list) element = random.pick(choices);
    return list;
  }

  [[nodiscard]] Extents permutation(std::int64_t count) const {
    Extents order(count);
    std::iota(order.begin(), order.end(), 0);
    if (!random.one_in(8)) random.shuffle(order);
    return order;
  }
};

Extents axes(const Site& site) {
  const std::int64_t count = site.list_length(site.is("Unsqueeze") ? 2 : site.rank());
  const std::int64_t rank = site.rank() + (site.is("Unsqueeze") ? count : 0);
  Extents list = site.permutation(rank);
  if (site.is("Squeeze")) std::erase_if(list, [&](std::int64_t axis) { return site.shape[axis] != 1; });
  list.erase(list.begin(), list.end() - std::min(count, std::ssize(list)));
  for (std::int64_t& axis : list) axis -= site.random.one_in(3) ? rank : 0;
  return list;
}

Extents pads(const Site& site) {
  if (!site.is("Pad")) return site.draw(2 * (site.rank() - 2), {0, 0, 1, 1, 2});
  const std::int64_t count = std::ssize(site.given("axes").value_or(site.shape));
  Extents list = site.random.one_in(4) ? site.draw(2 * count, {0, 0, 1, -1}) : site.draw(2 * count, {0, 0, 1, 1, 2});
  // Most padding spares the batch and the channels.
  const auto spared = site.random.pick<std::int64_t>({0, 2, 2, 2, count});
  for (std::int64_t at = 0; at < 2 * count; ++at) list[at] *= at % count < spared ? 0 : 1;
  return list;
}

Extents target_shape(const Site& site) {
  Extents shape = site.shape;
  Random& random = site.random;
  if (site.is("ConstantOfShape")) return site.draw(random.between(0, 3), {1, 2, 3});
  if (random.one_in(3))
    shape.insert(site.is("Expand") ? shape.begin() : shape.begin() + random.between(0, site.rank()), 1);
  if (site.is("Expand")) {
    for (std::int64_t& size : shape) size = random.one_in(3) ? (size == 1 ? 2 : 1) : size;
    return shape;
  }
  if (random.one_in(3)) random.shuffle(shape);
  if (shape.size() > 1 && random.one_in(2)) {
    const auto merged = shape.begin() + random.between(1, std::ssize(shape) - 1);
    *(merged - 1) *= *merged;
    shape.erase(merged);
  }
  if (!shape.empty() && random.one_in(3)) random.pick(shape) = -1;
  if (!shape.empty() && random.one_in(4)) random.pick(shape) = 0;
  return shape;
}

Extents split(const Site& site) {
  Extents sizes(site.op.results.size());
  for (std::int64_t left = std::min<std::int64_t>(site.size_of_axis(), 64); left > 0; --left) ++site.random.pick(sizes);
  return sizes;
}

Extents kernel_shape(const Site& site) {
  const Extents weights = site.instance.layout(site.op.input(1)).shape;
  return weights.size() > 2 ? Extents(weights.begin() + 2, weights.end()) : site.draw(site.rank() - 2, {1, 2, 2, 3});
}

Extents block_size(const Site& site) {
  const bool is_blocked = site.instance.layout(site.op.input(1)).shape.size() == site.shape.size();
  return site.draw(1, {is_blocked ? 2 : 0, is_blocked ? 2 : 0, 1});
}

Extents indices(const Site& site) {
  const std::int64_t size = site.size_of_axis();
  Extents list(site.random.pick<std::int64_t>({1, 1, 2, std::min<std::int64_t>(size, 8)}));
  std::iota(list.begin(), list.end(), site.random.pick({0, 0, 1, -1}));
  if (site.random.one_in(2)) std::ranges::generate(list, [&] { return site.random.between(-size, size - 1); });
  return list;
}

enum class Rank : std::uint8_t { scalar, vector, any };

struct Recipe {
  std::string_view name;
  Rank rank;
  Extents (*make)(const Site&);
};

Extents spatial_steps(const Site& site) { return site.draw(site.rank() - 2, {1, 1, 2}); }
Extents small_count(const Site& site) { return site.draw(1, {1, 2, 2, 3}); }
Extents position(const Site& site) { return {site.random.between(-site.rank() - 1, site.rank() + 1)}; }

constexpr auto kRecipes = std::to_array<Recipe>({
    {"axes", Rank::vector, axes},
    {"axis", Rank::scalar,
     [](const Site& site) { return Extents{site.random.between(-site.rank(), site.rank() - 1)}; }},
    {"block_size", Rank::scalar, block_size},
    {"blocksize", Rank::scalar, small_count},
    {"depth", Rank::scalar, small_count},
    {"dilations", Rank::vector, spatial_steps},
    {"end", Rank::scalar, position},
    {"ends", Rank::vector,
     [](const Site& site) {
       return site.draw(site.list_length(site.rank()), {1, 2, 3, -1, 9, INT64_MAX, INT64_MAX, INT64_MIN});
     }},
    {"group", Rank::scalar, small_count},
    {"indices", Rank::any, indices},
    {"k", Rank::any, small_count},
    {"kernel_shape", Rank::vector, kernel_shape},
    {"kv_num_heads", Rank::scalar, small_count},
    {"num_groups", Rank::scalar, small_count},
    {"num_heads", Rank::scalar, small_count},
    {"num_outputs", Rank::scalar, [](const Site& site) { return Extents{std::ssize(site.op.results)}; }},
    {"output_padding", Rank::vector, [](const Site& site) { return site.draw(site.rank() - 2, {0, 1}); }},
    {"pads", Rank::vector, pads},
    {"perm", Rank::vector, [](const Site& site) { return site.permutation(site.rank()); }},
    {"q_num_heads", Rank::scalar, small_count},
    {"qk_matmul_output_mode", Rank::scalar, small_count},
    {"repeats", Rank::vector, [](const Site& site) { return site.draw(site.rank(), {1, 1, 1, 2}); }},
    {"rotary_embedding_dim", Rank::scalar, [](const Site& site) { return site.draw(1, {2, 4}); }},
    {"shape", Rank::vector, target_shape},
    {"split", Rank::vector, split},
    {"start", Rank::scalar, position},
    {"starts", Rank::vector,
     [](const Site& site) { return site.draw(site.list_length(site.rank()), {0, 0, 0, 1, 2, -1, -2, -9}); }},
    {"steps", Rank::vector, [](const Site& site) { return site.draw(site.list_length(site.rank()), {1, 1, 2, -1}); }},
    {"strides", Rank::vector, spatial_steps},
});

}  // namespace

bool is_structural(std::string_view name) { return std::ranges::count(kRecipes, name, &Recipe::name) > 0; }

Tensor propose_structure(std::string_view name, const Instance& instance, const Node& op, Random& random) {
  const Recipe& recipe = *std::ranges::find(kRecipes, name, &Recipe::name);
  const Extents list = recipe.make({instance, op, random, instance.layout(op.input(0)).shape});
  const bool is_scalar =
      recipe.rank == Rank::scalar || (recipe.rank == Rank::any && list.size() == 1 && random.one_in(2));
  return Tensor::from_integers(ElementType::i64, is_scalar ? Extents{} : Extents{std::ssize(list)}, list);
}

}  // namespace regraft::verify
