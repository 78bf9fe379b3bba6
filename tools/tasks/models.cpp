#include "tools/tasks/models.hpp"

#include <fmt/format.h>

#include "ir/specialise.hpp"
#include <regraft/dialects/onnx/upgrade.hpp>
#include <regraft/engine/rewrite.hpp>
#include <regraft/support/error.hpp>

namespace regraft::tasks {
namespace {

using Read = std::function<onnx::Model()>;

onnx::Model upgraded(const Read& read, int opset, const engine::Rulebook& book) {
  onnx::Model model = read();
  if (const auto own = model.graph.versions().find("");
      opset > 0 && own != model.graph.versions().end() && own->second > opset)
    return model;
  try {
    onnx::upgrade_opset(model, opset);
  } catch (const Error&) {
    // Some steps need an input to be constant, which it may be once it is folded.
    model = read();
    rewrite(model.graph, book.pipeline("fold_constants"));
    onnx::upgrade_opset(model, opset);
  }
  return model;
}

/// Refuses an upgrade that makes the target lose a kind of operator that it had.
void require_support(ir::Graph& graph, const Read& read, int opset, const engine::Rulebook& book,
                     const engine::Target& target) {
  if (find_lacking(graph, target).empty()) return;
  onnx::Model original = read();
  std::set<std::string> never_ran;
  for (const engine::Lack& lack : find_lacking(original.graph, target))
    never_ran.insert(original.graph.kind_of(lack.at).qualified_spelling());
  const auto first_loss = [&](ir::Graph& newer) -> std::optional<std::string> {
    for (const engine::Lack& lack : find_lacking(newer, target)) {
      if (!never_ran.contains(newer.kind_of(lack.at).qualified_spelling()))
        return fmt::format("{}: {}", newer.describe(lack.at), lack.reason);
    }
    return std::nullopt;
  };
  const std::optional<std::string> loss = first_loss(graph);
  if (!loss) return;
  const int own = original.graph.version(*book.dialects()->of_domain(""));
  int newest = opset - 1;
  for (; newest > own; --newest) {
    onnx::Model candidate = upgraded(read, newest, book);
    if (!first_loss(candidate.graph)) break;
  }
  throw Error("cannot upgrade to opset {}, as the model would no longer run; the newest that works is {}\n  at {}",
              opset, newest, *loss);
}

onnx::Model prepared(const Read& read, const engine::Rulebook& book, const Preparation& preparation) {
  onnx::Model model = preparation.opset ? upgraded(read, *preparation.opset, book) : read();
  if (preparation.opset && preparation.target != nullptr)
    require_support(model.graph, read, *preparation.opset, book, *preparation.target);
  if (!preparation.dimensions.empty()) ir::fix_dimensions(model.graph, preparation.dimensions);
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
