// From a graph to the two files.
#include <fmt/format.h>

#include <utility>

#include "dialects/pnnx/archive.hpp"
#include "dialects/pnnx/export_plan.hpp"
#include "dialects/pnnx/expression.hpp"
#include "dialects/pnnx/operators.hpp"
#include "dialects/pnnx/parameters.hpp"
#include "support/output_file.hpp"
#include <regraft/support/error.hpp>

namespace regraft::pnnx {
namespace {

using namespace ir;

/// A line that has to be written anew.
struct NewLine {
  std::string type;
  std::string_view name;
  std::vector<OperandId> inputs;
  std::vector<std::string_view> input_names;
  std::vector<OperandId> outputs;
  std::vector<std::pair<std::string, std::string>> parameters;
  std::vector<Weight> weights;
};

class ModelWriter {
 public:
  explicit ModelWriter(Model& model) : graph_(model.graph), envelope_(model.envelope), plan_(model) {
    const std::size_t outputs = envelope_.text ? envelope_.output_lines.size() : graph_.outputs(RegionId::root).size();
    std::size_t operands = 0;
    for (const OperatorId id : plan_.operators()) operands += graph_[id].output_count;
    text_ = fmt::format("{}\n{} {}\n", kMagic, plan_.operators().size() + outputs, operands);
    for (const OperatorId id : plan_.operators()) {
      try {
        write_operator(id);
      } catch (const Error& error) {
        throw Error("{} cannot be written to a pnnx file: {}", graph_.describe(id), error.what());
      }
    }
    write_outputs();
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  void write_operator(OperatorId id) {
    const std::string_view line = plan_.line(id);
    const bool is_constant = graph_[id].kind == KindId::constant;
    if (!line.empty() && (is_constant || !plan_.is_intact(id))) read_.parse(line);
    std::vector<Weight> weights = is_constant ? weights_of_constant(id) : weights_of(graph_, id);
    for (const Weight& weight : weights)
      entries_.push_back({fmt::format("{}.{}", graph_.name(id), weight.key), graph_.tensors()[weight.tensor].bytes()});
    if (!line.empty() && plan_.is_intact(id)) {
      text_.append(line) += '\n';
      return;
    }
    NewLine draft{.name = graph_.name(id), .weights = std::move(weights)};
    std::ranges::copy(graph_.outputs(id), std::back_inserter(draft.outputs));
    if (is_arithmetic(graph_.kind_of(id).schema) || (is_constant && draft.weights.empty())) {
      draft_expression(id, draft);
    } else if (!line.empty()) {
      draft_as_read(graph_.inputs(id), draft);
    } else if (graph_[id].kind <= KindId::constant) {
      draft.type = is_constant ? "pnnx.Attribute" : "pnnx.Input";
    } else {
      draft_made(id, draft);
    }
    write(draft);
  }

  /// None for a number.
  [[nodiscard]] std::vector<Weight> weights_of_constant(OperatorId id) const {
    if (plan_.is_nested(graph_.output(id))) return {};
    return {
        {plan_.line(id).empty() ? "data" : read_.weights[0].key, std::get<TensorId>(graph_.attributes(id)[0].value)}};
  }

  /// The line in `read_`, on other operands.
  void draft_as_read(std::span<const OperandId> inputs, NewLine& draft) const {
    draft.type = read_.type;
    draft.inputs.assign(inputs.begin(), inputs.begin() + std::ssize(read_.inputs));
    draft.input_names = read_.input_names;
    for (const auto& [key, value] : read_.parameters) draft.parameters.emplace_back(key, value);
  }

  void draft_made(OperatorId id, NewLine& draft) const {
    draft.type = type_of(graph_.kind_of(id));
    draft.parameters = parameters_of(graph_, id);
    for (std::size_t position = 0; position < graph_[id].input_count; ++position) {
      if (graph_.input(id, position) == OperandId::none || is_weight(graph_.kind_of(id), position)) continue;
      draft.inputs.push_back(graph_.input(id, position));
      draft.input_names.push_back(input_name(graph_, id, position));
    }
  }

  void draft_expression(OperatorId id, NewLine& draft) const {
    draft.type = "pnnx.Expression";
    std::unordered_map<OperandId, std::size_t> slots;
    spell(id, slots, draft.parameters.emplace_back("expr", "").second);
    draft.inputs.resize(slots.size());
    for (const auto& [value, slot] : slots) draft.inputs[slot] = value;
  }

  /// The layout bounds the recursion by the depth of an expression.
  void spell(OperatorId id, std::unordered_map<OperandId, std::size_t>& slots, std::string& text) const {
    if (const Tensor* number = graph_.constant(graph_.output(id))) {
      text += literal_text(*number);
      return;
    }
    text += graph_.kind_of(id).spelling;
    for (char mark = '('; const OperandId value : graph_.inputs(id)) {
      text += std::exchange(mark, ',');
      if (plan_.is_nested(value)) {
        spell(graph_.producer(value), slots, text);
      } else {
        text += fmt::format("@{}", slots.try_emplace(value, slots.size()).first->second);
      }
    }
    text += ')';
  }

  void write_outputs() {
    const Region& main = graph_[RegionId::root];
    std::span<const OperandId> values = graph_.outputs(RegionId::root);
    for (const std::string_view line : envelope_.output_lines) {
      if (plan_.is_intact(main.output)) {
        text_.append(line) += '\n';
        continue;
      }
      read_.parse(line);
      NewLine draft{.name = read_.name};
      draft_as_read(values, draft);
      values = values.subspan(draft.inputs.size());
      write(draft);
    }
    for (std::size_t at = 0; !envelope_.text && at < values.size(); ++at)
      write({"pnnx.Output", main.output_names[at], {values[at]}});
  }

  void write(const NewLine& draft) {
    const auto out = std::back_inserter(text_);
    const auto both = std::array{std::span(draft.inputs), std::span(draft.outputs)};
    fmt::format_to(out, "{:24} {:24} {} {}", draft.type, require_word(draft.name), draft.inputs.size(),
                   draft.outputs.size());
    for (const OperandId value : both | std::views::join) fmt::format_to(out, " {}", require_word(graph_.name(value)));
    for (const auto& [key, value] : draft.parameters) fmt::format_to(out, " {}={}", key, value);
    for (const Weight& weight : draft.weights) {
      const Tensor& tensor = graph_.tensors()[weight.tensor];
      if (tensor.shape().empty()) throw Error("its `{}` has rank 0, which pnnx cannot read", weight.key);
      const std::string type = Annotation{tensor.shape(), tensor.type()}.to_string();
      fmt::format_to(out, " @{}={}", weight.key, weight.foreign_type.empty() ? type : weight.foreign_type);
    }
    for (std::size_t at = 0; at < draft.input_names.size(); ++at) {
      if (!draft.input_names[at].empty())
        fmt::format_to(out, " ${}={}", draft.input_names[at], graph_.name(draft.inputs[at]));
    }
    for (const OperandId value : both | std::views::join) {
      if (const std::string type = annotation(value); !type.empty())
        fmt::format_to(out, " #{}={}", graph_.name(value), type);
    }
    text_ += '\n';
  }

  /// Empty for a scalar, and where the rank or the type is unknown.
  [[nodiscard]] std::string annotation(OperandId value) const {
    if (!plan_.line(graph_.producer(value)).empty()) return std::string(envelope_.annotations[index(value)]);
    const Type& type = graph_.type(value);
    if (type.element == ElementType::unknown || !Shapes::is_ranked(type.shape) || type.shape == ShapeId::scalar)
      return "";
    Annotation made{.element = type.element};
    for (const Dim dim : graph_.shapes().dims(type.shape))
      made.sizes.push_back(dim.is_static() ? dim.value() : Annotation::kDynamic);
    return made.to_string();
  }

  const Graph& graph_;
  const Envelope& envelope_;
  ExportPlan plan_;
  Line read_;
  std::string text_;
  std::vector<Entry> entries_;
};

}  // namespace

void write_model(Model& model, const std::filesystem::path& path) {
  if (!is_param_file(path))
    throw Error("cannot write {}: the name of a pnnx model ends in .param, so that its weights can go beside it",
                path.string());
  const ModelWriter writer(model);
  OutputFile param(path);
  param.sync_if_it_is(model.envelope.path);
  OutputFile weights(weights_path(path), param);
  param.write(writer.text());
  write_archive(writer.entries(), std::bind_front(&OutputFile::write_at, &weights));
  param.commit_with(weights);
}

Files serialize_model(Model& model) {
  const ModelWriter writer(model);
  Files files{writer.text()};
  write_archive(writer.entries(), [&](std::uint64_t offset, std::string_view bytes) {
    files.weights.replace(offset, bytes.size(), bytes);
  });
  return files;
}

}  // namespace regraft::pnnx
