// The one editor that all scenarios share, and the text that most of them type into.

import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { CURSOR, User } from "./user";
import { Workbench } from "./workbench";

export const UNGATED = {
  // The browser needs a core too.
  "midfill.threads": 1,
  "midfill.minConfidence": 0,
  "midfill.deadlineMs": 0,
  // Most cases compare the file with what was shown, and a mask is only shown.
  "midfill.sketches": false,
};
export const SETTINGS = { ...UNGATED, "midfill.exclude": ["private.py"] };

export const row = (name: string) => `total = total + price(${name})\n`;
export const HEAD = `total = 0\n${row("apple")}${row("pear")}${row("plum")}`;
export const TAIL = "\nprint(total)\n";
/** One key short of a line like the three above it. */
export const EASY = `${HEAD}total ${CURSOR}${TAIL}`;
export const TYPED = `${HEAD}total =`;

export const workbench = new Workbench();
export let user: User;
let failures = 0;

before(async () => {
  // Were any of this obeyed, the server would not start, or would complete private.py.
  const absent = `${workbench.root}/chosen-by-the-workspace`;
  const chosen = { path: absent, model: absent, adapter: absent };
  const dotted = Object.fromEntries(Object.entries(chosen).map(([key, value]) => [`midfill.${key}`, value]));
  const workspace = {
    midfill: chosen,
    ...dotted,
    "midfill.exclude": ["!private.py", "{!private.py,x}", "generated.py"],
  };
  workbench.write(".vscode/settings.json", JSON.stringify(workspace));
  workbench.configure({ ...SETTINGS, "midfill.path": `${workbench.root}/absent` });
  const page = await workbench.start(workbench.write("first.py", ""), {
    // The completion menu would take Tab at moments that depend on the machine's load. One case opens it.
    "editor.quickSuggestions": { other: "off" },
    "[html]": { "editor.suggestOnTriggerCharacters": false },
    "editor.minimap.enabled": false,
    "editor.stickyScroll.enabled": false,
    "editor.renderWhitespace": "none",
    "files.defaultLanguage": "python",
  });
  user = new User(workbench, page);
});

afterEach(() => user.press("Escape", "Escape"));
after(async () => {
  if (failures > 0) console.error(workbench.output());
  await workbench.stop();
});

/** A test that leaves a picture and the server's output behind when it fails. */
export function scenario(name: string, body: () => Promise<void>): void {
  test(name, async () => {
    assert.ok(failures < 3, "Not tried: each further failure would take minutes");
    try {
      await body();
    } catch (error) {
      failures++;
      await user.page.screenshot({ path: `test-results/${name.replace(/\W+/g, "-")}.png` });
      throw error;
    }
  });
}

/** What `text` has between `before` and `after`, which must be something. */
export function between(text: string, before: string, after: string): string {
  const kept = text.startsWith(before) && text.endsWith(after) && text.length > before.length + after.length;
  assert.ok(
    kept,
    `Expected an insertion between ${JSON.stringify([before, after])}, not ${JSON.stringify(text)}`,
  );
  return text.slice(before.length, text.length - after.length);
}

export async function suggest(name: string, marked = EASY): Promise<string> {
  await user.open(name, marked);
  await user.press("=");
  return user.offered();
}
