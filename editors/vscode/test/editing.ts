// The cases are easy for any weights, and most compare the file with what was offered, whatever that was.

import assert from "node:assert/strict";
import { totalmem } from "node:os";
import { between, EASY, HEAD, row, scenario, suggest, TAIL, TYPED, user } from "./session";
import { CURSOR, PREVIEW } from "./user";
import { until } from "./workbench";

export function editingScenarios(): void {
  scenario("Tab accepts ghost text, and one undo takes it back", async () => {
    const offered = await suggest("accept.py");
    assert.match(between(offered, TYPED, TAIL), /^ total/);
    await user.press("Tab");
    assert.equal(await user.save(), offered);
    await user.press("Control+z");
    assert.equal(await user.save(), TYPED + TAIL);
    // Left unfinished, the line would be a precedent for the cases that follow.
    await user.press("Control+Shift+z");
    assert.equal(await user.save(), offered);
  });

  scenario("the menu counts what was shown and accepted, and offers a larger model", async () => {
    await user.indicator.click();
    await user.page
      .locator(".quick-input-title", { hasText: /[1-9]\d* shown, 1 accepted, median \d+ ms/ })
      .waitFor();
    const larger = user.page.locator(".quick-input-list .label-name", {
      hasText: /^Use smol-xl \(.*download/,
    });
    if (totalmem() > 8e9) await larger.waitFor();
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
    const [head, tail] = ["width = 3\nheight = 4\nprint(width)\nprint", "\n"];
    await user.open("bracket.py", head + CURSOR + tail);
    await user.press("(");
    const offered = await user.offered();
    await user.press("Tab");
    const saved = await user.save();
    assert.equal(saved, offered);
    assert.match(between(saved, `${head}(`, tail), /^\w+\)(?!\))/);
    assert.equal(saved.split("(").length, saved.split(")").length);
  });

  scenario("a CRLF file keeps its line ends", async () => {
    const offered = await suggest("crlf.py", EASY.replaceAll("\n", "\r\n"));
    between(offered, TYPED, TAIL);
    await user.press("Tab");
    assert.equal(await user.save(), offered.replaceAll("\n", "\r\n"));
  });

  scenario("an emoji before the cursor does not shift the edit", async () => {
    const head = `${[1, 2, 3].map((n) => `marks["😀é😀"] = total + ${n}\n`).join("")}marks["😀é😀"] `;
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
    const preview = user.page.locator(PREVIEW);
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

  scenario("a refill of sound code gives other versions, one after another", async () => {
    const head = `${HEAD}total = total `;
    await user.open("right.py", `${head}${CURSOR}+ price(fig)${TAIL}`);
    await user.press("Shift+ArrowRight", "Alt+\\");
    const version = (number: number) => user.page.locator(".tab.active", { hasText: `(${number}/` });
    await version(1).waitFor();
    await user.page.locator(PREVIEW).waitFor();
    await user.press("Alt+]");
    await version(2).waitFor();
    await user.page.locator(PREVIEW).waitFor();
    await user.press("Tab");
    assert.notEqual(between(await user.save(), head, ` price(fig)${TAIL}`), "+");
  });

  scenario("a refill is dropped if the file changes under its preview", async () => {
    await user.open("stale.py", `${HEAD}total = ${CURSOR}zzz${TAIL}`);
    await user.press("Shift+End", "Alt+\\");
    await user.page.locator(PREVIEW).waitFor();
    await user.switchTo(/^stale\.py/);
    await user.press("Control+Home", "#");
    await user.switchTo(/^Refill/);
    await user.press("Tab");
    await until("the refusal", async () =>
      (await user.notifications()).some((text) => text.includes("has changed")),
    );
    assert.equal(await user.save(), `#${HEAD}total = zzz${TAIL}`);
    await user.run("Notifications: Clear All Notifications");
  });

  scenario("Tab takes the entry in the language server's menu", async () => {
    const head = "a {\n  display: ";
    await user.open("menu.css", `${head}inline-fle${CURSOR};\n}\n`);
    const entry = user.page.locator(".suggest-widget.visible .monaco-list-row.focused", {
      hasText: "inline-flex",
    });
    // The menu does not wait for a language's server that is still starting.
    await until("the menu", async () => {
      await user.press("Escape", "Control+Space");
      return entry.waitFor({ timeout: 3000 }).then(
        () => true,
        () => false,
      );
    });
    await user.press("Tab");
    assert.equal(await user.save(), `${head}inline-flex;\n}\n`);
  });

  scenario("an untitled file gets suggestions", async () => {
    await user.run("File: New Untitled Text File");
    await user.page.locator('.monaco-editor.focused[data-uri^="untitled:"]').waitFor();
    await user.page.keyboard.insertText(`${HEAD}total =`);
    // For its first moments, a new editor asks no provider.
    await until("a suggestion", async () => {
      await user.press("Backspace", "=");
      await user.page.waitForTimeout(1500);
      await user.waitForState("ready");
      return user.seesGhost();
    });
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
    await user.openNotebook(
      "cells.ipynb",
      JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 2 }),
    );
    await user.press("End", "+");
    const offered = await user.offered();
    assert.match(offered, /^total = total \+ price/);
    await user.press("Tab");
    const saved = JSON.parse(await user.save()) as { cells: { source: string[] }[] };
    assert.equal(saved.cells[1]?.source.join(""), offered);
  });
}
