// The edit that follows from the user's last ones: when to ask, what to show, jumping and applying.

import {
  CancellationTokenSource,
  commands,
  type Position,
  Selection,
  type TextDocumentChangeEvent,
  type TextEditor,
  TextEditorRevealType,
  window,
  workspace,
} from "vscode";
import { Marks } from "./marks";
import { askForEdits, diagnosticsIn, type Proposal } from "./proposal";
import type { Server } from "./server";
import { isAutomatic, wantsNextEdits } from "./settings";
import type { Sketch } from "./sketch";
import type { Suggestions } from "./suggestions";

/** Long enough that half a name, between two keys, is not offered at its other uses. */
const REST_MS = 300;
/** After so many lines that the cursor has rested on, the user is reading, and the model is left idle. */
const MAX_RESTS = 5;
const ALL_KEY = process.platform === "darwin" ? "Option+A" : "Alt+A";

export class NextEdits {
  private readonly marks = new Marks();
  /** With the editor that it is offered in, and the line that the cursor was on then. */
  private offer?: { proposal: Proposal; editor: TextEditor; line: number };
  private asking?: CancellationTokenSource;
  private timer?: NodeJS.Timeout;
  /** The last request since the last change, with the cursor's line and the diagnostics' messages. */
  private asked?: { editor: TextEditor; line: number; messages: string[] };
  private rests = 0;
  /** Where the last jump or edit left the cursor. */
  private landed?: { editor: TextEditor; version: number; position: Position };
  /** A jump or an edit is under way, and the editor's events are about that. */
  private moving = false;
  private context = "";

  constructor(
    private readonly server: Server,
    private readonly suggestions: Suggestions,
    private readonly sketch: Sketch,
  ) {
    suggestions.isUnwanted = () => this.isLeading;
  }

  changed({ document, contentChanges }: TextDocumentChangeEvent): void {
    const isActive = document === window.activeTextEditor?.document;
    if (this.moving || contentChanges.length === 0) return;
    if (isActive || document === this.offer?.proposal.document) this.clear();
    if (isActive) this.timer = setTimeout(() => void this.ask(), REST_MS);
  }

  /** An error that the last change caused may have a fix. What is on offer already stays. */
  diagnosticsChanged(): void {
    if (!this.asked || this.offer || this.asked.editor !== window.activeTextEditor) return;
    const { editor, messages } = this.asked;
    if (diagnosticsIn(editor).some(({ message }) => !messages.includes(message))) void this.ask();
  }

