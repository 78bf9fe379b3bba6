// Reads a model, ready for rules to run on it, and writes it back. The file's name says which format it has.
#pragma once

#include <optional>
#include <variant>

#include "tools/tasks/surgery.hpp"
#include <regraft/dialects/onnx/model.hpp>
#include <regraft/dialects/pnnx/model.hpp>
#include <regraft/engine/rewrite.hpp>
#include <regraft/rules/standard.hpp>

namespace regraft::tasks {

Format format_of(const std::filesystem::path& path);
/// The file itself, and for pnnx the weights beside it.
std::vector<std::filesystem::path> files_of(const std::filesystem::path& path);

struct Preparation {
  std::optional<int> opset;                                     ///< To move to. By default it is the target's.
  std::map<std::string, std::int64_t, std::less<>> dimensions;  ///< The sizes at which to fix dynamic ones.
  bool inline_functions = true;
  FileAccess access = FileAccess::shared;
  /// An upgrade is refused if this could not run its result. The backend's reader pays it no heed.
  std::shared_ptr<const engine::Target> target;
  bool trust_shapes = false;  ///< As in `onnx::ReadOptions`.
  Surgery surgery;
  std::vector<std::string> kept;  ///< Patterns for the nodes that lowering the opset does not simplify.

  // How it is to be written.
  bool value_info = false;
  std::optional<std::string> external_data;  ///< The name of the weights' file, or empty for none.

  /// The same at the model's own opset.
  [[nodiscard]] Preparation at_own_opset() const;
};

struct Model {
  ir::Graph& graph();
  /// If a lossy rule fixes the size of an output, the file will say so.
  engine::Outcome rewrite(const engine::Pipeline& pipeline, const engine::Options& options);
  /// Those of an ONNX model's external data, as it was last read or written.
  [[nodiscard]] std::vector<std::filesystem::path> data_files() const;
  /// In the format that it has. Returns how many Identity operators the file has beyond the graph's.
  std::size_t write(const std::filesystem::path& path);

  std::variant<onnx::Model, pnnx::Model> contents;
};

bool has_lossy_rewrites(const engine::Outcome& outcome, const engine::Pipeline& pipeline);

/// `book` must be the standard one for the file's format.
Model read_model(const std::filesystem::path& path, const engine::Rulebook& book, const Preparation& preparation);
/// The same for the backend, which runs no other format.
onnx::Model read_onnx_model(const std::filesystem::path& path, const engine::Rulebook& book,
                            const Preparation& preparation);
/// The same from the bytes of an ONNX model, which `owner` keeps alive.
onnx::Model parse_model(std::string_view bytes, const std::shared_ptr<const void>& owner, const engine::Rulebook& book,
                        const Preparation& preparation);

}  // namespace regraft::tasks
