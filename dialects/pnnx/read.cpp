// From the two files to a graph.
#include <fmt/format.h>

#include <utility>

#include "dialects/pnnx/archive.hpp"
#include "dialects/pnnx/expression.hpp"
#include "dialects/pnnx/operators.hpp"
#include "support/file_contents.hpp"
#include <regraft/dialects/pnnx/model.hpp>
#include <regraft/ir/inference.hpp>
#include <regraft/support/error.hpp>
#include <regraft/support/mapped_file.hpp>

namespace regraft::pnnx {
namespace {

using namespace ir;

/// Runs `step`, and puts the result of `place` before the message of its error.
template <class Place, class Step>
auto within(const Place& place, const Step& step) {
  try {
    return step();
  } catch (const Error& error) {
    throw Error("{}: {}", place(), error.what());
  }
}

class WeightsFile {
 public:
  /// A null `owner` stands for a file that does not exist.
  WeightsFile(std::string name, std::string_view bytes, std::shared_ptr<const void> owner)
      : name_(std::move(name)), bytes_(bytes), owner_(std::move(owner)) {}

  Weight read(const Line& line, const KeyValue& item, TensorTable& tensors) {
    const Annotation type = Annotation::parse(item.value);
    if (std::ranges::count(type.sizes, Annotation::kDynamic) > 0)
      throw Error("the weight `{}` has a dynamic size", item.key);
    const std::string entry = fmt::format("{}.{}", line.name, item.key);
    const std::span<const std::byte> bytes = within([&] { return name_; }, [&] { return open().take(entry); });
    const auto wanted = static_cast<std::size_t>(
        element_count(std::array{element_count(type.sizes), static_cast<std::int64_t>(type.element_bytes)}));
    // pnnx counts no elements in a weight of rank 0.
    if (bytes.size() != wanted && !(type.sizes.empty() && bytes.empty()))
      throw Error("{}: `{}` has {} bytes, but {} takes {}", name_, entry, bytes.size(), item.value, wanted);
    if (type.element != ElementType::unknown && !type.sizes.empty())
      return {item.key, tensors.intern(Tensor(type.element, type.sizes, bytes, owner_))};
    return {item.key, tensors.intern(Tensor(ElementType::u8, {std::ssize(bytes)}, bytes, owner_)), item.value};
  }

  /// A file that the model never reads would be replaced on writing, so it must not be something else.
  void check() {
    if (owner_ != nullptr) within([&] { return name_; }, [&] { open(); });
  }

 private:
  ArchiveReader& open() {
    if (owner_ == nullptr) throw Error("the file is missing, and the model has weights");
    refuse_lfs_pointer(bytes_);
    return archive_ ? *archive_ : archive_.emplace(bytes_);
  }

  std::string name_;
  std::string_view bytes_;
  std::shared_ptr<const void> owner_;
  std::optional<ArchiveReader> archive_;
};

class ModelReader {
 public:
  ModelReader(Model& model, WeightsFile& weights)
      : graph_(model.graph),
        envelope_(model.envelope),
        weights_file_(weights),
        operators_(graph_),
        rest_(*envelope_.text) {
    functions_ = graph_.dialects()->of_domain("pnnx");
    if (functions_ == nullptr) throw Error("the pnnx dialects are not loaded");
  }

  void read() {
    const std::size_t count = read_header();
    for (std::size_t done = 0; done < count; ++done) {
      const std::string_view text = next_line();
      if (text.empty()) throw Error("the file is cut short: it has {} of its {} operators", done, count);
      within([&] { return fmt::format("line {}", line_number_); }, [&] { read_line(text); });
    }
    const bool ends_in_word = kBlanks.find(envelope_.text->back()) == std::string_view::npos;
    if (!next_line().empty()) throw Error("line {}: the header counts only {} operators", line_number_, count);
    if (envelope_.output_lines.empty()) throw Error("it has no pnnx.Output; an ncnn file is not a pnnx model");
    // A last line cut from `140` to `14` would still parse.
    if (ends_in_word && latest_ != OperandId::none && graph_[latest_].use_count == 0 &&
        std::ranges::count(outputs_, latest_) == 0) {
      throw Error("the file seems cut short: its last line is unfinished, and nothing reads `{}`",
                  graph_.name(latest_));
    }
    keep_unread();
    graph_.set_outputs(std::move(output_names_), outputs_);
    weights_file_.check();
    seal();
  }

 private:
  /// The next that is not blank, without the blanks around it. Empty at the end.
  std::string_view next_line() {
    while (!rest_.empty()) {
      const std::string_view text(rest_.begin(),
                                  std::ranges::find_if(rest_, [](char byte) { return byte == '\n' || byte == '\r'; }));
      rest_.remove_prefix(text.size());
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
      ++line_number_;
      const std::size_t first = text.find_first_not_of(kBlanks);
      if (first != std::string_view::npos) return text.substr(first, text.find_last_not_of(kBlanks) + 1 - first);
    }
    return {};
  }

