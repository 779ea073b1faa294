// Typing a closer that came with a suggestion moves over it. The editor does so only for those that it added.

import { Range, type TextDocument, type TextDocumentChangeEvent, type TextEditor } from "vscode";

/** Closers that the user has not passed yet. */
interface Expected {
  editor: TextEditor;
  closers: string;
  /** The length of the document after them. */
  below: number;
  /** How many of them have been typed again, and so must go. */
  doubled: number;
}

export class Overtype {
  private expected?: Expected;

  expect(editor: TextEditor, closers: string, below: number): void {
    this.expected = { editor, closers, below, doubled: 0 };
  }

  changed({ document, contentChanges, reason }: TextDocumentChangeEvent): void {
    const [expected, [change]] = [this.expected, contentChanges];
    if (!change || document !== expected?.editor.document) return;
    const { rangeOffset, rangeLength, text } = change;
    // Where the closers began before this change.
    const start = startOf(document, expected) - text.length + rangeLength;
    if (reason !== undefined || contentChanges.length > 1) {
      this.expected = undefined;
    } else if (rangeOffset === start && rangeLength > 0) {
      // They were deleted here, or the editor has typed over one itself.
      expected.closers = expected.closers.slice(rangeLength);
      expected.doubled = Math.max(expected.doubled - rangeLength, 0);
    } else if (rangeOffset + rangeLength > start) {
      this.expected = undefined;
    } else if (
      rangeOffset === start &&
      text === expected.closers[expected.doubled] &&
      !isEscaped(document, start)
    ) {
      expected.doubled++;
    }
    if (this.expected?.doubled) this.removeDoubled(this.expected);
  }

  /** If a key gets in first the editor refuses, and that key's change brings the next try. */
  private removeDoubled(expected: Expected): void {
    const { document } = expected.editor;
    const start = document.positionAt(startOf(document, expected));
    const range = new Range(start, start.translate(0, expected.doubled));
    if (!expected.closers.startsWith(document.getText(range))) return;
    void expected.editor.edit((builder) => builder.delete(range), {
      undoStopBefore: false,
      undoStopAfter: false,
    });
  }
}

function startOf(document: TextDocument, { closers, below }: Expected): number {
  return document.offsetAt(document.lineAt(document.lineCount - 1).range.end) - below - closers.length;
}

function isEscaped(document: TextDocument, offset: number): boolean {
  const at = document.positionAt(offset);
  return /(?<!\\)\\(\\\\)*$/.test(document.lineAt(at).text.slice(0, at.character));
}
