// What the verifier may ask of a dialect beyond its schemas. A dialect that is declared in rules needs none of it: its
// operators are understood through their bodies.
#pragma once

#include "verify/site.hpp"
#include "verify/smt.hpp"

namespace regraft::verify {

class Proposer;

/// What comparing results must know of an operator that is evaluated in C++.
struct Behaviour {
  bool converts = false;    ///< Rounding to the type of its result is all that it does.
  bool rearranges = false;  ///< It only moves elements, so its shapes alone decide whether it is valid.
  /// It works on each element of its first input alone, and its other inputs are single numbers.
  bool maps_first_input = false;
  /// An input that is outside the operator's domain unless it is positive, as a logarithm's is, or may be.
  std::optional<std::size_t> restricted_input;
};

/// An operator that turns a sequence, and perhaps a position in it, into a tensor.
struct SequenceReader {
  std::string_view name;
  std::optional<std::int64_t> position;
};

/// Add one to `ir::Dialect::interfaces`. This base class knows nothing.
class Advisor : public ir::DialectInterface {
 public:
  /// Its schemas may be older than the first version that it supports.
  [[nodiscard]] virtual int oldest_version() const { return 1; }

  /// A shape for an input that is likely to suit the operator's other inputs.
  [[nodiscard]] virtual std::optional<Extents> operand_shape(const ArgumentSite& /*site*/, std::size_t /*position*/,
                                                             const Extents& /*preferred*/,
                                                             Proposer& /*proposer*/) const {
    return std::nullopt;
  }
  /// A likely value for an attribute, or for an input that is not data.
  [[nodiscard]] virtual std::optional<Tensor> argument(const ArgumentSite& /*site*/, std::string_view /*name*/) const {
    return std::nullopt;
  }

  [[nodiscard]] virtual Behaviour behaviour(const ir::Schema& /*schema*/) const { return {}; }
  /// Only tensors can be compared, so a sequence is seen through these.
  [[nodiscard]] virtual std::span<const SequenceReader> sequence_readers() const { return {}; }
  /// The one result of an elementwise operator, from the terms of its inputs. Nothing if the theories lack it.
  [[nodiscard]] virtual std::optional<smt::SmtTerm> term(const ir::Graph& /*graph*/, ir::OperatorId /*id*/,
                                                         std::span<const std::string> /*inputs*/) const {
    return std::nullopt;
  }
};

/// Its own, or else one that knows nothing.
const Advisor& advisor_of(const ir::Dialect& dialect);
Behaviour behaviour_of(const ir::Kind& kind);

}  // namespace regraft::verify
