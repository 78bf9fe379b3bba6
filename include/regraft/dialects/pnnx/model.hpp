// pnnx models, in and out: a `.pnnx.param` file, and its weights in the `.pnnx.bin` beside it.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/graph.hpp>
#include <regraft/support/mapped_file.hpp>

namespace regraft::pnnx {

/// The file as it was read, so that whatever no rule touches is written back as it came.
struct Envelope {
  std::shared_ptr<const std::string> text;
  /// By operator. Empty for what has no line of its own: a module's weight, or a part of an expression.
  std::vector<std::string_view> lines;
  std::vector<std::string_view> output_lines;
  /// By operand, such as `(1,?,224)f32`.
  std::vector<std::string_view> annotations;
  /// The inputs of each operator, from its `first_input` on.
  std::vector<ir::OperandId> inputs;
  std::filesystem::path path;  ///< Of the file that was read, if one was.
};

/// Rewrite the graph freely. To write one that was not read from pnnx, leave the envelope empty.
struct Model {
  ir::Graph graph;
  Envelope envelope;
};

/// The contents of the two files.
struct Files {
  std::string param;
  std::string weights;
};

/// Whether the name ends in `.param`.
bool is_param_file(const std::filesystem::path& path);
/// `model.pnnx.bin` for `model.pnnx.param`.
std::filesystem::path weights_path(const std::filesystem::path& param);

/// `dialects` must hold those of `rules/pnnx.rules`. By default weights stay in their file, which must not be changed
/// in place while a tensor lives, and which a model without weights may lack. Throws an `Error` that names the file.
Model read_model(const std::filesystem::path& path, std::shared_ptr<const ir::Dialects> dialects,
                 FileAccess access = FileAccess::shared);
/// The same from memory. Empty `weights` stand for no file.
Model parse_model(Files files, std::shared_ptr<const ir::Dialects> dialects);

/// Writes both files or neither. `path` may be the one that was read. Gives the graph's operators the names that they
/// have in the file.
void write_model(Model& model, const std::filesystem::path& path);
Files serialize_model(Model& model);

}  // namespace regraft::pnnx
