// The one definition of each of ONNX's elementwise operators, shared by the evaluator and the generated kernels.
//
// Nothing in this folder includes a standard header, which device compilers lack. The functions take bool, the
// integers, float and double; narrower types go through `cast`. An operator's attributes follow its inputs.
#pragma once

#include "ir/scalar/arithmetic.hpp"

namespace regraft::scalar {

REGRAFT_UNARY(acos, acos)
REGRAFT_UNARY(acosh, acosh)
REGRAFT_UNARY(asin, asin)
REGRAFT_UNARY(asinh, asinh)
REGRAFT_UNARY(atan, atan)
REGRAFT_UNARY(atanh, atanh)
REGRAFT_UNARY(ceil, ceil)
REGRAFT_UNARY(cos, cos)
REGRAFT_UNARY(cosh, cosh)
REGRAFT_UNARY(erf, erf)
REGRAFT_UNARY(exp, exp)
REGRAFT_UNARY(expm1, expm1)
REGRAFT_UNARY(floor, floor)
REGRAFT_UNARY(log, log)
REGRAFT_UNARY(log1p, log1p)
REGRAFT_UNARY(round, rint)
REGRAFT_UNARY(sin, sin)
REGRAFT_UNARY(sinh, sinh)
REGRAFT_UNARY(sqrt, sqrt)
REGRAFT_UNARY(tan, tan)
REGRAFT_UNARY(tanh, tanh)

// clang-format off
template <class T> REGRAFT_SCALAR T reciprocal(T x) { return 1 / x; }

template <class T> REGRAFT_SCALAR T relu(T x) { return less(x, T{0}) ? T{0} : x; }
template <class T> REGRAFT_SCALAR T prelu(T x, T slope) { return less(x, T{0}) ? mul(x, slope) : x; }
template <class T> REGRAFT_SCALAR T leaky_relu(T x, float alpha) { return prelu(x, static_cast<T>(alpha)); }
template <class T> REGRAFT_SCALAR T thresholded_relu(T x, float alpha) { return x > alpha ? x : T{0}; }
template <class T> REGRAFT_SCALAR T elu(T x, float alpha) { return x < 0 ? alpha * expm1(x) : x; }
template <class T> REGRAFT_SCALAR T selu(T x, float alpha, float gamma) { return gamma * elu(x, alpha); }
template <class T> REGRAFT_SCALAR T celu(T x, float alpha) { return x < 0 ? alpha * expm1(x / alpha) : x; }

template <class T> REGRAFT_SCALAR T sigmoid(T x) { return 1 / (1 + exp(-x)); }
template <class T> REGRAFT_SCALAR T hard_sigmoid(T x, float alpha, float beta) { return clip<T>((alpha * x) + beta, 0, 1); }
template <class T> REGRAFT_SCALAR T hard_swish(T x) { return x * clip<T>((x * (T{1} / 6)) + T{0.5}, 0, 1); }
template <class T> REGRAFT_SCALAR T swish(T x, float alpha) { return x * sigmoid(alpha * x); }
template <class T> REGRAFT_SCALAR T softsign(T x) { return x / (1 + abs(x)); }
template <class T> REGRAFT_SCALAR T softplus(T x) { return relu(x) + log1p(exp(-abs(x))); }
template <class T> REGRAFT_SCALAR T mish(T x) { return x * tanh(softplus(x)); }
// clang-format on

template <class T>
REGRAFT_SCALAR T gelu(T x) {
  return T{0.5} * x * (1 + erf(x * static_cast<T>(0.70710678118654752440)));
}

/// Gelu with `approximate` set to "tanh".
template <class T>
REGRAFT_SCALAR T gelu_tanh(T x) {
  return T{0.5} * x * (1 + tanh(static_cast<T>(0.79788456080286535588) * (x + (static_cast<T>(0.044715) * x * x * x))));
}

template <class T>
REGRAFT_SCALAR T shrink(T x, float bias, float lambd) {
  const auto wide = static_cast<double>(x);
  if (wide < -lambd) return cast<T>(wide + bias);
  return wide > lambd ? cast<T>(wide - bias) : T{0};
}

}  // namespace regraft::scalar
