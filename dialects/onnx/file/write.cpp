// Writes whole models and tensor files.
#include <algorithm>
#include <optional>

#include "dialects/onnx/file/fields.hpp"
#include "dialects/onnx/file/graph_writer.hpp"
#include "dialects/onnx/file/tensors.hpp"
#include "dialects/onnx/file/text.hpp"
#include "dialects/onnx/file/versions.hpp"
#include "support/output_file.hpp"
#include <regraft/dialects/onnx/model.hpp>
#include <regraft/support/error.hpp>

namespace regraft::onnx {
namespace {

namespace fs = std::filesystem;
using namespace ir;

int version_of(const Graph& graph, const std::string& domain) {
  if (const auto given = graph.versions().find(domain); given != graph.versions().end()) return given->second;
  const Dialect* dialect = graph.dialects()->of_domain(domain);
  return dialect == nullptr ? 1 : dialect->version;
}

/// Those that were read, then those that have come into use.
std::vector<std::string> imported_domains(const Model& model) {
  const Graph& graph = model.graph;
  std::vector<std::string> domains = model.envelope.domains;
  for (std::uint32_t at = index(KindId::constant) + 1; at < graph.kind_count(); ++at) {
    const Kind& kind = graph[KindId{at}];
    if (graph.operator_count(KindId{at}) == 0) continue;
    if (kind.dialect != nullptr && kind.dialect->internal) {
      throw Error("the graph has {}.{}, which only regraft understands and so cannot go into an ONNX model",
                  kind.dialect->name, kind.name());
    }
    if (std::ranges::count(domains, kind.domain) == 0) domains.push_back(kind.domain);
  }
  return domains;
}

/// As it was read, unless a new constant has a type that came later, or it now has functions.
std::int64_t ir_version_of(const Model& model) {
  const Graph& graph = model.graph;
  std::int64_t version = model.envelope.ir_version;
  if (version == 0) version = std::max(ir_version_for(version_of(graph, "")), kUnlistedInitializersSince);
  for (std::uint32_t at = model.envelope.operand_limit; at < graph.operand_limit(); ++at) {
    const Tensor* tensor = graph.constant(OperandId{at});
    if (tensor != nullptr && graph.is_live(graph.producer(OperandId{at}))) {
      version = std::max(version, ir_version_for(tensor->type()));
    }
  }
  constexpr std::int64_t kFunctionsSince = 8;
  for (std::uint32_t at = 0; at < graph.kind_count(); ++at) {
    if (graph[KindId{at}].traits.has(Trait::local_function) && graph.operator_count(KindId{at}) > 0)
      version = std::max(version, kFunctionsSince);
  }
  return version;
}

/// Training graphs read the main graph's values by name and change its initializers, which rewriting cannot see.
void refuse_rewritten_training(const Model& model) {
  if (!model.envelope.has_training) return;
  for (std::uint32_t at = 0; at < model.graph.operator_limit(); ++at) {
    const Operator& op = model.graph[OperatorId{at}];
    if (op.state == Operator::State::erased && op.kind != KindId::input) {
      throw Error("the model has training_info, which would not fit the rewritten graph; remove it first");
    }
  }
}

/// A ModelProto in three parts, which spares a copy of the largest.
class EncodedModel {
 public:
  explicit EncodedModel(Model& model)
      : model_(model),
        domains_(imported_domains(model)),
        ir_version_(ir_version_of(model)),
        writer_(model, ir_version_) {
    refuse_rewritten_training(model);
  }

  /// False if the result is too large for protobuf.
  bool encode(ExternalWriter* external) {
    graph_ = writer_.write(external);
    encode_tail();
    head_.clear();
    head_.add(ModelField::kIrVersion, ir_version_);
    head_.append(model_.envelope.other_fields);
    head_.add_header(ModelField::kGraph, graph_.size());
    return size() <= kLargestMessage;
  }

  [[nodiscard]] std::size_t size() const { return head_.size() + graph_.size() + tail_.size(); }

  [[nodiscard]] std::vector<Piece> pieces() const {
    std::vector<Piece> all;
    for (const Encoder* part : {&head_, &graph_, &tail_}) std::ranges::copy(part->pieces(), std::back_inserter(all));
    return all;
  }

  [[nodiscard]] std::size_t identities() const { return writer_.identities(); }

 private:
  void encode_tail() {
    if (domains_.empty() || (identities() > 0 && std::ranges::count(domains_, "") == 0)) domains_.emplace_back();
    tail_.clear();
    std::vector<Encoder> functions = writer_.functions();
    for (const std::string& domain : domains_) {
      Encoder import;
      import.add(OpsetField::kDomain, domain);
      import.add(OpsetField::kVersion, version_of(model_.graph, domain));
      if (ir_version_ >= kImportsSince || !model_.envelope.domains.empty()) tail_.add(ModelField::kOpsetImport, import);
      for (Encoder& function : functions) function.add(FunctionField::kOpsetImport, import);
    }
    for (const Encoder& function : functions) tail_.add(ModelField::kFunction, function);
    for (const std::string& function : model_.envelope.functions) tail_.add_view(ModelField::kFunction, {function});
  }

