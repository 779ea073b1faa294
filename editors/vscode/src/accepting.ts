// What goes in with a suggestion, in the same undo step: its import, and the brackets that typing would close.

import {
  type InlineCompletionItem,
  Selection,
  SnippetString,
  type TextDocument,
  type TextEdit,
  window,
  workspace,
} from "vscode";
import { closersFor } from "./closers";

export const ACCEPTED = "midfill.accepted";

/** What is left to do once the editor has put the item's text in. */
export interface Sequel {
  document: TextDocument;
  imports: TextEdit[];
  /** How far the cursor goes back, to be inside the brackets. */
  back: number;
}

export function complete(item: InlineCompletionItem, document: TextDocument, imports: TextEdit[]): void {
  const sequel: Sequel = { document, imports, back: 0 };
  item.command = { command: ACCEPTED, title: "Midfill", arguments: [sequel] };
  const text = item.insertText;
  const closers = closersOf(item, document);
  if (typeof text !== "string" || !closers) return;
  // A snippet places the cursor at once, but it indents further lines, and it ends the undo step.
  if (imports.length === 0 && !text.includes("\n")) {
    item.insertText = new SnippetString().appendText(text).appendTabstop(0).appendText(closers);
  } else {
    item.insertText = text + closers;
    sequel.back = closers.length;
  }
}

export async function finish({ document, imports, back }: Sequel): Promise<void> {
  const editor = window.activeTextEditor;
  if (editor?.document !== document) return;
  if (back > 0 && editor.selection.active.character >= back) {
    const inside = editor.selection.active.translate(0, -back);
    editor.selection = new Selection(inside, inside);
  }
  // An edit is refused if a key gets in first. The imports are above the cursor, so their places hold.
  for (let tries = 0; imports.length > 0 && tries < 5; tries++) {
    const added = await editor.edit(
      (builder) => imports.forEach(({ range, newText }) => builder.replace(range, newText)),
      { undoStopBefore: false, undoStopAfter: true },
    );
    if (added) return;
  }
}

function closersOf({ insertText, range }: InlineCompletionItem, document: TextDocument): string {
  const closing = workspace.getConfiguration("editor", document).get("autoClosingBrackets") !== "never";
  if (typeof insertText !== "string" || !range || !closing) return "";
  const line = document.lineAt(range.end).text;
  if (line.slice(range.end.character).trim()) return "";
  let below = range.end.line + 1;
  while (below < document.lineCount && document.lineAt(below).isEmptyOrWhitespace) below++;
  const next = below < document.lineCount ? document.lineAt(below).text : "";
  return closersFor(line.slice(0, range.start.character), insertText, next);
}