  std::size_t read_header() {
    refuse_lfs_pointer(rest_);
    rest_ = as_utf8(rest_);
    const std::string_view magic = next_line();
    if (magic.empty()) throw Error("the file is empty");
    if (magic != kMagic) throw Error("a pnnx model starts with the line {}, but this has {:.40?}", kMagic, magic);
    std::string_view counts = next_line();
    const std::optional<std::int64_t> count = parse_integer(take_word(counts));
    if (!count || *count < 0 || !parse_integer(take_word(counts)) || !counts.empty())
      throw Error("line {}: expected the numbers of operators and operands", line_number_);
    const auto expected = static_cast<std::size_t>(std::min(*count, std::ssize(rest_) / 8));
    graph_.reserve(expected);
    names_.reserve(expected);
    return *count;
  }

  void read_line(std::string_view text) {
    line_.parse(text);
    inputs_.clear();
    for (const std::string_view name : line_.inputs) inputs_.push_back(operand(name));
    const OperatorId id = line_.type == "pnnx.Output" ? add_outputs(text) : add_operator();
    for (std::uint32_t position = 0; position < line_.outputs.size(); ++position)
      define(line_.outputs[position], graph_.output(id, position));
    for (const KeyValue& annotation : line_.annotations) annotate(operand(annotation.key), annotation.value);
    if (id == OperatorId::none) return;
    graph_.set_name(id, graph_.add_name(line_.name));
    envelope_.lines.resize(graph_.operator_limit());
    envelope_.lines[index(id)] = text;
    const auto is_settled = [&](OperandId value) {
      const Type& type = graph_.type(value);
      return type.element != ElementType::unknown && Shapes::is_ranked(type.shape) &&
             std::ranges::all_of(graph_.shapes().dims(type.shape), &Dim::is_static);
    };
    if (!std::ranges::all_of(graph_.outputs(id), is_settled)) infer(graph_, id);
  }

  OperatorId add_outputs(std::string_view text) {
    if (!line_.outputs.empty() || !line_.weights.empty()) throw Error("a pnnx.Output has only inputs");
    for (std::size_t position = 0; position < inputs_.size(); ++position) {
      outputs_.push_back(inputs_[position]);
      output_names_.push_back(inputs_.size() == 1 ? std::string(line_.name)
                                                  : fmt::format("{}.{}", line_.name, position));
    }
    envelope_.output_lines.push_back(text);
    return OperatorId::none;
  }

  OperatorId add_operator() {
    std::vector<Weight> weights;
    for (const KeyValue& item : line_.weights) weights.push_back(weights_file_.read(line_, item, graph_.tensors()));
    const bool has_one_result = line_.outputs.size() == 1;
    if (line_.type == "pnnx.Input") {
      if (!inputs_.empty() || !has_one_result || !weights.empty()) throw Error("a pnnx.Input has only one output");
      return graph_.producer(graph_.add_input("", {}));
    }
    if (line_.type == "pnnx.Attribute" && inputs_.empty() && has_one_result && weights.size() == 1 &&
        weights[0].foreign_type.empty()) {
      return graph_.producer(graph_.add_constant(weights[0].tensor));
    }
    if (line_.type == "pnnx.Expression" && line_.parameters.size() == 1 && line_.parameters[0].key == "expr") {
      const auto terms = parse_expression(line_.parameters[0].value, inputs_.size(), *functions_);
      if (terms && has_one_result && weights.empty()) return add_arithmetic(*terms);
    }
    return operators_.add(line_, inputs_, weights);
  }

  OperatorId add_arithmetic(const std::vector<Term>& terms) {
    std::vector<OperandId> stack;
    for (std::size_t calls = 0; const Term& term : terms) {
      if (const auto* position = std::get_if<std::size_t>(&term)) {
        stack.push_back(inputs_[*position]);
      } else if (const auto* number = std::get_if<Tensor>(&term)) {
        stack.push_back(operators_.shared_constant(graph_.tensors().intern(*number)));
      } else {
        const Schema& function = *std::get<const Schema*>(term);
        const OperatorId id =
            graph_.add({graph_.kind("pnnx", function.spelling), std::span(stack).last(function.inputs.size())});
        stack.resize(stack.size() - function.inputs.size());
        stack.push_back(graph_.output(id));
        if (&term == &terms.back()) break;
        graph_.set_name(id, graph_.add_name(fmt::format("{:.100}_{}{}", line_.name, function.name, calls)));
        graph_.set_name(stack.back(),
                        graph_.add_name(fmt::format("{:.100}_{}{}", line_.outputs[0], function.name, calls++)));
        infer(graph_, id);
      }
    }
    return graph_.producer(stack.back());
  }

