#include "compiler/lsp/server.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include <istream>
#include <map>
#include <nlohmann/json.hpp>
#include <ostream>

#include "compiler/lsp/document.h"
#include "compiler/syntax/format.h"

namespace hfc::lsp {
namespace {

using nlohmann::json;

constexpr size_t kMaxMessageBytes = size_t{128} << 20;
constexpr int kMaxMessageDepth = 64;

enum ErrorCode : int {
  kParseError = -32700,
  kInvalidRequest = -32600,
  kMethodNotFound = -32601,
  kInvalidParams = -32602,
  kNotInitialized = -32002,
};

struct RequestError {
  ErrorCode code;
  std::string message;
};

// Nothing, once the input has ended or lost its framing.
std::optional<std::string> read_message(std::istream& in) {
  size_t length = 0;
  for (std::string line; std::getline(in, line);) {
    const auto [name, value] = llvm::StringRef(line).trim().split(':');
    if (name.equals_insensitive("Content-Length")) {
      if (value.trim().getAsInteger(10, length) || length > kMaxMessageBytes) break;
    } else if (name.empty() && length != 0) {
      std::string body(length, '\0');
      if (in.read(body.data(), static_cast<std::streamsize>(length))) return body;
    }
  }
  return std::nullopt;
}

json to_json(Position position) {
  return {{"line", position.line}, {"character", position.character}};
}

json range_json(const Lines& lines, SourceRange range) {
  return {{"start", to_json(lines.start_of(range))}, {"end", to_json(lines.end_of(range))}};
}

json location_json(const Document& document, const std::string& uri, SourceRange range) {
  if (range.file == Document::kFile)
    return {{"uri", uri}, {"range", range_json(document.lines(), range)}};
  const SourceFile& file = document.sources()[range.file];
  return {{"uri", uri_of_path(file.path)}, {"range", range_json(Lines(file.text), range)}};
}

json diagnostic_json(const Document& document, const std::string& uri,
                     const Diagnostic& diagnostic) {
  // One that lies in a used file is shown at the top of this one.
  const bool here = diagnostic.range.file == Document::kFile;
  std::string message = diagnostic.message;
  json related = json::array();
  std::vector<Diagnostic::Note> notes = diagnostic.notes;
  if (!here) {
    message = fmt::format("{}: {}", place(document.sources(), diagnostic.range), message);
    notes.insert(notes.begin(), {diagnostic.range, "here"});
  }
  for (const Diagnostic::Note& note : notes) {
    if (note.range.file) {
      related.push_back(
          {{"location", location_json(document, uri, note.range)}, {"message", note.message}});
    } else {
      message += "\nnote: " + note.message;
    }
  }
  if (!diagnostic.fix.empty()) message += "\nhelp: " + diagnostic.fix;
  return {{"range", range_json(document.lines(), here ? diagnostic.range : SourceRange())},
          {"severity", diagnostic.kind.severity == Severity::Error ? 1 : 2},
          {"code", diagnostic.kind.name},
          {"source", "hfc"},
          {"message", message},
          {"relatedInformation", related}};
}

json completions_json(const std::vector<Completion>& completions) {
  // The protocol's Function, Module, Variable and twice Field, in the order of Completion::Kind.
  constexpr std::array kKinds = {3, 9, 6, 5, 5};
  json items = json::array();
  for (const Completion& each : completions) {
    items.push_back({{"label", each.label},
                     {"kind", kKinds.at(static_cast<size_t>(each.kind))},
                     {"detail", each.detail},
                     {"documentation", each.documentation}});
  }
  return items;
}

json formatting_json(const Document& document) {
  const std::string& text = document.sources()[Document::kFile].text;
  Diagnostics ignored;
  const std::optional<std::string> formatted = format_source(text, Document::kFile, ignored);
  json edits = json::array();
  if (formatted && formatted != text) {
    edits.push_back({{"range", {{"start", to_json({})}, {"end", to_json(document.lines().end())}}},
                     {"newText", *formatted}});
  }
  return edits;
}

class Server {
 public:
  Server(std::ostream& out, const std::string& stdlib_dir) : out_(out), stdlib_dir_(stdlib_dir) {}

  bool has_exited() const { return exited_; }
  bool is_shut_down() const { return shut_down_; }

  void receive(const std::string& body) {
    const auto shallow = [](int depth, json::parse_event_t, json&) {
      return depth <= kMaxMessageDepth;
    };
    const json message = json::parse(body, shallow, false);
    const bool is_request = !message.is_object() || message.contains("id");
    const json id = message.is_object() ? message.value("id", json()) : json();
    const auto fail = [&](ErrorCode code, const std::string& why) {
      if (is_request) send({{"id", id}, {"error", {{"code", code}, {"message", why}}}});
    };
    try {
      if (!message.is_object()) throw RequestError{kParseError, "a message is a JSON object"};
      if (!message.contains("method")) return;
      const auto method = message.at("method").get<std::string>();
      const json params = message.value("params", json::object());
      if (is_request) {
        send({{"id", id}, {"result", answer(method, params)}});
      } else {
        notice(method, params);
      }
    } catch (const RequestError& error) {
      fail(error.code, error.message);
    } catch (const json::exception& error) {
      fail(kInvalidParams, error.what());
    }
  }

