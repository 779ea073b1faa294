// Stands between the editor's requests for ghost text and the server: the toggles, and the counting.

import {
  EventEmitter,
  type InlineCompletionItem,
  InlineCompletionTriggerKind,
  type TextDocument,
  window,
} from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { isAutomatic } from "./settings";
import { type Offer, Tally } from "./tally";

export const ACCEPTED = "midfill.accepted";

/** A quicker reply is not announced, or the indicator would flash at every key. */
const WORKING_AFTER_MS = 300;

export class Suggestions {
  readonly tally = new Tally();
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly slow = new Set<object>();

  get working(): boolean {
    return this.slow.size > 0;
  }

  readonly middleware: Middleware = {
    provideInlineCompletionItems: async (document, position, context, token, next) => {
      const invoked = context.triggerKind === InlineCompletionTriggerKind.Invoke;
      if (!invoked && !isAutomatic(document)) return [];
      const since = performance.now();
      const timer = setTimeout(() => {
        this.slow.add(timer);
        this.changed.fire();
      }, WORKING_AFTER_MS);
      try {
        const reply = await next(document, position, context, token);
        if (token.isCancellationRequested) return [];
        const items = (Array.isArray(reply) ? reply : reply?.items) ?? [];
        for (const item of items) item.command = { command: ACCEPTED, title: "Midfill" };
        this.tally.offer(
          items.flatMap((item) => asOffer(document, item)),
          performance.now() - since,
        );
        if (invoked && items.length === 0) window.setStatusBarMessage("Midfill has no suggestion here", 3000);
        return items;
      } finally {
        clearTimeout(timer);
        this.slow.delete(timer);
        this.changed.fire();
      }
    },
  };

  accepted(): void {
    this.tally.accept();
    this.changed.fire();
  }
}

function asOffer(document: TextDocument, { insertText: text, range }: InlineCompletionItem): Offer[] {
  if (typeof text !== "string" || !range) return [];
  return [{ uri: document.uri.toString(), end: document.offsetAt(range.start) + text.length, text }];
}
