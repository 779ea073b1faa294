// One change is typed, and Tab makes the rest.

import assert from "node:assert/strict";
import { scenario, user } from "./session";
import { CURSOR, PREVIEW } from "./user";
import { until } from "./workbench";

const SCANNER = `def count_words(text):
    pos${CURSOR} = 0
    words = 0
    while pos < len(text):
        if text[pos] == " ":
            words += 1
        pos += 1
    print("stopped at", pos)
    return words, pos
`;

const CALLS = `def sync(client):
    users = client.fetch("/users"${CURSOR})
    groups = client.fetch("/groups")
${"    log.step()\n".repeat(60)}    roles = client.fetch("/roles")
    return users, groups, roles
`;

/** Types a change, and puts away the ghost text that may follow it, which would get Tab first. */
async function change(name: string, marked: string, erased: number, typed: string): Promise<void> {
  await user.open(name, marked);
  await user.press(...Array<string>(erased).fill("Backspace"));
  await user.page.keyboard.type(typed);
  await user.page.waitForTimeout(1000);
  await until("a next edit", async () => {
    await user.waitForState("ready");
    if (await user.seesGhost()) await user.press("Escape");
    return user.seesMark("Tab jumps");
  });
}

async function takeOne(): Promise<void> {
  await until("a next edit", () => user.seesMark("Tab jumps"));
  await user.press("Tab");
  await until("the jump", () => user.seesMark("Tab applies"));
  await user.press("Tab");
  await until("the edit", async () => !(await user.seesMark("Tab applies")));
}

async function assertSilence(): Promise<void> {
  await user.page.waitForTimeout(3000);
  assert.deepEqual(await user.marks(), []);
}

export function nextEditScenarios(): void {
  scenario("a variable with five uses is renamed by Tab alone, and then there is silence", async () => {
    await change("scanner.py", SCANNER, 3, "offset");
    assert.deepEqual((await user.marks()).slice(0, 3), ["→ while ", "offset", " < len(text): "]);
    for (let use = 0; use < 5; use++) await takeOne();
    assert.equal(await user.save(), SCANNER.replace(CURSOR, "").replaceAll("pos", "offset"));
    await assertSilence();
    await user.press("Control+z");
    assert.equal((await user.save()).match(/\bpos\b/g)?.length, 1);
  });

  scenario("an argument added to one call is offered at two more, one of them out of sight", async () => {
    await change("calls.py", CALLS, 0, ", timeout=30");
    await takeOne();
    await until("the hint", () => user.seesMark("Tab jumps to an edit in line 64"));
    await takeOne();
    assert.equal(await user.save(), CALLS.replace(CURSOR, "").replaceAll('")', '", timeout=30)'));
  });

  scenario("all of a kind are applied after a preview", async () => {
    const text = SCANNER.replaceAll("pos", "idx").replaceAll("words", "gaps");
    await change("all.py", text, 3, "cursor");
    assert.ok(await user.seesMark("Tab jumps here · 4 more, Alt+A previews all"));
    await user.press("Alt+a");
    await user.page.locator(PREVIEW).waitFor();
    await until("the preview", async () => (await user.screen()).includes("return gaps, cursor"));
    await user.press("Tab");
    assert.equal(await user.save(), text.replace(CURSOR, "").replaceAll("idx", "cursor"));
    await user.press("Control+z");
    assert.equal((await user.save()).match(/\bidx\b/g)?.length, 5);
  });

  scenario("Escape dismisses a next edit, and then Tab is the editor's", async () => {
    const text = SCANNER.replaceAll("pos", "at").replaceAll("words", "blanks");
    await change("dismissed.py", text, 2, "place");
    await user.press("Escape");
    await until("no next edit", async () => !(await user.seesMark("Tab")));
    await user.press("Tab");
    assert.match(await user.save(), /place {2,}= 0\n.*\n {4}while at </);
  });
}
