// Passes on what the language's own server knows at the cursor: its names, and the call's signature.
// Nothing waits for them.

import { setTimeout as sleep } from "node:timers/promises";
import {
  commands,
  CompletionItemKind,
  type CompletionList,
  EventEmitter,
  Position,
  Range,
  type SignatureHelp,
  type TextDocument,
} from "vscode";
import type { Server } from "./server";
import { wantsHints } from "./settings";
import { bareName, callStart, nameStart } from "./spots";

const LIMIT_MS = 1500;
const NOT_NAMES = [CompletionItemKind.Text, CompletionItemKind.Keyword, CompletionItemKind.Snippet];

export interface Names {
  document: TextDocument;
  position: Position;
  names: string[];
}

export class Hints {
  private readonly told = new EventEmitter<Names>();
  /** Fires once the server has been sent them. */
  readonly onNames = this.told.event;
  /** For each command, the spot that it was last asked at. */
  private readonly asked = new Map<string, string | undefined>();
  private passing?: Promise<unknown>;

  constructor(private readonly server: () => Server) {}

  /** Resolves when the names for this spot have been passed on, or will not be. */
  follow(document: TextDocument, cursor: Position): Promise<unknown> {
    if (!wantsHints()) return Promise.resolve();
    const before = textBefore(document, cursor);
    const at = (column?: number) => (column === undefined ? undefined : new Position(cursor.line, column));
    // A provider may fail, and the server may have just died. Neither is worth a message.
    this.passSignature(document, at(callStart(before))).catch(() => undefined);
    const start = at(nameStart(before));
    const passing = this.passNames(document, start).catch(() => undefined);
    // An earlier key in the same word may have asked.
    return (this.passing = start ? Promise.all([this.passing, passing]).then(() => undefined) : passing);
  }

  private async passNames(document: TextDocument, position?: Position): Promise<void> {
    const list = await this.ask<CompletionList>("vscode.executeCompletionItemProvider", document, position);
    const items = list?.items.filter(({ kind }) => kind === undefined || !NOT_NAMES.includes(kind)) ?? [];
    // Several servers call every list incomplete, but they cut at round numbers.
    if (!position || items.length === 0 || (list?.isIncomplete && items.length % 50 === 0)) return;
    const entries = items.map(
      ({ filterText, label }) => filterText ?? (typeof label === "string" ? label : label.label),
    );
    const names = [...new Set(entries.flatMap((entry) => bareName(entry) ?? []))];
    await this.tell(document, position, { names });
    this.told.fire({ document, position, names });
  }

  private async passSignature(document: TextDocument, position?: Position): Promise<void> {
    const help = await this.ask<SignatureHelp>("vscode.executeSignatureHelpProvider", document, position);
    const signature = (help?.signatures[help.activeSignature] ?? help?.signatures[0])?.label;
    if (position && signature) await this.tell(document, position, { signature });
  }

  /** Once for each spot. Undefined if the answer is late, or the text before the spot has changed. */
  private async ask<T>(command: string, document: TextDocument, position?: Position): Promise<T | undefined> {
    const describe = (at: Position) => `${document.uri.toString()}:${at.line}:${textBefore(document, at)}`;
    const spot = position && describe(position);
    if (this.asked.get(command) === spot) return undefined;
    this.asked.set(command, spot);
    if (!position) return undefined;
    const answer = commands.executeCommand<T | undefined>(command, document.uri, position);
    const timely = await Promise.race([answer, sleep(LIMIT_MS, null)]);
    // A server that was still starting gets another chance at the next key.
    if (timely === null && this.asked.get(command) === spot) this.asked.delete(command);
    return this.asked.get(command) === spot && describe(position) === spot
      ? (timely ?? undefined)
      : undefined;
  }

  private async tell(document: TextDocument, position: Position, hint: object): Promise<void> {
    const client = this.server().running;
    const where = client?.code2ProtocolConverter.asTextDocumentPositionParams(document, position);
    await client?.sendNotification("midfill/hints", { ...where, ...hint });
  }
}

export function textBefore(document: TextDocument, position: Position): string {
  return document.getText(new Range(position.with({ character: 0 }), position));
}
