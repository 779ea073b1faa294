// Counts of suggestions and their latency. They live in memory and go nowhere.

/** A suggestion's text, and the offset in its document where that text would end. */
export interface Offer {
  uri: string;
  end: number;
  text: string;
}

const LATENCIES_KEPT = 500;

export class Tally {
  private shown = 0;
  private accepted = 0;
  private latencies: number[] = [];
  private last: Offer[] = [];

  /** One reply, best first. What is left of a suggestion after typing along with it is not a new one. */
  offer(offers: Offer[], ms: number): void {
    const [best] = offers;
    if (best && !this.last.some((earlier) => continues(best, earlier))) {
      this.shown++;
      this.latencies = [...this.latencies, ms].slice(-LATENCIES_KEPT);
    }
    this.last = offers;
  }

  accept(): void {
    this.accepted++;
    this.last = [];
  }

  summary(): string {
    const counts = `${this.shown} shown, ${this.accepted} accepted`;
    const sorted = [...this.latencies].sort((a, b) => a - b);
    const median = sorted[sorted.length >> 1];
    return median === undefined ? counts : `${counts}, median ${Math.round(median)} ms`;
  }
}

function continues(offer: Offer, earlier: Offer): boolean {
  // With the completion menu open, the same suggestion starts further left.
  const sameTail = earlier.text.endsWith(offer.text) || offer.text.endsWith(earlier.text);
  return offer.uri === earlier.uri && offer.end === earlier.end && sameTail;
}
