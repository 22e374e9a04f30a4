#include "compiler/souffle/read.h"

#include <SouffleLexer.h>
#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Regex.h>

#include <filesystem>
#include <set>

#include "compiler/souffle/build_clauses.h"
#include "compiler/support/utf8.h"

namespace hfc::souffle {
namespace {

namespace fs = std::filesystem;

constexpr size_t kDeepestInclusion = 64, kDeepestParse = 600;

class ParseGuard : public antlr4::tree::ParseTreeListener, public antlr4::BaseErrorListener {
 public:
  explicit ParseGuard(const Places& places) : places_(places) {}

  void enterEveryRule(antlr4::ParserRuleContext* rule) override {
    if (++depth_ > kDeepestParse) fail(places_.of(rule), "this is nested too deeply");
  }
  void exitEveryRule(antlr4::ParserRuleContext* /*rule*/) override { --depth_; }
  void visitTerminal(antlr4::tree::TerminalNode* /*node*/) override {}
  void visitErrorNode(antlr4::tree::ErrorNode* /*node*/) override {}

  void syntaxError(antlr4::Recognizer* parser, antlr4::Token* token, size_t /*line*/,
                   size_t /*column*/, const std::string& /*message*/,
                   std::exception_ptr /*error*/) override {
    antlr4::TokenStream& tokens = *static_cast<Grammar*>(parser)->getTokenStream();
    if (token->getType() == Grammar::OPEN_PAREN && token->getTokenIndex() > 0) {
      const antlr4::Token* const name = tokens.get(token->getTokenIndex() - 1);
      if (name->getType() == Grammar::IDENTIFIER)
        refuse(places_.of(name), fmt::format("a functor `{}`", name->getText()));
    }
    fail(places_.of(token),
         token->getType() == antlr4::Token::EOF
             ? "the file ends too soon"
             : fmt::format("`{}` is not expected here",
                           llvm::StringRef(token->getText()).rtrim().take_front(40).str()));
  }

 private:
  const Places& places_;
  size_t depth_ = 0;
};

// Before parsing, whose look-ahead is slow in deep brackets.
void check_tokens(const std::vector<antlr4::Token*>& tokens, const Places& places) {
  constexpr int kDeepestBrackets = 100;
  int depth = 0;
  for (const antlr4::Token* token : tokens) {
    const size_t type = token->getType();
    if (type >= Grammar::OPEN_PAREN && type <= Grammar::CLOSE_BRACE)
      depth += (type - Grammar::OPEN_PAREN) % 2 == 0 ? 1 : -1;
    if (depth > kDeepestBrackets)
      fail(places.of(token), fmt::format("this is nested more than {} deep", kDeepestBrackets));
    if (type != Grammar::UNSUPPORTED) continue;
    const std::string word = llvm::StringRef(token->getText()).rtrim().str();
    refuse(places.of(token),
           word == "@" ? "user-defined functors and annotations (`@`)" : "`" + word + "`");
  }
}

class Reader {
 public:
  Reader(SourceFile& main, const Options& options) : main_(main), options_(options) {}

  void read(FileId id, Component& into) {
    Places places;
    antlr4::ANTLRInputStream input(without_markers(id, places));
    souffle_grammar::SouffleLexer lexer(&input);
    antlr4::CommonTokenStream tokens(&lexer);
    tokens.fill();
    check_tokens(tokens.getTokens(), places);
    Grammar parser(&tokens);
    ParseGuard guard(places);
    parser.removeErrorListeners();
    parser.addErrorListener(&guard);
    parser.addParseListener(&guard);
    for (size_t next = 0; tokens.get(next)->getType() != antlr4::Token::EOF;
         next = tokens.index()) {
      parser.reset();  // Frees the previous item's tree.
      tokens.seek(next);
      Grammar::ItemContext* const tree = parser.item();
      if (tree->ONCE() != nullptr && !seen_once_.insert(places.of(tree).file).second) return;
      item(tree, places, into);
    }
  }

 private:
  const SourceFile& file(FileId id) const {
    return id.index == 0 ? main_ : main_.included[id.index - 1];
  }

  FileId open(const std::string& path) {
    for (size_t index = 0; index <= main_.included.size(); ++index) {
      std::error_code ignored;
      const std::string& known = file(FileId(index)).path;
      if (known == path || fs::equivalent(known, path, ignored)) return FileId(index);
    }
    main_.included.push_back({path, fs::is_regular_file(path) ? options_.read(path) : ""});
    return FileId(main_.included.size());
  }

  // The preprocessor's lines `# 12 "file"` say where the next one is from.
  std::string without_markers(FileId id, Places& places) {
    const std::string whole = options_.preprocess(file(id));
    const llvm::Regex marker("^# ([0-9]+) \"([^<].*)\"");
    SourceRange next = {id, 1};
    std::string text;
    for (llvm::StringRef rest = without_byte_order_mark(whole), line; !rest.empty() || text.empty();
         text += '\n') {
      std::tie(line, rest) = rest.split('\n');
      places.lines.push_back(next);
      if (valid_utf8_prefix(line) != line.size())
        fail(next, "this line is not UTF-8", "save the file as UTF-8");
      ++next.line;
      llvm::SmallVector<llvm::StringRef> parts;
      if (!line.startswith("#")) {
        text += line;
      } else if (marker.match(line, &parts) && !parts[1].getAsInteger(10, next.line)) {
        next.file = open(parts[2].str());
      }
    }
    return text;
  }

