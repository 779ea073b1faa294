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
import { type Inside, lengthOf, type Overtype } from "./overtype";

export const ACCEPTED = "midfill.accepted";
/** The editor refuses an edit if a key gets in first. */
const TRIES = 20;

/** What is left to do once the editor has put the item's text in. */
export interface Sequel {
  document: TextDocument;
  imports: TextEdit[];
  inside?: Inside;
  /** Whether the editor leaves the cursor after the closers. */
  isPassed?: boolean;
}

export function complete(
  item: InlineCompletionItem,
  document: TextDocument,
  closers: string,
  imports: TextEdit[],
): void {
  const { insertText: whole, range } = item;
  const sequel: Sequel = { document, imports };
  item.command = { command: ACCEPTED, title: "Midfill", arguments: [sequel] };
  if (typeof whole !== "string" || !range || !closers) return;
  const text = whole.slice(0, -closers.length);
  if (workspace.getConfiguration("editor", document).get("autoClosingBrackets") === "never") {
    item.insertText = text;
    return;
  }
  const above = document.offsetAt(range.start) + text.length;
  sequel.inside = { closers, above, below: lengthOf(document) - document.offsetAt(range.end) };
  // A snippet places the cursor at once, but cannot be accepted word by word, and its lines are indented anew.
  sequel.isPassed = imports.length > 0 || whole.includes("\n") || !/^\W*\w*\W*$/.test(text);
  if (!sequel.isPassed)
    item.insertText = new SnippetString().appendText(text).appendTabstop(0).appendText(closers);
}

export async function finish(
  { document, imports, inside, isPassed }: Sequel,
  overtype: Overtype,
): Promise<void> {
  const editor = window.activeTextEditor;
  if (editor?.document !== document) return;
  const addImports = () =>
    editor.edit((builder) => imports.forEach(({ range, newText }) => builder.replace(range, newText)), {
      undoStopBefore: false,
      undoStopAfter: !isPassed,
    });
  // They are above the cursor, so their places hold.
  const isAdded = imports.length > 0 && (await retry(addImports));
  if (!inside || editor.selections.length > 1) return;
  const above = imports.reduce((sum, { newText }) => sum + (isAdded ? newText.length : 0), inside.above);
  if (isPassed) await retry(() => stepInside(editor, above, inside.closers));
  overtype.expect(editor, { ...inside, above });
}

/** Puts the cursor before the closers, with whatever has been typed after them meanwhile. */
async function stepInside(editor: TextEditor, offset: number, closers: string): Promise<boolean> {
  const range = new Range(editor.document.positionAt(offset), editor.selection.active);
  const passed = editor.document.getText(range);
  if (!passed.startsWith(closers)) return true;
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
