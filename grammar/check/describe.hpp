// Declarations as an editor shows them.
#pragma once

#include "grammar/check/context.hpp"

namespace regraft::grammar::check {

Symbol describe(const OperatorInfo& info, const Sources& sources);
Symbol describe(const OperatorInfo& info, const std::string& attribute);
Symbol describe(const syntax::Function& function, const Sources& sources);
Symbol describe(const syntax::Pattern& pattern);
Symbol describe(const Module& module);
Symbol describe_binding(const std::string& name, Type type, Span definition);

/// Lists what the module can name.
void describe_visible(const Module& module, Context& context);

}  // namespace regraft::grammar::check
