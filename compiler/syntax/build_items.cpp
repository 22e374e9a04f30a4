// The AST of items, pipelines, types and patterns.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compiler/support/made_names.h"
#include "compiler/syntax/builder.h"
#include "compiler/syntax/diagnostic_kinds.h"

namespace hfc {
namespace {

// #[derive(...)] is accepted everywhere, since every type has what it would add.
void refuse_attributes(const ast::Attributes& attributes, std::string_view except = {}) {
  for (const ast::Attribute& attribute : attributes) {
    if (attribute.name.text == "derive" || attribute.name.text == except) continue;
    throw SyntaxError{diag::kMisplacedItem, attribute.name.range,
                      fmt::format("#[{}] means nothing here", attribute.name.text),
                      "attributes go before an input, an output, a table, a view, an operator or "
                      "an extern function"};
  }
}

bool is_assumed_consistent(const ast::Attributes& of_flow) {
  refuse_attributes(of_flow, "assume");
  bool is_assumed = false;
  for (const ast::Attribute& attribute : of_flow) {
    if (attribute.name.text != "assume") continue;
    is_assumed = true;
    if (attribute.args.size() != 1 || attribute.args[0].text != "consistent") {
      throw SyntaxError{diag::kMisplacedItem, attribute.name.range,
                        "a flow can only be #[assume(consistent)]",
                        "the other laws go before an operator"};
    }
  }
  return is_assumed;
}

// fn(a: L, b: L) -> L { L::new(merge(a.reveal(), b.reveal())) }
ast::Function merge_function(const ast::Name& lattice, ast::Expr merge) {
  using Kind = ast::Expr::Kind;
  const SourceRange at = merge.range;
  const auto path = [&](const char* name) { return ast::Path{{{name, at}}}; };
  const auto binder = [&](const char* name, ast::Type type) {
    return ast::Parameter{{ast::Pattern::Kind::Name, at, path(name)}, std::move(type)};
  };
  const auto revealed = [&](const char* name) {
    return ast::Expr{Kind::Method, at, {{Kind::Path, at, {}, {}, path(name)}}, {}, path("reveal")};
  };
  ast::Expr body{.kind = Kind::Block, .range = at, .has_value = true};
  ast::Expr call{Kind::Call, at, {revealed("one value"), revealed("the other")}, {}, merge.path};
  if (merge.kind == Kind::Closure) {
    call.path = path("the merge");
    body.args.push_back({.kind = Kind::Let,
                         .range = at,
                         .args = {std::move(merge)},
                         .params = {binder("the merge", {})}});
  } else if (merge.kind != Kind::Path) {
    throw SyntaxError{diag::kSyntax, at, "a lattice merges by a closure or a function's name",
                      "write `|a, b| …`"};
  }
  body.args.push_back({Kind::Call, at, {std::move(call)}, {}, {{{lattice.text, at}, {"new", at}}}});
  const ast::Type type{ast::Type::Kind::Named, lattice.range, lattice};
  return {{std::string(kMergePrefix) + lattice.text, lattice.range},
          {},
          {binder("one value", type), binder("the other", type)},
          type,
          std::move(body)};
}

}  // namespace

void nested_too_deeply(SourceRange range) {
  throw SyntaxError{diag::kTooDeep, range,
                    fmt::format("this is nested more than {} deep", ast::kMaxNesting),
                    "move a piece into a `let` or a function"};
}

AstBuilder::Level::Level(AstBuilder& builder, Tree* tree) : depth_(builder.depth_) {
  if (depth_ > ast::kMaxNesting) nested_too_deeply(builder.range(tree));
  ++depth_;
}

SourceRange AstBuilder::range(const antlr4::Token* first, const antlr4::Token* last) const {
  const size_t line = first->getLine();
  if (!origins_.empty()) return origins_[std::min(line, origins_.size()) - 1];
  if (line_starts_.size() <= line) line_starts_.resize(line + 1);
  line_starts_[line] = first->getStartIndex() - first->getCharPositionInLine();
  return {file_, static_cast<uint32_t>(line),
          static_cast<uint32_t>(first->getCharPositionInLine() + 1),
          static_cast<uint32_t>(last->getStopIndex() + 1 - first->getStartIndex())};
}

ast::Name AstBuilder::name(const antlr4::Token* token) const {
  const std::string text = token->getText();
  const bool raw = token->getType() == P::IDENTIFIER && text.starts_with("r#");
  return {raw ? text.substr(2) : text, range(token, token)};
}

ast::Attributes AstBuilder::attributes(const std::vector<P::AttributeContext*>& trees) {
  ast::Attributes all;
  for (P::AttributeContext* tree : trees) {
    ast::Attribute& attribute = all.emplace_back(ast::Attribute{name(tree->name()), {}});
    for (P::SettingContext* setting : tree->setting()) {
      attribute.args.push_back(name(setting->label()));
      attribute.values.emplace_back();
      if (setting->STRING() == nullptr) continue;
      if (attribute.name.text != "json") {
        throw SyntaxError{diag::kSyntax, range(setting),
                          fmt::format("#[{}] takes names alone", attribute.name.text)};
      }
      attribute.values.back() = string_literal(name(setting->STRING()->getSymbol()));
    }
    if (tree->STRING() != nullptr)
      attribute.text = string_literal(name(tree->STRING()->getSymbol()));
  }
  return all;
}

void AstBuilder::item(P::ItemContext* tree, ast::File& file, std::optional<size_t> part) {
  in_query_ = in_rule_ = false;
  ast::Attributes leading = attributes(tree->attribute());
  if (auto* pipe = tree->pipeline()) {
    file.pipelines.push_back(pipeline(pipe, std::move(leading)));
    file.pipelines.back().part = part;
  } else if (auto* input = tree->inputItem()) {
    file.inputs.push_back({name(input->name()), type(input->type()), std::move(leading)});
  } else if (auto* output = tree->outputItem()) {
    file.outputs.push_back({name(output->name()), type(output->type()), std::move(leading)});
  } else if (auto* network = tree->networkItem()) {
    file.networks.push_back({name(network->name()), type(network->type()), std::move(leading)});
  } else if (auto* checks = tree->checkItem()) {
    refuse_attributes(leading);
    if (part) {
      throw SyntaxError{diag::kMisplacedItem, range(checks->start, checks->start),
                        "a `check` stands at the top of the file"};
    }
    check_block(checks, file);
  } else if (auto* stored = tree->tableItem()) {
    file.tables.push_back(table(stored, std::move(leading)));
  } else if (auto* view = tree->viewItem()) {
    file.views.push_back({name(view->name()), std::move(leading)});
    if (view->query() != nullptr)
      file.pipelines.push_back({name(view->name()), {query(view->query(), {})}, part});
  } else if (auto* derived = tree->ruleItem()) {
    refuse_attributes(leading);
    file.rules.emplace_back(rule(derived)).part = part;
  } else if (auto* block = tree->externItem()) {
    const ast::Name quoted = name(block->STRING()->getSymbol());
    const ast::Name header{string_literal(quoted), quoted.range};
    if (header.empty() ||
        header.text.find_first_of(std::string("\"\\\n\r\0", 5)) != std::string::npos) {
      throw SyntaxError{diag::kBadLiteral, header.range, "this is not the name of a C++ header"};
    }
    for (P::ExternFunctionContext* declared : block->externFunction()) {
      ast::Function& function = file.functions.emplace_back(signature(declared->signature()));
      function.header = header;
      function.attributes = attributes(declared->attribute());
      function.attributes.insert(function.attributes.end(), leading.begin(), leading.end());
    }
  } else if (auto* placed = tree->partItem()) {
    refuse_attributes(leading);
    if (part) {
      throw SyntaxError{diag::kMisplacedItem, range(placed->name()), "parts do not nest",
                        "move this part out of the one around it"};
    }
    file.parts.push_back({name(placed->name()), {}});
    if (placed->expr() != nullptr) file.parts.back().instances = expr(placed->expr());
    for (P::ItemContext* inner : placed->item()) item(inner, file, file.parts.size() - 1);
  } else {
    declaration(tree, file, leading);
  }
  declare_quoted_tables(file);
  file.reads_only_items |= std::exchange(reads_only_items_, false);
}

void AstBuilder::check_block(P::CheckItemContext* tree, ast::File& file) {
  const auto is_check = [](const ast::Part& part) { return part.name.text == ast::kCheckPart; };
  const size_t part = std::ranges::find_if(file.parts, is_check) - file.parts.begin();
  if (part == file.parts.size())
    file.parts.push_back({{std::string(ast::kCheckPart), range(tree->start, tree->start)}, {}});
  for (P::ItemContext* inner : tree->item()) {
    if (inner->inputItem() || inner->outputItem() || inner->tableItem() || inner->viewItem() ||
        inner->networkItem() || inner->relationItem()) {
      throw SyntaxError{diag::kMisplacedItem, range(inner),
                        "a `check` holds pipelines, queries and rules",
                        "move this item out of the block"};
    }
    item(inner, file, part);
  }
}

ast::TypeDecl AstBuilder::enumeration(P::EnumItemContext* tree, const ast::Attributes& leading) {
  ast::TypeDecl decl{ast::TypeDecl::Kind::Enum, name(tree->name()), generics(tree->generics())};
  const JsonSettings whole = json_settings(leading, JsonPlace::Enum);
  JsonStyle style(whole);
  for (P::VariantContext* variant : tree->variant()) {
    const ast::Attributes before = attributes(variant->attribute());
    refuse_attributes(before, "json");
    JsonSettings own = json_settings(before, JsonPlace::Variant);
    style.add(name(variant->name()), {.rename = own.rename});
    own.skip_none |= whole.skip_none;
    own.has_default |= whole.has_default;
    decl.variants.push_back(
        {name(variant->name()), fields(variant->fields(), variant->types(), own)});
  }
  if (decl.variants.empty())
    throw SyntaxError{diag::kSyntax, decl.name.range, "an enum needs at least one variant"};
  decl.json = std::move(style).result();
  return decl;
}

void AstBuilder::declaration(P::ItemContext* tree, ast::File& file,
                             const ast::Attributes& leading) {
  using Decl = ast::TypeDecl;
  if (tree->flowItem() == nullptr)
    refuse_attributes(leading, tree->structItem() || tree->enumItem() ? "json" : "");
  if (auto* constant = tree->constItem()) {
    file.constants.push_back({name(constant->name()), type(constant->type()),
                              expr(constant->expr()), constant->PARAM() != nullptr});
  } else if (auto* record = tree->structItem()) {
    file.types.push_back(
        {Decl::Kind::Struct, name(record->name()), generics(record->generics()),
         fields(record->fields(), record->types(), json_settings(leading, JsonPlace::Struct))});
  } else if (auto* choice = tree->enumItem()) {
    file.types.push_back(enumeration(choice, leading));
  } else if (auto* alias = tree->aliasItem()) {
    file.types.push_back({.kind = Decl::Kind::Alias,
                          .name = name(alias->name()),
                          .generics = generics(alias->generics()),
                          .target = type(alias->type())});
  } else if (auto* lattice = tree->latticeItem()) {
    file.types.push_back({.kind = Decl::Kind::Lattice,
                          .name = name(lattice->name()),
                          .generics = {},
                          .target = type(lattice->type())});
    file.functions.push_back(merge_function(file.types.back().name, expr(lattice->expr())));
  } else if (auto* defined = tree->functionItem()) {
    ast::Function function = signature(defined->signature());
    function.is_aggregate = defined->AGGREGATE() != nullptr;
    function.body = block(defined->block());
    file.functions.push_back(std::move(function));
  } else if (tree->relationItem() != nullptr) {
    file.relations.push_back(relation(tree->relationItem()));
  } else if (tree->flowItem() != nullptr) {
    file.flows.push_back(flow(tree->flowItem()));
    file.flows.back().assumed_consistent = is_assumed_consistent(leading);
  } else {
    file.uses.push_back(use(tree->useItem()));
  }
}

ast::Use AstBuilder::use(P::UseItemContext* tree) {
  ast::Use use{range(tree), "", {}};
  if (tree->STRING() != nullptr) use.file = string_literal(name(tree->STRING()->getSymbol()));
  for (P::NameContext* segment : tree->name()) use.names.push_back(name(segment));
  if (tree->useList() != nullptr) {
    for (P::NameContext* member : tree->useList()->name()) use.names.push_back(name(member));
  }
  return use;
}

ast::Function AstBuilder::signature(P::SignatureContext* tree) {
  return {name(tree->name()), generics(tree->generics()),
          parameters(tree->parameters()->parameter()), type(tree->type())};
}

ast::Fields AstBuilder::named_fields(const std::vector<P::FieldContext*>& trees,
                                     const JsonSettings& outer) {
  ast::Fields fields{.braced = true};
  JsonStyle style(outer);
  for (P::FieldContext* field : trees) {
    fields.labels.push_back(name(field->label()));
    fields.types.push_back(type(field->type()));
    const ast::Attributes before = attributes(field->attribute());
    refuse_attributes(before, "json");
    JsonSettings own = json_settings(before, JsonPlace::Field);
    own.skip_none |= outer.skip_none;
    own.has_default |= outer.has_default;
    style.add(fields.labels.back(), own);
  }
  fields.json = std::move(style).result();
  return fields;
}

ast::Fields AstBuilder::fields(P::FieldsContext* named, P::TypesContext* positional,
                               const JsonSettings& outer) {
  if (named != nullptr) return named_fields(named->field(), outer);
  ast::Fields fields;
  if (positional != nullptr) {
    for (P::TypeContext* field : positional->type()) fields.types.push_back(type(field));
  }
  return fields;
}

std::vector<ast::Name> AstBuilder::generics(P::GenericsContext* tree) {
  std::vector<ast::Name> names;
  if (tree == nullptr) return names;
  for (P::GenericContext* generic : tree->generic()) {
    if (generic->name() != nullptr) names.push_back(name(generic->name()));
  }
  return names;
}

std::vector<ast::Parameter> AstBuilder::parameters(const std::vector<P::ParameterContext*>& trees) {
  std::vector<ast::Parameter> all;
  all.reserve(trees.size());
  for (P::ParameterContext* tree : trees) {
    all.push_back({pattern(tree->singlePattern()), type(tree->type())});
  }
  return all;
}

std::vector<ast::Slot> AstBuilder::slots(const std::vector<P::ParameterContext*>& trees) {
  std::vector<ast::Slot> all;
  for (ast::Parameter& parameter : parameters(trees)) {
    const ast::Pattern& written = parameter.pattern;
    if (written.kind != ast::Pattern::Kind::Name || written.path.names.size() != 1) {
      throw SyntaxError{diag::kSyntax, written.range, "a flow's arguments and ports are names"};
    }
    all.push_back({written.path.last(), std::move(parameter.type)});
  }
  return all;
}

ast::Relation AstBuilder::relation(P::RelationItemContext* tree) {
  P::TableFieldsContext* const listed = tree->tableFields();
  return {name(tree->name()), listed != nullptr ? named_fields(listed->field()) : ast::Fields()};
}

ast::Flow AstBuilder::flow(P::FlowItemContext* tree) {
  const auto ports = [&](P::PortsContext* list) {
    return list == nullptr ? std::vector<ast::Slot>() : slots(list->parameter());
  };
  ast::Flow flow{name(tree->name()), generics(tree->generics()),
                 slots(tree->parameters()->parameter()), ports(tree->ins), ports(tree->outs)};
  for (P::ItemContext* inner : tree->item()) {
    const ast::Attributes leading = attributes(inner->attribute());
    if (inner->pipeline() != nullptr) {
      flow.pipelines.push_back(pipeline(inner->pipeline(), leading));
      continue;
    }
    if (inner->ruleItem() != nullptr) {
      flow.rules.push_back(rule(inner->ruleItem()));
    } else if (inner->relationItem() != nullptr) {
      flow.relations.push_back(relation(inner->relationItem()));
    } else {
      throw SyntaxError{diag::kMisplacedItem, range(inner),
                        "a flow's body holds only pipelines and rules",
                        "move this item out of the flow"};
    }
    refuse_attributes(leading);
  }
  return flow;
}

ast::Pipeline AstBuilder::pipeline(P::PipelineContext* tree, ast::Attributes leading) {
  ast::Pipeline pipeline;
  if (tree->name() != nullptr) pipeline.name = name(tree->name());
  for (ast::Attribute& more : attributes(tree->attribute())) leading.push_back(std::move(more));
  if (tree->query() != nullptr) {
    pipeline.stages.push_back(query(tree->query(), std::move(leading)));
  } else {
    add_stages(tree->stage(), std::move(leading), pipeline);
  }
  for (P::LinkContext* link : tree->link())
    add_stages(link->stage(), attributes(link->attribute()), pipeline);
  return pipeline;
}

void AstBuilder::add_stages(P::StageContext* tree, ast::Attributes before,
                            ast::Pipeline& pipeline) {
  const size_t first = pipeline.stages.size();
  if (P::GroupContext* group = tree->group()) {
    const Level level(*this, tree);
    for (ast::Attribute& more : attributes(group->attribute())) before.push_back(std::move(more));
    add_stages(group->stage(), std::move(before), pipeline);
    for (P::LinkContext* link : group->link())
      add_stages(link->stage(), attributes(link->attribute()), pipeline);
  } else {
    ast::Stage& stage = pipeline.stages.emplace_back(
        ast::Stage{range(tree), std::move(before), {}, {}, path(tree->path())});
    stage.is_call = tree->arguments() != nullptr;
    if (stage.is_call) stage.args = exprs(tree->arguments()->expr());
  }
  const auto set_port = [&](ast::Name& port, P::PortContext* written) {
    if (written == nullptr) return;
    if (!port.empty())
      throw SyntaxError{diag::kSyntax, range(written), "the parentheses name this port already"};
    port =
        written->name() != nullptr ? name(written->name()) : name(written->INTEGER()->getSymbol());
  };
  set_port(pipeline.stages[first].in, tree->inPort);
  set_port(pipeline.stages.back().out, tree->outPort);
}

ast::Type AstBuilder::type(P::TypeContext* tree) {
  using TypeKind = ast::Type::Kind;
  if (tree == nullptr) return {};
  const Level level(*this, tree);
  const SourceRange at = range(tree);
  switch (tree->start->getType()) {
    case P::UNDERSCORE:
    case P::IMPL:
    case P::FN:
      return {TypeKind::Inferred, at};
    case P::AMPERSAND:
    case P::AND: {
      ast::Type inner = type(tree->type());
      inner.mutable_reference |= tree->MUT() != nullptr;
      inner.range = at;
      return inner;
    }
    case P::OPEN_BRACKET:
      return {TypeKind::Named, at, {"Vec", at}, {type(tree->type())}};
    case P::OPEN_PAREN: {
      std::vector<ast::Type> parts = fields(nullptr, tree->types()).types;
      if (parts.size() == 1 && tree->types()->COMMA().empty()) return std::move(parts.front());
      return {TypeKind::Tuple, at, {}, std::move(parts)};
    }
    default: {
      ast::Path arguments;
      type_arguments(tree->typeArguments(), arguments);
      return {TypeKind::Named, at, name(tree->name().back()), std::move(arguments.types)};
    }
  }
}

void AstBuilder::type_arguments(P::TypeArgumentsContext* tree, ast::Path& path) {
  if (tree == nullptr) return;
  for (P::TypeArgumentContext* argument : tree->typeArgument()) {
    if (argument->type() != nullptr) {
      path.types.push_back(type(argument->type()));
    } else if (argument->INTEGER() != nullptr) {
      path.types.push_back({ast::Type::Kind::Named, range(argument), name(argument)});
    } else if (path.types.empty()) {
      path.lifetimes.push_back(name(argument));
    } else {
      throw SyntaxError{diag::kSyntax, range(argument), "lifetimes come before type arguments"};
    }
  }
}

ast::Path AstBuilder::path(P::PathContext* tree) {
  ast::Path path;
  for (P::NameContext* segment : tree->name()) path.names.push_back(name(segment));
  for (P::TypeArgumentsContext* list : tree->typeArguments()) type_arguments(list, path);
  return path;
}

ast::Pattern AstBuilder::pattern(P::PatternContext* tree) {
  ast::Pattern any{ast::Pattern::Kind::Or, range(tree)};
  for (P::SinglePatternContext* one : tree->singlePattern()) any.parts.push_back(pattern(one));
  if (any.parts.size() == 1) return std::move(any.parts.front());
  return any;
}

ast::Pattern AstBuilder::binding(P::NameContext* tree, bool is_ref, bool is_mut) {
  return {.kind = ast::Pattern::Kind::Name,
          .range = range(tree),
          .path = {{name(tree)}},
          .is_mut = is_mut,
          .is_ref = is_ref};
}

ast::Pattern AstBuilder::pattern(P::SinglePatternContext* tree) {
  using PatternKind = ast::Pattern::Kind;
  const Level level(*this, tree);
  ast::Pattern built{PatternKind::Wildcard, range(tree)};
  if (tree->name() != nullptr) {
    built = binding(tree->name(), tree->REF() != nullptr, tree->MUT() != nullptr);
    if (tree->singlePattern() != nullptr) built.parts.push_back(pattern(tree->singlePattern()));
  } else if (tree->singlePattern() != nullptr) {
    return pattern(tree->singlePattern());
  } else if (tree->fieldPatterns() != nullptr) {
    return struct_pattern(tree);
  } else if (P::PatternsContext* parts = tree->patterns()) {
    for (P::PatternContext* part : parts->pattern()) built.parts.push_back(pattern(part));
    built.kind = tree->path() != nullptr ? PatternKind::Call : PatternKind::Tuple;
    if (tree->path() != nullptr) {
      built.path = path(tree->path());
    } else if (built.parts.size() == 1 && parts->COMMA().empty() &&
               built.parts.front().kind != PatternKind::Rest) {
      return std::move(built.parts.front());
    }
  } else if (tree->RANGE() != nullptr || tree->RANGE_INCLUSIVE() != nullptr) {
    const bool bounded = tree->from != nullptr || tree->to != nullptr;
    built.kind = bounded ? PatternKind::Range : PatternKind::Rest;
    built.inclusive = tree->RANGE_INCLUSIVE() != nullptr;
    if (bounded) built.parts = {pattern(tree->from), pattern(tree->to)};
  } else if (tree->from != nullptr) {
    return pattern(tree->from);
  }
  return built;
}

ast::Pattern AstBuilder::pattern(P::PatternValueContext* tree) {
  if (tree == nullptr) return {};
  if (tree->path() != nullptr) return {ast::Pattern::Kind::Name, range(tree), path(tree->path())};
  ast::Pattern value{ast::Pattern::Kind::Literal, range(tree), {}, literal(tree->literal())};
  value.literal.negative = tree->MINUS() != nullptr;
  return value;
}

ast::Pattern AstBuilder::struct_pattern(P::SinglePatternContext* tree) {
  ast::Pattern built{ast::Pattern::Kind::Struct, range(tree), path(tree->path())};
  for (P::FieldPatternContext* field : tree->fieldPatterns()->fieldPattern()) {
    const bool shorthand = field->label() == nullptr;
    built.labels.push_back(shorthand ? name(field->name()) : name(field->label()));
    built.parts.push_back(
        shorthand ? binding(field->name(), field->REF() != nullptr, field->MUT() != nullptr)
                  : pattern(field->pattern()));
  }
  if (tree->fieldPatterns()->RANGE() != nullptr) built.parts.push_back({ast::Pattern::Kind::Rest});
  return built;
}

}  // namespace hfc
