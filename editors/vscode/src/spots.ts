// Where on a line the language's own server is worth asking. `before` is the line up to the cursor.

const WORD = /[\p{L}\p{N}_$#]+/u;
const LAST_WORD = /(?<![\p{L}\p{N}_$#])[\p{L}\p{N}_$#]*$/u;

/** The column where a member's or an imported name starts, if one is being typed. */
export function nameStart(before: string): number | undefined {
  const head = before.replace(LAST_WORD, "");
  const inImport = /^\s*(from|import|use)\s/.test(head) && /[\s,{(]$/.test(head) && !/\sas\s+$/.test(head);
  return inImport || /(\.|::|->)$/.test(head) ? head.length : undefined;
}

/** The column after the innermost parenthesis that is open. */
export function callStart(before: string): number | undefined {
  let depth = 0;
  for (let at = before.length - 1; at >= 0; at--) {
    depth += Number(before[at] === ")") - Number(before[at] === "(");
    if (depth < 0) return at + 1;
  }
  return undefined;
}

/** The name in a menu entry such as `.size`, `size?` or `size(int)`. */
export function bareName(entry: string): string | undefined {
  return WORD.exec(entry)?.[0];
}
