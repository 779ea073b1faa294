// Stands between the editor's requests for ghost text and the server: toggles, hints, dismissals and counts.

import {
  type CancellationToken,
  commands,
  EventEmitter,
  type InlineCompletionContext,
  InlineCompletionItem,
  InlineCompletionTriggerKind,
  type Position,
  type TextDocument,
  window,
} from "vscode";
import {
  type InlineCompletionItem as SentItem,
  InlineCompletionRequest,
  type Middleware,
  type TextEdit as SentEdit,
} from "vscode-languageclient/node";
import { complete } from "./accepting";
import { Hints, type Names, textBefore } from "./hints";
import { cancellably } from "./progress";
import type { Server } from "./server";
import { isAutomatic } from "./settings";
import { readSnippet } from "./snippet";
import { bareName, nameStart } from "./spots";
import { type Offer, Tally } from "./tally";

/** A quicker reply is not announced, or the indicator would flash at every key. */
const WORKING_AFTER_MS = 300;

/** The last answer that the editor was given. */
interface Answer {
  document: TextDocument;
  version: number;
  position: Position;
  invoked: boolean;
  /** The cursor's line up to the end of the best item, if there is one. */
  line?: string;
}

export class Suggestions {
  readonly tally = new Tally();
  /** Set by next edits, since ghost text would take the next Tab from a run of them. */
  isUnwanted: () => boolean = () => false;
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly slow = new Set<object>();
  private readonly hints: Hints;
  private last?: Answer;
  /** Names that came while a request was on its way. */
  private late?: Names;
  /** Older editors call every request that a command makes invoked, also the second try after late names. */
  private retrying = false;

  constructor(private readonly server: () => Server) {
    this.hints = new Hints(server);
    this.hints.onNames((names) => {
      this.late = names;
      if (this.isShown && this.isContradicted()) void this.askAgain();
    });
  }

  get working(): boolean {
    return this.slow.size > 0;
  }

  /** Whether ghost text is at the cursor, as far as an extension can know. */
  get isShown(): boolean {
    return this.current?.line !== undefined;
  }

  readonly middleware: Middleware = {
    // Not through `next`, whose conversion drops the imports.
    provideInlineCompletionItems: async (document, position, context, token) => {
      const invoked = context.triggerKind === InlineCompletionTriggerKind.Invoke && !this.retrying;
      this.retrying = false;
      this.last = this.late = undefined;
      if (!invoked && (!isAutomatic(document) || this.isUnwanted())) return [];
      const hinted = this.hints.follow(document, position);
      const timer = setTimeout(() => {
        this.slow.add(timer);
        this.changed.fire();
      }, WORKING_AFTER_MS);
      try {
        const triggerKind = InlineCompletionTriggerKind[invoked ? "Invoke" : "Automatic"];
        const send = (token: CancellationToken) =>
          this.request(document, position, { ...context, triggerKind }, token);
        const ask = async () =>
          invoked ? ((await cancellably("writing a suggestion", send, token)) ?? []) : send(token);
        let items = await ask();
        // The editor does not ask twice about one text, so with nothing to show, this is the time to wait.
        if (!invoked && items.length === 0) await hinted;
        if (!token.isCancellationRequested && this.isContradicted()) items = await ask();
        if (token.isCancellationRequested) return [];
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
    this.tally.accept();
    this.changed.fire();
  }

  /** Its key hides the ghost text first, without the way here, or a quick Tab would still accept it. */
  async dismiss(): Promise<void> {
    const document = window.activeTextEditor?.document;
    this.last = undefined;
    this.changed.fire();
    await commands.executeCommand("editor.action.inlineSuggest.hide");
    if (document) this.server().notify("midfill/dismiss", { textDocument: { uri: document.uri.toString() } });
  }

  private get hasItems(): boolean {
    return this.last?.line !== undefined;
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
    const params = client.code2ProtocolConverter.asInlineCompletionParams(document, position, context);
    const reply = await client
      .sendRequest(InlineCompletionRequest.type, params, token)
      .catch((error: unknown) =>
        client.handleFailedRequest(InlineCompletionRequest.type, token, error, null, false),
      );
    const sent: (SentItem & { additionalTextEdits?: SentEdit[] })[] =
      (Array.isArray(reply) ? reply : reply?.items) ?? [];
    const convert = client.protocol2CodeConverter;
    const parts = sent.map(({ insertText }) => readSnippet(insertText));
    const items = sent.map(
      ({ range }, index) => new InlineCompletionItem(parts[index]?.join("") ?? "", convert.asRange(range)),
    );
    if (token.isCancellationRequested) return [];
    const offers = items.flatMap((item) => asOffer(document, item));
    this.tally.offer(offers, performance.now() - since);
    const line = offers[0] && textBefore(document, items[0]?.range?.start ?? position) + offers[0].text;
    const invoked = context.triggerKind === InlineCompletionTriggerKind.Invoke;
    this.last = { document, version, position, invoked, line };
    items.forEach((item, index) => {
      const imports = sent[index]?.additionalTextEdits ?? [];
      complete(
        item,
        document,
        parts[index]?.[1] ?? "",
        imports.map((edit) => convert.asTextEdit(edit)),
      );
    });
    return items;
  }

  /** Whether the language's server has since named what may stand here, and the last answer is none of it. */
  private isContradicted(): boolean {
    const [answer, late] = [this.current, this.late];
    this.late = undefined;
    if (!answer || !late || answer.invoked || answer.document !== late.document) return false;
    const { line, character } = late.position;
    const start = nameStart(textBefore(answer.document, answer.position));
    if (answer.position.line !== line || start !== character) return false;
    return !late.names.includes(bareName(answer.line?.slice(character) ?? "") ?? "");
  }

  private async askAgain(): Promise<void> {
    this.retrying = true;
    try {
      // Hiding is what makes the editor forget its answer.
      await commands.executeCommand("editor.action.inlineSuggest.hide");
      await commands.executeCommand("editor.action.inlineSuggest.trigger", { explicit: false });
    } finally {
      this.retrying = false;
    }
  }
}

function asOffer(document: TextDocument, { insertText: text, range }: InlineCompletionItem): Offer[] {
  if (typeof text !== "string" || !range) return [];
  return [{ uri: document.uri.toString(), end: document.offsetAt(range.start) + text.length, text }];
}
