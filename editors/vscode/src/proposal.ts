// The edits of a `midfill/nextEdit` reply, and whether one still holds for its document.

import { type CancellationToken, type Range, type TextDocument, type TextEditor, workspace } from "vscode";
import type { Range as SentRange } from "vscode-languageclient/node";
import type { Client } from "./client";

interface Sent {
  text: string;
  oldText: string;
  range: SentRange;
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

/** The best edit or, with `all`, every one of its kind. Their files are opened, but not shown. */
export async function askForEdits(
  client: Client,
  { document, selection }: TextEditor,
  all: boolean,
  token: CancellationToken,
): Promise<Proposal[]> {
  // The user's own server may be older than the extension.
  const offered = client.initializeResult?.capabilities.experimental as
    { midfillNextEdit?: true } | undefined;
  if (!offered?.midfillNextEdit) return [];
  const params = {
    textDocument: client.code2ProtocolConverter.asVersionedTextDocumentIdentifier(document),
    position: client.code2ProtocolConverter.asPosition(selection.active),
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
