// The compiled folder.
#include "backends/rocm/program.hpp"

#include <nlohmann/json.hpp>

#include "backends/rocm/architecture.hpp"
#include "backends/rocm/runtime/bounds.hpp"
#include "backends/rocm/runtime/bytes.hpp"
#include "ir/error.hpp"
#include "ir/mapped_file.hpp"
#include "ir/output_file.hpp"

using Json = nlohmann::json;

template <>
struct nlohmann::adl_serializer<regraft::ir::ElementType> {
  static void to_json(Json& json, regraft::ir::ElementType type) { json = name(type); }
  static void from_json(const Json& json, regraft::ir::ElementType& type) {
    type = regraft::ir::element_type_named(json.get<std::string>()).value_or(regraft::ir::ElementType::unknown);
  }
};

namespace regraft::rocm {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Launch, kernel, blocks, threads, shared_bytes, starts_early)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Matrix, start, pitch, batch_stride, column_major)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Gemm, type, batch, rows, columns, depth, scale, left, right, result)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Footprint, bytes, is_new)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Binding, name, type, shape, address, has_default, is_fixed)

namespace {

namespace fs = std::filesystem;

/// Goes up with any change that an older reader would misread. Version 1 lacks a launch's `shared_bytes` and
/// `starts_early`.
constexpr int kFormatVersion = 2;
constexpr const char* kPlanFile = "plan.json";
constexpr const char* kSourceFile = "kernels.hip";
constexpr const char* kWeightsFile = "weights.bin";

const char* code_file(const std::string& architecture) {
  static constexpr std::array kNames{"kernels.hsaco", "kernels.cubin", "kernels.so"};
  return kNames[static_cast<std::size_t>(Architecture::named(architecture).platform)];
}

std::string checksum(const Json& plan, std::string_view code, std::string_view weights) {
  return digest(plan.dump() + digest(code) + digest(weights));
}

Json plan_of(const Program& program) {
  Json plan{{"format", kFormatVersion}, {"architecture", program.architecture}, {"memory_bytes", program.memory_bytes},
            {"inputs", program.inputs}, {"outputs", program.outputs},           {"steps", Json::array()},
            {"weights", Json::array()}};
  if (program.fault) plan["fault"] = *program.fault;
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

Program program_of(const Json& plan, const std::shared_ptr<const ir::MappedFile>& weights) {
  Program program{.architecture = plan.at("architecture"),
                  .inputs = plan.at("inputs"),
                  .outputs = plan.at("outputs"),
                  .memory_bytes = plan.at("memory_bytes")};
  if (plan.contains("fault")) program.fault = plan.at("fault").get<Address>();
  for (const Json& entry : plan.at("weights")) {
    const ir::ElementType type = entry.at("type");
    const ir::Extents shape = entry.at("shape");
    const Address address = entry.at("address");
    const std::string_view bytes = weights->bytes().substr(std::min<Address>(address, weights->bytes().size()),
                                                           ir::byte_count(type, ir::element_count(shape)));
    program.weights.push_back({address, ir::Tensor(type, shape, as_bytes(bytes), weights)});
  }
  for (const Json& entry : plan.at("steps")) {
    Step step{.arguments = entry.at("arguments"), .operators = entry.at("operators"), .bytes = entry.at("bytes")};
    if (entry.contains("footprints")) entry.at("footprints").get_to(step.footprints);
    if (entry.contains("gemm")) {
      step.work = entry.at("gemm").get<Gemm>();
    } else {
      step.work = entry.at("launch").get<Launch>();
    }
    program.steps.push_back(std::move(step));
  }
  return program;
}

/// The file is an image of the start of the program's memory.
void write_weights(const std::vector<Weight>& weights, const fs::path& path) {
  ir::OutputFile file(path);
  Address end = 0;
  for (const auto& [address, tensor] : weights) {
    file.write(std::string(address - end, '\0'));
    file.write(as_text(tensor.bytes()));
    end = address + tensor.bytes().size();
  }
  file.commit();
}

}  // namespace

void save(const Program& program, const fs::path& folder) try {
  ir::OutputFolder output(folder, kSourceFile);
  const fs::path& draft = output.draft();
  ir::write_file(draft / kSourceFile, program.source);
  ir::write_file(draft / code_file(program.architecture), program.code);
  write_weights(program.weights, draft / kWeightsFile);
  Json plan = plan_of(program);
  const std::string sum = checksum(plan, program.code, ir::MappedFile(draft / kWeightsFile).bytes());
  plan["checksum"] = sum;
  ir::write_file(draft / kPlanFile, plan.dump(1) + '\n');
  output.commit();
} catch (const Json::exception&) {
  throw Error("cannot write {}: the name of an input or an output is not UTF-8", folder.string());
}

Program load(const fs::path& folder) try {
  Json plan = Json::parse(ir::MappedFile(folder / kPlanFile).bytes());
  if (!is_plain(plan)) {
    throw Error("{} is damaged: it nests too deeply, or has a real for an integer", (folder / kPlanFile).string());
  }
  if (plan.at("format") != 1 && plan.at("format") != kFormatVersion) {
    throw Error("{} has format version {}, and this release reads versions 1 to {}: compile the model again",
                folder.string(), plan.at("format").dump(), kFormatVersion);
  }
  const std::string expected = plan.at("checksum");
  plan.erase("checksum");
  const ir::MappedFile code(folder / code_file(plan.at("architecture")));
  const auto weights = std::make_shared<const ir::MappedFile>(folder / kWeightsFile);
  if (checksum(plan, code.bytes(), weights->bytes()) != expected) {
    throw Error("{} is damaged: its files do not match their checksum", folder.string());
  }
  try {
    Program program = program_of(plan, weights);
    check_bounds(program);
    program.code = code.bytes();
    return program;
  } catch (const Error& error) {
    throw Error("{} is damaged: {}", (folder / kPlanFile).string(), error.what());
  }
} catch (const Json::exception& error) {
  throw Error("{} is damaged: {}", (folder / kPlanFile).string(), error.what());
}

}  // namespace regraft::rocm
