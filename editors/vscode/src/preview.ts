// A read-only diff of a proposed change, which the user applies or discards.

import { posix } from "node:path";
import {
  commands,
  languages,
  type Tab,
  TabInputTextDiff,
  type TextDocument,
  type TextDocumentContentProvider,
  Uri,
  window,
  workspace,
  type WorkspaceEdit,
} from "vscode";

export const PREVIEW_SCHEME = "midfill-refill";
export const STALE = "The file has changed since you asked, so nothing was applied.";

interface Change {
  title: string;
  /** Gives the diff its language. */
  source: TextDocument;
  before: string;
  after: string;
  edit: WorkspaceEdit;
  /** Whether the text is still what the edit was made for. */
  holds(): boolean;
  /** Shows another version in its place. */
  step?(by: number): Promise<void>;
}

export class Preview implements TextDocumentContentProvider {
  private change?: Change;
  private readonly texts = new Map<string, string>();
  /** The editor caches a document by its URI, so each preview needs new ones. */
  private serial = 0;

  provideTextDocumentContent(uri: Uri): string {
    return this.texts.get(uri.query) ?? "";
  }

  async open(change: Change): Promise<void> {
    await this.close();
    if (!change.holds()) return void window.showWarningMessage(`Midfill: ${STALE}`);
    this.change = change;
    const sides = await Promise.all(
      [change.before, change.after].map((text) => this.side(change.source, text)),
    );
    const title = `${change.title}: Tab applies, Esc discards`;
    // As a preview tab it could take the place of the file itself.
    await commands.executeCommand("vscode.diff", ...sides, title, { preview: false });
  }

  async step(by: number): Promise<void> {
    await this.change?.step?.(by);
  }

  async apply(): Promise<void> {
    const change = this.change;
    await this.close();
    if (!change) return;
    const applied = change.holds() && (await workspace.applyEdit(change.edit));
    if (!applied) void window.showWarningMessage(`Midfill: ${STALE}`);
  }

  /** Also closes previews that the editor restored from its last run. */
  async close(): Promise<void> {
    this.change = undefined;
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
