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
  type ThemableDecorationAttachmentRenderOptions,
  ThemeColor,
  window,
} from "vscode";
import type { Proposal } from "./proposal";

const rangeBehavior = DecorationRangeBehavior.ClosedClosed;
const MARGIN = "0 0 0 2em";
/** Of the new line's unchanged text, on each side of the change. */
const CONTEXT_CHARACTERS = 32;

function trailing(after: ThemableDecorationAttachmentRenderOptions): TextEditorDecorationType {
  // Or it would be struck through with the text that it follows.
  return window.createTextEditorDecorationType({
    rangeBehavior,
    after: { textDecoration: "none", ...after },
  });
}

export class Marks {
  private readonly old = window.createTextEditorDecorationType({
    rangeBehavior,
    backgroundColor: new ThemeColor("diffEditor.removedTextBackground"),
    textDecoration: "line-through",
  });
  // At one place, the editor draws them in this order.
  private readonly kept = {
    color: new ThemeColor("editor.foreground"),
    backgroundColor: new ThemeColor("diffEditor.insertedLineBackground"),
  };
  private readonly head = trailing({ ...this.kept, margin: MARGIN });
  private readonly new = trailing({
    ...this.kept,
    backgroundColor: new ThemeColor("editor.findMatchHighlightBackground"),
    fontWeight: "bold",
  });
  private readonly tail = trailing(this.kept);
  private readonly note = trailing({
    color: new ThemeColor("editorCodeLens.foreground"),
    fontStyle: "italic",
    margin: MARGIN,
  });
  private readonly drawn = new Map(
    [this.old, this.head, this.new, this.tail, this.note].map((type) => [type, [] as DecorationOptions[]]),
  );
  private editor?: TextEditor;

  /** Strikes out what goes. Returns the line at whose end the new one is shown. */
  drawChange(editor: TextEditor, proposal: Proposal): number {
    const { range } = proposal;
    if (!range.isEmpty) this.add(editor, this.old, { range });
    // A decoration cannot add a line, so whole new lines are shown at the end of the one before.
    const line =
      range.isEmpty && proposal.isWholeLines ? Math.max(range.start.line - 1, 0) : range.start.line;
    this.drawResult(editor, line, proposal);
    return line;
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
    this.append(editor, line, this.head, `${range.isEmpty && isWholeLines ? "+" : "→"} ${head}`);
    this.append(editor, line, this.new, text.replace(/\r?\n\s*/g, " ⏎ "), hoverMessage);
    this.append(editor, line, this.tail, `${tail} `);
  }

  drawNote(editor: TextEditor, line: number, text: string): void {
    this.append(editor, line, this.note, text);
  }

  erase(): void {
    for (const type of this.drawn.keys()) {
      this.drawn.set(type, []);
      this.editor?.setDecorations(type, []);
    }
    this.editor = undefined;
  }

  dispose(): void {
    for (const type of this.drawn.keys()) type.dispose();
  }

  private append(
    editor: TextEditor,
    line: number,
    type: TextEditorDecorationType,
    text: string,
    hoverMessage?: MarkdownString,
  ): void {
    const { end } = editor.document.lineAt(line).range;
    const renderOptions = { after: { contentText: text.replace(/\s/g, "\u00a0") } };
    this.add(editor, type, { range: new Range(end, end), renderOptions, hoverMessage });
  }

  private add(editor: TextEditor, type: TextEditorDecorationType, options: DecorationOptions): void {
    const all = [...(this.drawn.get(type) ?? []), options];
    this.drawn.set(type, all);
    (this.editor = editor).setDecorations(type, all);
  }
}
