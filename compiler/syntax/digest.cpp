#include "compiler/syntax/digest.h"

#include <HfLexer.h>
#include <HfParser.h>
#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <set>

#include "compiler/support/utf8.h"
#include "compiler/syntax/literals.h"

namespace hfc {
namespace {

using Syntax = hfc_grammar::HfParser;
using Tree = antlr4::tree::ParseTree;
using Names = std::set<std::string>;

template <class Context>
Context* as(Tree* tree) {
  return dynamic_cast<Context*>(tree);
}

template <class Visit>
void each_subtree(Tree* tree, const Visit& visit) {
  visit(tree);
  for (Tree* child : tree->children) each_subtree(child, visit);
}

std::string plain_name(Tree* name) {
  const std::string text = name->getText();
  return text.starts_with("r#") ? text.substr(2) : text;
}

struct ParsedSource {
  explicit ParsedSource(const SourceFile& source)
      : source(source),
        input(std::string(source.is_translated() ? source.translation
                                                 : without_byte_order_mark(source.text))) {
    parser.removeErrorListeners();
    parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
        antlr4::atn::PredictionMode::SLL);
    file = parser.file();
  }

  const SourceFile& source;
  antlr4::ANTLRInputStream input;
  hfc_grammar::HfLexer lexer{&input};
  antlr4::CommonTokenStream tokens{&lexer};
  Syntax parser{&tokens};
  Syntax::FileContext* file = nullptr;
};

// In a pattern these may be values to compare with, so they keep their names there.
void add_constant_names(Syntax::FileContext* file, Names& names) {
  each_subtree(file, [&](Tree* tree) {
    if (auto* constant = as<Syntax::ConstItemContext>(tree))
      names.insert(plain_name(constant->name()));
    if (auto* type = as<Syntax::StructItemContext>(tree)) names.insert(plain_name(type->name()));
    if (auto* variant = as<Syntax::VariantContext>(tree)) names.insert(plain_name(variant->name()));
  });
}

// Spells a file as words, with each local variable as a number: how many were in scope before it.
class Speller {
 public:
  explicit Speller(const Names& constants) : constants_(constants) {}

  std::string spell(Tree* tree) && {
    visit(tree);
    return std::move(words_);
  }

 private:
  void word(std::string_view text) { words_ += fmt::format("{}:{}", text.size(), text); }

  void bind(const std::string& name) {
    if (constants_.contains(name) || (name[0] >= 'A' && name[0] <= 'Z')) return word(name);
    if (!llvm::is_contained(pending_, name)) pending_.push_back(name);
    word(fmt::format("${}", locals_.size() + (llvm::find(pending_, name) - pending_.begin())));
  }
  void bring_into_scope() { llvm::append_range(locals_, std::exchange(pending_, {})); }

  std::string local_or_name(const std::string& name) const {
    const auto found = std::find(locals_.rbegin(), locals_.rend(), name);
    return found == locals_.rend() ? name : fmt::format("${}", locals_.rend() - found - 1);
  }

  void visit(Tree* tree) {
    auto* const rule = as<antlr4::ParserRuleContext>(tree);
    if (rule == nullptr) return word(plain_name(tree));
    switch (rule->getRuleIndex()) {
      case Syntax::RuleName:
        return visit_name(rule);
      case Syntax::RuleFieldValue:
      case Syntax::RuleFieldPattern:
        return visit_field(rule);
      case Syntax::RuleLiteral:
        return is_format(rule) ? visit_format(rule) : visit_children(rule);
      case Syntax::RuleRuleItem:  // A rule's variables have no scopes, so they keep their names.
        return each_subtree(rule, [&](Tree* leaf) {
          if (leaf->children.empty()) word(plain_name(leaf));
        });
      case Syntax::RuleFile:
      case Syntax::RuleFlowItem:
      case Syntax::RulePartItem:
        return visit_items(rule);
      default:
        return visit_children(rule);
    }
  }

