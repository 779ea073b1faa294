// An item of the server's, placed in its document by measures that typing along with it leaves as they are.

import { Range, type TextDocument, type TextEdit } from "vscode";
import type { InlineCompletionItem, TextEdit as SentEdit } from "vscode-languageclient/node";
import type { Client } from "./client";
import { lengthOf } from "./overtype";
import { type Content, readSnippet } from "./snippet";

/** A bracket or quote that is open from one offset of the text to the other. */
type Pair = [from: number, to: number, closer: string];

export type Sent = InlineCompletionItem & { additionalTextEdits?: SentEdit[]; pairs?: Pair[] };

export class Suggestion {
  content: Content;
  range: Range;
  readonly imports: TextEdit[];
  private readonly pairs: Pair[];
  /** The length of the document before the range. */
  readonly above: number;
  /** And after it. */
  below: number;
  /** What accepting it makes of its line. */
  readonly lines: string;

  constructor(
    readonly document: TextDocument,
    sent: Sent,
    convert: Client["protocol2CodeConverter"],
  ) {
    this.content = readSnippet(sent.insertText);
    this.range = convert.asRange(sent.range!);
    this.imports = (sent.additionalTextEdits ?? []).map((edit) => convert.asTextEdit(edit));
    this.pairs = sent.pairs ?? [];
    this.above = document.offsetAt(this.range.start);
    this.below = lengthOf(document) - document.offsetAt(this.range.end);
    const { text: line } = document.lineAt(this.range.start);
    this.lines =
      line.slice(0, this.range.start.character) + this.content.text + line.slice(this.range.end.character);
  }

  /** What closes the pairs that are open after so much of the text. */
  closersAt(length: number): string {
    // The server counts code points, and a line end as one.
    const at = [...this.content.text.slice(0, length).replaceAll("\r\n", "\n")].length;
    return this.pairs.map(([from, to, closer]) => (from <= at && at <= to ? closer : "")).join("");
  }

  /** Whether the document has a part of the text, but not all, up to this offset. */
  isTypedTo(end: number): boolean {
    const { above, content } = this;
    const isInside = above <= end && end < above + content.text.length;
    return isInside && content.text.startsWith(textBetween(this.document, above, end));
  }

  /** Leaves out the closers that stand right of the cursor, since other cursors may have none. */
  uncover(cursor: Range["end"]): void {
    const covered = this.document.getText(this.range.with({ start: cursor }));
    if (!covered) return;
    const { text, closers } = this.content;
    const head = text.endsWith(covered) ? text.slice(0, -covered.length) : "";
    this.content = { text: head, closers: closers.slice(0, -covered.length), stops: [] };
    this.range = this.range.with({ end: cursor });
    this.below += covered.length;
  }
}

export function textBetween(document: TextDocument, start: number, end: number): string {
  return document.getText(new Range(document.positionAt(start), document.positionAt(Math.max(start, end))));
}
