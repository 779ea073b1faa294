// Previews every edit of the next one's kind as one diff, and applies all of them or none.

import { Range, type TextDocument, window, workspace, WorkspaceEdit } from "vscode";
import type { Preview } from "./preview";
import { cancellably } from "./progress";
import { askForEdits, type Proposal } from "./proposal";
import type { Server } from "./server";

export async function previewAllEdits(server: Server, preview: Preview): Promise<void> {
  const [editor, client] = [window.activeTextEditor, server.running];
  const proposals = await cancellably("looking for edits", async (token) =>
    editor && client ? askForEdits(client, editor, true, token) : [],
  );
  if (!proposals) return;
  if (!editor || proposals.length === 0) {
    return void window.showInformationMessage("Midfill: No edit follows from your last ones.");
  }
  const edit = new WorkspaceEdit();
  for (const { document, range, sent } of proposals) edit.replace(document.uri, range, sent.text);
  const files = [...new Set(proposals.map(({ document }) => document))].map((document) =>
    excerpts(
      document,
      proposals.filter((proposal) => proposal.document === document),
    ),
  );
  await preview.open({
    title: `${proposals.length} edits`,
    source: editor.document,
    before: files.map(({ before }) => before).join(""),
    after: files.map(({ after }) => after).join(""),
    edit,
    holds: () => proposals.every((proposal) => proposal.holds),
  });
}

/** The lines that each edit touches, under their file and number, so that one diff can show several files. */
function excerpts(document: TextDocument, proposals: Proposal[]): { before: string; after: string } {
  let [before, after] = ["", ""];
  const sorted = [...proposals].sort((a, b) => a.range.start.compareTo(b.range.start));
  sorted.forEach(({ range, sent }, index) => {
    const [previous, next] = [sorted[index - 1]?.range.end, sorted[index + 1]?.range.start];
    const joined = previous?.line === range.start.line;
    const heading = joined ? "" : `── ${workspace.asRelativePath(document.uri)}:${range.start.line + 1}\n`;
    const head = document.getText(
      new Range(joined ? previous : range.start.with({ character: 0 }), range.start),
    );
    const rest = new Range(range.end, range.end.with({ character: Number.MAX_SAFE_INTEGER }));
    const tail = next?.line === range.end.line ? "" : `${document.getText(rest)}\n`;
    before += heading + head + document.getText(range) + tail;
    after += heading + head + sent.text + tail;
  });
  return { before, after };
}