  // A pattern's variables come into scope with the next block or body; those of a `let`, after it.
  void visit_children(antlr4::ParserRuleContext* rule) {
    const size_t kind = rule->getRuleIndex();
    const bool is_let = kind == Syntax::RuleLetStatement;
    const bool has_body = kind == Syntax::RuleIfExpr || kind == Syntax::RuleWhileExpr ||
                          kind == Syntax::RuleForExpr || kind == Syntax::RuleFunctionItem;
    const bool binds_at_once =
        kind == Syntax::RuleClosure || kind == Syntax::RuleArm || kind == Syntax::RuleMatches;
    const bool is_scope = has_body || binds_at_once || kind == Syntax::RuleBlock ||
                          kind == Syntax::RuleExternFunction;
    const size_t outer_locals = locals_.size();
    const std::vector<std::string> outer_pending =
        is_scope || is_let ? std::exchange(pending_, {}) : std::vector<std::string>();

    if (kind == Syntax::RuleArm) word("arm");
    for (size_t i = 0; i < rule->children.size(); ++i) {
      Tree* const child = rule->children[i];
      if (is_needless_comma(rule, i)) continue;
      // An arm that ends in a block may have the next as its last child.
      if (kind == Syntax::RuleArm && as<Syntax::ArmContext>(child)) locals_.resize(outer_locals);
      const bool is_body = has_body && as<Syntax::BlockContext>(child);
      if (is_body || binds_at_once) bring_into_scope();
      visit(child);
      if (is_body) locals_.resize(outer_locals);
    }
    if (is_let) bring_into_scope();
    if (is_scope) locals_.resize(outer_locals);
    if (is_scope || is_let) pending_ = outer_pending;
  }

  static bool is_needless_comma(antlr4::ParserRuleContext* rule, size_t index) {
    const auto token_at = [&](size_t i) {
      auto* const leaf =
          i < rule->children.size() ? as<antlr4::tree::TerminalNode>(rule->children[i]) : nullptr;
      return leaf ? leaf->getText() : "";
    };
    if (token_at(index) != ",") return false;
    if (rule->getRuleIndex() == Syntax::RuleMatchExpr) return true;
    const std::string next = token_at(index + 1);
    // `(x,)` is a tuple, unless it follows a name.
    if (next == ")" && index == 2) return rule->parent->children.front() != rule;
    return next == ")" || next == "]" || next == "}" || next == ">" || next == "|";
  }

  // The parameters of a flow keep their names, since they may be constants.
  void visit_items(antlr4::ParserRuleContext* rule) {
    Names constants = constants_;
    if (auto* flow = as<Syntax::FlowItemContext>(rule)) {
      for (Tree* slots : std::initializer_list<Tree*>{flow->parameters(), flow->ins, flow->outs}) {
        if (!slots) continue;
        each_subtree(slots, [&](Tree* tree) {
          if (as<Syntax::NameContext>(tree)) constants.insert(plain_name(tree));
        });
      }
    }
    std::vector<std::string> items;
    for (Tree* child : rule->children) {
      if (auto* item = as<Syntax::ItemContext>(child); item && item->checkItem()) continue;
      const std::string words = Speller(constants).spell(child);
      as<Syntax::ItemContext>(child) ? items.push_back(words) : word(words);
    }
    std::ranges::sort(items);
    for (const std::string& item : items) word(item);
  }

  void visit_name(antlr4::ParserRuleContext* name) {
    const std::string text = plain_name(name);
    Tree* const outer = name->parent;
    if (as<Syntax::SinglePatternContext>(outer) || as<Syntax::FieldPatternContext>(outer))
      return bind(text);
    if (!as<Syntax::PathContext>(outer) || outer->children.front() != name) return word(text);
    Tree* const user = outer->parent;
    const bool is_alone = outer->children.size() == 1 && user->children.size() == 1;
    if (is_alone && as<Syntax::PatternValueContext>(user)) return bind(text);
    // Whether `f(x)` means a local or a function is for the checker to say, so both count.
    if (!is_alone) word(text);
    if (const std::string local = local_or_name(text); is_alone || local != text) word(local);
  }

