#include "backends/rocm/runtime/executor.hpp"

#include <algorithm>
#include <bit>

#include "backends/rocm/runtime/bounds.hpp"
#include <regraft/support/error.hpp>

namespace regraft::rocm {
namespace {

/// For each stage.
constexpr std::size_t kMostRecordings = 64;

void check(const Requirement& requirement, std::span<const std::int64_t> sizes) {
  const std::int64_t left = requirement.left.in(sizes);
  const std::int64_t right = requirement.right.in(sizes);
  if (left == right) return;
  switch (requirement.relation) {
    case Requirement::Relation::equal:
      throw Error("{}: the sizes {} and {} must be equal", requirement.subject, left, right);
    case Requirement::Relation::broadcast:
      if (left == 1) return;
      throw Error("{}: the size {} does not broadcast to {}", requirement.subject, left, right);
    case Requirement::Relation::at_most:
      if (left > right) throw Error("{}: {} is more than {}", requirement.subject, left, right);
  }
}

}  // namespace

std::int64_t bytes_of(ir::ElementType type, std::span<const std::int64_t> shape) {
  std::int64_t bytes = info(type).bits / 8;
  for (const std::int64_t size : shape) bytes = compute(Formula::Kind::multiply, bytes, size);
  return bytes;
}

Executor::Executor(const Program& program, Device& device, Memory& memory)
    : program_(program),
      device_(device),
      memory_(memory),
      stages_(program.stages.empty() ? std::vector{Stage{.end = program.steps.size()}} : program.stages),
      modules_(program.code.size()),
      sizes_(program.formulas.size()),
      recordings_(stages_.size()) {
  for (const Step& step : program.steps) {
    const auto* launch = std::get_if<Step::Launch>(&step.work);
    if (launch != nullptr && !modules_[launch->module])
      modules_[launch->module] = device.load(program.code[launch->module]);
  }
}

void Executor::set(Number variable, std::int64_t value) { sizes_[variable.value] = value; }

void Executor::update() { evaluate(program_.formulas, sizes_); }

void Executor::run() { walk(std::bind_front(&Executor::replay, this)); }

void Executor::trace(const Observer& observer) {
  walk([&](std::size_t /*stage*/, std::size_t begin, std::size_t end) {
    for (std::size_t step = begin; step < end; ++step) {
      const Device::Work work = work_of(program_.steps[step]);
      if (!work) continue;
      work();
      observer(step, work);
    }
  });
}

void Executor::walk(const std::function<void(std::size_t, std::size_t, std::size_t)>& start) {
  for (std::size_t at = 0; at < stages_.size();) {
    const Stage& stage = stages_[at];
    if (!stage.assignments.empty()) {
      const std::vector<std::int64_t> before = sizes_;
      for (const auto& [variable, value] : stage.assignments) set(variable, value.in(before));
      update();
    }
    for (const Requirement& requirement : stage.requirements) check(requirement, sizes_);
    const std::size_t begin = at == 0 ? 0 : stages_[at - 1].end;
    if (begin < stage.end) {
      prepare(begin, stage.end);
      start(at, begin, stage.end);
    }
    for (const Reading& reading : stage.readings) read(reading);
    if (!stage.readings.empty()) update();
    at = stage.goes_on.in(sizes_) > 0 ? at + 1 : stage.otherwise;
  }
}

void Executor::prepare(std::size_t begin, std::size_t end) {
  if (program_.formulas.empty()) return;
  for (const Step& step : std::span(program_.steps).subspan(begin, end - begin)) {
    for (std::size_t at = 0; at < step.footprints.size(); ++at)
      memory_.reserve(step.arguments[at], step.footprints[at].bytes.in(sizes_));
  }
  if (!program_.sizes || sizes_ == uploaded_) return;
  device_.upload(memory_.pointer(*program_.sizes), std::as_bytes(std::span(sizes_)));
  uploaded_ = sizes_;
}

void Executor::read(const Reading& reading) {
  std::vector<std::byte> bytes(ir::byte_count(reading.type, 1));
  device_.download(bytes, memory_.pointer(reading.address) + (reading.element * bytes.size()));
  set(reading.variable, ir::Tensor(reading.type, {}, std::move(bytes)).integer(0));
}

Executor::Key Executor::key_of(std::size_t begin, std::size_t end) const {
  Key key;
  if (program_.formulas.empty()) return key;
  for (const Step& step : std::span(program_.steps).subspan(begin, end - begin)) {
    if (const auto* launch = std::get_if<Step::Launch>(&step.work)) {
      key.push_back(launch->blocks.in(sizes_));
    } else {
      const Gemm gemm = evaluate(std::get<Step::Gemm>(step.work), sizes_);
      key.insert(key.end(), {gemm.batch, gemm.rows, gemm.columns, gemm.depth});
      for (const Matrix& matrix : {gemm.left, gemm.right, gemm.result})
        key.insert(key.end(), {matrix.start, matrix.pitch, matrix.batch_stride});
    }
    for (std::size_t at = 0; at < step.arguments.size(); ++at) {
      if (step.arguments[at].area == 0) continue;
      const bool is_empty = step.footprints[at].bytes.in(sizes_) == 0;
      key.push_back(is_empty ? 0 : std::bit_cast<std::int64_t>(memory_.pointer(step.arguments[at])));
    }
  }
  return key;
}

void Executor::replay(std::size_t stage, std::size_t begin, std::size_t end) {
  std::map<Key, Recording>& known = recordings_[stage];
  Key key = key_of(begin, end);
  auto found = known.find(key);
  if (found == known.end()) {
    std::vector<Device::Work> works;
    for (std::size_t step = begin; step < end; ++step) {
      if (Device::Work work = work_of(program_.steps[step])) works.push_back(std::move(work));
    }
    if (works.empty()) return;
    if (known.size() == kMostRecordings) {
      device_.finish();
      known.erase(std::ranges::min_element(known, {}, [](const auto& entry) { return entry.second.last_use; }));
    }
    const Device::Work all = [works = std::move(works)] {
      for (const Device::Work& work : works) work();
    };
    found = known.emplace(std::move(key), Recording{all}).first;
  } else if (!found->second.is_graph) {
    found->second = {device_.record(found->second.work), true};
  }
  found->second.last_use = ++clock_;
  found->second.work();
}

Device::Work Executor::work_of(const Step& step) {
  std::vector<void*> buffers;
  std::vector<std::uint64_t> room;
  for (std::size_t at = 0; at < step.arguments.size(); ++at) {
    const Address address = step.arguments[at];
    const bool is_empty = address.area != 0 && step.footprints[at].bytes.in(sizes_) == 0;
    buffers.push_back(is_empty ? memory_.nothing() : memory_.pointer(address));
    room.push_back(is_empty ? 0 : memory_.room(address));
  }
  if (const auto* launch = std::get_if<Step::Launch>(&step.work)) {
    const std::int64_t blocks = launch->blocks.in(sizes_);
    if (blocks <= 0) return {};
    // HIP counts the threads of a launch in 32 bits.
    if (blocks > UINT32_MAX / std::max(launch->threads, 1U))
      throw Error("the result of {} is too large for one launch", step.operators);
    return modules_[launch->module]({launch->kernel, static_cast<std::uint32_t>(blocks), launch->threads,
                                     launch->shared_bytes, launch->starts_early},
                                    std::move(buffers));
  }
  const Gemm gemm = evaluate(std::get<Step::Gemm>(step.work), sizes_);
  if (gemm.batch == 0 || gemm.rows == 0 || gemm.columns == 0) return {};
  check_product(gemm, room);
  return device_.multiply(gemm, std::move(buffers));
}

}  // namespace regraft::rocm
