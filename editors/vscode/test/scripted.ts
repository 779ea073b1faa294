// Sketches, partial accepts and diagnostics, with a scripted model behind the real server.

import assert from "node:assert/strict";
import { chmodSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { scenario, UNGATED, user, workbench } from "./session";
import { CURSOR } from "./user";
import { until } from "./workbench";

function script(suggestions: Record<string, string>): string {
  return workbench.write(join(workbench.root, "script.json"), JSON.stringify(suggestions));
}

/** What the server is sent is copied to this file. */
const received = () => join(workbench.root, "received.txt");

function nextEditRequests(): { position: { line: number }; diagnostics: unknown[] }[] {
  const found = readFileSync(received(), "utf8").matchAll(/"midfill\/nextEdit","params":(.*?\]\})\}/g);
  return [...found].map(([, params = ""]) => JSON.parse(params) as never);
}

async function useScriptedServer(python: string, suggestions: Record<string, string>): Promise<void> {
  const command = [python, resolve("test/scripted_server.py"), script(suggestions)].join('" "');
  const path = join(workbench.root, "scripted");
  chmodSync(workbench.write(path, `#!/bin/sh\ntee "${received()}" | "${command}"\n`), 0o755);
  workbench.configure({ ...UNGATED, "midfill.sketches": true, "midfill.path": path });
  await until("the scripted server", () => workbench.output().includes("Ready: a script"));
}

async function sees(text: string): Promise<void> {
  await until(JSON.stringify(text), async () => (await user.screen()) === text);
}

async function seesMasks(count: number): Promise<void> {
  await until(`${count} masks`, async () => (await user.marks()).join("") === "░".repeat(count));
}

export function scriptedScenarios(python: string): void {
  const loop = (word: string, list: string) => `for ${word} in set(${list}):\n    print(${word}, '$1')\n`;
  const LOOP = { fo: loop("①", "②").slice(2, -1), for: loop("①", "②").slice(3, -1) };

  scenario("a sketch's stops are completed in turn, and linked ones are mirrored", async () => {
    await user.open("sketch.py", `f${CURSOR}\n`);
    await useScriptedServer(python, { ...LOOP, " i": "tem", "set(": "range(1)" });
    await user.press("o");
    await sees(loop("░", "░"));
    await user.press("Tab");
    await seesMasks(1);
    assert.equal(await user.save(), loop("", ""));
    await user.press("i");
    await user.offered();
    await user.press("Tab");
    assert.equal(await user.save(), loop("item", ""));
    await user.press("Tab");
    await sees(loop("item", "range(1)"));
    await user.press("Control+ArrowRight");
    await sees(loop("item", "range(1)"));
    await user.press("Control+ArrowRight");
    await until("the closer", () => user.seesWritten("range())"));
    await user.press("x");
    await sees(loop("item", "range(x)"));
    await user.press("Tab");
    await user.page.waitForTimeout(500);
    await user.press("#");
    assert.equal(await user.save(), loop("item", "range(x)").replace(/\n$/, "#\n"));
  });

  scenario("a sketch leaves no mask and keeps its tabs, and one undo takes it back", async () => {
    // The editor takes this file to be indented with spaces.
    const above = "if (a) {\r\n  b();\r\n  c();\r\n}\r\n";
    script({ "it(": "'①', () => {\r\n\t\t②;\r\n\t})" });
    await user.open("tabs.js", `${above}\tit${CURSOR}) // é😀$\r\n`);
    await user.page.keyboard.insertText("(");
    await user.offered();
    await user.press("Tab");
    await seesMasks(1);
    await user.press("Escape");
    await seesMasks(0);
    assert.equal(await user.save(), `${above}\tit('', () => {\r\n\t\t;\r\n\t}) // é😀$\r\n`);
    await user.press("Control+z");
    assert.equal(await user.save(), `${above}\tit() // é😀$\r\n`);
  });

  scenario("a part of a sketch ends at its first stop, and what was typed along is kept", async () => {
    script(LOOP);
    await user.open("part.py", `f${CURSOR}\n`);
    await user.press("o");
    await user.offered();
    await user.press("Control+ArrowRight");
    assert.equal(await user.save(), "for\n");
    await sees(loop("░", "░"));
    await user.press("Space", "Tab", "a");
    assert.equal(await user.save(), loop("a", ""));
  });

  scenario("in a sketch, Shift+Tab goes back, a closer is typed over, and Tab is free outside", async () => {
    script({ "=": " abs(①) + len(②) + 1" });
    await user.open("keys.py", `x ${CURSOR}\n`);
    await user.press("=");
    await user.offered();
    await user.press("Tab");
    await seesMasks(1);
    await user.press("Tab");
    await sees("x = abs() + len() + 1\n");
    await user.page.waitForTimeout(500);
    await user.press("Shift+Tab");
    await user.page.waitForTimeout(500);
    await user.page.keyboard.type("c)", { delay: 150 });
    await sees("x = abs(c) + len() + 1\n");
    await user.press("Home");
    await seesMasks(0);
    await user.press("Tab");
    assert.equal(await user.save(), "    x = abs(c) + len() + 1\n");
  });

  scenario("a partial accept closes the brackets that it opens, once", async () => {
    script({ "x =": " max(1, [2]) + 3" });
    await user.open("parts.py", `x ${CURSOR}\n`);
    await user.press("=");
    for (const part of [
      "",
      "max",
      "max()",
      "max(1)",
      "max(1, )",
      "max(1, [])",
      "max(1, [2])",
      "max(1, [2]) ",
    ]) {
      await sees("x = max(1, [2]) + 3\n");
      await user.press("Control+ArrowRight");
      // The closer comes a moment after the word.
      await user.page.waitForTimeout(500);
      await sees("x = max(1, [2]) + 3\n");
      assert.equal(await user.save(), `x = ${part}\n`);
    }
    await user.press("Tab");
    assert.equal(await user.save(), "x = max(1, [2]) + 3\n");
  });

  scenario(
    "a next edit is asked for again at a new warning, and where the cursor comes to rest",
    async () => {
      script({});
      await user.open("warned.css", `/* 😀 */ a { color${CURSOR}: red; }\n`);
      await user.press("x");
      const warned = await until("the warning", () =>
        nextEditRequests().find(({ diagnostics }) => JSON.stringify(diagnostics).includes("colorx")),
      );
      const range = { start: { line: 0, character: 13 }, end: { line: 0, character: 19 } };
      assert.deepEqual(warned.diagnostics, [{ range, message: "Unknown property: 'colorx'", severity: 2 }]);
      await user.press("ArrowDown");
      await until("a request from there", () => nextEditRequests().at(-1)?.position.line === 1);
    },
  );
}
