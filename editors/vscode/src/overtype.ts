// Typing a closer that came with a suggestion moves over it. The editor does so only for those that it added.

import { Range, type TextDocument, type TextDocumentChangeEvent, type TextEditor } from "vscode";
import { countClosed } from "./closed";

/** The closers that a text begins with. */
export const CLOSERS = /^[)\]}"'`]*/;

/** A place between a suggestion and its closers, as measures that typing there leaves as they are. */
export interface Inside {
  closers: string;
  /** The length of the document up to the suggestion's end, and after the closers. */
  above: number;
  below: number;
}

export class Overtype {
  /** `gone` counts the closers that have been passed. */
  private expected?: Inside & { editor: TextEditor; gone: number };

  expect(editor: TextEditor, inside: Inside): void {
    this.expected = { ...inside, editor, gone: 0 };
    this.removeDoubled();
  }

  /** For all the closers at `end`, of which the user types what comes from `start` on. */
  expectAll(editor: TextEditor, start: number, end: number): void {
    const { document } = editor;
    const at = document.positionAt(end);
    const closers = CLOSERS.exec(document.lineAt(at).text.slice(at.character))?.[0] ?? "";
    this.expect(editor, { closers, above: start, below: lengthOf(document) - end - closers.length });
  }

  changed({ document, contentChanges, reason }: TextDocumentChangeEvent): void {
    const [expected, [change]] = [this.expected, contentChanges];
    if (!change || document !== expected?.editor.document) return;
    const { rangeOffset, rangeLength, text } = change;
    // Where the closers began before this change.
    const start =
      lengthOf(document) -
      expected.below -
      expected.closers.length +
      expected.gone -
      text.length +
      rangeLength;
    const end = rangeOffset + rangeLength;
    // They were deleted here, or the editor has typed over one itself.
    if (rangeOffset === start) expected.gone += rangeLength;
    const isTyping =
      rangeOffset === start || (rangeOffset >= expected.above && (text ? end <= start : end === start));
    if (isTyping && reason === undefined && contentChanges.length === 1) this.removeDoubled();
    else this.expected = undefined;
  }

  /** If a key gets in first the editor refuses, and that key's change brings the next try. */
  private removeDoubled(): void {
    if (!this.expected) return;
    const { editor, closers, above, below, gone } = this.expected;
    const { document } = editor;
    const start = document.positionAt(lengthOf(document) - below - closers.length + gone);
    const typed = new Range(document.positionAt(above), start);
    if (!typed.isSingleLine || gone >= closers.length) return void (this.expected = undefined);
    const doubled = closers.slice(gone, countClosed(document.getText(typed), closers));
    const range = new Range(start, start.translate(0, doubled.length));
    if (!doubled || document.getText(range) !== doubled) return;
    void editor.edit((builder) => builder.delete(range), { undoStopBefore: false, undoStopAfter: false });
  }
}

export function lengthOf(document: TextDocument): number {
  return document.offsetAt(document.lineAt(document.lineCount - 1).range.end);
}
