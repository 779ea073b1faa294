// The editor closes a bracket that is typed, but not one that is accepted. This works out what typing would add.

const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };
const STRINGS = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`/g;

/**
 * The brackets that close what the last line of `text` leaves open, if it ends by opening one.
 * `before` is the line up to `text`, and `below` the next line that is not blank.
 */
export function closersFor(before: string, text: string, below: string): string {
  if (!/[([{]$/.test(text)) return "";
  const lastLine = (lines: string) => lines.slice(lines.lastIndexOf("\n") + 1);
  const [own, next] = [indentOf(lastLine(before + text)), indentOf(below)];
  // The block's body or its end is already there.
  if (next > own || (next === own && /^\s*[)\]}]/.test(below))) return "";
  const open: string[] = [];
  for (const character of lastLine(text).replace(STRINGS, "")) {
    if (character === '"' || character === "`") return "";
    const closer = CLOSERS[character];
    if (closer) open.unshift(closer);
    else if (character === open[0]) open.shift();
  }
  return open.join("");
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}
