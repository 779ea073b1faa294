// How many of a suggestion's closers the user has typed again.

const CLOSER_OF: Record<string, string> = { "(": ")", "[": "]", "{": "}", '"': '"', "'": "'", "`": "`" };

/** `typed` stands before `closers`. Its escapes, and the pairs that it opens itself, do not count. */
export function countClosed(typed: string, closers: string): number {
  let count = 0;
  const opened: string[] = [];
  for (const [token] of typed.matchAll(/\\?./g)) {
    const awaited = opened.at(-1) ?? closers.charAt(count);
    const closer = CLOSER_OF[token];
    if (token === awaited && !opened.pop()) count++;
    else if (token !== awaited && closer && !/["'`]/.test(awaited)) opened.push(closer);
  }
  return count;
}