 private:
  void send(json message) {
    message["jsonrpc"] = "2.0";
    const std::string body = message.dump(-1, ' ', false, json::error_handler_t::replace);
    out_ << "Content-Length: " << body.size() << "\r\n\r\n" << body << std::flush;
  }

  static std::string uri_of(const json& params) {
    return params.at("textDocument").at("uri").get<std::string>();
  }

  json answer(const std::string& method, const json& params) {
    if (method == "initialize") {
      initialized_ = true;
      return {{"serverInfo", {{"name", "hfc"}}},
              {"capabilities",
               {{"textDocumentSync", {{"openClose", true}, {"change", 1}, {"save", true}}},
                {"definitionProvider", true},
                {"hoverProvider", true},
                {"documentFormattingProvider", true},
                {"completionProvider", {{"triggerCharacters", json::array({"[", "."})}}}}}};
    }
    if (!initialized_) throw RequestError{kNotInitialized, "send initialize first"};
    if (shut_down_) throw RequestError{kInvalidRequest, "the server is shut down"};
    if (method == "shutdown") {
      shut_down_ = true;
      return nullptr;
    }
    if (method == "textDocument/formatting") return formatting_json(document(params));
    if (method == "textDocument/completion")
      return completions_json(document(params).completions(cursor(params)));
    if (method == "textDocument/definition") {
      const std::optional<SourceRange> found = document(params).definition(cursor(params));
      return found ? location_json(document(params), uri_of(params), *found) : json();
    }
    if (method == "textDocument/hover") {
      const std::string text = document(params).hover(cursor(params));
      return text.empty() ? json() : json{{"contents", {{"kind", "markdown"}, {"value", text}}}};
    }
    throw RequestError{kMethodNotFound, "there is no method " + method};
  }

  void notice(const std::string& method, const json& params) {
    exited_ = method == "exit";
    if (!initialized_) return;
    if (method == "textDocument/didOpen") {
      update(uri_of(params), params.at("textDocument").at("text").get<std::string>());
    } else if (method == "textDocument/didChange") {
      for (const json& change : params.at("contentChanges"))
        update(uri_of(params), change.at("text").get<std::string>());
    } else if (method == "textDocument/didClose") {
      documents_.erase(uri_of(params));
      publish(uri_of(params), json::array());
    } else if (method == "textDocument/didSave") {
      // Used files are read from the disk, so any program that has some may have changed.
      std::vector<std::pair<std::string, std::string>> users;
      for (const auto& [uri, open] : documents_) {
        if (open.sources().size() > 1 || open.diagnostics().has_errors()) {
          users.emplace_back(uri, open.sources()[Document::kFile].text);
        }
      }
      for (auto& [uri, text] : users) update(uri, std::move(text));
    }
  }

  Document& document(const json& params) {
    const auto at = documents_.find(uri_of(params));
    if (at == documents_.end()) throw RequestError{kInvalidParams, "this document is not open"};
    return at->second;
  }

  SourceRange cursor(const json& params) {
    const json& position = params.at("position");
    return document(params).place(
        {position.at("line").get<uint32_t>(), position.at("character").get<uint32_t>()});
  }

  void update(const std::string& uri, std::string text) {
    documents_.erase(uri);
    const Document& made =
        documents_.try_emplace(uri, SourceFile{path_of_uri(uri), std::move(text)}, stdlib_dir_)
            .first->second;
    json all = json::array();
    for (const Diagnostic& diagnostic : made.diagnostics().all())
      all.push_back(diagnostic_json(made, uri, diagnostic));
    publish(uri, all);
  }

  void publish(const std::string& uri, const json& diagnostics) {
    send({{"method", "textDocument/publishDiagnostics"},
          {"params", {{"uri", uri}, {"diagnostics", diagnostics}}}});
  }

  std::ostream& out_;
  const std::string& stdlib_dir_;
  std::map<std::string, Document> documents_;
  bool initialized_ = false;
  bool shut_down_ = false;
  bool exited_ = false;
};

}  // namespace

bool serve(std::istream& in, std::ostream& out, const std::string& stdlib_dir) {
  Server server(out, stdlib_dir);
  while (!server.has_exited()) {
    const std::optional<std::string> body = read_message(in);
    if (!body) break;
    server.receive(*body);
  }
  return server.is_shut_down();
}

}  // namespace hfc::lsp
