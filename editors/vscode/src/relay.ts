// `midfill/relay`: puts the server's question to the language's own extension, and answers in LSP's shapes.

import { setTimeout as sleep } from "node:timers/promises";
import { commands, type CompletionList, Position, type SignatureHelp, Uri } from "vscode";
import type { TextDocumentPositionParams } from "vscode-languageclient/node";
import { wantsHints } from "./settings";

export interface Question extends TextDocumentPositionParams {
  method: string;
  timeoutMs: number;
}

const ASKERS: Record<string, (uri: Uri, position: Position) => Promise<unknown>> = {
  "textDocument/completion": async (...place) => {
    const list = await commands.executeCommand<CompletionList>(
      "vscode.executeCompletionItemProvider",
      ...place,
    );
    const items = list.items.map(({ label, filterText, kind }) => ({
      label: typeof label === "string" ? label : label.label,
      filterText,
      // LSP counts kinds from 1.
      kind: kind === undefined ? undefined : kind + 1,
    }));
    return { isIncomplete: list.isIncomplete, items };
  },
  "textDocument/signatureHelp": async (...place) => {
    const help = await commands.executeCommand<SignatureHelp | undefined>(
      "vscode.executeSignatureHelpProvider",
      ...place,
    );
    return (
      help && {
        activeSignature: help.activeSignature,
        signatures: help.signatures.map(({ label }) => ({ label })),
      }
    );
  },
};

/** Null if the answer is late. */
export async function relay({
  method,
  textDocument,
  position,
  timeoutMs,
}: Question): Promise<unknown[] | null> {
  const ask = ASKERS[method];
  if (!ask || !wantsHints()) return [];
  const answer = ask(Uri.parse(textDocument.uri), new Position(position.line, position.character)).then(
    (result) => (result ? [result] : []),
    () => [],
  );
  return Promise.race([answer, sleep(timeoutMs, null)]);
}
