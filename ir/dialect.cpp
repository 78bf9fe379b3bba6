#include <regraft/ir/dialect.hpp>

#include <ranges>

#include <regraft/support/error.hpp>

namespace regraft::ir {
namespace {

template <class Range, class Member>
auto* find_by(Range& range, std::string_view wanted, Member member) {
  const auto found = std::ranges::find(range, wanted, member);
  return found == range.end() ? nullptr : &*found;
}

/// File formats and backends count on what the operators without a domain mean, so none may be hidden.
void require_only_additions(const Dialect& standard, const Dialect& added) {
  if (added.version > standard.version)
    throw Error("the dialect `{}` cannot have a later version than `{}`", added.name, standard.name);
  for (const std::string& spelling : std::views::keys(added.operators)) {
    if (standard.operators.contains(spelling))
      throw Error("the dialect `{}` cannot declare `{}`, which `{}` has; `extend` it", added.name, spelling,
                  standard.name);
  }
}

}  // namespace

std::optional<Trait> trait_named(std::string_view name) {
  const auto* found = std::ranges::find(kTraitNames, name);
  return found == kTraitNames.end() ? std::nullopt : std::optional(static_cast<Trait>(found - kTraitNames.begin()));
}

bool AllowedValues::allows(const AttributeValue& value) const {
  const auto has_integer = [&](std::int64_t number) {
    return integers.empty() ||
           std::ranges::any_of(integers, [&](Range range) { return range.least <= number && number <= range.most; });
  };
  const auto has_string = [&](const std::string& text) {
    return strings.empty() || std::ranges::count(strings, text) > 0;
  };
  if (const auto* number = std::get_if<std::int64_t>(&value)) return has_integer(*number);
  if (const auto* text = std::get_if<std::string>(&value)) return has_string(*text);
  if (const auto* list = std::get_if<std::vector<std::int64_t>>(&value)) return std::ranges::all_of(*list, has_integer);
  const auto* texts = std::get_if<std::vector<std::string>>(&value);
  return texts == nullptr || std::ranges::all_of(*texts, has_string);
}

const AttributeSchema* Schema::attribute(std::string_view attribute_name) const {
  return find_by(attributes, attribute_name, &AttributeSchema::name);
}

const AttributeSchema* Schema::argument(std::string_view attribute_name) const {
  const AttributeSchema* own = attribute(attribute_name);
  return own != nullptr ? own : find_by(implied, attribute_name, &AttributeSchema::name);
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

const Schema* Dialect::newest_named(std::string_view operator_name) const {
  const auto newest_among = [&](const std::vector<Schema>& versions) {
    const Schema* found = nullptr;
    for (const Schema& schema : versions) found = schema.name == operator_name && !schema.removed ? &schema : found;
    return found;
  };
  if (const auto same = operators.find(operator_name); same != operators.end()) return newest_among(same->second);
  for (const auto& [spelling, versions] : operators) {
    if (const Schema* found = newest_among(versions)) return found;
  }
  return nullptr;
}

Dialect& Dialects::add(Dialect dialect) {
  if (named(dialect.name) != nullptr) throw Error("the dialect `{}` is declared twice", dialect.name);
  if (const Dialect* other = of_domain(dialect.domain)) {
    if (other->internal || dialect.internal)
      throw Error("the dialects `{}` and `{}` both claim the domain \"{}\"", other->name, dialect.name, dialect.domain);
    if (dialect.domain.empty()) require_only_additions(*other, dialect);
    dialect.version = std::max(dialect.version, other->version);
  }
  raise_version(dialect.domain, dialect.version);
  return dialects_.emplace_back(std::move(dialect));
}

void Dialects::raise_version(std::string_view domain, int version) {
  for (Dialect& dialect : dialects_) {
    if (dialect.domain == domain) dialect.version = std::max(dialect.version, version);
  }
}

Dialect* Dialects::named(std::string_view name) { return find_by(dialects_, name, &Dialect::name); }

const Dialect* Dialects::named(std::string_view name) const { return find_by(dialects_, name, &Dialect::name); }

const Dialect* Dialects::of_domain(std::string_view domain) const {
  return find_by(dialects_, domain, &Dialect::domain);
}

const Dialect* Dialects::of_operator(std::string_view domain, std::string_view spelling) const {
  const Dialect* found = nullptr;
  for (const Dialect& dialect : dialects_) {
    if (dialect.domain != domain || !dialect.operators.contains(spelling)) continue;
    if (found == nullptr || found->fallback || !dialect.fallback) found = &dialect;
  }
  return found != nullptr ? found : of_domain(domain);
}

}  // namespace regraft::ir
