const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const settings = workspace.getConfiguration("regraft");
  const server = { command: settings.get("program"), args: ["lsp"] };
  client = new LanguageClient("regraft", server, {
    documentSelector: [{ scheme: "file", language: "regraft" }],
    initializationOptions: { includeDirectories: settings.get("includeDirectories") },
  });
  return client.start();
};

exports.deactivate = () => client?.stop();
