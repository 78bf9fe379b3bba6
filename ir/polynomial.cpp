#include <regraft/ir/polynomial.hpp>

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

namespace regraft::ir {
namespace {

constexpr std::size_t kMostTerms = 16;

std::span<const std::uint32_t> variables(const Term& term) {
  return {term.factors.begin(), std::ranges::find(term.factors, 0)};
}

std::optional<Polynomial> canonical(Polynomial terms) {
  std::ranges::sort(terms, std::greater{}, &Term::factors);
  Polynomial merged;
  for (const Term& term : terms) {
    if (merged.empty() || merged.back().factors != term.factors) {
      merged.push_back(term);
    } else if (__builtin_add_overflow(merged.back().coefficient, term.coefficient, &merged.back().coefficient)) {
      return std::nullopt;
    }
  }
  std::erase_if(merged, [](const Term& term) { return term.coefficient == 0; });
  return merged.size() <= kMostTerms ? std::optional(std::move(merged)) : std::nullopt;
}

std::optional<Term> exact_quotient(const Term& dividend, const Term& divisor) {
  if (dividend.coefficient == INT64_MIN || dividend.coefficient % divisor.coefficient != 0 ||
      !std::ranges::includes(variables(dividend), variables(divisor), std::greater{})) {
    return std::nullopt;
  }
  Term quotient{.coefficient = dividend.coefficient / divisor.coefficient};
  std::ranges::set_difference(variables(dividend), variables(divisor), quotient.factors.begin(), std::greater{});
  return quotient;
}

}  // namespace

std::optional<Polynomial> sum(const Polynomial& left, const Polynomial& right, std::int64_t scale) {
  Polynomial terms = left;
  for (Term term : right) {
    if (__builtin_mul_overflow(term.coefficient, scale, &term.coefficient)) return std::nullopt;
    terms.push_back(term);
  }
  return canonical(std::move(terms));
}

std::optional<Polynomial> product(const Polynomial& left, const Polynomial& right) {
  Polynomial terms;
  for (const Term& first : left) {
    for (const Term& second : right) {
      Term& term = terms.emplace_back();
      if (variables(first).size() + variables(second).size() > term.factors.size() ||
          __builtin_mul_overflow(first.coefficient, second.coefficient, &term.coefficient)) {
        return std::nullopt;
      }
      std::ranges::merge(variables(first), variables(second), term.factors.begin(), std::greater{});
    }
  }
  return canonical(std::move(terms));
}

std::optional<Polynomial> exact_quotient(Polynomial dividend, const Polynomial& divisor) {
  if (divisor.empty()) return std::nullopt;
  Polynomial quotient;
  while (!dividend.empty()) {
    const std::optional<Term> next = exact_quotient(dividend.front(), divisor.front());
    const std::optional<Polynomial> taken = next ? product({*next}, divisor) : std::nullopt;
    std::optional<Polynomial> rest = taken ? sum(dividend, *taken, -1) : std::nullopt;
    if (!next || !rest || quotient.size() == kMostTerms) return std::nullopt;
    quotient.push_back(*next);
    dividend = std::move(*rest);
  }
  return quotient;
}

}  // namespace regraft::ir
