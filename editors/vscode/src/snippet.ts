// Reads the server's snippets, and writes the one that shows a sketch.

/** Stands for a word that a sketch leaves out. It is only ever drawn. */
export const MASK = "░";

export interface Stop {
  offset: number;
  number: number;
}

export interface Content {
  /** With the closers. */
  text: string;
  /** The end of `text`, which the cursor stays before. */
  closers: string;
  /** A sketch's, from left to right. */
  stops: Stop[];
}

/** They have empty tab stops such as `${1}`, and then `$0` before the closers. */
export function readSnippet(inserted: string | { value: string }): Content {
  if (typeof inserted === "string") return { text: inserted, closers: "", stops: [] };
  const stops: Stop[] = [];
  let [text, cursor] = ["", Infinity];
  for (const [token, escaped, number] of inserted.value.matchAll(/\\(.)|\$\{(\d+)\}|\$0|./gs)) {
    if (number) stops.push({ offset: text.length, number: Number(number) });
    else if (token === "$0") cursor = text.length;
    else text += escaped ?? token;
  }
  return { text, closers: text.slice(cursor), stops };
}

/**
 * A snippet that shows a mask at each stop, inserts none, and leaves a cursor at each place of the first.
 * It must replace whole lines.
 *
 * Ghost text shows a variable's default. Accepting first deletes the item's range and then inserts the
 * variable's value, which for the current line is by then empty.
 */
export function maskedSnippet(lines: string, stops: Stop[]): string {
  const shownOnly = (text: string) => `\${TM_CURRENT_LINE:${text}}`;
  let [snippet, done] = ["", 0];
  for (const { offset, number } of stops) {
    snippet += escape(lines.slice(done, offset)) + (number === 1 ? "${0}" : "") + shownOnly(MASK);
    done = offset;
  }
  // The editor would convert indents to its own tabs or spaces, except in what a transform inserts.
  const asItIs = (indent: string) => `${shownOnly(indent)}\${TM_CURRENT_LINE/^/${indent}/}`;
  return (snippet + escape(lines.slice(done))).replace(/(?<=^|\n)[ \t]+/g, asItIs);
}

function escape(text: string): string {
  return text.replace(/[$}\\]/g, "\\$&");
}
