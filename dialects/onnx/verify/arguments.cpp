// Likely values for the arguments that hold axes, sizes and positions, by the names that ONNX gives them.
#include "dialects/onnx/verify/knowledge.hpp"

namespace regraft::onnx {
namespace {

using ir::Extents;
using verify::ArgumentSite;

bool is(const ArgumentSite& site, std::string_view name) { return site.op.schema->name == name; }

std::int64_t size_of_axis(const ArgumentSite& site) {
  const Extents axis = site.given("axis").value_or(Extents{0});
  return verify::size_at(site.shape, axis.empty() ? 0 : axis[0]);
}

std::int64_t axis_count(const ArgumentSite& site) { return std::ssize(site.given("axes").value_or(site.shape)); }

/// The lists of a Slice have one length.
std::int64_t list_length(const ArgumentSite& site, std::int64_t most) {
  for (const char* name : {"starts", "ends", "steps"}) {
    if (const std::optional<Extents> list = site.given(name)) return std::ssize(*list);
  }
  return site.random.one_in(2) ? 1 : site.random.between(site.random.one_in(8) ? 0 : 1, most);
}

Extents axes(const ArgumentSite& site) {
  const std::int64_t count = list_length(site, is(site, "Unsqueeze") ? 2 : site.rank());
  if (!is(site, "Squeeze")) return site.axes(count, site.rank() + (is(site, "Unsqueeze") ? count : 0));
  Extents list = site.axes(site.rank(), site.rank());
  std::erase_if(list, [&](std::int64_t axis) { return verify::size_at(site.shape, axis) != 1; });
  list.resize(std::min(count, std::ssize(list)));
  return list;
}

Extents pads(const ArgumentSite& site) {
  if (!is(site, "Pad")) return site.draw(2 * (site.rank() - 2), {0, 0, 1, 1, 2});
  const std::int64_t count = axis_count(site);
  Extents list = site.random.one_in(4) ? site.draw(2 * count, {0, 0, 1, -1}) : site.draw(2 * count, {0, 0, 1, 1, 2});
  // Most padding spares the batch and the channels.
  const auto spared = site.random.pick<std::int64_t>({0, 2, 2, 2, count});
  for (std::int64_t at = 0; at < 2 * count; ++at) list[at] *= at % count < spared ? 0 : 1;
  return list;
}

Extents split(const ArgumentSite& site) {
  Extents sizes(site.op.results.size());
  for (std::int64_t left = std::min<std::int64_t>(size_of_axis(site), 64); left > 0; --left) ++site.random.pick(sizes);
  return sizes;
}

Extents kernel_shape(const ArgumentSite& site) {
  const Extents weights = site.shape_of(1);
  return weights.size() > 2 ? Extents(weights.begin() + 2, weights.end()) : site.draw(site.rank() - 2, {1, 2, 2, 3});
}

Extents block_size(const ArgumentSite& site) {
  const bool is_blocked = site.shape_of(1).size() == site.shape.size();
  return site.draw(1, {is_blocked ? 2 : 0, is_blocked ? 2 : 0, 1});
}

ir::Tensor scales(const ArgumentSite& site) {
  std::vector<double> list(axis_count(site));
  std::ranges::generate(list, [&] { return site.random.pick({1.0, 1.0, 1.0, 2.0, 2.0, 0.5, 1.5}); });
  return ir::Tensor::from_numbers(ir::ElementType::f32, {std::ssize(list)}, list);
}

enum class Rank : std::uint8_t { scalar, vector, any };

struct Recipe {
  std::string_view name;
  Rank rank;
  Extents (*make)(const ArgumentSite&);
};

Extents spatial_steps(const ArgumentSite& site) { return site.draw(site.rank() - 2, {1, 1, 2}); }
Extents small_count(const ArgumentSite& site) { return site.draw(1, {1, 2, 2, 3}); }
Extents position(const ArgumentSite& site) { return {site.random.between(-site.rank() - 1, site.rank() + 1)}; }

constexpr auto kRecipes = std::to_array<Recipe>({
    {"axes", Rank::vector, axes},
    {"axis", Rank::scalar,
     [](const ArgumentSite& site) { return Extents{site.random.between(-site.rank(), site.rank() - 1)}; }},
    {"block_size", Rank::scalar, block_size},
    {"blocksize", Rank::scalar, small_count},
    {"delta", Rank::scalar, [](const ArgumentSite& site) { return site.draw(1, {1, 1, 2, 3, -1}); }},
    {"depth", Rank::scalar, small_count},
    {"dilations", Rank::vector, spatial_steps},
    {"end", Rank::scalar, position},
    {"ends", Rank::vector,
     [](const ArgumentSite& site) {
       return site.draw(list_length(site, site.rank()), {1, 2, 3, -1, 9, INT64_MAX, INT64_MAX, INT64_MIN});
     }},
    {"group", Rank::scalar, small_count},
    {"indices", Rank::any, [](const ArgumentSite& site) { return site.indices(size_of_axis(site)); }},
    {"input", Rank::vector, [](const ArgumentSite& site) { return site.draw(site.random.between(0, 3), {1, 2, 3}); }},
    {"k", Rank::any, small_count},
    {"kernel_shape", Rank::vector, kernel_shape},
    {"kv_num_heads", Rank::scalar, small_count},
    {"limit", Rank::scalar, [](const ArgumentSite& site) { return Extents{site.random.between(-4, 8)}; }},
    {"num_groups", Rank::scalar, small_count},
    {"num_heads", Rank::scalar, small_count},
    {"num_outputs", Rank::scalar, [](const ArgumentSite& site) { return Extents{std::ssize(site.op.results)}; }},
    {"output_padding", Rank::vector, [](const ArgumentSite& site) { return site.draw(site.rank() - 2, {0, 1}); }},
    {"pads", Rank::vector, pads},
    {"q_num_heads", Rank::scalar, small_count},
    {"repeats", Rank::vector, [](const ArgumentSite& site) { return site.draw(site.rank(), {1, 1, 1, 2}); }},
    {"rotary_embedding_dim", Rank::scalar, [](const ArgumentSite& site) { return site.draw(1, {2, 4}); }},
    {"shape", Rank::vector,
     [](const ArgumentSite& site) { return is(site, "Expand") ? site.broadened() : site.regrouped(); }},
    {"sizes", Rank::vector, [](const ArgumentSite& site) { return site.draw(axis_count(site), {1, 2, 3, 4}); }},
    {"split", Rank::vector, split},
    {"start", Rank::scalar, position},
    {"starts", Rank::vector,
     [](const ArgumentSite& site) { return site.draw(list_length(site, site.rank()), {0, 0, 0, 1, 2, -1, -2, -9}); }},
    {"steps", Rank::vector,
     [](const ArgumentSite& site) { return site.draw(list_length(site, site.rank()), {1, 1, 2, -1}); }},
    {"strides", Rank::vector, spatial_steps},
});

}  // namespace

std::optional<ir::Tensor> likely_argument(const ArgumentSite& site, std::string_view name) {
  if (name == "scales") return scales(site);
  const auto* recipe = std::ranges::find(kRecipes, name, &Recipe::name);
  if (recipe == kRecipes.end()) return std::nullopt;
  const Extents list = recipe->make(site);
  const bool is_scalar =
      recipe->rank == Rank::scalar || (recipe->rank == Rank::any && list.size() == 1 && site.random.one_in(2));
  return ir::Tensor::from_integers(ir::ElementType::i64, is_scalar ? Extents{} : Extents{std::ssize(list)}, list);
}

}  // namespace regraft::onnx
