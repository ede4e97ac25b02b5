#include "tools/lsp/server.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "engine/rules/yaml_text.h"
#include "tools/catalog/reference.h"
#include "tools/lsp/names.h"
#include "tools/lsp/protocol.h"

namespace regraft::lsp {
namespace {

enum ErrorCode : int32_t {
  kNotJson = -32700,
  kUnknownMethod = -32601,
  kBadParameters = -32602,
  kFailed = -32803,
};

Json Capabilities() {
  constexpr int kWholeText = 1;
  return {{"textDocumentSync", {{"openClose", true}, {"change", kWholeText}, {"save", true}}},
          {"completionProvider", {{"triggerCharacters", {"."}}}},
          {"signatureHelpProvider", {{"triggerCharacters", {"(", ","}}}},
          {"hoverProvider", true},
          {"definitionProvider", true}};
}

Json Markdown(const std::string& text) { return {{"kind", "markdown"}, {"value", text}}; }

// The word that starts there, or else one character.
Json RangeAt(const Location& where) {
  const std::string& text = where.file->text;
  const size_t offset = std::min(where.offset, text.size());
  const size_t end = Cursor(text, offset).Word().second;
  return RangeOf(text, offset, end == offset && text[offset] != '\n' ? end + 1 : end);
}

Json Completion(const Document& document, const Cursor& cursor) {
  const Json word = RangeOf(cursor.text, cursor.Word().first, cursor.offset);
  const Json long_word = RangeOf(cursor.text, cursor.Word(".-").first, cursor.offset);
  Json items = Json::array();
  for (const Name& name : Candidates(document, cursor)) {
    const bool is_long = name.kind == Name::Kind::kTarget || (cursor.key() == "accepts");
    items.push_back(
        {{"label", name.text},
         {"kind", name.kind},
         {"detail", name.signature},
         {"documentation", Markdown(name.doc)},
         {"sortText", absl::StrFormat("%05d", items.size())},
         {"textEdit",
          {{"range", is_long ? long_word : word}, {"newText", name.text + name.suffix}}}});
  }
  return items;
}

Json Hover(const Document& document, const Cursor& cursor) {
  const std::string text = Join(Meanings(document, cursor), "\n\n", [](const Name& name) {
    return (name.signature.empty() ? "" : absl::StrCat("```\n", name.signature, "\n```\n")) +
           name.doc;
  });
  return text.empty() ? Json() : Json{{"contents", Markdown(text)}};
}

Json Signature(const Document& document, const Cursor& cursor) {
  if (cursor.callee.empty() || cursor.is_in_prose) return nullptr;
  for (const catalog::Entry& entry : catalog::LookUp(*document.library, cursor.callee)) {
    if (entry.kind != catalog::Kind::kOperator && entry.kind != catalog::Kind::kFunction) continue;
    const Json signature = {{"label", entry.signature}, {"documentation", Markdown(entry.doc)}};
    return {{"signatures", Json::array({signature})}};
  }
  return nullptr;
}

class Server {
 public:
  explicit Server(const std::vector<std::string>& rule_paths) : rule_paths_(rule_paths) {}

  bool Run() {
    while (const std::optional<Json> message = channel_.Receive()) {
      if (!message->is_object()) {
        Refuse(nullptr, kNotJson, "The message is not a JSON object.");
      } else if (message->contains("method")) {
        if (message->at("method") == "exit") return is_shut_down_;
        Handle(*message);
      }
      // Typing comes faster than lint, so only the latest text is worth it.
      for (auto& [uri, document] : documents_) {
        if (!document.is_linted && !is_shut_down_ && !channel_.HasMore()) Publish(uri, document);
      }
    }
    return true;
  }

 private:
  static void Refuse(const Json& id, ErrorCode code, const std::string& why) {
    Channel::Send({{"id", id}, {"error", {{"code", code}, {"message", why}}}});
  }

  static void Notify(const std::string& method, const Json& parameters) {
    Channel::Send({{"method", method}, {"params", parameters}});
  }

  static void Complain(const std::string& text) {
    Notify("window/showMessage", {{"type", 1}, {"message", "regraft: " + text}});
  }

