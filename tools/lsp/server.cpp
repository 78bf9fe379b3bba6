#include "tools/lsp/server.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <charconv>
#include <istream>
#include <nlohmann/json.hpp>

#include "dialects/onnx/file/library/call.hpp"
#include "grammar/format.hpp"
#include "support/output_file.hpp"
#include "support/temporary_folder.hpp"
#include "tools/lsp/document.hpp"
#include "tools/tasks/rules.hpp"

namespace regraft::lsp {
namespace {

namespace fs = std::filesystem;
using grammar::Span;
using grammar::Symbol;
using Json = nlohmann::json;

/// Clients write `file:///a`, `file://localhost/a` and `file:/a`, in either case. A buffer that has no file, such as
/// `untitled:1`, stands in the current folder.
fs::path path_of(std::string_view uri) {
  constexpr std::string_view kScheme = "file:";
  if (uri.size() >= kScheme.size() &&
      strncasecmp(uri.data(), kScheme.data(), kScheme.size()) == 0) {  // NOLINT(*-data-usage)
    uri = uri.substr(kScheme.size(), uri.find_first_of("?#") - kScheme.size());
    if (uri.starts_with("//")) uri.remove_prefix(std::min(uri.find('/', 2), uri.size()));
  }
  std::string path;
  for (std::size_t at = 0; at < uri.size(); ++at) {
    unsigned byte = static_cast<unsigned char>(uri[at]);
    if (byte == '%' && at + 2 < uri.size())
      at += std::from_chars(&uri[at + 1], &uri[at + 2] + 1, byte, 16).ptr - &uri[at + 1];
    path += static_cast<char>(byte);
  }
  return path;
}

std::string uri_of(const fs::path& path) {
  std::string uri = "file://";
  for (const unsigned char byte : fs::absolute(path).string()) {
    uri += std::isalnum(byte) != 0 || std::string_view("/-._~").find(byte) != std::string_view::npos
               ? std::string(1, byte)
               : fmt::format("%{:02X}", byte);
  }
  return uri;
}

Json range(const Document& document, Span span) {
  const auto position = [&](std::uint32_t offset) {
    const Position at = document.position_of(offset);
    return Json{{"line", at.line}, {"character", at.character}};
  };
  return {{"start", position(span.begin)}, {"end", position(span.end)}};
}

class Server {
 public:
  Server(std::ostream& output, std::vector<std::string> plugins) : output_(output), plugins_(std::move(plugins)) {
    tasks::rulebook_with(plugins_);  // One that does not load is reported once, and not for each change.
  }

  /// Returns the exit status once there is one.
  std::optional<int> receive(const std::string& body) {
    using Handler = Json (Server::*)(const Json&);
    static const std::map<std::string, Handler> handlers{
        {"initialize", &Server::initialize},
        {"shutdown", &Server::shutdown},
        {"textDocument/didOpen", &Server::change},
        {"textDocument/didChange", &Server::change},
        {"textDocument/didClose", &Server::close},
        {"textDocument/completion", &Server::complete},
        {"textDocument/hover", &Server::hover},
        {"textDocument/definition", &Server::define},
        {"textDocument/documentSymbol", &Server::outline},
        {"textDocument/formatting", &Server::format},
    };
    constexpr int kParseError = -32700;
    constexpr int kInvalidRequest = -32600;
    constexpr int kNotInitialised = -32002;
    constexpr int kMethodNotFound = -32601;
    constexpr int kRequestFailed = -32803;
    const Json message = Json::parse(body, nullptr, false);
    if (!message.is_object())
      send({{"id", nullptr}, {"error", {{"code", kParseError}, {"message", "not a JSON object"}}}});
    if (!message.contains("method")) return std::nullopt;
    if (message["method"] == "exit") return stage_ == Stage::shut_down ? 0 : 1;
    Json reply;
    try {
      const auto handler = handlers.find(message["method"]);
      const bool initialises = message["method"] == "initialize";
      if (stage_ == Stage::started && !initialises) {
        reply["error"] = {{"code", kNotInitialised}, {"message", "`initialize` must come first"}};
      } else if (stage_ == Stage::shut_down || (stage_ == Stage::initialised && initialises)) {
        reply["error"] = {{"code", kInvalidRequest},
                          {"message", initialises ? "`initialize` may come only once" : "the server is shut down"}};
      } else if (handler == handlers.end()) {
        reply["error"] = {{"code", kMethodNotFound}, {"message", "not supported"}};
      } else {
        reply["result"] = (this->*handler->second)(message.value("params", Json::object()));
      }
    } catch (const std::exception& error) {
      reply = {{"error", {{"code", kRequestFailed}, {"message", error.what()}}}};
    }
    if (message.contains("id")) {
      reply["id"] = message["id"];
      send(std::move(reply));
    }
    return std::nullopt;
  }

