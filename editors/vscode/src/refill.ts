// Asks the server to write the selection again, and shows its answer as a diff before anything changes.

import { posix } from "node:path";
import { type Range, type TextDocument, window, WorkspaceEdit } from "vscode";
import {
  ExecuteCommandRequest,
  LSPErrorCodes,
  ResponseError,
  TextDocumentEdit,
  type WorkspaceEdit as SentEdit,
} from "vscode-languageclient/node";
import { type Preview, STALE } from "./preview";
import { cancellably } from "./progress";
import type { Server } from "./server";
import { isSupported } from "./settings";

interface Target {
  document: TextDocument;
  version: number;
  selection: Range;
}

/** Texts for one range, best first. */
interface Fills {
  range: Range;
  texts: string[];
}

export async function refillSelection(server: Server, preview: Preview): Promise<void> {
  const editor = window.activeTextEditor;
  if (!editor || !isSupported(editor.document) || editor.selection.isEmpty) {
    return tell("Select the code to refill first.");
  }
  const { document, selection } = editor;
  const target = { document, selection, version: document.version };
  const fills = await ask(server, target);
  if (fills) await show(preview, target, fills, 0);
}

async function show(preview: Preview, target: Target, fills: Fills, index: number): Promise<void> {
  const { range, texts } = fills;
  const text = texts[index] ?? "";
  const count = texts.length > 1 ? ` (${index + 1}/${texts.length}, Alt+] for the next)` : "";
  const { document } = target;
  const before = document.getText();
  const edit = new WorkspaceEdit();
  edit.replace(document.uri, range, text);
  await preview.open({
    title: `Refill ${posix.basename(document.uri.path)}${count}`,
    source: document,
    before,
    after:
      before.slice(0, document.offsetAt(range.start)) + text + before.slice(document.offsetAt(range.end)),
    edit,
    holds: () => holds(target),
    step: (by) => show(preview, target, fills, (index + by + texts.length) % texts.length),
  });
}

/** Undefined once the user has been told why there are none. */
async function ask(server: Server, target: Target): Promise<Fills | undefined> {
  return cancellably("refilling", async (token) => {
    const client = await server.demand();
    if (!client) return undefined;
    const convert = client.code2ProtocolConverter;
    const argument = {
      textDocument: { uri: convert.asUri(target.document.uri), version: target.version },
      range: convert.asRange(target.selection),
    };
    try {
      const params = { command: "midfill.refill", arguments: [argument] };
      const reply = (await client.sendRequest(ExecuteCommandRequest.type, params, token)) as
        (SentEdit & { alternatives?: string[] }) | null;
      if (!holds(target)) return tell(STALE);
      const change = reply?.documentChanges?.[0];
      const edit = TextDocumentEdit.is(change) ? change.edits[0] : undefined;
      if (!edit || !("newText" in edit)) {
        return tell("Found no other version of this selection.");
      }
      const range = client.protocol2CodeConverter.asRange(edit.range);
      return { range, texts: reply?.alternatives ?? [edit.newText] };
    } catch (error) {
      if (token.isCancellationRequested) return undefined;
      if (error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified) return tell(STALE);
      return tell(`The refill failed: ${error instanceof Error ? error.message : String(error)}`);
    }
  });
}

function holds({ document, version }: Target): boolean {
  return !document.isClosed && document.version === version;
}

function tell(message: string): undefined {
  void window.showInformationMessage(`Midfill: ${message}`);
  return undefined;
}
