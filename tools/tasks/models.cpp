#include "tools/tasks/models.hpp"

#include "ir/error.hpp"
#include "ir/onnx/upgrade.hpp"
#include "ir/specialise.hpp"

namespace regraft::tasks {
namespace {

onnx::Model prepared(onnx::Model model, const Preparation& preparation) {
  if (preparation.opset) onnx::upgrade_opset(model, *preparation.opset);
  if (!preparation.dimensions.empty()) ir::fix_dimensions(model.graph, preparation.dimensions);
  return model;
}

}  // namespace

Format format_of(const std::filesystem::path& path) { return pnnx::is_param_file(path) ? Format::pnnx : Format::onnx; }

std::vector<std::filesystem::path> files_of(const std::filesystem::path& path) {
  return format_of(path) == Format::pnnx ? std::vector{path, pnnx::weights_path(path)} : std::vector{path};
}

ir::Graph& Model::graph() {
  return std::visit([](auto& model) -> ir::Graph& { return model.graph; }, contents);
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
  if (format_of(path) == Format::onnx) return {read_onnx_model(path, book, preparation)};
  if (preparation.opset || !preparation.dimensions.empty())
    throw Error("{}: a pnnx model has no opset to upgrade, and no named dimensions to fix", path.string());
  return {pnnx::read_model(path, book.dialects(), preparation.access)};
}

onnx::Model read_onnx_model(const std::filesystem::path& path, const engine::Rulebook& book,
                            const Preparation& preparation) {
  if (format_of(path) != Format::onnx) throw Error("{}: the backend runs only ONNX models", path.string());
  if (path.native().ends_with(".pnnx.bin"))
    throw Error("{}: this holds the weights of a pnnx model; name its .pnnx.param file", path.string());
  return prepared(onnx::read_model(path, book.dialects(), {preparation.inline_functions, preparation.access}),
                  preparation);
}

onnx::Model parse_model(std::string_view bytes, std::shared_ptr<const void> owner, const engine::Rulebook& book,
                        const Preparation& preparation) {
  return prepared(onnx::parse_model(bytes, std::move(owner), book.dialects(), {preparation.inline_functions}),
                  preparation);
}

}  // namespace regraft::tasks
