// What follows for the variants of one name when an operator needs two sizes to be equal.
//
// If the sizes differ only in two variants, those are equal. Broadcasting shows no such thing, since either side may be
// 1, but what comes after it often shows which side. `Add(x[n], mask[n'])` has `broadcast(n, n')` rows. A Reshape of
// that to `[n, -1]` has `broadcast(n, n') * 64 / n` columns, and a MatMul then needs those to be 64. So each size is
// taken apart into plain factors and growths such as `broadcast(n, n') / n`, which are whole numbers. If only growths
// are left of one size over the other, each is 1, and `n'` is either 1 or `n`. From then on `n / n'` is a growth too.
#include <utility>

#include <regraft/ir/dimensions.hpp>

namespace regraft::ir {

/// A product of whole numbers.
struct Dimensions::Factors {
  std::int64_t coefficient = 1;
  std::vector<Dim> plain;
  std::vector<std::pair<Dim, Dim>> growths;  ///< A size, over one that is either 1 or the same.
};

namespace {

/// Removes the first item that passes the test.
template <class T, class Test>
std::optional<T> take_first(std::vector<T>& items, Test test) {
  const auto found = std::ranges::find_if(items, test);
  if (found == items.end()) return std::nullopt;
  const T item = *found;
  items.erase(found);
  return item;
}

}  // namespace

std::optional<Dimensions::Factors> Dimensions::factorise(Dim dim) const {
  const Polynomial terms = expand(dim);
  if (terms.size() > 1 && bounds(dim).low >= 0) return Factors{.plain = {dim}};
  if (terms.size() != 1 || terms.front().coefficient < 0) return std::nullopt;
  Factors all{.coefficient = terms.front().coefficient};
  for (const std::uint32_t factor : terms.front().factors) {
    if (factor == 0) break;
    const Atom& atom = atoms_[factor];
    const std::optional<Factors> whole =
        atom.form == Form::divide && atom.weight < kHeavy ? whole_quotient(atom.left, atom.right) : std::nullopt;
    if (!whole) {
      all.plain.push_back(atom.self);
      continue;
    }
    if (__builtin_mul_overflow(all.coefficient, whole->coefficient, &all.coefficient)) return std::nullopt;
    all.plain.insert(all.plain.end(), whole->plain.begin(), whole->plain.end());
    all.growths.insert(all.growths.end(), whole->growths.begin(), whole->growths.end());
  }
  return all;
}

std::optional<Dimensions::Factors> Dimensions::whole_quotient(Dim dividend, Dim divisor) const {
  std::optional<Factors> above = factorise(dividend);
  std::optional<Factors> below = factorise(divisor);
  if (!above || !below || above->coefficient % below->coefficient != 0) return std::nullopt;
  above->coefficient /= below->coefficient;
  for (const auto& growth : below->growths) {
    if (!take_first(above->growths, [&](const auto& other) { return other == growth; })) return std::nullopt;
  }
  std::erase_if(below->plain, [&](Dim size) {
    return take_first(above->plain, [&](Dim other) { return other == size; }).has_value();
  });
  for (const Dim size : below->plain) {
    const std::optional<Dim> wide = take_first(above->plain, [&](Dim other) {
      return is_absorbed(size, other) || std::ranges::count(broadcast_members(other), size) > 0;
    });
    if (!wide) return std::nullopt;
    above->growths.emplace_back(*wide, size);
  }
  return above;
}

bool Dimensions::is_multiple(Dim dividend, Dim divisor) const {
  return exact_quotient(expand(dividend), expand(divisor)) || whole_quotient(dividend, divisor);
}

bool Dimensions::is_absorbed(Dim other, Dim size) const { return absorbed_.contains({size.key(), other.key()}); }

bool Dimensions::note_tie(Dim first, Dim second) {
  const Atom* one = as(Form::symbol, first);
  const Atom* other = as(Form::symbol, second);
  if (one == nullptr || other == nullptr || one == other || one->name != other->name) return false;
  ties_.push_back(
      {one->name, static_cast<std::uint32_t>(one->left.value_), static_cast<std::uint32_t>(other->left.value_)});
  return true;
}

/// For a dividend that can be no larger than the divisor.
void Dimensions::note_no_growth(Dim dividend, Dim divisor) {
  const std::optional<Factors> rest = whole_quotient(dividend, divisor);
  if (!rest || rest->coefficient != 1 || !rest->plain.empty()) return;
  for (const auto& [wide, size] : rest->growths) {
    if (note_tie(wide, size)) continue;
    for (const Dim member : broadcast_members(wide)) {
      // Sizes of other names count only where a backend has bounded them, and checks them in each run.
      if (member != size &&
          (named_alike(member, size) || (as(Form::symbol, member) != nullptr && bounds(member).high != INT64_MAX)))
        absorbed_.insert({size.key(), member.key()});
    }
  }
}

std::optional<Dim> Dimensions::note_ties(Dim left, Dim right) {
  const std::optional<Polynomial> gap = sum(expand(left), expand(right), -1);
  if (gap && gap->size() == 2 && gap->front().coefficient + gap->back().coefficient == 0 &&
      std::ranges::all_of(*gap, &Term::is_linear) &&
      note_tie(atoms_[gap->front().factors[0]].self, atoms_[gap->back().factors[0]].self)) {
    // Sizes grow with their symbols, so the symbol that the gap adds is that of `left`.
    return (ties_.back().first < ties_.back().second) == (gap->front().coefficient > 0) ? left : right;
  }
  for (const auto& [one, other] : {std::pair(left, right), std::pair(right, left)}) {
    note_no_growth(one, other);
    // A quotient rounds down, so `a / b == c` means that `b * c` is at most `a`.
    if (const Atom* quotient = as(Form::divide, one)) {
      const Dim dividend = quotient->left;
      note_no_growth(multiply(quotient->right, other), dividend);
    }
  }
  return std::nullopt;
}

std::vector<Dimensions::Tie> Dimensions::find_ties(const std::function<void()>& work) {
  notes_ties_ = true;
  work();
  notes_ties_ = false;
  return std::exchange(ties_, {});
}

Dim Dimensions::by_names(Dim dim) {
  Dim total = dim.value_;
  for (const Term& term : variable_terms(dim)) {
    Dim value = term.coefficient;
    for (const std::uint32_t factor : term.factors) {
      if (factor != 0) value = multiply(value, by_names(Atom(atoms_[factor])));
    }
    total = add(total, value);
  }
  return total;
}

Dim Dimensions::by_names(const Atom& atom) {
  if (atom.weight == kHeavy) return atom.self;
  switch (atom.form) {
    case Form::symbol: return symbol(atom.name);
    case Form::divide: return divide(by_names(atom.left), by_names(atom.right)).value_or(atom.self);
    case Form::minimum: return minimum(by_names(atom.left), by_names(atom.right));
    case Form::maximum: return maximum(by_names(atom.left), by_names(atom.right));
    case Form::broadcast: return broadcast(by_names(atom.left), by_names(atom.right)).value_or(atom.self);
    default: return atom.self;
  }
}

}  // namespace regraft::ir
