#include "ir/dialect.hpp"

#include <array>

#include "ir/error.hpp"

namespace regraft::ir {
namespace {

template <class Range, class Member>
auto* find_by(Range& range, std::string_view wanted, Member member) {
  const auto found = std::ranges::find(range, wanted, member);
  return found == range.end() ? nullptr : &*found;
}

}  // namespace

std::optional<Trait> trait_named(std::string_view name) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"pure", "random", "writes", "view", "commutative", "commutative_in_value",
                                       "elementwise", "same_shape", "modal_outputs", "vector_inputs"});
  const auto* found = std::ranges::find(kNames, name);
  return found == kNames.end() ? std::nullopt : std::optional(static_cast<Trait>(found - kNames.begin()));
}

const AttributeSchema* Schema::attribute(std::string_view attribute_name) const {
  return find_by(attributes, attribute_name, &AttributeSchema::name);
}

std::optional<std::size_t> Schema::input_position(std::string_view input_name) const {
  const Port* port = find_by(inputs, input_name, &Port::name);
  return port == nullptr ? std::nullopt : std::optional<std::size_t>(port - inputs.data());
}

bool Schema::has_tag(std::string_view tag) const { return std::ranges::find(tags, tag) != tags.end(); }

const Schema* Dialect::find(std::string_view spelling, int at_version) const {
  const auto versions = operators.find(spelling);
  if (versions == operators.end() || at_version > version) return nullptr;
  const Schema* found = nullptr;
  for (const Schema& schema : versions->second) {
    if (schema.since <= at_version) found = schema.removed ? nullptr : &schema;
  }
  return found;
}

Dialect& Dialects::add(Dialect dialect) {
  if (named(dialect.name) != nullptr) throw Error("the dialect `{}` is declared twice", dialect.name);
  if (const Dialect* other = of_domain(dialect.domain)) {
    throw Error("the dialects `{}` and `{}` both claim the domain \"{}\"", other->name, dialect.name, dialect.domain);
  }
  return dialects_.emplace_back(std::move(dialect));
}

Dialect* Dialects::named(std::string_view name) { return find_by(dialects_, name, &Dialect::name); }

const Dialect* Dialects::named(std::string_view name) const { return find_by(dialects_, name, &Dialect::name); }

const Dialect* Dialects::of_domain(std::string_view domain) const {
  return find_by(dialects_, domain, &Dialect::domain);
}

}  // namespace regraft::ir
