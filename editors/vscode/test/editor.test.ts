// The packaged extension in a real editor, with the real server and model.
// The cases are easy for any weights, and most compare the file with what was offered, whatever that was.

import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { CURSOR, User } from "./user";
import { until, Workbench } from "./workbench";

const UNGATED = { "midfill.minConfidence": 0, "midfill.deadlineMs": 0 };
const SETTINGS = { ...UNGATED, "midfill.exclude": ["private.py"] };

const row = (name: string) => `total = total + price(${name})\n`;
const HEAD = `total = 0\n${row("item")}${row("item")}${row("item")}`;
const TAIL = "\nprint(total)\n";
/** One key short of a line that has stood there three times. */
const EASY = `${HEAD}total ${CURSOR}${TAIL}`;
const TYPED = `${HEAD}total =`;

const workbench = new Workbench();
let user: User;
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
function scenario(name: string, body: () => Promise<void>): void {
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
function between(text: string, before: string, after: string): string {
  const kept = text.startsWith(before) && text.endsWith(after) && text.length > before.length + after.length;
  assert.ok(
    kept,
    `Expected an insertion between ${JSON.stringify([before, after])}, not ${JSON.stringify(text)}`,
  );
  return text.slice(before.length, text.length - after.length);
}

async function suggest(name: string, marked = EASY): Promise<string> {
  await user.open(name, marked);
  await user.press("=");
  return user.offered();
}

async function assertNothingOnRequest(name: string): Promise<void> {
  const refusal = user.page.getByText("Midfill has no suggestion here");
  await refusal.waitFor({ state: "hidden" });
  await user.open(name, TYPED + CURSOR + TAIL);
  await user.press("Alt+\\");
  await refusal.waitFor();
  assert.equal(await user.seesGhost(), false);
}

scenario("a missing command gives one message, and mending the setting starts the server", async () => {
  await user.waitForState("error");
  await user.open("second.py", CURSOR);
  await user.press("x");
  await user.save();
  const messages = await user.notifications();
  assert.equal(messages.length, 1);
  assert.match(messages[0] ?? "", /absent.*python3 install\.py/);
  assert.equal(workbench.output().match(/install\.py/g)?.length, 1);
  await user.run("Notifications: Clear All Notifications");

  workbench.configure(SETTINGS);
  await user.waitForState("ready");
});

scenario("Tab accepts ghost text, and one undo takes it back", async () => {
  const offered = await suggest("accept.py");
  assert.match(between(offered, TYPED, TAIL), /^ total/);
  await user.press("Tab");
  assert.equal(await user.save(), offered);
  await user.press("Control+z");
  assert.equal(await user.save(), TYPED + TAIL);
});

scenario("the menu counts what was shown and accepted", async () => {
  await user.indicator.click();
  await user.page
    .locator(".quick-input-title", { hasText: /[1-9]\d* shown, 1 accepted, median \d+ ms/ })
    .waitFor();
});

scenario("a word is accepted, then the rest of the line", async () => {
  const text = between(await suggest("partial.py"), TYPED, TAIL);
  await user.press("Control+ArrowRight");
  const word = between(await user.save(), TYPED, TAIL);
  assert.ok(text.startsWith(word) && word.length < text.length, `${word} is not the start of ${text}`);
  await user.offered();
  await user.press("Control+ArrowDown");
  assert.equal(between(await user.save(), TYPED, TAIL).trimEnd(), text.split("\n")[0]);
});

scenario("typing along keeps the suggestion, and an accept straight after it is exact", async () => {
  const offered = await suggest("along.py");
  const [first = "", second = "", third = ""] = between(offered, TYPED, TAIL);
  await user.press(first, second);
  await user.save();
  assert.equal(await user.screen(), offered);
  await user.press(third, "Tab");
  assert.equal(await user.save(), offered);
});

scenario("cycling brings an alternative, which is what gets accepted", async () => {
  const head = "red = 1\ngreen = 7\nblue = 4\nblack ";
  const first = await suggest("cycle.py", `${head}${CURSOR}\n`);
  await user.press("Alt+]");
  await until("an alternative", async () => (await user.seesGhost()) && (await user.screen()) !== first);
  await user.waitForState("ready");
  const second = await user.offered();
  between(second, `${head}=`, "\n");
  await user.press("Tab");
  assert.equal(await user.save(), second);
});

scenario("a bracket that the editor closed is not doubled", async () => {
  const head = `${HEAD}total = total + price`;
  await user.open("bracket.py", head + CURSOR + TAIL);
  await user.press("(");
  const offered = await user.offered();
  await user.press("Tab");
  const saved = await user.save();
  assert.equal(saved, offered);
  assert.match(between(saved, `${head}(`, TAIL), /^item\)(?!\))/);
  assert.equal(saved.split("(").length, saved.split(")").length);
});

scenario("a CRLF file keeps its line ends", async () => {
  const offered = await suggest("crlf.py", EASY.replaceAll("\n", "\r\n"));
  between(offered, TYPED, TAIL);
  await user.press("Tab");
  assert.equal(await user.save(), offered.replaceAll("\n", "\r\n"));
});

scenario("an emoji before the cursor does not shift the edit", async () => {
  const head = `${'marks["😀é😀"] = total + bonus\n'.repeat(3)}marks["😀é😀"] `;
  const offered = await suggest("emoji.py", head + CURSOR + TAIL);
  assert.match(between(offered, `${head}=`, TAIL), /^ total/);
  await user.press("Tab");
  assert.equal(await user.save(), offered);
});

