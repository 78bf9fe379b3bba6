// All problems are timed together. Round `n` compiles the whole model with each problem's candidate number `n`, and
// charges each problem the time of its own steps, and of the one that finishes it if its epilogue is not fused. So a
// model of any size takes a dozen compilations, and each kernel is timed just as it would run.
#include "backends/rocm/tune.hpp"

#include <fmt/format.h>

#include <future>
#include <thread>

#include "backends/rocm/runtime/bytes.hpp"
#include "backends/rocm/runtime/compiler.hpp"
#include "backends/rocm/samples.hpp"

namespace regraft::rocm {
namespace {

constexpr std::size_t kRounds = 12;

struct Contest {
  std::vector<Method> candidates;
  std::string key;
  std::map<std::size_t, double>
      seconds;  ///< By candidate. MethodChoices downstream can change a problem, so some may lack.
};

std::string describe(const Method& method) {
  const auto& [rows, columns, depth, down, along, deep, stages] = method.tiling;
  return fmt::format("{} {} {} {} {} {} {} {} {}", static_cast<int>(method.kind), rows, columns, depth, down, along,
                     deep, stages, method.splits);
}

std::string describe(const Problem& problem) {
  const auto& [type, batch, rows, columns, depth, varies, images, windows, reader, blas, thin, left, right, attention,
               causal, width] = problem;
  return fmt::format("{} {} {} {} {} {} {:d} {:d} {:d} {:d} {:d} {:d} {} {:d} {:d} {:d}", name(type), batch, rows,
                     columns, depth, images, windows, static_cast<int>(reader), blas, thin, attention, causal, width,
                     left, right, varies);
}

/// The best by estimate. A BLAS and the kernel for thin products are always among them, since their estimates are the
/// roughest.
std::vector<Method> shortlist(const std::vector<Estimate>& estimates) {
  std::vector<Method> methods;
  for (const Estimate& estimate : estimates) methods.push_back(estimate.method);
  // The first round is the estimate's own choice, so every problem is timed at least with that.
  std::stable_partition(methods.begin() + 1, methods.end(),
                        [](const Method& method) { return method.kind != Method::Kind::tiles; });
  methods.resize(std::min(methods.size(), kRounds));
  return methods;
}

class Tuner {
 public:
  Tuner(MethodChoices& choices, const Tuning& tuning) : choices_(choices), tuning_(tuning) {}

  void run() {
    const Plan first_plan = tuning_.plan(choices_);
    std::size_t rounds = 0;
    for (auto& [problem, method] : choices_.methods) {
      if (!first_plan.charges.contains(problem)) continue;
      Contest trial{shortlist(choices_.candidates(problem))};
      trial.key = key_of(problem, trial.candidates);
      const std::optional<std::string> verdict = tuning_.cache.find(trial.key);
      const auto known =
          std::ranges::find(trial.candidates, verdict, [](const Method& each) { return describe(each); });
      if (known != trial.candidates.end()) {
        method = *known;
      } else if (trial.candidates.size() > 1) {
        rounds = std::max(rounds, trial.candidates.size());
        trials_.emplace(problem, std::move(trial));
      }
    }
    const std::size_t at_once = std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, 16);
    for (std::size_t first = 0; first < rounds; first += at_once) {
      tuning_.progress(fmt::format("tuning, round {} of {}", first + 1, rounds));
      run_rounds(first, std::min(first + at_once, rounds));
    }
    for (const auto& [problem, trial] : trials_) {
      const auto best = std::ranges::min_element(trial.seconds, {}, [](const auto& timing) { return timing.second; });
      Method& method = choices_.methods.at(problem);
      if (best != trial.seconds.end()) method = trial.candidates[best->first];
      tuning_.cache.keep(trial.key, describe(method));
    }
  }

 private:
  [[nodiscard]] std::string key_of(const Problem& problem, const std::vector<Method>& candidates) const {
    std::string key =
        fmt::format("{}\n{}\n{}\n{}", tuning_.device.name(), tuning_.compiler.identity, library_, describe(problem));
    for (const Method& method : candidates) key += '\n' + describe(method);
    return key;
  }

  Plan plan_round(std::size_t round) {
    MethodChoices choices = choices_;
    for (const auto& [problem, trial] : trials_) {
      choices.methods[problem] = trial.candidates[std::min(round, trial.candidates.size() - 1)];
    }
    return tuning_.plan(choices);
  }

  /// Compiles them side by side, and times them once the host is quiet. A plan holds its own rearranged weights, so it
  /// is made again for the timing and not kept.
  void run_rounds(std::size_t first, std::size_t last) {
    std::vector<std::future<std::string>> codes;
    for (std::size_t round = first; round < last; ++round) {
      codes.push_back(std::async(std::launch::async, tuning_.compiler.compile, plan_round(round).source()));
    }
    for (const std::future<std::string>& code : codes) code.wait();
    for (std::size_t round = first; round < last; ++round) {
      Plan plan = plan_round(round);
      plan.program.code = {codes[round - first].get()};
      invent_inputs(plan.program, inputs_, tuning_.sizes);
      const Timings timings = Session(std::move(plan.program), tuning_.device).measure(inputs_);
      for (auto& [problem, trial] : trials_) {
        const auto found = plan.charges.find(problem);
        if (round >= trial.candidates.size() || found == plan.charges.end()) continue;
        const Plan::Charge& charge = found->second;
        double seconds = 0;
        for (const std::size_t step : charge.steps) seconds += timings.steps[step].seconds / charge.count;
        trial.seconds[round] = seconds;
      }
    }
  }

  MethodChoices& choices_;
  const Tuning& tuning_;
  std::string library_ = digest(complete_source(""));
  std::map<Problem, Contest> trials_;
  Inputs inputs_ = tuning_.inputs;
};

}  // namespace

void tune(MethodChoices& choices, const Tuning& tuning) { Tuner(choices, tuning).run(); }

}  // namespace regraft::rocm