  /** The line that the cursor comes to rest on may be the one to change next. */
  moved(): void {
    this.draw();
    if (!this.asked || this.rests >= MAX_RESTS) return;
    const { editor } = this.asked;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      if (this.offer || editor.selection.active.line === this.asked?.line) return;
      this.rests++;
      void this.ask();
    }, REST_MS);
  }

  switched(): void {
    if (!this.moving && window.activeTextEditor !== this.offer?.editor) this.clear();
  }

  clear(): void {
    clearTimeout(this.timer);
    this.asking?.cancel();
    this.offer = this.asking = this.asked = undefined;
    this.rests = 0;
    this.draw();
  }

  /** Follows the cursor, the scrolling and the ghost text. */
  draw(): void {
    this.marks.erase();
    // Between one edit and the next, a quick Tab must not put a tab into the code.
    const isBetween = this.moving || (this.asking !== undefined && this.isLeading);
    const context = this.show() ? "shown" : isBetween ? "coming" : "";
    if (context !== this.context) void commands.executeCommand("setContext", "midfill.nextEdit", context);
    this.context = context;
  }

  /** Jumps to the edit that is shown, or applies it if the cursor is there. */
  async accept(): Promise<void> {
    this.draw();
    // A key can be quicker than the context.
    if (!this.context) return commands.executeCommand("tab");
    if (!this.offer || this.moving) return;
    const { proposal, editor } = this.offer;
    this.moving = true;
    try {
      await (isAtCursor(editor, proposal) ? this.apply(editor, proposal) : this.jump(editor, proposal));
    } finally {
      this.moving = false;
      this.draw();
    }
  }

  dismiss(): void {
    if (this.offer) {
      const textDocument = { uri: this.offer.editor.document.uri.toString() };
      this.server.notify("midfill/dismiss", { textDocument, edit: this.offer.proposal.sent });
    }
    this.clear();
  }

  dispose(): void {
    this.clear();
    this.marks.dispose();
  }

  /** Whether the cursor is where a jump or an edit put it, with nothing typed since. */
  private get isLeading(): boolean {
    const [editor, landed] = [window.activeTextEditor, this.landed];
    if (!landed || editor !== landed.editor || editor.document.version !== landed.version) return this.moving;
    return this.moving || editor.selection.active.isEqual(landed.position);
  }

  private show(): boolean {
    if (!this.offer?.proposal.holds || this.offer.editor !== window.activeTextEditor) return false;
    const { proposal, editor, line } = this.offer;
    const cursor = editor.selection.active;
    const indenting = cursor.character <= editor.document.lineAt(cursor).firstNonWhitespaceCharacterIndex;
    const isTabClaimed = this.suggestions.isShown || indenting || !editor.selection.isEmpty;
    if (this.sketch.isActive || (isTabClaimed && !this.isLeading)) return false;
    const [isHere, target] = [proposal.document === editor.document, proposal.range.start.line];
    const place = isHere ? `line ${target + 1}` : workspace.asRelativePath(proposal.document.uri);
    const { remaining } = proposal.sent;
    const others = remaining ? ` · ${remaining} more, ${ALL_KEY} previews all` : "";
    if (isHere && isInSight(editor, target)) {
      const note = isAtCursor(editor, proposal) ? "Tab applies" : "Tab jumps here";
      this.marks.drawChange(editor, proposal);
      this.marks.drawNote(editor, proposal.line, note + others);
      // The completion menu may cover any line but the cursor's.
      if (this.suggestions.wasMenuOpen && !this.isLeading && proposal.line !== cursor.line) {
        this.marks.drawResult(editor, cursor.line, proposal);
        this.marks.drawNote(editor, cursor.line, `in ${place}${others}`);
      }
      return true;
    }
    // The user has gone to read something else.
    if (!isInSight(editor, line)) return false;
    this.marks.drawResult(editor, cursor.line, proposal);
    this.marks.drawNote(editor, cursor.line, `Tab jumps to an edit in ${place}${others}`);
    return true;
  }

  private async ask(): Promise<void> {
    const [editor, client] = [window.activeTextEditor, this.server.running];
    if (!editor || !client || !isAutomatic(editor.document) || !wantsNextEdits()) return;
    this.asking?.cancel();
    const messages = diagnosticsIn(editor).map(({ message }) => message);
    this.asked = { editor, line: editor.selection.active.line, messages };
    const asking = (this.asking = new CancellationTokenSource());
    // It was cancelled, the server has died, or the other file has gone.
    const [proposal] = await askForEdits(client, editor, false, asking.token).catch(() => []);
    if (this.asking !== asking) return;
    this.asking = undefined;
    this.offer = proposal && { proposal, editor, line: editor.selection.active.line };
    this.draw();
  }

  private async jump(from: TextEditor, proposal: Proposal): Promise<void> {
    const editor =
      proposal.document === from.document ? from : await window.showTextDocument(proposal.document);
    this.offer = { proposal, editor, line: proposal.range.start.line };
    this.land(editor, proposal.range.start);
  }

  private async apply(editor: TextEditor, { range, sent }: Proposal): Promise<void> {
    this.clear();
    // The editor refuses it if the text has changed since this version.
    if (!(await editor.edit((builder) => builder.replace(range, sent.text)))) return;
    const lines = sent.text
      .slice(0, sent.cursor)
      .replace(/\r?\n$/, "")
      .split(/\r?\n/);
    const column = (lines.length === 1 ? range.start.character : 0) + (lines.at(-1) ?? "").length;
    this.land(editor, range.start.with(range.start.line + lines.length - 1, column));
    // The user is to type there, so ghost text is welcome.
    if (sent.cursor !== undefined) this.landed = undefined;
    void this.ask();
  }

  private land(editor: TextEditor, position: Position): void {
    this.landed = { editor, version: editor.document.version, position };
    editor.selection = new Selection(position, position);
    editor.revealRange(editor.selection, TextEditorRevealType.InCenterIfOutsideViewport);
  }
}

function isInSight(editor: TextEditor, line: number): boolean {
  return editor.visibleRanges.some(({ start, end }) => start.line <= line && line <= end.line);
}

function isAtCursor(editor: TextEditor, { document, range, line }: Proposal): boolean {
  const cursor = editor.selection.active.line;
  return (
    document === editor.document && [line, range.start.line].includes(cursor) && isInSight(editor, cursor)
  );
}
