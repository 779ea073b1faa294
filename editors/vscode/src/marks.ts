// Draws a next edit in place with decorations, since the editor's own inline edits are not stable API.

import {
  DecorationRangeBehavior,
  MarkdownString,
  type Position,
  Range,
  type TextEditor,
  ThemeColor,
  window,
} from "vscode";
import type { Proposal } from "./proposal";

const rangeBehavior = DecorationRangeBehavior.ClosedClosed;

export class Marks {
  private readonly old = window.createTextEditorDecorationType({
    rangeBehavior,
    backgroundColor: new ThemeColor("diffEditor.removedTextBackground"),
    textDecoration: "line-through",
  });
  private readonly new = window.createTextEditorDecorationType({
    rangeBehavior,
    after: {
      backgroundColor: new ThemeColor("diffEditor.insertedTextBackground"),
      color: new ThemeColor("editor.foreground"),
      // Or it would be struck through with the text that it follows.
      textDecoration: "none",
    },
  });
  private readonly note = window.createTextEditorDecorationType({
    rangeBehavior,
    after: { color: new ThemeColor("editorCodeLens.foreground"), fontStyle: "italic", margin: "0 0 0 2em" },
  });
  private editor?: TextEditor;

  /** Returns the line that shows it. */
  drawChange(editor: TextEditor, { range, sent }: Proposal): number {
    this.editor = editor;
    const hoverMessage = new MarkdownString().appendCodeblock(sent.text, editor.document.languageId);
    let [at, text] = [range.end, sent.text];
    // A decoration cannot add a line, so whole new lines are shown at the end of the one before.
    if (at.character === 0 && at.line > 0 && (text.endsWith("\n") || (!text && !range.isEmpty))) {
      at = editor.document.lineAt(at.line - 1).range.end;
      text = text && `\n${text.trimEnd()}`;
    }
    const contentText = text.replace(/\r?\n\s*/g, " ⏎ ").replace(/\s/g, "\u00a0");
    editor.setDecorations(this.old, range.isEmpty ? [] : [range]);
    editor.setDecorations(this.new, text ? [{ ...after(at, contentText), hoverMessage }] : []);
    return at.line;
  }

  drawNote(editor: TextEditor, line: number, text: string): void {
    this.editor = editor;
    editor.setDecorations(this.note, [after(editor.document.lineAt(line).range.end, text)]);
  }

  erase(): void {
    for (const type of [this.old, this.new, this.note]) this.editor?.setDecorations(type, []);
    this.editor = undefined;
  }

  dispose(): void {
    for (const type of [this.old, this.new, this.note]) type.dispose();
  }
}

function after(position: Position, contentText: string) {
  return { range: new Range(position, position), renderOptions: { after: { contentText } } };
}