 private:
  enum class Stage : std::uint8_t { started, initialised, shut_down };

  void send(Json message) {
    message["jsonrpc"] = "2.0";
    const std::string body = message.dump(-1, ' ', false, Json::error_handler_t::replace);
    output_ << "Content-Length: " << body.size() << "\r\n\r\n" << body << std::flush;
  }

  Json initialize(const Json& parameters) {
    const Json::json_pointer folders("/initializationOptions/includeDirectories");
    if (parameters.contains(folders)) search_.folders = parameters[folders].get<std::vector<fs::path>>();
    stage_ = Stage::initialised;
    constexpr int kWholeText = 1;
    return {{"serverInfo", {{"name", "regraft"}}},
            {"capabilities",
             {{"textDocumentSync", kWholeText},
              {"completionProvider", {{"triggerCharacters", {"."}}}},
              {"hoverProvider", true},
              {"definitionProvider", true},
              {"documentSymbolProvider", true},
              {"documentFormattingProvider", true}}}};
  }

  Json shutdown(const Json& /*parameters*/) {
    stage_ = Stage::shut_down;
    return nullptr;
  }

  static std::string uri_in(const Json& parameters) { return parameters.at("textDocument").at("uri"); }

  Json change(const Json& parameters) {
    const std::string uri = uri_in(parameters);
    if (parameters.contains("contentChanges") && parameters["contentChanges"].empty()) return nullptr;
    const Json& source =
        parameters.contains("contentChanges") ? parameters["contentChanges"].back() : parameters["textDocument"];
    search_.unsaved[fs::weakly_canonical(path_of(uri))] = source.at("text");
    analyse(uri);
    analyse_importers(uri);
    return nullptr;
  }

  Json close(const Json& parameters) {
    const std::string uri = uri_in(parameters);
    search_.unsaved.erase(fs::weakly_canonical(path_of(uri)));
    documents_.erase(uri);
    publish(uri, Json::array());
    analyse_importers(uri);
    return nullptr;
  }

  void analyse_importers(const std::string& uri) {
    const fs::path changed = path_of(uri);
    std::vector<std::string> importers;
    for (const auto& [other, document] : documents_) {
      const auto is_changed = [&](const grammar::Module* module) { return module->name == changed.stem(); };
      if (other != uri && std::ranges::any_of(document.module().visible, is_changed)) importers.push_back(other);
    }
    for (const std::string& importer : importers) analyse(importer);
  }

  void analyse(const std::string& uri) {
    const fs::path path = path_of(uri);
    const Document& document =
        documents_.insert_or_assign(uri, Document(path, search_.unsaved[fs::weakly_canonical(path)], search_, plugins_))
            .first->second;
    Json diagnostics = Json::array();
    for (const grammar::Diagnostic& diagnostic : document.diagnostics()) {
      std::string message = diagnostic.message;
      for (const std::string& line : diagnostic.details) message += "\n" + line;
      Json notes = Json::array();
      for (const grammar::Diagnostic& note : diagnostic.notes)
        notes.push_back({{"location", location(document, note.span)}, {"message", note.message}});
      diagnostics.push_back({{"range", range(document, diagnostic.span)},
                             {"severity", diagnostic.severity == grammar::Severity::error ? 1 : 2},
                             {"source", "regraft"},
                             {"message", message},
                             {"relatedInformation", notes}});
      if (!diagnostic.warning.empty()) diagnostics.back()["code"] = diagnostic.warning;
    }
    publish(uri, diagnostics);
  }

  void publish(const std::string& uri, const Json& diagnostics) {
    send({{"method", "textDocument/publishDiagnostics"}, {"params", {{"uri", uri}, {"diagnostics", diagnostics}}}});
  }

  /// A built-in file is not on disk, so the editor gets a copy that lasts as long as the server.
  Json location(const Document& document, Span span) {
    const grammar::SourceFile& file = *document.compilation().sources.locate(span).file;
    fs::path path = file.path;
    if (path.is_relative()) {
      if (!copies_) copies_.emplace();
      path = copies_->path() / (path.has_extension() ? path : "prelude.rules");
      fs::create_directories(path.parent_path());
      write_file(path, file.text);
    }
    return {{"uri", uri_of(path)}, {"range", range(document, span)}};
  }

