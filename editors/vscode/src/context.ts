// Shows what a remote model would be sent for the cursor, in a read-only document.

import { type TextDocumentContentProvider, Uri, ViewColumn, window } from "vscode";
import type { Server } from "./server";
import { isSupported } from "./settings";

/** The server is not sent documents of this scheme. */
export const CONTEXT_SCHEME = "midfill-context";

export class ContextView implements TextDocumentContentProvider {
  private text = "";

  constructor(private readonly server: Server) {}

  provideTextDocumentContent(): string {
    return this.text;
  }

  async show(): Promise<void> {
    const editor = window.activeTextEditor;
    if (!editor || !isSupported(editor.document)) {
      return void window.showInformationMessage("Midfill: Put the cursor in a source file first.");
    }
    const client = await this.server.demand();
    if (!client) return;
    const place = client.code2ProtocolConverter.asTextDocumentPositionParams(
      editor.document,
      editor.selection.active,
    );
    const reply = await client.sendRequest<{ text: string } | null>("midfill/context", place);
    this.text = reply?.text ?? "The server does not have this document yet.";
    // The editor caches a document by its URI.
    const uri = Uri.from({ scheme: CONTEXT_SCHEME, path: "/Midfill context", query: String(Date.now()) });
    await window.showTextDocument(uri, { viewColumn: ViewColumn.Beside });
  }
}