scenario("Escape dismisses, and then Tab indents", async () => {
  await user.open("indent.py", `${HEAD}${CURSOR}${TAIL}`);
  await user.press("Alt+\\");
  await user.offered();
  await user.press("Escape", "Tab");
  assert.equal(await user.save(), `${HEAD}    ${TAIL}`);
});

scenario("a refill is previewed, can be discarded, and is applied as shown", async () => {
  const [head, tail] = [`${HEAD}total = `, `\n${row("item")}`];
  const preview = user.page.locator(".monaco-diff-editor .modified .monaco-editor.focused");
  await user.open("refill.py", `${head}${CURSOR}zzz${tail}`);
  await user.press("Shift+End", "Alt+\\");
  await preview.waitFor();
  await user.press("Escape");
  await user.page.locator('.monaco-editor.focused[data-uri$="/project/refill.py"]').waitFor();
  await until("the file unchanged", async () => (await user.screen()) === `${head}zzz${tail}`);

  await user.press("Alt+\\");
  await preview.waitFor();
  const shown = await until("the preview", async () =>
    /zzz|^$/.test(await user.screen()) ? undefined : user.screen(),
  );
  between(shown, head, tail);
  await user.press("Tab");
  assert.equal(await user.save(), shown);
  await user.press("Control+z");
  assert.equal(await user.save(), `${head}zzz${tail}`);
});

scenario("the language's own menu works beside it", async () => {
  const head = `const prices = [1, 2];\nlet total = 0;\n${"total += prices.length;\n".repeat(3)}total += prices.`;
  await user.open("menu.js", `${head}le${CURSOR}\n`);
  // Only the language's server knows that this is a property; a guess from the file's words has another icon.
  const entry = user.page.locator(
    ".suggest-widget.visible .monaco-list-row.focused:has(.codicon-symbol-field)",
  );
  await until("the menu", async () => {
    await user.press("Escape", "Control+Space");
    return entry.waitFor({ timeout: 5000 }).then(
      () => true,
      () => false,
    );
  });
  await user.press("Tab");
  assert.match(between(await user.save(), head, "\n"), /^length;?$/);
});

scenario("an untitled file gets suggestions", async () => {
  await user.run("File: New Untitled Text File");
  await user.page.locator('.monaco-editor.focused[data-uri^="untitled:"]').waitFor();
  await user.page.keyboard.insertText(TYPED);
  const offered = await user.offered();
  between(offered, TYPED, "");
  await user.press("Tab");
  await until("the accepted text", async () => (await user.screen()).startsWith(offered));
  await user.press("Escape");
  await until("no ghost text", async () => !(await user.seesGhost()));
  assert.equal(await user.screen(), offered);
});

scenario("a notebook cell gets suggestions from the cell above", async () => {
  const cell = (source: string) => ({
    cell_type: "code",
    source,
    metadata: {},
    outputs: [],
    execution_count: null,
  });
  const metadata = { language_info: { name: "python" } };
  const cells = [cell(HEAD.trimEnd()), cell("total = total ")];
  await user.openNotebook("cells.ipynb", JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 2 }));
  await user.press("End", "+");
  const offered = await user.offered();
  assert.match(offered, /^total = total \+ price/);
  await user.press("Tab");
  const saved = JSON.parse(await user.save()) as { cells: { source: string[] }[] };
  assert.equal(saved.cells[1]?.source.join(""), offered);
});

scenario(
  "a workspace adds to the user's exclusions but lifts none; the user's change applies at once",
  async () => {
    await assertNothingOnRequest("generated.py");
    await assertNothingOnRequest("private.py");
    workbench.configure(UNGATED);
    await until("a suggestion", async () => {
      if (await user.seesGhost()) return true;
      await user.press("Alt+\\");
      await user.page.waitForTimeout(1000);
      await user.waitForState("ready");
      return false;
    });
  },
);

scenario("a language that is toggled off gets suggestions only on request", async () => {
  await user.open("language.py", EASY);
  await user.run("Midfill: Toggle Suggestions for This Language");
  await user.waitForState("off");
  await user.press("=");
  await user.save();
  // A request would be showing "working" by now, or its answer.
  await user.page.waitForTimeout(1500);
  await user.waitForState("off");
  assert.equal(await user.seesGhost(), false);
  await user.press("Alt+\\");
  await user.offered();
  await user.run("Midfill: Toggle Suggestions for This Language");
  await user.waitForState("ready");
});

function serverIds(): number[] {
  return [...workbench.output().matchAll(/lsp \(process (\d+)\)/g)].map((match) => Number(match[1]));
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

scenario("toggling off ends the server, and toggling on starts another", async () => {
  const earlier = serverIds();
  assert.equal(earlier.length, 1);
  await user.run("Midfill: Toggle Suggestions");
  await user.waitForState("off");
  await until("the server's end", () => !earlier.some(isAlive));
  await user.run("Midfill: Toggle Suggestions");
  await until("a new server", () => serverIds().length === 2);
});

scenario("a crashed server comes back, later each time, without a notification", async () => {
  for (const delay of [1, 2]) {
    const earlier = serverIds();
    const pid = earlier.at(-1);
    assert.ok(pid);
    // The first dies while it starts, the second in service.
    if (delay === 2) await user.waitForState("ready");
    process.kill(pid, "SIGKILL");
    await until("a new server", () => serverIds().length > earlier.length);
    assert.match(workbench.output(), new RegExp(`Restarting in ${delay} s`));
  }
  await user.waitForState("ready");
  const offered = await suggest("after-crash.py");
  await user.press("Tab");
  assert.equal(await user.save(), offered);
  assert.deepEqual(await user.notifications(), []);
});