  std::pair<const Document&, std::uint32_t> place(const Json& parameters) const {
    const Document& document = documents_.at(uri_in(parameters));
    const Json& position = parameters.at("position");
    return {document, document.offset_of({position.at("line"), position.at("character")})};
  }

  Json complete(const Json& parameters) {
    // The protocol's kinds for a variable, a class, a field and a function, in the order of `Symbol::Role`.
    constexpr std::array kKinds{6, 7, 5, 3, 3};
    const auto [document, offset] = place(parameters);
    Json items = Json::array();
    for (const Symbol& symbol : document.completions(offset)) {
      if (!items.empty() && items.back()["label"] == symbol.name) continue;
      items.push_back({{"label", symbol.name},
                       {"kind", kKinds.at(ir::index(symbol.role))},
                       {"detail", symbol.signature},
                       {"documentation", symbol.doc},
                       {"insertText", symbol.role == Symbol::Role::attribute ? symbol.name + ": " : symbol.name}});
    }
    return items;
  }

  Json hover(const Json& parameters) {
    const auto [document, offset] = place(parameters);
    const grammar::Reference* reference = document.compilation().symbols.at(offset);
    if (reference == nullptr) return nullptr;
    const Symbol& symbol = reference->symbol;
    const std::string doc =
        symbol.signature.starts_with("op onnx.") ? onnx::library::document(symbol.name) : symbol.doc;
    return {
        {"contents", {{"kind", "markdown"}, {"value", fmt::format("```rules\n{}\n```\n{}", symbol.signature, doc)}}},
        {"range", range(document, reference->use)}};
  }

  Json define(const Json& parameters) {
    const auto [document, offset] = place(parameters);
    const grammar::Reference* reference = document.compilation().symbols.at(offset);
    return reference != nullptr ? location(document, reference->symbol.definition) : nullptr;
  }

  Json outline(const Json& parameters) {
    // The protocol's kinds of symbol.
    constexpr int kNamespace = 3;
    constexpr int kClass = 5;
    constexpr int kMethod = 6;
    constexpr int kFunction = 12;
    constexpr int kArray = 18;
    const Document& document = documents_.at(uri_in(parameters));
    const grammar::syntax::File& file = document.module().file;
    std::map<std::uint32_t, Json> symbols;
    const auto add = [&](const auto& items, int kind) {
      for (const grammar::syntax::Item& item : items) {
        const Json where = range(document, item.name.span);
        symbols[item.name.span.begin] = {{"name", item.name.text},
                                         {"detail", item.doc},
                                         {"kind", kind},
                                         {"range", where},
                                         {"selectionRange", where}};
      }
    };
    add(file.rules, kMethod);
    add(file.functions, kFunction);
    add(file.patterns, kFunction);
    add(file.groups, kArray);
    add(file.targets, kArray);
    add(file.dialects, kNamespace);
    for (const grammar::syntax::Dialect& dialect : file.dialects) add(dialect.operators, kClass);
    Json result = Json::array();
    for (const auto& [offset, symbol] : symbols) result.push_back(symbol);
    return result;
  }

  Json format(const Json& parameters) {
    const Document& document = documents_.at(uri_in(parameters));
    const grammar::SourceFile& file = *document.module().source;
    try {
      const Span whole{file.base, static_cast<std::uint32_t>(file.base + file.text.size())};
      return Json::array({{{"range", range(document, whole)}, {"newText", grammar::format(file.text, file.path)}}});
    } catch (const grammar::CompileError&) {
      return nullptr;  // The diagnostics already say why.
    }
  }

  std::ostream& output_;
  std::vector<std::string> plugins_;
  grammar::SearchPath search_;
  std::map<std::string, Document> documents_;
  std::optional<TemporaryFolder> copies_;
  Stage stage_ = Stage::started;
};

}  // namespace

int serve(std::istream& input, std::ostream& output, std::vector<std::string> plugins) {
  constexpr std::string_view kLength = "Content-Length: ";
  constexpr std::size_t kMostBytes = std::size_t{256} << 20U;
  Server server(output, std::move(plugins));
  std::size_t length = 0;
  for (std::string line; std::getline(input, line);) {
    if (line.starts_with(kLength)) std::from_chars(line.data() + kLength.size(), line.data() + line.size(), length);
    if (line != "\r") continue;
    if (length > kMostBytes) throw Error("a message may have at most 256 MB");
    std::string body(length, '\0');
    if (!input.read(body.data(), static_cast<std::streamsize>(length))) break;
    if (const std::optional<int> status = server.receive(body)) return *status;
  }
  return 1;
}

}  // namespace regraft::lsp