  // `a` is short for `a: a`.
  void visit_field(antlr4::ParserRuleContext* field) {
    if (field->getToken(Syntax::COLON, 0)) return visit_children(field);
    const std::string name = plain_name(field->children.back());
    word(name);
    word(":");
    as<Syntax::FieldPatternContext>(field) ? visit_children(field) : word(local_or_name(name));
  }

  // Whether a literal is a macro's format, in which `{x}` reads the variable x.
  static bool is_format(antlr4::ParserRuleContext* literal) {
    if (!literal->getToken(Syntax::STRING, 0) && !literal->getToken(Syntax::RAW_STRING, 0))
      return false;
    Tree* argument = literal;
    while (argument->parent->children.size() == 1) argument = argument->parent;
    Tree* const list = argument->parent;
    auto* const macro = as<Syntax::MacroContext>(list->parent);
    if (macro == nullptr) return false;
    const std::string name = macro->IDENTIFIER()->getText();
    const size_t position = name == "assert" ? 1 : name.starts_with("assert_") ? 2 : 0;
    return name != "vec" && llvm::find(list->children, argument) - list->children.begin() ==
                                2 * static_cast<ptrdiff_t>(position) + 1;
  }

  void visit_format(antlr4::ParserRuleContext* literal) {
    const std::string text = string_literal({literal->getText()});
    word("format");
    size_t done = 0;
    for (size_t open = text.find('{'); open != text.npos; open = text.find('{', open + 1)) {
      if (text.compare(open, 2, "{{") == 0) {
        ++open;
        continue;
      }
      const size_t end = std::min(text.find_first_of(":}", open), text.size());
      word(text.substr(done, open - done));
      word(local_or_name(llvm::StringRef(text).slice(open + 1, end).trim().str()));
      done = end;
      open = std::min(text.find('}', open), text.size());
    }
    word(text.substr(done));
  }

  const Names& constants_;
  std::string words_;
  std::vector<std::string> locals_;   // Innermost last.
  std::vector<std::string> pending_;  // Bound by a pattern, and not yet in scope.
};

std::filesystem::path canonical_path(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(path, ignored);
}

// The files that one uses by path, in the order of those paths.
std::vector<const SourceFile*> used_files(const ParsedSource& user, const Sources& sources) {
  Names paths;
  for (Syntax::ItemContext* item : user.file->item()) {
    if (item->useItem() && item->useItem()->STRING())
      paths.insert(string_literal({item->useItem()->STRING()->getText()}));
  }
  std::vector<const SourceFile*> used;
  for (const std::string& path : paths) {
    const auto wanted =
        canonical_path(std::filesystem::path(user.source.path).parent_path() / path);
    for (const SourceFile& source : sources) {
      if (canonical_path(source.path) == wanted) used.push_back(&source);
    }
  }
  return used;
}

}  // namespace

std::string source_digest(const Sources& sources) {
  std::deque<ParsedSource> files;
  files.emplace_back(sources[FileId(0)]);
  Names constants;
  std::string text;
  for (size_t i = 0; i < files.size(); ++i) {
    add_constant_names(files[i].file, constants);
    for (const SourceFile* used : used_files(files[i], sources)) {
      const auto known =
          llvm::find_if(files, [&](const ParsedSource& file) { return &file.source == used; });
      text += fmt::format("{} uses {};", i, known - files.begin());
      if (known == files.end()) files.emplace_back(*used);
    }
  }
  for (const ParsedSource& file : files) text += Speller(constants).spell(file.file) + ";";
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(text)), true).substr(0, 32);
}

}  // namespace hfc