  static std::uint64_t hash(std::string_view name) { return hash_bytes(std::as_bytes(std::span(name))); }

  [[nodiscard]] OperandId find(std::string_view name) const {
    return OperandId{
        names_.find(hash(name), [&](std::uint32_t other) { return graph_.name(OperandId{other}) == name; })};
  }

  [[nodiscard]] OperandId operand(std::string_view name) const {
    const OperandId found = find(name);
    if (found == OperandId::none) throw Error("it uses the operand `{}`, which no earlier line produces", name);
    return found;
  }

  void define(std::string_view name, OperandId value) {
    if (find(name) != OperandId::none) throw Error("the operand `{}` is produced twice", name);
    graph_.set_name(value, graph_.add_name(name));
    names_.insert(hash(name), index(value));
    latest_ = value;
  }

  void annotate(OperandId value, std::string_view text) {
    envelope_.annotations.resize(graph_.operand_limit());
    std::string_view& known = envelope_.annotations[index(value)];
    if (!known.empty() && known != text)
      throw Error("the operand `{}` is both {} and {}", graph_.name(value), known, text);
    if (!std::exchange(known, text).empty()) return;
    const Annotation annotation = Annotation::parse(text);
    if (graph_.constant(value) != nullptr) return;
    std::vector<Dim> dims;
    for (const std::int64_t size : annotation.sizes)
      dims.push_back(size == Annotation::kDynamic ? graph_.shapes().unknown(value, dims.size()) : size);
    graph_.set_type(value, {.element = annotation.element, .shape = graph_.shapes().intern(dims)});
  }

  /// Only a rule may remove a line, so one that nothing reads becomes an output of the graph, though not of the file.
  void keep_unread() {
    std::vector<bool> is_output(graph_.operand_limit());
    for (const OperandId value : outputs_) is_output[index(value)] = true;
    const auto is_read = [&](OperandId value) { return graph_[value].use_count > 0 || is_output[index(value)]; };
    for (std::uint32_t at = 0; at < envelope_.lines.size(); ++at) {
      const OperatorId id{at};
      if (envelope_.lines[at].empty() || graph_.has_effects(id) || std::ranges::any_of(graph_.outputs(id), is_read))
        continue;
      outputs_.push_back(graph_.output(id));
      output_names_.push_back(fmt::format("unread:{}", graph_.name(outputs_.back())));
    }
  }

  void seal() {
    envelope_.lines.resize(graph_.operator_limit());
    envelope_.annotations.resize(graph_.operand_limit());
    for (std::uint32_t id = 0; id < graph_.operator_limit(); ++id)
      std::ranges::copy(graph_.inputs(OperatorId{id}), std::back_inserter(envelope_.inputs));
  }

  Graph& graph_;
  Envelope& envelope_;
  WeightsFile& weights_file_;
  OperatorReader operators_;
  const Dialect* functions_ = nullptr;

  std::string_view rest_;
  std::size_t line_number_ = 0;
  Line line_;
  std::vector<OperandId> inputs_;

  InternTable names_;
  OperandId latest_ = OperandId::none;
  std::vector<OperandId> outputs_;
  std::vector<std::string> output_names_;
};

Model read(std::string text, WeightsFile weights, std::shared_ptr<const Dialects> dialects) {
  Model model{Graph(std::move(dialects)), {std::make_shared<const std::string>(std::move(text))}};
  ModelReader(model, weights).read();
  return model;
}

}  // namespace

bool is_param_file(const std::filesystem::path& path) {
  return path.extension() == ".param" || path.extension() == ".PARAM";
}

std::filesystem::path weights_path(const std::filesystem::path& param) {
  return std::filesystem::path(param).replace_extension(param.extension() == ".PARAM" ? ".BIN" : ".bin");
}

Model read_model(const std::filesystem::path& path, std::shared_ptr<const Dialects> dialects, FileAccess access) {
  std::string text(MappedFile(path).bytes());
  const std::filesystem::path beside = weights_path(path);
  std::error_code ignored;
  const auto file = exists(beside, ignored) ? std::make_shared<const MappedFile>(beside, access) : nullptr;
  WeightsFile weights(beside.string(), file != nullptr ? file->bytes() : "", file);
  Model model = within([&] { return path.string(); },
                       [&] { return read(std::move(text), std::move(weights), std::move(dialects)); });
  model.envelope.path = std::filesystem::absolute(path);
  return model;
}

Model parse_model(Files files, std::shared_ptr<const Dialects> dialects) {
  const auto bytes = std::make_shared<const std::string>(std::move(files.weights));
  return read(std::move(files.param), {"the weights", *bytes, bytes->empty() ? nullptr : bytes}, std::move(dialects));
}

}  // namespace regraft::pnnx
