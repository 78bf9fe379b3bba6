#include "grammar/dialect_image.hpp"

#include <bit>
#include <tuple>

namespace regraft::grammar {
namespace {

template <class T, class Wanted>
concept Is = std::is_same_v<std::remove_const_t<T>, Wanted>;

// The one list of fields, for reading and for writing.
auto fields(Is<ir::Port> auto& x) {
  return std::tie(x.name, x.arity, x.type_variable, x.is_attribute_elsewhere, x.meaning);
}
auto fields(Is<ir::TypeVariable> auto& x) { return std::tie(x.name, x.allowed, x.attribute); }
auto fields(Is<ir::OpaqueAttribute> auto& x) { return std::tie(x.bytes); }
auto fields(Is<ir::AllowedValues::Range> auto& x) { return std::tie(x.least, x.most); }
auto fields(Is<ir::AllowedValues> auto& x) { return std::tie(x.integers, x.strings); }
auto fields(Is<ir::AttributeSchema> auto& x) {
  return std::tie(x.name, x.type, x.required, x.default_value, x.choices, x.meaning);
}
auto fields(Is<ir::Schema> auto& x) {
  return std::tie(x.name, x.spelling, x.doc, x.file, x.since, x.removed, x.inputs, x.outputs, x.attributes, x.implied,
                  x.type_variables, x.traits, x.tags);
}
auto fields(Is<ir::Dialect> auto& x) {
  return std::tie(x.name, x.domain, x.version, x.internal, x.annotated, x.fallback, x.operators);
}
auto fields(Is<plan::Hook> auto& x) { return std::tie(x.purpose, x.spelling, x.since, x.target, x.function, x.file); }
auto fields(Is<plan::Amendment> auto& x) { return std::tie(x.spelling, x.since, x.target, x.file); }
auto fields(Is<plan::Dialect> auto& x) { return std::tie(x.declared, x.hooks, x.amendments, x.files); }

using Operators = decltype(ir::Dialect::operators);
using Default = std::optional<ir::AttributeValue>;

/// The unsigned integer with the size of a plain value.
template <class T>
using BitsOf =
    std::conditional_t<sizeof(T) == 1, std::uint8_t, std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;

struct ImageWriter {
  std::string image;

  template <class T>
  void operator()(const T& value) {
    if constexpr (requires { fields(value); }) {
      std::apply([&](const auto&... field) { ((*this)(field), ...); }, fields(value));
    } else if constexpr (Is<T, Default>) {
      (*this)(value ? value->index() + 1 : 0);
      if (value) std::visit(*this, *value);
    } else if constexpr (requires { value.second; }) {
      (*this)(value.first);
      (*this)(value.second);
    } else if constexpr (requires { value.size(); }) {
      (*this)(value.size());
      for (const auto& element : value) (*this)(element);
    } else {
      auto bits = std::uint64_t{std::bit_cast<BitsOf<T>>(value)};
      for (; bits >= 0x80; bits >>= 7U) image += static_cast<char>(bits | 0x80U);
      image += static_cast<char>(bits);
    }
  }
};

struct ImageReader {
  std::string_view::iterator next;

  std::uint64_t number() {
    std::uint64_t bits = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(*next++);
      bits |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return bits;
    }
  }

  template <class T>
  void operator()(T& value) {
    if constexpr (requires { fields(value); }) {
      std::apply([&](auto&... field) { ((*this)(field), ...); }, fields(value));
    } else if constexpr (Is<T, Default>) {
      [&]<std::size_t... kAt>(std::uint64_t tag, std::index_sequence<kAt...>) {
        ((tag == kAt + 1 ? (*this)(value.emplace().template emplace<kAt>()) : void()), ...);
      }(number(), std::make_index_sequence<std::variant_size_v<ir::AttributeValue>>{});
    } else if constexpr (Is<T, Operators>) {
      for (std::uint64_t count = number(); count > 0; --count) {
        std::string spelling;
        (*this)(spelling);
        (*this)(value.try_emplace(value.end(), std::move(spelling))->second);
      }
    } else if constexpr (requires { value.size(); }) {
      value.resize(number());
      for (auto& element : value) (*this)(element);
    } else {
      value = std::bit_cast<T>(static_cast<BitsOf<T>>(number()));
    }
  }
};

}  // namespace

std::string to_image(const plan::Dialect& dialect) {
  ImageWriter writer;
  writer(dialect);
  return std::move(writer.image);
}

plan::Dialect from_image(std::string_view image) {
  plan::Dialect dialect;
  ImageReader{image.begin()}(dialect);
  return dialect;
}

}  // namespace regraft::grammar
