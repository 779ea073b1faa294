// What goes with an accepted suggestion, in the same undo step: its import, and the step inside its closers.

import {
  type InlineCompletionItem,
  Range,
  Selection,
  SnippetString,
  type TextDocument,
  type TextEdit,
  type TextEditor,
  window,
  workspace,
} from "vscode";
import type { Overtype } from "./overtype";

export const ACCEPTED = "midfill.accepted";
/** The editor refuses an edit if a key gets in first. */
const TRIES = 5;

/** What is left to do once the editor has put the item's text in. */
export interface Sequel {
  document: TextDocument;
  imports: TextEdit[];
  closers: string;
  /** The length of the document after the closers, which typing before them leaves as it is. */
  below: number;
  /** The closers' offset, if the cursor is left after them. */
  passed?: number;
}

export function complete(
  item: InlineCompletionItem,
  document: TextDocument,
  closers: string,
  imports: TextEdit[],
): void {
  const { insertText: whole, range } = item;
  if (typeof whole !== "string" || !range) return;
  const text = whole.slice(0, whole.length - closers.length);
  const below =
    document.offsetAt(document.lineAt(document.lineCount - 1).range.end) - document.offsetAt(range.end);
  const sequel: Sequel = { document, imports, closers, below };
  item.command = { command: ACCEPTED, title: "Midfill", arguments: [sequel] };
  if (!closers) return;
  if (workspace.getConfiguration("editor", document).get("autoClosingBrackets") === "never") {
    [item.insertText, sequel.closers] = [text, ""];
  } else if (imports.length === 0 && /^\W*\w*\W*$/.test(text) && !whole.includes("\n")) {
    // A snippet places the cursor at once, but cannot be accepted word by word, and its lines are indented anew.
    item.insertText = new SnippetString().appendText(text).appendTabstop(0).appendText(closers);
  } else {
    sequel.passed = document.offsetAt(range.start) + text.length;
  }
}

export async function finish(
  { document, imports, closers, below, passed }: Sequel,
  overtype: Overtype,
): Promise<void> {
  const editor = window.activeTextEditor;
  if (editor?.document !== document) return;
  const addImports = () =>
    editor.edit((builder) => imports.forEach(({ range, newText }) => builder.replace(range, newText)), {
      undoStopBefore: false,
      undoStopAfter: passed === undefined,
    });
  // They are above the cursor, so their places hold.
  const isAdded = imports.length > 0 && (await retry(addImports));
  const shift = isAdded ? imports.reduce((sum, { newText }) => sum + newText.length, 0) : 0;
  if (passed !== undefined) await retry(() => stepInside(editor, passed + shift, closers));
  if (closers && editor.selections.length === 1) overtype.expect(editor, closers, below);
}

/** Puts the cursor before the closers, with whatever has been typed after them meanwhile. */
async function stepInside(editor: TextEditor, offset: number, closers: string): Promise<boolean> {
  const range = new Range(editor.document.positionAt(offset), editor.selection.active);
  const passed = editor.document.getText(range);
  if (!passed.startsWith(closers) || editor.selections.length > 1) return true;
  if (passed.includes("\n")) {
    editor.selection = new Selection(range.start, range.start);
    return true;
  }
  const snippet = new SnippetString()
    .appendText(passed.slice(closers.length))
    .appendTabstop(0)
    .appendText(closers);
  return editor.insertSnippet(snippet, range, { undoStopBefore: false, undoStopAfter: true });
}

async function retry(edit: () => Thenable<boolean>): Promise<boolean> {
  for (let tries = 0; tries < TRIES; tries++) if (await edit()) return true;
  return false;
}
