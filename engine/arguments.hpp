// Reads an operator's attributes alike in every version, whether it has them as attributes, as inputs or not at all.
#pragma once

#include <regraft/engine/match.hpp>

namespace regraft::engine {

/// `none` if the two disagree in type.
Value to_value(Match& m, const ir::AttributeValue& held, ir::AttributeType type);
/// Nothing if the value is not of that type.
std::optional<ir::AttributeValue> to_attribute(const Value& value, ir::AttributeType type);

/// `none` if there is no default. Fails if there is one that cannot be computed.
Value default_of(Match& m, OperatorId y, const ir::AttributeSchema& declared);
/// What the operator spells out, or else the default. Fails on an input that is not a constant.
Value read_argument(Match& m, OperatorId y, const ir::AttributeSchema& declared);
/// Whether giving this value is the same as giving none. It never fails.
bool is_default(Match& m, OperatorId y, const ir::AttributeSchema& declared, const Value& value);

/// Bit for bit.
bool identical(const Value& left, const Value& right);

}  // namespace regraft::engine
