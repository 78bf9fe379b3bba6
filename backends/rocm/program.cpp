// The compiled folder.
#include <regraft/backends/rocm/program.hpp>

#include <functional>
#include <nlohmann/json.hpp>
#include <numeric>

#include "backends/rocm/runtime/bounds.hpp"
#include "backends/rocm/runtime/bytes.hpp"
#include "support/output_file.hpp"
#include <regraft/backends/rocm/architecture.hpp>
#include <regraft/support/error.hpp>
#include <regraft/support/mapped_file.hpp>

using Json = nlohmann::json;

template <>
struct nlohmann::adl_serializer<regraft::ir::ElementType> {
  static void to_json(Json& json, regraft::ir::ElementType type) { json = name(type); }
  static void from_json(const Json& json, regraft::ir::ElementType& type) {
    type = regraft::ir::element_type_named(json.get<std::string>()).value_or(regraft::ir::ElementType::unknown);
  }
};

template <>
struct nlohmann::adl_serializer<regraft::rocm::Number> {
  static void to_json(Json& json, regraft::rocm::Number number) {
    json = number.is_entry ? Json{{"size", number.value}} : Json(number.value);
  }
  static void from_json(const Json& json, regraft::rocm::Number& number) {
    number.is_entry = json.is_object();
    (number.is_entry ? json.at("size") : json).get_to(number.value);
  }
};

template <>
struct nlohmann::adl_serializer<regraft::rocm::Address> {
  static void to_json(Json& json, regraft::rocm::Address address) {
    json = address.area != 0 ? Json{{"area", address.area}} : Json(address.offset);
  }
  static void from_json(const Json& json, regraft::rocm::Address& address) {
    address = json.is_object() ? regraft::rocm::Address(0, json.at("area")) : json.get<std::uint64_t>();
  }
};

namespace regraft::rocm {

// clang-format off
NLOHMANN_JSON_SERIALIZE_ENUM(Formula::Kind, {
    {Formula::Kind::variable, "variable"}, {Formula::Kind::add, "add"}, {Formula::Kind::subtract, "subtract"},
    {Formula::Kind::multiply, "multiply"}, {Formula::Kind::divide, "divide"}, {Formula::Kind::minimum, "minimum"},
    {Formula::Kind::maximum, "maximum"}, {Formula::Kind::broadcast, "broadcast"}, {Formula::Kind::capacity, "capacity"},
    {Formula::Kind::reciprocal, "reciprocal"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Requirement::Relation, {
    {Requirement::Relation::equal, "equal"}, {Requirement::Relation::broadcast, "broadcast"},
    {Requirement::Relation::at_most, "at_most"}})
// clang-format on
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Formula, kind, left, right)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dimension, name, variable, least, most)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Requirement, relation, left, right, subject)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Assignment, variable, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reading, variable, address, type, element)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stage, assignments, requirements, end, readings, goes_on, otherwise)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Step::Launch, kernel, blocks, threads, shared_bytes, starts_early,
                                                module)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BasicMatrix<Number>, start, pitch, batch_stride, column_major)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Step::Gemm, type, batch, rows, columns, depth, scale, left, right, result)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Footprint, bytes, is_new)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Binding, name, type, shape, address, has_default, is_fixed)

