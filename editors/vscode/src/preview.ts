// A read-only diff of one proposed edit, which the user applies or discards.

import { posix } from "node:path";
import {
  commands,
  languages,
  type Tab,
  TabInputTextDiff,
  type TextDocument,
  type TextDocumentContentProvider,
  type TextEdit,
  Uri,
  window,
  workspace,
  WorkspaceEdit,
} from "vscode";

export const PREVIEW_SCHEME = "midfill-refill";
export const STALE = "The file has changed since you asked, so the refill was dropped.";

interface Proposal {
  document: TextDocument;
  version: number;
  edit: TextEdit;
}

export class Preview implements TextDocumentContentProvider {
  private proposal?: Proposal;
  private readonly texts = new Map<string, string>();
  /** The editor caches a document by its URI, so each preview needs new ones. */
  private serial = 0;

  provideTextDocumentContent(uri: Uri): string {
    return this.texts.get(uri.query) ?? "";
  }

  async open(document: TextDocument, version: number, edit: TextEdit): Promise<void> {
    const before = document.getText();
    const [start, end] = [document.offsetAt(edit.range.start), document.offsetAt(edit.range.end)];
    const after = before.slice(0, start) + edit.newText + before.slice(end);
    await this.close();
    this.proposal = { document, version, edit };
    const sides = await Promise.all([this.side(document, before), this.side(document, after)]);
    const title = `Refill ${posix.basename(document.uri.path)}: Tab applies, Esc discards`;
    // As a preview tab it could take the place of the file itself.
    await commands.executeCommand("vscode.diff", ...sides, title, { preview: false });
  }

  async apply(): Promise<void> {
    const proposal = this.proposal;
    await this.close();
    if (!proposal) return;
    const { document, version, edit } = proposal;
    const change = new WorkspaceEdit();
    change.set(document.uri, [edit]);
    const applied = !document.isClosed && document.version === version && (await workspace.applyEdit(change));
    if (!applied) void window.showWarningMessage(`Midfill: ${STALE}`);
  }

  /** Also closes previews that the editor restored from its last run. */
  async close(): Promise<void> {
    this.proposal = undefined;
    this.texts.clear();
    const tabs = window.tabGroups.all.flatMap((group) => group.tabs).filter(isPreview);
    if (tabs.length > 0) await window.tabGroups.close(tabs);
  }

  private async side(source: TextDocument, text: string): Promise<Uri> {
    const query = `${Date.now()}-${this.serial++}`;
    const uri = Uri.from({ scheme: PREVIEW_SCHEME, path: `/${posix.basename(source.uri.path)}`, query });
    this.texts.set(query, text);
    await languages.setTextDocumentLanguage(await workspace.openTextDocument(uri), source.languageId);
    return uri;
  }
}

function isPreview({ input }: Tab): boolean {
  return input instanceof TabInputTextDiff && input.modified.scheme === PREVIEW_SCHEME;
}
