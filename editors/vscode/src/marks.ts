// Draws a next edit with decorations, since the editor's own inline edits are not stable API:
//
//     while pos < len(text):   → while offset < len(text):   Tab applies

import {
  DecorationRangeBehavior,
  type DecorationOptions,
  MarkdownString,
  Range,
  type TextEditor,
  type TextEditorDecorationType,
  ThemeColor,
  window,
} from "vscode";
import type { Proposal } from "./proposal";

const rangeBehavior = DecorationRangeBehavior.ClosedClosed;
const MARGIN = "0 0 0 2em";
/** Of the new line's unchanged text, on each side of the change. */
const CONTEXT_CHARACTERS = 32;

const ADDED = {
  color: new ThemeColor("editor.foreground"),
  backgroundColor: new ThemeColor("diffEditor.insertedLineBackground"),
};
/** What follows a line, from left to right. */
const PARTS = {
  head: { ...ADDED, margin: MARGIN },
  change: { ...ADDED, fontWeight: "bold", textDecoration: "underline" },
  tail: ADDED,
  note: { color: new ThemeColor("editorCodeLens.foreground"), fontStyle: "italic", margin: MARGIN },
};

export class Marks {
  private readonly old = window.createTextEditorDecorationType({
    rangeBehavior,
    backgroundColor: new ThemeColor("diffEditor.removedTextBackground"),
    textDecoration: "line-through",
  });
  /** One for each part. At one place, the editor draws them in the alphabetical order of their keys. */
  private readonly types = Object.keys(PARTS)
    .map(() => window.createTextEditorDecorationType({ rangeBehavior }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  private readonly drawn = new Map<TextEditorDecorationType, DecorationOptions[]>();
  private editor?: TextEditor;

  /** Strikes out what goes, and shows what comes. */
  drawChange(editor: TextEditor, proposal: Proposal): void {
    if (!proposal.range.isEmpty) this.add(editor, this.old, { range: proposal.range });
    this.drawResult(editor, proposal.line, proposal);
  }

  /** Shows the edit's line as it will be, at the end of `line`. */
  drawResult(editor: TextEditor, line: number, { document, range, sent, isWholeLines }: Proposal): void {
    if (isWholeLines && !sent.text) return;
    const before = document.lineAt(range.start).text.slice(0, range.start.character);
    const after = isWholeLines ? "" : document.lineAt(range.end).text.slice(range.end.character).trimEnd();
    const text = isWholeLines ? sent.text.trim() : sent.text;
    const hoverMessage = new MarkdownString().appendCodeblock(
      before + sent.text + after,
      document.languageId,
    );
    const head = before.trimStart().replace(new RegExp(`^.{2,}(.{${CONTEXT_CHARACTERS}})$`, "u"), "…$1");
    const tail = after.replace(new RegExp(`^(.{${CONTEXT_CHARACTERS}}).{2,}$`, "u"), "$1…");
    this.append(editor, line, "head", `${range.isEmpty && isWholeLines ? "+" : "→"} ${head}`);
    this.append(editor, line, "change", text.replace(/\r?\n\s*/g, " ⏎ "), hoverMessage);
    this.append(editor, line, "tail", `${tail} `);
  }

  drawNote(editor: TextEditor, line: number, text: string): void {
    this.append(editor, line, "note", text);
  }

  erase(): void {
    for (const type of this.drawn.keys()) this.editor?.setDecorations(type, []);
    this.drawn.clear();
  }

  dispose(): void {
    for (const type of [this.old, ...this.types]) type.dispose();
  }

  private append(
    editor: TextEditor,
    line: number,
    part: keyof typeof PARTS,
    text: string,
    hoverMessage?: MarkdownString,
  ): void {
    const [type, { end }] = [
      this.types[Object.keys(PARTS).indexOf(part)],
      editor.document.lineAt(line).range,
    ];
    // Without "none" it would be struck through with the text that it follows.
    const after = { textDecoration: "none", ...PARTS[part], contentText: text.replace(/\s/g, "\u00a0") };
    if (type) this.add(editor, type, { range: new Range(end, end), renderOptions: { after }, hoverMessage });
  }

  private add(editor: TextEditor, type: TextEditorDecorationType, options: DecorationOptions): void {
    const all = [...(this.drawn.get(type) ?? []), options];
    this.drawn.set(type, all);
    (this.editor = editor).setDecorations(type, all);
  }
}
