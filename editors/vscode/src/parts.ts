// Accepting a word or a line: it closes the brackets that it opens, and ends at a sketch's first stop.

import { commands, Range, SnippetString, type TextDocumentChangeEvent, window } from "vscode";
import { addImports, closesBrackets } from "./accepting";
import { CLOSERS, lengthOf, type Overtype } from "./overtype";
import { type Suggestion, textBetween } from "./suggestion";

const PARTS = { Word: /^\s*[^\p{L}\p{N}_\r\n]*[\p{L}\p{N}_]*/u, Line: /^[\r\n]*.*/ };

/** The editor tells no extension of a partial accept, so it is known by its change. */
export async function closePart(
  { document, contentChanges, reason }: TextDocumentChangeEvent,
  offered: Suggestion[],
  overtype: Overtype,
): Promise<void> {
  const [editor, [change, ...others]] = [window.activeTextEditor, contentChanges];
  // One letter was more likely typed.
  if (editor?.document !== document || !change || others.length > 0 || /^[\w\s]?$/.test(change.text)) return;
  const end = change.rangeOffset + change.text.length;
  const suggestion = offered.find((each) => each.document === document && each.isTypedTo(end));
  if (!suggestion || reason !== undefined || !closesBrackets(document)) return;

  const { above, below, content } = suggestion;
  const [head, wanted] = [content.text.slice(0, end - above), suggestion.closersAt(end - above)];
  const covered = textBetween(document, end, lengthOf(document) - below);
  const standing = CLOSERS.exec(covered)?.[0] ?? "";
  // Closers that stand there too many go only if the head has closed their pairs.
  if (wanted !== standing && (wanted.endsWith(standing) || head.includes(standing.charAt(0)))) {
    const range = new Range(document.positionAt(end), document.positionAt(end + standing.length));
    const snippet = new SnippetString().appendTabstop(0).appendText(wanted);
    const isLast = head + wanted === content.text && suggestion.imports.length > 0;
    // If a key gets in first the editor refuses, and that key's change brings the next try.
    if (!(await editor.insertSnippet(snippet, range, { undoStopBefore: false, undoStopAfter: !isLast })))
      return;
    overtype.expect(editor, { closers: wanted, above: end, below: below + covered.length - standing.length });
  }
  // No ghost text is left, so no last accept will bring them.
  if (head + wanted === content.text) await addImports(editor, suggestion.imports.splice(0), true);
}

/**
 * The editor's own commands would take the whole sketch, as they do any snippet. And its own key for a word
 * only moves the cursor if a closer stands before the ghost text.
 */
export async function acceptPart(unit: keyof typeof PARTS, sketch?: Suggestion): Promise<unknown> {
  const editor = window.activeTextEditor;
  const [first] = sketch?.content.stops ?? [];
  if (sketch && first && editor?.document === sketch.document) {
    const cursor = editor.document.offsetAt(editor.selection.active);
    const rest = sketch.content.text.slice(cursor - sketch.above);
    const whole = PARTS[unit].exec(rest)?.[0] ?? "";
    const part = whole.slice(0, Math.max(sketch.above + first.offset - cursor, 0));
    if (part && sketch.isTypedTo(cursor) && (unit === "Word" || whole !== rest)) {
      const stops = { undoStopBefore: true, undoStopAfter: false };
      return editor.edit((builder) => builder.insert(editor.selection.active, part), stops);
    }
  }
  return commands.executeCommand(`editor.action.inlineSuggest.acceptNext${unit}`);
}
