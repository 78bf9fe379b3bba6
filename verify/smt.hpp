// Single elements as terms of SMT-LIB, over bit vectors and IEEE floats. Each function throws for a type that those
// theories lack.
#pragma once

#include <string>
#include <vector>

#include <regraft/ir/tensor.hpp>

namespace regraft::verify::smt {

struct SmtTerm {
  std::string value;
  std::vector<std::string> conditions;  ///< Where one of these is false, the value is undefined.
};

std::string sort(ir::ElementType type);
std::string from_bit_vector(ir::ElementType type, const std::string& bits);
/// The tensor must have one element.
std::string literal(const ir::Tensor& tensor);
std::string literal(ir::ElementType type, double number);

/// Floats round to nearest, and become integers by truncation, if they fit. Integers keep their low bits.
SmtTerm convert(const std::string& value, ir::ElementType from, ir::ElementType to);

}  // namespace regraft::verify::smt
