// The server's snippets have one tab stop, `$0`, between the suggestion and its closers.

export function readSnippet(inserted: string | { value: string }): [text: string, closers: string] {
  if (typeof inserted === "string") return [inserted, ""];
  const stop = inserted.value.lastIndexOf("$0");
  const plain = (part: string) => part.replace(/\\(.)/g, "$1");
  return [plain(inserted.value.slice(0, stop)), plain(inserted.value.slice(stop + 2))];
}
