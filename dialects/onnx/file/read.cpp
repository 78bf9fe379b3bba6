// Reads whole models and tensor files.
#include "dialects/onnx/file/graph_reader.hpp"
#include "dialects/onnx/file/text.hpp"
#include "ir/shared_names.hpp"
#include "support/file_contents.hpp"
#include <regraft/dialects/onnx/model.hpp>
#include <regraft/ir/inference.hpp>
#include <regraft/support/error.hpp>
#include <regraft/support/mapped_file.hpp>

namespace regraft::onnx {
namespace {

namespace fs = std::filesystem;

SharedBytes share(std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {*owner, owner};
}

void read_import(std::string_view message, Model& model) {
  const auto [domain, version] = decode_import(message);
  if (!model.graph.versions().contains(domain)) model.envelope.domains.emplace_back(domain);
  model.graph.set_version(domain, version);
}

std::string_view find_metadata(std::string_view node, std::string_view key) {
  std::string_view found;
  for_each_field(node, [&](const Field& field) {
    if (field.tag == NodeField::kMetadata && find_field(field.bytes(), EntryField::kKey).bytes() == key)
      found = find_field(field.bytes(), EntryField::kValue).bytes();
  });
  return found;
}

Model decode_model(const SharedBytes& source, std::optional<fs::path> folder,
                   std::shared_ptr<const ir::Dialects> dialects, const ReadOptions& options) {
  Model model{ir::Graph(std::move(dialects)), {.source = source.owner}};
  Envelope& envelope = model.envelope;
  TensorDecoder tensors(source.owner, std::move(folder), options.access);
  std::vector<std::string_view> graphs;
  std::vector<std::string_view> bodies;
  Encoder others;
  for_each_field(source.bytes, [&](const Field& field) {
    switch (field.tag) {
      case ModelField::kIrVersion: envelope.ir_version = field.integer; break;
      case ModelField::kOpsetImport: read_import(field.bytes(), model); break;
      case ModelField::kGraph: graphs.push_back(field.bytes()); break;
      case ModelField::kFunction: bodies.push_back(field.bytes()); break;
      case ModelField::kTrainingInfo:
        envelope.has_training = true;
        others.add(field.tag, tensors.embed(field.bytes(), Holder::training));
        break;
      default: others.append(field.whole());
    }
  });
  envelope.other_fields = others.flatten();
  if (graphs.size() != 1) throw Error("it is not an ONNX model: it has {} graphs", graphs.size());
  if (envelope.ir_version <= 0) throw Error("it is not an ONNX model: it has no IR version");
  if (envelope.domains.empty()) {
    // Imports follow the graph, so they are what a cut file lacks.
    if (envelope.ir_version >= kImportsSince) throw Error("it imports no operator set, and may be truncated");
    model.graph.set_version("", 1);
  }

  const Functions functions(bodies, model.graph);
  const bool inlines = options.inline_functions && !bodies.empty() && !envelope.has_training;
  GraphReader reader(model, tensors, inlines ? &functions : nullptr, options.trust_shapes);
  reader.read(graphs.front());
  if (!inlines || reader.left_calls()) {
    for (const std::string_view body : bodies) envelope.functions.push_back(tensors.embed(body, Holder::function));
  }
  if (envelope.nodes.limit() > 0) {
    model.graph.set_metadata([nodes = envelope.nodes, owner = source.owner](ir::OperatorId id, std::string_view key) {
      return find_metadata(nodes[id], key);
    });
  }
  envelope.source_data_files = envelope.data_files = tensors.data_files();
  envelope.external_data = !envelope.data_files.empty();
  envelope.operand_limit = model.graph.operand_limit();
  options.trust_shapes ? ir::infer_types(model.graph) : ir::infer_types_doubting_names(model.graph);
  return model;
}

/// Gives `decode` the file's bytes, and puts its name before any message.
template <class Decode>
auto decode_file(const fs::path& path, FileAccess access, Decode decode) {
  const auto file = std::make_shared<const MappedFile>(path, access);
  try {
    if (file->bytes().empty()) throw Error("the file is empty");
    refuse_lfs_pointer(file->bytes());
    return decode(SharedBytes{file->bytes(), file});
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

}  // namespace

Model read_model(const fs::path& path, std::shared_ptr<const ir::Dialects> dialects, const ReadOptions& options) {
  return decode_file(path, options.access, [&](const SharedBytes& file) {
    Model model = decode_model(names_text_form(path) ? share(text_to_binary(file.bytes)) : file, path.parent_path(),
                               std::move(dialects), options);
    model.envelope.path = fs::absolute(path);
    return model;
  });
}

Model parse_model(std::string bytes, std::shared_ptr<const ir::Dialects> dialects, const ReadOptions& options) {
  return decode_model(share(std::move(bytes)), std::nullopt, std::move(dialects), options);
}

Model parse_model(std::string_view bytes, std::shared_ptr<const void> owner,
                  std::shared_ptr<const ir::Dialects> dialects, const ReadOptions& options) {
  return decode_model({bytes, std::move(owner)}, std::nullopt, std::move(dialects), options);
}

Model parse_model_text(std::string_view text, std::shared_ptr<const ir::Dialects> dialects,
                       const ReadOptions& options) {
  return parse_model(text_to_binary(text), std::move(dialects), options);
}

NamedTensor read_tensor(const fs::path& path) {
  return decode_file(path, FileAccess::shared, [&](const SharedBytes& file) {
    DecodedTensor decoded = TensorDecoder(file.owner, path.parent_path()).decode(file.bytes);
    return NamedTensor{std::string(decoded.name), std::move(decoded.tensor)};
  });
}

}  // namespace regraft::onnx
