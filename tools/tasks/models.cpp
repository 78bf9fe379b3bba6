#include "tools/tasks/models.hpp"

#include <fmt/format.h>

#include "ir/specialise.hpp"
#include <regraft/dialects/onnx/upgrade.hpp>
#include <regraft/engine/rewrite.hpp>
#include <regraft/support/error.hpp>

namespace regraft::tasks {
namespace {

using Read = std::function<onnx::Model()>;

/// 0 if it imports none.
int opset_of(const onnx::Model& model) {
  const auto own = model.graph.versions().find("");
  return own != model.graph.versions().end() ? own->second : 0;
}

void upgrade(onnx::Model& model, const Read& read, int opset, const engine::Rulebook& book) {
  try {
    onnx::upgrade_opset(model, opset);
  } catch (const Error&) {
    // Some steps need an input to be constant, which it may be once it is folded.
    model = read();
    rewrite(model.graph, book.pipeline("fold_constants"));
    onnx::upgrade_opset(model, opset);
  }
}

void lower(onnx::Model& model, int opset, const engine::Rulebook& book, const Preparation& preparation) {
  engine::Pipeline pipeline = book.pipeline("lower_opset");
  engine::Pipeline expansions = book.pipeline("older");
  pipeline.target = expansions.target = preparation.target;
  engine::Options options;
  for (const engine::Rule& rule : expansions.phases | std::views::join) {
    for (const grammar::ParameterEntry& parameter : rule.entry().parameters) {
      if (parameter.name == "version")
        options.settings[fmt::format("{}.version", rule.entry().name)] = std::to_string(opset);
    }
  }
  engine::Options keeping = options;
  keeping.kept = nodes_matching(model.graph, preparation.kept);
  onnx::downgrade_opset(model, opset, [&] {
    rewrite(model.graph, pipeline, keeping);
    // Even a node that is kept must have a form in the older opset.
    if (!keeping.kept.empty()) rewrite(model.graph, expansions, options);
  });
}

/// An operator of a kind that the target could run before the model was moved to this opset, and now cannot.
std::optional<std::string> first_loss(ir::Graph& graph, const Read& read, const engine::Target* target) {
  const std::vector<engine::Lack> lacks =
      target != nullptr ? find_lacking(graph, *target) : std::vector<engine::Lack>{};
  if (lacks.empty()) return std::nullopt;
  onnx::Model original = read();
  std::set<std::string> never_ran;
  for (const engine::Lack& lack : find_lacking(original.graph, *target))
    never_ran.insert(original.graph.kind_of(lack.at).qualified_spelling());
  for (const engine::Lack& lack : lacks) {
    if (!never_ran.contains(graph.kind_of(lack.at).qualified_spelling()))
      return fmt::format("{}: {}", graph.describe(lack.at), lack.reason);
  }
  return std::nullopt;
}

/// Upgrades as far as the target can follow, but not past `most`.
void upgrade_towards(onnx::Model& model, const Read& read, int most, const engine::Rulebook& book,
                     const engine::Target* target) {
  for (const int own = opset_of(model); own > 0 && most > own; --most, model = read()) {
    try {
      upgrade(model, read, most, book);
    } catch (const Error&) {
      continue;  // An operator has no equal there.
    }
    if (!first_loss(model.graph, read, target)) return;
  }
}

void move_to_opset(onnx::Model& model, const Read& read, int opset, const engine::Rulebook& book,
                   const Preparation& preparation) {
  const std::shared_ptr<const engine::Target>& target = preparation.target;
  const bool is_lower = opset > 0 && opset < opset_of(model);
  is_lower ? lower(model, opset, book, preparation) : upgrade(model, read, opset, book);
  const std::optional<std::string> loss = first_loss(model.graph, read, target.get());
  if (!loss) return;
  if (is_lower) throw Error("cannot lower to opset {}, as the model would no longer run\n  at {}", opset, *loss);
  model = read();
  upgrade_towards(model, read, opset - 1, book, target.get());
  throw Error("cannot upgrade to opset {}, as the model would no longer run; the newest that works is {}\n  at {}",
              opset, opset_of(model), *loss);
}

onnx::Model prepared(const Read& read_whole, const engine::Rulebook& book, const Preparation& preparation) {
  const Read read = [&] {
    onnx::Model model = read_whole();
    if (!preparation.dimensions.empty()) ir::fix_dimensions(model.graph, preparation.dimensions);
    operate(model, preparation.surgery, preparation.trust_shapes);
    return model;
  };
  onnx::Model model = read();
  if (preparation.opset) {
    move_to_opset(model, read, *preparation.opset, book, preparation);
  } else if (preparation.target != nullptr) {
    upgrade_towards(model, read, preparation.target->opset, book, preparation.target.get());
  }
  model.envelope.declares_values = preparation.value_info;
  if (preparation.external_data) {
    model.envelope.data_name = *preparation.external_data;
    model.envelope.external_data = !preparation.external_data->empty();
  }
  return model;
}

onnx::Model read_prepared(const std::filesystem::path& path, const engine::Rulebook& book,
                          const Preparation& preparation) {
  if (path.native().ends_with(".pnnx.bin"))
    throw Error("{}: this holds the weights of a pnnx model; name its .pnnx.param file", path.string());
  const onnx::ReadOptions options{preparation.inline_functions, preparation.access, preparation.trust_shapes};
  return prepared([&] { return onnx::read_model(path, book.dialects(), options); }, book, preparation);
}

}  // namespace

Format format_of(const std::filesystem::path& path) { return pnnx::is_param_file(path) ? Format::pnnx : Format::onnx; }

std::vector<std::filesystem::path> files_of(const std::filesystem::path& path) {
  return format_of(path) == Format::pnnx ? std::vector{path, pnnx::weights_path(path)} : std::vector{path};
}

ir::Graph& Model::graph() {
  return std::visit([](auto& model) -> ir::Graph& { return model.graph; }, contents);
}

Preparation Preparation::at_own_opset() const {
  Preparation own = *this;
  own.opset.reset();
  own.target = nullptr;
  return own;
}

bool has_lossy_rewrites(const engine::Outcome& outcome, const engine::Pipeline& pipeline) {
  return std::ranges::any_of(pipeline.phases | std::views::join, [&](const engine::Rule& rule) {
    return rule.entry().fidelity == grammar::Fidelity::lossy && outcome.fired.contains(std::string(rule.entry().name));
  });
}

engine::Outcome Model::rewrite(const engine::Pipeline& pipeline, const engine::Options& options) {
  engine::Outcome outcome = engine::rewrite(graph(), pipeline, options);
  if (auto* model = std::get_if<onnx::Model>(&contents))
    model->envelope.restates_outputs |= has_lossy_rewrites(outcome, pipeline);
  return outcome;
}

std::vector<std::filesystem::path> Model::data_files() const {
  const auto* model = std::get_if<onnx::Model>(&contents);
  return model != nullptr ? model->envelope.data_files : std::vector<std::filesystem::path>{};
}

std::size_t Model::write(const std::filesystem::path& path) {
  if (auto* model = std::get_if<pnnx::Model>(&contents)) {
    pnnx::write_model(*model, path);
    return 0;
  }
  if (format_of(path) != Format::onnx)
    throw Error("cannot write {}: an ONNX model cannot become a pnnx one", path.string());
  return onnx::write_model(std::get<onnx::Model>(contents), path);
}

Model read_model(const std::filesystem::path& path, const engine::Rulebook& book, const Preparation& preparation) {
  if (format_of(path) == Format::onnx) return {read_prepared(path, book, preparation)};
  if (preparation.opset || !preparation.dimensions.empty())
    throw Error("{}: a pnnx model has no opset to upgrade, and no named dimensions to fix", path.string());
  if (!preparation.surgery.empty() || preparation.value_info || preparation.external_data)
    throw Error("{}: only an ONNX model can have its interface or its layout changed", path.string());
  return {pnnx::read_model(path, book.dialects(), preparation.access)};
}

onnx::Model read_onnx_model(const std::filesystem::path& path, const engine::Rulebook& book,
                            const Preparation& preparation) {
  if (format_of(path) != Format::onnx) throw Error("{}: the backend runs only ONNX models", path.string());
  Preparation for_backend = preparation;
  for_backend.target = nullptr;
  return read_prepared(path, book, for_backend);
}

onnx::Model parse_model(std::string_view bytes, const std::shared_ptr<const void>& owner, const engine::Rulebook& book,
                        const Preparation& preparation) {
  const onnx::ReadOptions options{.inline_functions = preparation.inline_functions,
                                  .trust_shapes = preparation.trust_shapes};
  return prepared([&] { return onnx::parse_model(bytes, owner, book.dialects(), options); }, book, preparation);
}

}  // namespace regraft::tasks
