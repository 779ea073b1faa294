// Makes the editor's item, and adds what goes with it in the same undo step: its import, and the step inside
// its closers.

import {
  InlineCompletionItem,
  Range,
  Selection,
  SnippetString,
  type TextDocument,
  type TextEdit,
  type TextEditor,
  window,
  workspace,
} from "vscode";
import type { Inside, Overtype } from "./overtype";
import { maskedSnippet } from "./snippet";
import type { Suggestion } from "./suggestion";

export const ACCEPTED = "midfill.accepted";
/** The editor refuses an edit if a key gets in first. */
const TRIES = 20;

/** What is left to do once the editor has put the item's text in. */
export interface FollowUp {
  suggestion: Suggestion;
  inside?: Inside;
  /** Whether the editor leaves the cursor after the closers. */
  isPassed?: boolean;
}

export function asItem(suggestion: Suggestion, hasOneCursor: boolean): InlineCompletionItem {
  const { document, range, imports, content, above, below } = suggestion;
  const { text: whole, closers, stops } = content;
  const followUp: FollowUp = { suggestion };
  const command = { command: ACCEPTED, title: "Midfill", arguments: [followUp] };
  if (stops.length > 0) {
    const inLine = stops.map(({ offset, number }) => ({ offset: range.start.character + offset, number }));
    const snippet = new SnippetString(maskedSnippet(suggestion.lines, inLine));
    return new InlineCompletionItem(snippet, document.lineAt(range.start).range, command);
  }
  const text = whole.slice(0, whole.length - closers.length);
  if (!closers || !closesBrackets(document)) return new InlineCompletionItem(text, range, command);
  followUp.inside = { closers, above: above + text.length, below };
  // A snippet places the cursor at once, but only one. It cannot be accepted word by word, and its lines are
  // indented anew.
  followUp.isPassed =
    !hasOneCursor || imports.length > 0 || whole.includes("\n") || !/^\W*\w*\W*$/.test(text);
  const snippet = new SnippetString().appendText(text).appendTabstop(0).appendText(closers);
  return new InlineCompletionItem(followUp.isPassed ? whole : snippet, range, command);
}

export function closesBrackets(document: TextDocument): boolean {
  return workspace.getConfiguration("editor", document).get("autoClosingBrackets") !== "never";
}

export async function finish(
  { suggestion, inside, isPassed }: FollowUp,
  overtype: Overtype,
  isInSketch: boolean,
): Promise<void> {
  const editor = window.activeTextEditor;
  if (editor?.document !== suggestion.document) return;
  const added = await addImports(editor, suggestion.imports.splice(0), !isPassed);
  if (!inside) return;
  if (editor.selections.length > 1) return stepAllInside(editor, inside.closers);
  const above = inside.above + added;
  if (isPassed) await retry(() => stepInside(editor, above, inside.closers));
  // In a sketch, the closers that follow came with a suggestion too.
  const end = editor.document.offsetAt(editor.selection.active);
  if (isInSketch) overtype.expectAll(editor, above, end);
  else overtype.expect(editor, { ...inside, above });
}

/** They are above the cursor, so their places hold. Returns the length that they added. */
export async function addImports(editor: TextEditor, imports: TextEdit[], isLast: boolean): Promise<number> {
  const add = () =>
    editor.edit((builder) => imports.forEach(({ range, newText }) => builder.replace(range, newText)), {
      undoStopBefore: false,
      undoStopAfter: isLast,
    });
  const isAdded = imports.length > 0 && (await retry(add));
  return isAdded ? imports.reduce((sum, { newText }) => sum + newText.length, 0) : 0;
}

function stepAllInside(editor: TextEditor, closers: string): void {
  const { document } = editor;
  editor.selections = editor.selections.map((selection) => {
    const inside = document.positionAt(document.offsetAt(selection.active) - closers.length);
    const isAfterThem = document.getText(new Range(inside, selection.active)) === closers;
    return isAfterThem ? new Selection(inside, inside) : selection;
  });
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