  Model& model_;
  std::vector<std::string> domains_;
  std::int64_t ir_version_;
  GraphWriter writer_;
  Encoder head_;
  Encoder graph_;
  Encoder tail_;
};

/// Small pieces are gathered, since the kernel gives a large write large pages, and so takes a fraction of the time.
void write_pieces(OutputFile& file, const std::vector<Piece>& pieces) {
  constexpr std::size_t kGathered = std::size_t{256} << 10U;
  std::string gathered;
  gathered.reserve(kGathered);
  for_each_piece(pieces, [&](std::string_view bytes) {
    if (gathered.size() + bytes.size() >= kGathered) {
      const std::size_t room = kGathered - gathered.size();
      file.write(gathered.append(bytes.substr(0, room)));
      gathered.clear();
      const std::size_t whole = (bytes.size() - room) / kGathered * kGathered;
      file.write(bytes.substr(room, whole));
      bytes.remove_prefix(room + whole);
    }
    gathered.append(bytes);
  });
  file.write(gathered);
}

/// A data file that was named is replaced, unless another model is known to need it.
fs::path named_data_path(const Envelope& envelope, const fs::path& path) {
  const fs::path name(envelope.data_name);
  if (name != name.filename() || name == "." || name == ".." || name == path.filename())
    throw Error("external data needs a file name of its own, with no folder, and `{}` is none", envelope.data_name);
  const fs::path data_path = path.parent_path() / name;
  std::error_code ignored;
  const auto is_it = [&](const fs::path& other) { return fs::equivalent(other, data_path, ignored); };
  if (is_it(envelope.path) ||
      (!fs::equivalent(envelope.path, path, ignored) && std::ranges::any_of(envelope.source_data_files, is_it)))
    throw Error("cannot write {}: {} needs it as it is", data_path.string(), envelope.path.string());
  return data_path;
}

/// The old model, or any other, may be reading a data file that is already there. So the weights go to the first name
/// that is free or already holds just them, and replacing the model is the one step that switches over.
/// Returns the data file, if there is one.
std::vector<fs::path> write_with_external_data(EncodedModel& encoded, const Envelope& envelope, const fs::path& path,
                                               OutputFile& file) {
  const bool is_named = !envelope.data_name.empty();
  for (int attempt = 0;; ++attempt) {
    const fs::path data_path =
        is_named ? named_data_path(envelope, path)
                 : fs::path(path.string() + (attempt == 0 ? "" : "." + std::to_string(attempt)) + ".data");
    ExternalWriter external(data_path.filename().string());
    if (!encoded.encode(&external)) throw Error("cannot write {}: it is over 2 GB without its weights", path.string());
    std::error_code ignored;
    const bool is_stored = external.pieces().empty() || external.is_stored_in(data_path);
    if (!is_stored && !is_named && fs::exists(fs::symlink_status(data_path, ignored))) continue;
    write_pieces(file, encoded.pieces());
    if (is_stored) {
      file.commit();
    } else {
      OutputFile data(data_path, file);
      write_pieces(data, external.pieces());
      file.commit_with(data);
    }
    return external.pieces().empty() ? std::vector<fs::path>{} : std::vector{data_path};
  }
}

}  // namespace

std::size_t write_model(Model& model, const fs::path& path) {
  if (names_text_form(path)) {
    throw Error("cannot write {}: ONNX's text form loses data, so it is for input only", path.string());
  }
  EncodedModel encoded(model);
  OutputFile file(path);
  file.sync_if_it_is(model.envelope.path);
  if (file.is_stream() && !model.envelope.data_name.empty())
    throw Error("cannot write {}: external data needs a folder", path.string());
  if ((!model.envelope.external_data || file.is_stream()) && encoded.encode(nullptr)) {
    write_pieces(file, encoded.pieces());
    file.commit();
    model.envelope.data_files.clear();
  } else if (file.is_stream()) {
    throw Error("cannot write {}: a model over 2 GB needs a folder for its weights", path.string());
  } else {
    model.envelope.data_files = write_with_external_data(encoded, model.envelope, path, file);
  }
  return encoded.identities();
}

void serialize_model(Model& model, const std::function<char*(std::size_t)>& allocate) {
  EncodedModel encoded(model);
  if (!encoded.encode(nullptr)) throw Error("the model is over protobuf's limit of 2 GB; write it to a file");
  char* next = allocate(encoded.size());
  for_each_piece(encoded.pieces(), [&](std::string_view piece) { next = std::ranges::copy(piece, next).out; });
}

std::string serialize_model(Model& model) {
  std::string bytes;
  serialize_model(model, [&](std::size_t size) {
    bytes.resize(size);
    return bytes.data();
  });
  return bytes;
}

void write_tensor(const NamedTensor& named, const fs::path& path) {
  const Encoder message = encode_tensor(named.tensor, named.name);
  if (message.size() > kLargestMessage) throw Error("cannot write {}: the tensor is over 2 GB", path.string());
  OutputFile file(path);
  write_pieces(file, message.pieces());
  file.commit();
}

}  // namespace regraft::onnx
