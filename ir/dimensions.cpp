// Builds dimensions in their canonical form.
#include <regraft/ir/dimensions.hpp>

#include <numeric>
#include <utility>

namespace regraft::ir {

Dimensions::Dimensions() : atoms_(1), expressions_(1) {}

Dim Dimensions::intern(Atom atom) {
  std::uint64_t hash = hash_bytes(std::as_bytes(std::span(atom.name)), index(atom.form));
  for (const Dim part : {atom.left, atom.right}) hash = hash_mix(hash_mix(hash, part.value_), part.expression_);
  const std::uint32_t found = atom_table_.find(hash, [&](std::uint32_t number) {
    const Atom& other = atoms_[number];
    return other.form == atom.form && other.left == atom.left && other.right == atom.right && other.name == atom.name &&
           (atom.form != Form::symbol ||
            (other.bounds.low == atom.bounds.low && other.bounds.high == atom.bounds.high));
  });
  if (found != InternTable::kAbsent) return atoms_[found].self;
  const auto number = static_cast<std::uint32_t>(atoms_.size());
  atom_table_.insert(hash, number);
  if (!atom.name.empty()) atom.name = arena_.copy(atom.name);
  atom.self = intern(std::array{Term{{number}, 1}});
  return atoms_.emplace_back(atom).self;
}

Dim Dimensions::intern(std::span<const Term> terms) {
  Dim dim;
  if (!terms.empty() && terms.back().is_constant()) {
    dim.value_ = terms.back().coefficient;
    terms = terms.first(terms.size() - 1);
  }
  if (terms.empty()) return dim;
  const std::uint64_t hash = hash_bytes(std::as_bytes(terms));
  dim.expression_ =
      expression_table_.find(hash, [&](std::uint32_t other) { return std::ranges::equal(expressions_[other], terms); });
  if (dim.expression_ == InternTable::kAbsent) {
    dim.expression_ = expressions_.size();
    expression_table_.insert(hash, dim.expression_);
    expressions_.push_back(arena_.copy(terms));
  }
  return dim;
}

Dim Dimensions::combine(Form form, Dim left, Dim right, Bounds range) {
  return intern(Atom{form, left, right, {}, range, std::min(kHeavy, weight(left) + weight(right) + 1)});
}

bool Dimensions::precedes(Dim left, Dim right) {
  // The subtraction wraps, which puts integers last.
  return std::pair(left.expression_ - 1, left.value_) < std::pair(right.expression_ - 1, right.value_);
}

Dim Dimensions::combine_unordered(Form form, Dim left, Dim right, Bounds range) {
  if (precedes(right, left)) std::swap(left, right);
  return combine(form, left, right, range);
}

Polynomial Dimensions::expand(Dim dim) const {
  Polynomial terms(variable_terms(dim).begin(), variable_terms(dim).end());
  if (dim.value_ != 0) terms.push_back({.coefficient = dim.value_});
  return terms;
}

const Dimensions::Atom* Dimensions::as(Form form, Dim dim) const {
  if (dim.is_static()) return nullptr;
  const Atom& atom = atoms_[variable_terms(dim).front().factors[0]];
  return atom.form == form && atom.self == dim ? &atom : nullptr;
}

std::uint32_t Dimensions::weight(Dim dim) const {
  std::uint32_t total = 0;
  for (const Term& term : variable_terms(dim)) {
    for (const std::uint32_t factor : term.factors) total += factor == 0 ? 0 : atoms_[factor].weight;
  }
  return total;
}

Dim Dimensions::symbol(std::string_view name, std::uint32_t variant) {
  return intern(Atom{.left = variant, .name = name});
}

Dim Dimensions::symbol(std::string_view name, Bounds range, std::uint32_t variant) {
  return intern(Atom{.left = variant, .name = name, .bounds = range});
}

Dim Dimensions::unknown(OperandId value, std::size_t axis) {
  return intern(Atom{Form::unknown, index(value), static_cast<std::int64_t>(axis)});
}

Dim Dimensions::unknown_element(OperandId value, std::size_t position) {
  return combine(Form::element, index(value), static_cast<std::int64_t>(position));
}

bool Dimensions::is_unknown_element(Dim dim) const { return as(Form::element, dim) != nullptr; }

std::string_view Dimensions::symbol_name(Dim dim) const {
  const Atom* atom = as(Form::symbol, dim);
  return atom == nullptr ? "" : atom->name;
}

Dim Dimensions::add(Dim left, Dim right) {
  if (left.is_static()) std::swap(left, right);
  if (Dim moved = left; right.is_static() && !__builtin_add_overflow(left.value_, right.value_, &moved.value_)) {
    return moved;
  }
  const std::optional<Polynomial> terms = sum(expand(left), expand(right));
  return terms ? intern(*terms) : combine_unordered(Form::add, left, right, {});
}

Dim Dimensions::subtract(Dim left, Dim right) {
  if (Dim moved = left; right.is_static() && !__builtin_sub_overflow(left.value_, right.value_, &moved.value_)) {
    return moved;
  }
  const std::optional<Polynomial> terms = sum(expand(left), expand(right), -1);
  return terms ? intern(*terms) : combine(Form::subtract, left, right);
}

Dim Dimensions::multiply(Dim left, Dim right) {
  if (left == 1 || right == 1) return left == 1 ? right : left;
  std::int64_t value = 0;
  if (left.is_static() && right.is_static() && !__builtin_mul_overflow(left.value_, right.value_, &value)) return value;
  const std::optional<Polynomial> terms = ir::product(expand(left), expand(right));
  return terms ? intern(*terms) : combine_unordered(Form::multiply, left, right, {});
}

Dim Dimensions::product(std::span<const Dim> dims) {
  Dim total = 1;
  for (const Dim dim : dims) total = multiply(total, dim);
  return total;
}

std::optional<Dim> Dimensions::divide_exactly(Dim dividend, Dim divisor) {
  const std::optional<Polynomial> terms = exact_quotient(expand(dividend), expand(divisor));
  return terms ? std::optional(intern(*terms)) : std::nullopt;
}

std::optional<Dim> Dimensions::divide(Dim dividend, Dim divisor) {
  if (divisor == 0) return std::nullopt;
  if (divisor.is_static() && divisor.value_ != INT64_MIN) {
    return divide_by_positive(divisor.value_ < 0 ? subtract(0, dividend) : dividend, std::abs(divisor.value_));
  }
  if (const std::optional<Dim> exact = divide_exactly(dividend, divisor)) return exact;
  const bool are_sizes = proved_at_most(0, dividend) && proved_at_most(0, divisor);
  return combine(Form::divide, dividend, divisor, are_sizes ? Bounds{0, bounds(dividend).high} : Bounds{});
}

std::optional<Dim> Dimensions::divide_toward_zero(Dim dividend, Dim divisor) {
  if (const std::optional<Dim> exact = divide_exactly(dividend, divisor)) return exact;
  const std::optional<Dim> above = divide(maximum(dividend, 0), divisor);
  const std::optional<Dim> below = divide(maximum(subtract(0, dividend), 0), divisor);
  return above && below ? std::optional(subtract(*above, *below)) : std::nullopt;
}

/// Takes out the whole multiples of the divisor, then the factor that it shares with the rest.
Dim Dimensions::divide_by_positive(Dim dividend, std::int64_t divisor) {
  if (dividend.is_static()) return floor_divide(dividend.value_, divisor);
  Polynomial whole;
  Polynomial rest;
  std::int64_t common = divisor;
  for (const Term& term : expand(dividend)) {
    const std::int64_t quotient = floor_divide(term.coefficient, divisor);
    const std::int64_t remainder = (term.coefficient % divisor) + (term.coefficient % divisor < 0 ? divisor : 0);
    if (quotient != 0) whole.push_back({term.factors, quotient});
    if (remainder != 0) rest.push_back({term.factors, remainder});
    if (!term.is_constant()) common = std::gcd(common, remainder);
  }
  if (common != divisor && rest.front().coefficient > divisor / 2) {
    // -x / k is -((x + k - 1) / k). Of the two forms, the one with the smaller coefficient is kept.
    return subtract(0, divide_by_positive(subtract(divisor - 1, dividend), divisor));
  }
  for (Term& term : rest) term.coefficient /= common;
  divisor /= common;

  const Dim remainder = intern(rest);
  const Atom* inner = as(Form::divide, subtract(remainder, remainder.value_));
  std::int64_t both = 0;
  if (inner != nullptr && inner->right.is_static() && inner->right.value_ > 0 &&
      !__builtin_mul_overflow(inner->right.value_, divisor, &both)) {
    // (x / a + c) / b is (x + a c) / (a b).
    const Dim merged = add(inner->left, inner->right.value_ * remainder.value_);
    return add(intern(whole), divide_by_positive(merged, both));
  }
  Bounds range = bounds(remainder);
  if (range.low != INT64_MIN) range.low = floor_divide(range.low, divisor);
  if (range.high != INT64_MAX) range.high = floor_divide(range.high, divisor);
  return add(intern(whole), range.low == range.high ? range.low : combine(Form::divide, remainder, divisor, range));
}

Dim Dimensions::minimum(Dim left, Dim right) {
  if (proved_at_most(left, right)) return left;
  if (proved_at_most(right, left)) return right;
  const Bounds first = bounds(left);
  const Bounds second = bounds(right);
  return combine_unordered(Form::minimum, left, right,
                           {std::min(first.low, second.low), std::min(first.high, second.high)});
}

Dim Dimensions::maximum(Dim left, Dim right) {
  if (proved_at_most(right, left)) return left;
  if (proved_at_most(left, right)) return right;
  const Bounds first = bounds(left);
  const Bounds second = bounds(right);
  return combine_unordered(Form::maximum, left, right,
                           {std::max(first.low, second.low), std::max(first.high, second.high)});
}

std::vector<Dim> Dimensions::broadcast_members(Dim dim) const {
  std::vector<Dim> members;
  for (const Atom* atom = as(Form::broadcast, dim); atom != nullptr && atom->weight < kHeavy;
       atom = as(Form::broadcast, dim)) {
    members.push_back(atom->right);
    dim = atom->left;
  }
  members.push_back(dim);
  return members;
}

std::vector<Dimensions::Assumption> Dimensions::find_assumptions(const std::function<void()>& work) {
  assumptions_.emplace();
  work();
  return *std::exchange(assumptions_, std::nullopt);
}

Dimensions::Operation Dimensions::take_apart(Dim dim) {
  const Polynomial terms = expand(dim);
  if (terms.size() > 1)
    return {Form::add, intern(std::span(terms).first(terms.size() - 1)), intern(std::span(terms).last(1))};
  Term term = terms[0];
  if (term.coefficient != 1) {
    const std::int64_t coefficient = std::exchange(term.coefficient, 1);
    return {Form::multiply, intern(std::array{term}), coefficient};
  }
  const Atom first = atoms_[term.factors[0]];
  if (term.is_linear()) return {first.form, first.left, first.right};
  std::ranges::rotate(term.factors, term.factors.begin() + 1);
  term.factors.back() = 0;
  return {Form::multiply, first.self, intern(std::array{term})};
}

std::int64_t Dimensions::common_factor(Dim dim) const {
  std::int64_t factor = dim.value_;
  for (const Term& term : variable_terms(dim)) factor = std::gcd(factor, term.coefficient);
  return std::abs(factor);
}

Dim Dimensions::without_differences(Dim size) {
  const auto is_positive = [&](const Term& term) {
    return term.coefficient > 0 &&
           std::ranges::all_of(term.factors, [&](auto at) { return atoms_[at].bounds.low >= 0; });
  };
  if (size.is_static() || std::ranges::all_of(expand(size), is_positive)) return size;
  const std::int64_t factor = common_factor(size);
  const Dim rest = divide_by_positive(size, factor);
  const Bounds range = bounds(rest);
  return multiply(
      combine(Form::maximum, rest, 0, {std::max<std::int64_t>(range.low, 0), std::max<std::int64_t>(range.high, 0)}),
      factor);
}

/// Whether `size` is 1 only where `other` is too, which makes it their broadcast.
bool Dimensions::absorbs(Dim size, Dim other) const {
  if (const Atom* least = as(Form::minimum, other); least != nullptr && least->left == size) {
    return proved_at_most(1, least->right);
  }
  return is_absorbed(other, size) || proved_different(size, 1);
}

std::optional<Dim> Dimensions::broadcast(Dim left, Dim right) {
  if (left == right || right == 1) return left;
  if (left == 1) return right;
  if (left.is_static() && right.is_static()) return std::nullopt;
  assume({left, right, true});
  if (left.is_static() || right.is_static()) return left.is_static() ? left : right;

  std::vector<Dim> members = broadcast_members(left);
  for (const Dim member : broadcast_members(right)) members.push_back(member);
  std::ranges::sort(members, precedes);
  std::vector<Dim> kept;
  for (const Dim member : members) {
    if (std::ranges::any_of(kept, [&](Dim other) { return other == member || absorbs(other, member); })) continue;
    std::erase_if(kept, [&](Dim other) { return absorbs(member, other); });
    kept.push_back(member);
  }
  return std::accumulate(kept.begin() + 1, kept.end(), kept.front(),
                         [&](Dim chain, Dim member) { return combine(Form::broadcast, chain, member, {.low = 0}); });
}

}  // namespace regraft::ir
