// Tells the server where the cursor rests, so that the model has read the code there before typing starts.

import { window } from "vscode";
import type { Server } from "./server";
import { isAutomatic } from "./settings";

const REST_MS = 100;

export class Ahead {
  private timer?: NodeJS.Timeout;

  constructor(private readonly server: Server) {}

  moved(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.tell(), REST_MS);
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  private tell(): void {
    const editor = window.activeTextEditor;
    const client = this.server.running;
    if (!editor || !client || !editor.selection.isEmpty || !isAutomatic(editor.document)) return;
    const params = client.code2ProtocolConverter.asTextDocumentPositionParams(
      editor.document,
      editor.selection.active,
    );
    this.server.notify("midfill/cursor", params);
  }
}
