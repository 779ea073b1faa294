// Stands between the editor's requests for ghost text and the server: toggles, dismissals and counts.

import {
  type CancellationToken,
  commands,
  EventEmitter,
  type InlineCompletionContext,
  type InlineCompletionItem,
  InlineCompletionTriggerKind,
  type Position,
  type TextDocument,
  window,
} from "vscode";
import { InlineCompletionRequest, type Middleware } from "vscode-languageclient/node";
import { asItem } from "./accepting";
import { cancellably } from "./progress";
import type { Server } from "./server";
import { isAutomatic } from "./settings";
import type { Sketch } from "./sketch";
import { type Sent, Suggestion } from "./suggestion";
import { type Offer, Tally } from "./tally";

/** A quicker reply is not announced, or the indicator would flash at every key. */
const WORKING_AFTER_MS = 300;
const KEPT = 8;

/** The last answer that the editor was given. */
interface Answer {
  document: TextDocument;
  version: number;
  position: Position;
  invoked: boolean;
  hasItems: boolean;
}

export class Suggestions {
  readonly tally = new Tally();
  /** Set by next edits, since ghost text would take the next Tab from a run of them. */
  isUnwanted: () => boolean = () => false;
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly slow = new Set<object>();
  private last?: Answer;
  /** Those that the editor may be showing. It keeps an item while the user types along, whatever comes later. */
  offered: Suggestion[] = [];
  /** Whether the completion menu was open at the last request. The editor does not always ask when it closes. */
  wasMenuOpen = false;
  /** Older editors call every request that a command makes invoked, also the second try after late names. */
  private retrying = false;

  constructor(
    private readonly server: () => Server,
    private readonly sketch: Sketch,
  ) {}

  get working(): boolean {
    return this.slow.size > 0;
  }

  /** Whether ghost text is at the cursor, as far as an extension can know. */
  get isShown(): boolean {
    return this.current?.hasItems === true;
  }

  readonly middleware: Middleware = {
    // Not through `next`, whose conversion drops the imports.
    provideInlineCompletionItems: async (document, position, context, token) => {
      const invoked = context.triggerKind === InlineCompletionTriggerKind.Invoke && !this.retrying;
      this.retrying = false;
      this.last = undefined;
      this.wasMenuOpen = context.selectedCompletionInfo !== undefined;
      if (!invoked && (!isAutomatic(document) || this.isUnwanted())) return [];
      const timer = setTimeout(() => {
        this.slow.add(timer);
        this.changed.fire();
      }, WORKING_AFTER_MS);
      try {
        const triggerKind = InlineCompletionTriggerKind[invoked ? "Invoke" : "Automatic"];
        const send = (token: CancellationToken) =>
          this.request(document, position, { ...context, triggerKind }, token);
        const items = await (invoked ? cancellably("writing a suggestion", send, token) : send(token));
        if (!items || token.isCancellationRequested) return [];
        if (invoked && items.length === 0) window.setStatusBarMessage("Midfill has no suggestion here", 3000);
        return items;
      } finally {
        clearTimeout(timer);
        this.slow.delete(timer);
        void commands.executeCommand("setContext", "midfill.suggesting", this.hasItems);
        this.changed.fire();
      }
    },
  };

  accepted(): void {
    this.offer([]);
    this.tally.accept();
    this.changed.fire();
  }

  /** Its key hides the ghost text first, without the way here, or a quick Tab would still accept it. */
  async dismiss(): Promise<void> {
    const document = window.activeTextEditor?.document;
    this.last = undefined;
    this.offer([]);
    this.changed.fire();
    await commands.executeCommand("editor.action.inlineSuggest.hide");
    if (document) this.server().notify("midfill/dismiss", { textDocument: { uri: document.uri.toString() } });
  }

  /** The language's own server has ruled the ghost text out. */
  async askAgain(): Promise<void> {
    if (this.isShown && !this.current?.invoked) await this.askNow();
  }

  /** As if a key had been typed. */
  async askNow(): Promise<void> {
    this.retrying = true;
    try {
      // Hiding is what makes the editor forget its answer.
      await commands.executeCommand("editor.action.inlineSuggest.hide");
      // Without a provider's id, it does not ask again after the cursor has merely moved.
      const options = { explicit: false, providerId: "midfill.midfill:*" };
      await commands.executeCommand("editor.action.inlineSuggest.trigger", options);
    } finally {
      this.retrying = false;
    }
  }

  private get hasItems(): boolean {
    return this.last?.hasItems === true;
  }

  private get current(): Answer | undefined {
    const [editor, last] = [window.activeTextEditor, this.last];
    if (!last || editor?.document !== last.document || last.document.version !== last.version)
      return undefined;
    return editor.selection.active.isEqual(last.position) ? last : undefined;
  }

  private async request(
    document: TextDocument,
    position: Position,
    context: InlineCompletionContext,
    token: CancellationToken,
  ): Promise<InlineCompletionItem[]> {
    const [client, since, { version }] = [this.server().running, performance.now(), document];
    if (!client) return [];
    const hasOneCursor = (window.activeTextEditor?.selections.length ?? 1) === 1;
    const params = {
      ...client.code2ProtocolConverter.asInlineCompletionParams(document, position, context),
      sketches: hasOneCursor && !this.sketch.isActive,
    };
    const reply = await client
      .sendRequest(InlineCompletionRequest.type, params, token)
      .catch((error: unknown) =>
        client.handleFailedRequest(InlineCompletionRequest.type, token, error, null, false),
      );
    if (token.isCancellationRequested) return [];
    const sent: Sent[] = (Array.isArray(reply) ? reply : reply?.items) ?? [];
    const all = sent.map((item) => new Suggestion(document, item, client.protocol2CodeConverter));
    if (!hasOneCursor) for (const suggestion of all) suggestion.uncover(position);
    const fresh = all.filter(({ content }) => content.text);
    const cursor = document.offsetAt(position);
    const kept = this.offered.filter((each) => each.document === document && each.isTypedTo(cursor));
    this.offer([...fresh, ...kept].slice(0, KEPT));
    this.tally.offer(fresh.map(asOffer), performance.now() - since);
    const invoked = context.triggerKind === InlineCompletionTriggerKind.Invoke;
    this.last = { document, version, position, invoked, hasItems: fresh.length > 0 };
    return fresh.map((suggestion) => asItem(suggestion, hasOneCursor));
  }

  private offer(suggestions: Suggestion[]): void {
    this.offered = suggestions;
    this.sketch.offer(suggestions);
  }
}

function asOffer({ document, above, content: { text } }: Suggestion): Offer {
  return { uri: document.uri.toString(), end: above + text.length, text };
}
