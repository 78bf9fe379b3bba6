// The types that ValueInfoProto declares, to and from `ir::Type`.
#pragma once

#include <string_view>

#include "dialects/onnx/file/wire.hpp"
#include <regraft/ir/graph.hpp>

namespace regraft::onnx {

/// How much of a declared shape to believe.
enum class Trust : std::uint8_t { nothing, rank, sizes, sizes_and_symbols };

/// The type that a ValueInfoProto gives to `value`.
ir::Type declared_type(std::string_view declaration, ir::Shapes& shapes, ir::OperandId value, Trust trust);

/// Whether a ValueInfoProto says something of `value` that its derived type proves wrong, for some input at least.
bool is_contradicted(std::string_view declaration, ir::Graph& graph, ir::OperandId value);

/// Whether the derived type fixes a size that a ValueInfoProto leaves open, or fixes otherwise.
bool fixes_more(std::string_view declaration, ir::Graph& graph, ir::OperandId value);

/// A ValueInfoProto as it was declared, under a name that may be new.
Encoder encode_declaration(std::string_view name, std::string_view declaration);
/// The same, with another type.
Encoder encode_declaration(std::string_view name, std::string_view declaration, const ir::Shapes& shapes,
                           const ir::Type& type);

}  // namespace regraft::onnx