  void include(const std::string& name, SourceRange at, Component& into) {
    std::vector<std::string> folders = options_.include_folders;
    folders.insert(folders.begin(), fs::path(file(at.file).path).parent_path().string());
    const auto found = llvm::find_if(
        folders, [&](const fs::path& folder) { return fs::is_regular_file(folder / name); });
    if (found == folders.end())
      fail(at, fmt::format("cannot find {}", name), "name its folder with -I");
    if (++depth_ > kDeepestInclusion)
      fail(at, "files include each other without end", "start them with `.once`");
    read(open((fs::path(*found) / name).string()), into);
    --depth_;
  }

  void item(Grammar::ItemContext* tree, const Places& places, Component& into) {
    if (tree->clause() != nullptr) {
      llvm::append_range(into.clauses, build_clauses(tree->clause(), places));
    } else if (tree->declaration() != nullptr) {
      declaration(tree->declaration(), places, into);
    } else if (tree->typeDeclaration() != nullptr) {
      into.types.push_back(type(tree->typeDeclaration(), places));
    } else if (tree->directive() != nullptr) {
      directive(tree->directive(), places, into);
    } else if (auto* inner = tree->component()) {
      Component made = {component_type(inner->componentType(0), places)};
      for (Grammar::ComponentTypeContext* base : inner->componentType())
        made.bases.push_back(component_type(base, places));
      made.bases.erase(made.bases.begin());
      for (Grammar::ItemContext* each : inner->item()) item(each, places, made);
      into.components.push_back(std::move(made));
    } else if (auto* instance = tree->instance()) {
      into.instances.push_back(
          {instance->IDENTIFIER()->getText(), component_type(instance->componentType(), places)});
    } else if (auto* overriding = tree->overriding()) {
      into.overrides.push_back(
          {overriding->IDENTIFIER()->getText(), "", places.of(overriding->stop)});
    } else if (auto* inclusion = tree->inclusion()) {
      include(unquoted(inclusion->stop, places), places.of(inclusion->stop), into);
    } else if (auto* pragma = tree->pragma()) {
      // The others only choose how Soufflé evaluates, and what it reports.
      constexpr std::array<std::string_view, 6> kChangeMeaning = {
          "fact-dir", "output-dir", "macro", "include-dir", "provenance", "libraries"};
      const std::string name = unquoted(pragma->STRING(0)->getSymbol(), places);
      if (llvm::is_contained(kChangeMeaning, name))
        refuse(places.of(pragma), fmt::format("the pragma `{}`", name));
    }
  }

  static std::vector<Field> fields(Grammar::FieldsContext* tree, const Places& places) {
    std::vector<Field> all;
    for (Grammar::FieldContext* each : tree->field())
      all.push_back(
          {each->IDENTIFIER()->getText(), each->name()->getText(), places.of(each->name())});
    return all;
  }

  static void declaration(Grammar::DeclarationContext* tree, const Places& places,
                          Component& into) {
    for (Grammar::NameContext* name : tree->name()) {
      Relation& made = into.relations.emplace_back(
          Relation{name->getText(), places.of(name), fields(tree->fields(), places)});
      for (antlr4::tree::TerminalNode* qualifier : tree->QUALIFIER()) {
        const std::string word = qualifier->getText();
        made.is_inline |= word == "inline";
        made.is_equivalence |= word == "eqrel";
        made.is_overridable |= word == "overridable";
        if (word == "input" || word == "output" || word == "printsize")
          into.directives.push_back({word, made.name, made.range});
      }
    }
  }

  static TypeDeclaration type(Grammar::TypeDeclarationContext* tree, const Places& places) {
    TypeDeclaration made = {tree->name(0)->getText(), places.of(tree->name(0))};
    for (Grammar::NameContext* base : tree->bases) made.bases.push_back(base->getText());
    if (tree->fields() != nullptr) made.branches.push_back({"", fields(tree->fields(), places)});
    for (Grammar::BranchContext* branch : tree->branch())
      made.branches.push_back({branch->IDENTIFIER()->getText(), fields(branch->fields(), places)});
    if (made.bases.empty() && made.branches.empty())
      made.bases = {tree->start->getText().starts_with(".number") ? "number" : "symbol"};
    return made;
  }

  static void directive(Grammar::DirectiveContext* tree, const Places& places, Component& into) {
    std::map<std::string, std::string> options;
    for (Grammar::OptionContext* each : tree->option()) {
      options[each->start->getText()] =
          each->STRING() != nullptr ? unquoted(each->value, places) : each->value->getText();
    }
    const std::string kind = llvm::StringRef(tree->start->getText()).drop_front().rtrim().str();
    for (Grammar::NameContext* name : tree->name())
      into.directives.push_back({kind, name->getText(), places.of(name), options});
  }

  static ComponentType component_type(Grammar::ComponentTypeContext* tree, const Places& places) {
    ComponentType made = {tree->IDENTIFIER()->getText(), places.of(tree), {}};
    for (Grammar::NameContext* each : tree->name()) made.args.push_back(each->getText());
    return made;
  }

  SourceFile& main_;
  const Options& options_;
  std::set<FileId> seen_once_;
  size_t depth_ = 0;
};

}  // namespace

Component read(SourceFile& main, const Options& options) {
  Component program;
  Reader(main, options).read(FileId(0), program);
  return program;
}

}  // namespace hfc::souffle
