// What the attributes of inputs, outputs and operators mean.
#pragma once

#include <string>
#include <vector>

#include "compiler/sema/reporter.h"
#include "compiler/syntax/ast.h"

namespace hfc::sema {

// Reports a name that is not among `known`.
bool is_one_of(const ast::Name& name, const std::vector<std::string>& known, std::string_view what,
               Reporter& reporter);
void require_arguments(const ast::Attribute& attribute, bool wanted, Reporter& reporter);

// #[ordered], #[at_least_once] or #[allow].
void apply_input_attribute(const ast::Attribute& attribute, InputStream& input, Reporter& reporter);
// #[require] or #[allow].
void apply_output_attribute(const ast::Attribute& attribute, OutputStream& output,
                            Reporter& reporter);
void apply_attributes(const ast::Attributes& attributes, Node& node, Reporter& reporter);

}  // namespace hfc::sema
