// The edits of a `midfill/nextEdit` reply, and whether one still holds for its document.

import {
  type CancellationToken,
  type Diagnostic,
  DiagnosticSeverity,
  languages,
  type Range,
  type TextDocument,
  type TextEditor,
  workspace,
} from "vscode";
import type { Range as SentRange } from "vscode-languageclient/node";
import type { Client } from "./client";

const MAX_DIAGNOSTICS = 20;

interface Sent {
  text: string;
  oldText: string;
  range: SentRange;
  /** How far into `text` the cursor goes, if not to its end. */
  cursor?: number;
  /** How many more places get the same change. */
  remaining?: number;
  /** The version is null for a file that was not open. */
  textDocument: { uri: string; version: number | null };
}

export class Proposal {
  private readonly version: number;

  constructor(
    readonly sent: Sent,
    readonly document: TextDocument,
    readonly range: Range,
  ) {
    this.version = sent.textDocument.version ?? document.version;
  }

  /** Whether it adds, removes or replaces whole lines. */
  get isWholeLines(): boolean {
    const { range, sent } = this;
    return range.start.character === 0 && range.end.character === 0 && /(^|\n)$/.test(sent.text);
  }

  /** Where it is drawn. A decoration cannot add a line, so new lines are shown at the end of the one before. */
  get line(): number {
    const { start, isEmpty } = this.range;
    return isEmpty && this.isWholeLines ? Math.max(start.line - 1, 0) : start.line;
  }

  get holds(): boolean {
    const { document, range, sent } = this;
    const plain = (text: string) => text.replace(/\r\n?/g, "\n");
    const isCurrent = !document.isClosed && document.version === this.version;
    return (
      isCurrent &&
      range.start.line < document.lineCount &&
      plain(document.getText(range)) === plain(sent.oldText)
    );
  }
}

/** Its errors and warnings, the nearest first. */
export function diagnosticsIn({ document, selection }: TextEditor): Diagnostic[] {
  const distance = ({ range }: Diagnostic) => Math.abs(range.start.line - selection.active.line);
  return languages
    .getDiagnostics(document.uri)
    .filter(({ severity }) => severity <= DiagnosticSeverity.Warning)
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MAX_DIAGNOSTICS);
}

/** The best edit or, with `all`, every one of its kind. Their files are opened, but not shown. */
export async function askForEdits(
  client: Client,
  editor: TextEditor,
  all: boolean,
  token: CancellationToken,
): Promise<Proposal[]> {
  const { document, selection } = editor;
  const params = {
    textDocument: client.code2ProtocolConverter.asVersionedTextDocumentIdentifier(document),
    position: client.code2ProtocolConverter.asPosition(selection.active),
    diagnostics: diagnosticsIn(editor).map(({ range, message, severity }) => ({
      range: client.code2ProtocolConverter.asRange(range),
      message,
      severity: client.code2ProtocolConverter.asDiagnosticSeverity(severity),
    })),
    ...(all && { all }),
  };
  const { edits } = await client.sendRequest<{ edits: Sent[] }>("midfill/nextEdit", params, token);
  const convert = client.protocol2CodeConverter;
  return Promise.all(
    edits.slice(0, all ? undefined : 1).map(async (sent) => {
      const target = await workspace.openTextDocument(convert.asUri(sent.textDocument.uri));
      return new Proposal(sent, target, convert.asRange(sent.range));
    }),
  );
}