  void Handle(const Json& message) {
    const bool is_request = message.contains("id");
    try {
      const std::string method = message["method"];
      const Json parameters = message.value("params", Json::object());
      if (!is_request) {
        Note(method, parameters);
      } else if (const std::optional<Json> result = Answer(method, parameters)) {
        Channel::Send({{"id", message["id"]}, {"result", *result}});
      } else {
        Refuse(message["id"], kUnknownMethod, "regraft does not serve " + method + ".");
      }
    } catch (const std::exception& error) {
      const bool is_malformed = dynamic_cast<const Json::exception*>(&error) != nullptr;
      is_request ? Refuse(message["id"], is_malformed ? kBadParameters : kFailed, error.what())
                 : Complain(error.what());
    }
  }

  void Note(const std::string& method, const Json& parameters) {
    if (!method.starts_with("textDocument/did")) return;
    const Json& named = parameters.at("textDocument");
    const std::string uri = named.at("uri");
    if (method == "textDocument/didClose") {
      documents_.erase(uri);
      Notify("textDocument/publishDiagnostics", {{"uri", uri}, {"diagnostics", Json::array()}});
    } else if (method != "textDocument/didSave") {
      const Json& holder =
          named.contains("text")
              ? named
              : parameters.at("contentChanges").at(parameters.at("contentChanges").size() - 1);
      const auto file = rules::YamlSource({PathOf(uri), holder.at("text")});
      const int64_t version = named.at("version");
      Document& document = documents_[uri];
      document.file = file;
      document.version = version;
      document.is_linted = false;
      return;
    }
    // The other files may rest on this one.
    for (auto& [other, document] : documents_) document.is_linted = false;
  }

  std::optional<Json> Answer(const std::string& method, const Json& parameters) {
    if (method == "initialize")
      return Json{{"capabilities", Capabilities()}, {"serverInfo", {{"name", "regraft"}}}};
    if (method == "shutdown") {
      is_shut_down_ = true;
      return Json();
    }
    const std::map<std::string, std::function<Json(const Document&, const Cursor&)>> answers = {
        {"textDocument/completion", Completion},
        {"textDocument/hover", Hover},
        {"textDocument/signatureHelp", Signature},
        {"textDocument/definition", [this](const Document& document, const Cursor& cursor) {
           return Definition(document, cursor);
         }}};
    if (!answers.contains(method)) return std::nullopt;
    const auto found = documents_.find(parameters.at("textDocument").at("uri"));
    if (found == documents_.end()) return Json();
    Document& document = found->second;
    if (!document.is_linted) Publish(found->first, document);
    if (document.library == nullptr) return Json();
    const std::string& text = document.file->text;
    return answers.at(method)(document, {text, OffsetOf(text, parameters.at("position"))});
  }

  Json Definition(const Document& document, const Cursor& cursor) const {
    Json places = Json::array();
    for (const Name& name : Meanings(document, cursor)) {
      if (name.where.file == nullptr) continue;
      const auto is_there = [&](const auto& open) {
        return open.second.file->path == name.where.file->path;
      };
      const auto open = std::ranges::find_if(documents_, is_there);
      places.push_back(
          {{"uri", open == documents_.end() ? UriOf(name.where.file->path) : open->first},
           {"range", RangeAt(name.where)}});
    }
    return places;
  }

  void Publish(const std::string& uri, Document& document) {
    constexpr int kError = 1;
    document.is_linted = true;
    Json list = Json::array();
    try {
      for (const Diagnostic& finding : document.is_rule_file()
                                           ? Examine(document, documents_, rule_paths_)
                                           : std::vector<Diagnostic>()) {
        list.push_back({{"range", RangeAt(finding.where)},
                        {"severity", kError},
                        {"source", "regraft"},
                        {"code", finding.code},
                        {"message", absl::StrCat(finding.message, " ", finding.fix)}});
      }
    } catch (const std::exception& error) {
      Complain(error.what());
    }
    Notify("textDocument/publishDiagnostics",
           {{"uri", uri}, {"version", document.version}, {"diagnostics", list}});
  }

  const std::vector<std::string>& rule_paths_;
  Channel channel_;
  Documents documents_;
  bool is_shut_down_ = false;
};

}  // namespace

bool Serve(const std::vector<std::string>& rule_paths) { return Server(rule_paths).Run(); }

}  // namespace regraft::lsp