namespace {

namespace fs = std::filesystem;

/// Goes up with any change that an older reader would misread. Each version only adds to the last.
constexpr int kFormatVersion = 3;
constexpr const char* kPlanFile = "plan.json";
constexpr const char* kSourceFile = "kernels.hip";
constexpr const char* kWeightsFile = "weights.bin";

std::string code_file(const std::string& architecture, std::size_t module) {
  static constexpr std::array kExtensions{"hsaco", "cubin", "so"};
  return fmt::format("kernels{}.{}", module == 0 ? "" : fmt::format("-{}", module),
                     kExtensions[static_cast<std::size_t>(Architecture::named(architecture).platform)]);
}

std::string checksum(const Json& plan, std::span<const std::string> code, std::string_view weights) {
  std::string text = plan.dump();
  for (const std::string& module : code) text += digest(module);
  return digest(text + digest(weights));
}

void add_variable_parts(Json& plan, const Program& program) {
  plan.update({{"formulas", program.formulas},
               {"dimensions", program.dimensions},
               {"areas", program.areas},
               {"stages", program.stages},
               {"states", Json::array()}});
  if (program.sizes) plan["sizes"] = *program.sizes;
  if (program.runs) plan["runs"] = *program.runs;
  for (const State& state : program.states) {
    Json& entry = plan["states"].emplace_back(Json{{"input", state.input}, {"output", state.output}});
    if (state.axis) entry.update({{"axis", *state.axis}, {"capacity", state.capacity}});
  }
}

void read_variable_parts(const Json& plan, Program& program) {
  plan.at("formulas").get_to(program.formulas);
  plan.at("dimensions").get_to(program.dimensions);
  plan.at("areas").get_to(program.areas);
  plan.at("stages").get_to(program.stages);
  if (plan.contains("sizes")) program.sizes = plan.at("sizes").get<Address>();
  if (plan.contains("runs")) program.runs = plan.at("runs").get<Number>();
  for (const Json& entry : plan.at("states")) {
    State& state = program.states.emplace_back(State{entry.at("input"), entry.at("output")});
    if (!entry.contains("axis")) continue;
    state.axis = entry.at("axis").get<std::size_t>();
    entry.at("capacity").get_to(state.capacity);
  }
}

Json plan_of(const Program& program) {
  Json plan{{"format", kFormatVersion}, {"architecture", program.architecture}, {"memory_bytes", program.memory_bytes},
            {"inputs", program.inputs}, {"outputs", program.outputs},           {"steps", Json::array()},
            {"weights", Json::array()}};
  if (program.fault) plan["fault"] = *program.fault;
  if (program.code.size() != 1) plan["modules"] = program.code.size();
  if (!program.formulas.empty() || !program.stages.empty() || !program.states.empty())
    add_variable_parts(plan, program);
  for (const auto& [address, tensor] : program.weights) {
    plan["weights"].push_back({{"address", address}, {"type", tensor.type()}, {"shape", tensor.shape()}});
  }
  for (const Step& step : program.steps) {
    Json entry{{"arguments", step.arguments}, {"operators", step.operators}, {"bytes", step.bytes}};
    entry["footprints"] = step.footprints;
    std::visit([&](const auto& work) { entry[step.work.index() == 0 ? "launch" : "gemm"] = work; }, step.work);
    plan["steps"].push_back(std::move(entry));
  }
  return plan;
}

/// The JSON library would cast any real to an integer, and would recurse to any depth.
bool is_plain(const Json& value, int depth = 0) {
  constexpr int kDeepest = 8;
  if (!value.is_structured()) return !value.is_number_float();
  if (depth == kDeepest) return false;
  for (auto part = value.begin(); part != value.end(); ++part) {
    const bool is_scale = value.is_object() && part.key() == "scale" && part->is_number();
    if (!is_scale && !is_plain(*part, depth + 1)) return false;
  }
  return true;
}

Program program_of(const Json& plan, const std::shared_ptr<const MappedFile>& weights) {
  Program program{.architecture = plan.at("architecture"),
                  .inputs = plan.at("inputs"),
                  .outputs = plan.at("outputs"),
                  .memory_bytes = plan.at("memory_bytes")};
  if (plan.contains("fault")) program.fault = plan.at("fault").get<Address>();
  if (plan.contains("formulas")) read_variable_parts(plan, program);
  for (const Json& entry : plan.at("weights")) {
    const ir::ElementType type = entry.at("type");
    const ir::Extents shape = entry.at("shape");
    const std::uint64_t address = entry.at("address");
    const std::string_view bytes = weights->bytes().substr(std::min<std::uint64_t>(address, weights->bytes().size()),
                                                           ir::byte_count(type, ir::element_count(shape)));
    program.weights.push_back({address, ir::Tensor(type, shape, as_bytes(bytes), weights)});
  }
  for (const Json& entry : plan.at("steps")) {
    Step step{.arguments = entry.at("arguments"), .operators = entry.at("operators"), .bytes = entry.at("bytes")};
    if (entry.contains("footprints")) entry.at("footprints").get_to(step.footprints);
    if (entry.contains("gemm")) {
      step.work = entry.at("gemm").get<Step::Gemm>();
    } else {
      step.work = entry.at("launch").get<Step::Launch>();
    }
    program.steps.push_back(std::move(step));
  }
  return program;
}

/// The file is an image of the start of the program's memory.
void write_weights(const std::vector<Weight>& weights, const fs::path& path) {
  OutputFile file(path);
  std::uint64_t end = 0;
  for (const auto& [address, tensor] : weights) {
    file.write(std::string(address - end, '\0'));
    file.write(as_text(tensor.bytes()));
    end = address + tensor.bytes().size();
  }
  file.commit();
}

}  // namespace

