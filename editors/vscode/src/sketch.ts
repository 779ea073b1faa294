// The tab stops of a sketch that was accepted. In its own snippet mode, the editor shows no ghost text.

import {
  commands,
  Range,
  Selection,
  type TextDocumentChangeEvent,
  type TextDocumentContentChangeEvent as Change,
  type TextEditor,
  ThemeColor,
  window,
} from "vscode";
import type { Overtype } from "./overtype";
import { MASK } from "./snippet";
import type { Suggestion } from "./suggestion";

type Place = [start: number, end: number];

interface Session {
  editor: TextEditor;
  /** The offset of the sketch's start. */
  start: number;
  /** For each stop, its places. The last is the sketch's end. */
  stops: Place[][];
  current: number;
  /** Until then, the cursor is on its way to the first stop. */
  hasArrived: boolean;
}

export class Sketch {
  private readonly masks = window.createTextEditorDecorationType({
    after: { contentText: MASK, color: new ThemeColor("editorGhostText.foreground") },
  });
  private readonly highlight = window.createTextEditorDecorationType({
    backgroundColor: new ThemeColor("editor.snippetTabstopHighlightBackground"),
  });
  offered?: Suggestion;
  private session?: Session;
  private context = "";

  constructor(
    private readonly overtype: Overtype,
    private readonly askNow: () => unknown,
  ) {}

  get isActive(): boolean {
    return this.session !== undefined;
  }

  offer(suggestions: Suggestion[]): void {
    this.offered = suggestions.find(({ content }) => content.stops.length > 0);
    this.draw();
  }

  /** It begins with the change itself, since keys can be quicker than the item's command. */
  changed({ document, contentChanges, reason }: TextDocumentChangeEvent): void {
    const [editor, offered] = [window.activeTextEditor, this.offered];
    const inserted = contentChanges.find(({ text }) => text === offered?.lines);
    if (this.session?.editor.document === document) {
      for (const change of contentChanges) this.shift(change);
    } else if (inserted && offered && editor?.document === document && reason === undefined) {
      this.session = begin(editor, offered, inserted.rangeOffset + offered.range.start.character);
    }
    this.draw();
  }

  /** A cursor outside the sketch ends it, and frees Tab. */
  moved(): void {
    const [editor, session] = [window.activeTextEditor, this.session];
    if (!editor) return;
    const cursor = editor.document.offsetAt(editor.selection.active);
    const isOutside = session
      ? session.hasArrived && (cursor < session.start || cursor > endOf(session.stops))
      : this.offered && editor.selection.active.line !== this.offered.range.start.line;
    if (isOutside) this.leave();
  }

  /** Each place of a linked stop gets a cursor, so the editor mirrors what is typed or accepted. */
  async jump(by: 1 | -1): Promise<unknown> {
    if (!this.session) return commands.executeCommand(by === 1 ? "tab" : "outdent");
    const { editor, stops, current } = this.session;
    this.session.current = Math.max(current + by, 0);
    const ranges = (stops[this.session.current] ?? []).map((place) => rangeOf(editor, place));
    editor.selections = ranges.map(({ start, end }) => new Selection(start, end));
    editor.revealRange(editor.selection);
    return this.arrive();
  }

  arrive(): unknown {
    if (!this.session) return;
    const { editor, stops, current } = this.session;
    const [[start, end] = [0, 0], ...linked] = stops[current] ?? [];
    this.session.hasArrived = true;
    if (linked.length === 0) this.overtype.expectAll(editor, start, end);
    if (linked.length === 0 && current >= stops.length - 2 && end === endOf(stops)) this.leave();
    this.draw();
    return this.askNow();
  }

  leave(): void {
    for (const type of [this.masks, this.highlight]) this.session?.editor.setDecorations(type, []);
    this.session = this.offered = undefined;
    this.draw();
  }

  dispose(): void {
    for (const type of [this.masks, this.highlight]) type.dispose();
  }

  /** Only the current stop grows with what is typed at its edges. */
  private shift(change: Change): void {
    if (!this.session) return;
    const { start, stops, current } = this.session;
    const { rangeOffset, rangeLength, text } = change;
    const isUndone = rangeLength > 0 && rangeOffset <= start && rangeOffset + rangeLength >= endOf(stops);
    if (isUndone) return this.leave();
    this.session.start = shifted(start, change, "stays");
    this.session.stops = stops.map((places, index) =>
      places.map(([from, to]): Place => {
        if (index !== current)
          return [shifted(from, change, "moves"), shifted(to, change, from === to ? "moves" : "stays")];
        // An accept replaces the closers that it covers, and what comes before them is the stop's.
        const grown = to === rangeOffset ? to + Math.max(text.length - rangeLength, 0) : undefined;
        return [shifted(from, change, "stays"), grown ?? shifted(to, change, "moves")];
      }),
    );
  }

  private draw(): void {
    // Tab is bound while a sketch is only offered too, or a second Tab could be quicker than the context.
    const context = this.session ? "accepted" : this.offered ? "offered" : "";
    if (context !== this.context) void commands.executeCommand("setContext", "midfill.sketch", context);
    this.context = context;
    if (!this.session) return;
    const { editor, stops, current } = this.session;
    const ranges = (places: Place[] = []) => places.map((place) => rangeOf(editor, place));
    const others = ranges(stops.slice(0, -1).flatMap((places, index) => (index === current ? [] : places)));
    const empty = others.filter((range) => range.isEmpty);
    editor.setDecorations(this.masks, empty);
    editor.setDecorations(this.highlight, ranges(stops[current]));
  }
}

function begin(editor: TextEditor, { content }: Suggestion, start: number): Session {
  const stops: Place[][] = [];
  for (const { offset, number } of content.stops)
    (stops[number - 1] ??= []).push([start + offset, start + offset]);
  const end = start + content.text.length - content.closers.length;
  return { editor, start, stops: [...stops, [[end, end]]], current: 0, hasArrived: false };
}

/** Where an offset is after a change. If text is inserted right there, it stays before it or moves on. */
function shifted(offset: number, change: Change, onInsertion: "stays" | "moves"): number {
  const { rangeOffset, rangeLength, text } = change;
  if (offset < rangeOffset || (offset === rangeOffset && (rangeLength > 0 || onInsertion === "stays")))
    return offset;
  return Math.max(offset - rangeLength, rangeOffset) + text.length;
}

function endOf(stops: Place[][]): number {
  return stops.at(-1)?.[0]?.[1] ?? 0;
}

function rangeOf({ document }: TextEditor, [start, end]: Place): Range {
  return new Range(document.positionAt(start), document.positionAt(end));
}
