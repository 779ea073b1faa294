// Asks the server to write the selection again, and shows its answer as a diff before anything changes.

import {
  type CancellationToken,
  ProgressLocation,
  type Range,
  type TextDocument,
  type TextEdit,
  window,
} from "vscode";
import {
  ExecuteCommandRequest,
  LSPErrorCodes,
  ResponseError,
  TextDocumentEdit,
  type WorkspaceEdit,
} from "vscode-languageclient/node";
import type { Client } from "./client";
import { type Preview, STALE } from "./preview";
import type { Server } from "./server";
import { isSupported } from "./settings";

export async function refillSelection(server: Server, preview: Preview): Promise<void> {
  const editor = window.activeTextEditor;
  if (!editor || !isSupported(editor.document) || editor.selection.isEmpty) {
    return tell("Select the code to refill first.");
  }
  const { document, selection } = editor;
  const { version } = document;
  const progress = {
    location: ProgressLocation.Notification,
    title: "Midfill: refilling",
    cancellable: true,
  };
  const edit = await window.withProgress(progress, async (_, token) => {
    const client = await server.demand();
    if (!client) return undefined;
    try {
      return (
        (await request(client, document, version, selection, token)) ??
        tell("Found no fill for this selection.")
      );
    } catch (error) {
      if (token.isCancellationRequested) return undefined;
      if (error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified) return tell(STALE);
      return tell(`The refill failed: ${error instanceof Error ? error.message : String(error)}`);
    }
  });
  if (!edit) return;
  if (document.isClosed || document.version !== version) return tell(STALE);
  if (document.getText(edit.range) === edit.newText) return tell("The refill is the same as the selection.");
  await preview.open(document, version, edit);
}

async function request(
  client: Client,
  document: TextDocument,
  version: number,
  selection: Range,
  token: CancellationToken,
): Promise<TextEdit | undefined> {
  const convert = client.code2ProtocolConverter;
  const target = {
    textDocument: { uri: convert.asUri(document.uri), version },
    range: convert.asRange(selection),
  };
  const params = { command: "midfill.refill", arguments: [target] };
  const reply = (await client.sendRequest(ExecuteCommandRequest.type, params, token)) as WorkspaceEdit | null;
  const change = reply?.documentChanges?.[0];
  const edit = TextDocumentEdit.is(change) ? change.edits[0] : undefined;
  return edit && "newText" in edit ? client.protocol2CodeConverter.asTextEdit(edit) : undefined;
}

function tell(message: string): undefined {
  void window.showInformationMessage(`Midfill: ${message}`);
  return undefined;
}