Gemm evaluate(const BasicGemm<Number>& gemm, std::span<const std::int64_t> sizes) {
  const auto matrix = [&](const BasicMatrix<Number>& each) {
    return Matrix{each.start.in(sizes), each.pitch.in(sizes), each.batch_stride.in(sizes), each.column_major};
  };
  return {gemm.type,  gemm.batch.in(sizes), gemm.rows.in(sizes), gemm.columns.in(sizes), gemm.depth.in(sizes),
          gemm.scale, matrix(gemm.left),    matrix(gemm.right),  matrix(gemm.result)};
}

std::optional<std::int64_t> memory_at_largest(const Program& program) {
  const auto variables = std::ranges::count(program.formulas, Formula::Kind::variable, &Formula::kind);
  if (variables > std::ssize(program.dimensions) + (program.runs ? 1 : 0)) return std::nullopt;
  std::vector<std::int64_t> sizes(program.formulas.size());
  for (const Dimension& dimension : program.dimensions) {
    if (dimension.most == INT32_MAX) return std::nullopt;
    sizes[dimension.variable.value] = dimension.most;
  }
  evaluate(program.formulas, sizes);
  std::vector<std::int64_t> areas(program.areas);
  for (const Step& step : program.steps) {
    for (std::size_t at = 0; at < step.footprints.size(); ++at) {
      std::int64_t& bytes = areas[step.arguments[at].area];
      bytes = std::max(bytes, step.footprints[at].bytes.in(sizes));
    }
  }
  areas[0] = static_cast<std::int64_t>(program.memory_bytes);
  return std::accumulate(areas.begin(), areas.end(), std::int64_t{0}, std::bind_front(compute, Formula::Kind::add));
}

void save(const Program& program, const fs::path& folder) try {
  OutputFolder output(folder, kSourceFile);
  const fs::path& draft = output.draft();
  write_file(draft / kSourceFile, program.source);
  for (std::size_t module = 0; module < program.code.size(); ++module)
    write_file(draft / code_file(program.architecture, module), program.code[module]);
  write_weights(program.weights, draft / kWeightsFile);
  Json plan = plan_of(program);
  const std::string sum = checksum(plan, program.code, MappedFile(draft / kWeightsFile).bytes());
  plan["checksum"] = sum;
  write_file(draft / kPlanFile, plan.dump(1) + '\n');
  output.commit();
} catch (const Json::exception&) {
  throw Error("cannot write {}: a name in the model is not UTF-8", folder.string());
}

Program load(const fs::path& folder) try {
  Json plan = Json::parse(MappedFile(folder / kPlanFile).bytes());
  if (!is_plain(plan)) {
    throw Error("{} is damaged: it nests too deeply, or has a real for an integer", (folder / kPlanFile).string());
  }
  if (!plan.at("format").is_number() || plan.at("format") < 1 || plan.at("format") > kFormatVersion) {
    throw Error("{} has format version {}, and this release reads versions 1 to {}: compile the model again",
                folder.string(), plan.at("format").dump(), kFormatVersion);
  }
  const std::string expected = plan.at("checksum");
  plan.erase("checksum");
  std::vector<std::string> code;
  while (code.size() < plan.value<std::size_t>("modules", 1))
    code.emplace_back(MappedFile(folder / code_file(plan.at("architecture"), code.size())).bytes());
  const auto weights = std::make_shared<const MappedFile>(folder / kWeightsFile);
  if (checksum(plan, code, weights->bytes()) != expected) {
    throw Error("{} is damaged: its files do not match their checksum", folder.string());
  }
  try {
    Program program = program_of(plan, weights);
    program.code = std::move(code);
    check_bounds(program);
    return program;
  } catch (const Error& error) {
    throw Error("{} is damaged: {}", (folder / kPlanFile).string(), error.what());
  }
} catch (const Json::exception& error) {
  throw Error("{} is damaged: {}", (folder / kPlanFile).string(), error.what());
}

}  // namespace regraft::rocm
