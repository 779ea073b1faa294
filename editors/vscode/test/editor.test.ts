// The packaged extension in a real editor, with the real server and model. The scenarios run in this order.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { editingScenarios } from "./editing";
import { fittingScenarios } from "./fitting";
import { nextEditScenarios } from "./next-edits";
import { scriptedScenarios } from "./scripted";
import { EASY, scenario, SETTINGS, suggest, TAIL, TYPED, UNGATED, user, workbench } from "./session";
import { CURSOR } from "./user";
import { until } from "./workbench";

/** The libraries and the model may have to be downloaded. */
const SET_UP_MS = 600_000;

async function assertNothingOnRequest(name: string): Promise<void> {
  const refusal = user.page.getByText("Midfill has no suggestion here");
  await refusal.waitFor({ state: "hidden" });
  await user.open(name, TYPED + CURSOR + TAIL);
  await user.press("Alt+\\");
  await refusal.waitFor();
  assert.equal(await user.seesGhost(), false);
}

scenario("a wrong path gives one message", async () => {
  await user.waitForState("error");
  await user.open("second.py", CURSOR);
  await user.press("x");
  await user.save();
  const messages = await user.notifications();
  assert.equal(messages.length, 1);
  assert.match(messages[0] ?? "", /absent.*Clear it/);
  assert.equal(workbench.output().match(/Clear it/g)?.length, 1);
  await user.run("Notifications: Clear All Notifications");
});

scenario("with no midfill on PATH it sets up its own, after one message about the network", async () => {
  const offline = workbench.write(join(workbench.home, ".pip", "pip.conf"), "[install]\nno-index = true\n");
  workbench.configure(SETTINGS);
  await user.page.locator(".notification-toast", { hasText: "Set one up now" }).waitFor();
  await user.run("Notifications: Clear All Notifications");
  await user.indicator.click();
  await user.page.locator(".quick-input-list .label-name", { hasText: "Set Up the Server" }).click();
  await user.page.locator(".notification-toast", { hasText: "Making an environment" }).waitFor();
  await until("one message", async () =>
    /^Midfill: Could not[^|]*$/.test((await user.notifications()).join("|")),
  );
  rmSync(offline);
  await user.answer(/Check the network/, "Try Again");
  await user.waitForState("ready", SET_UP_MS);
  assert.ok(workbench.output().includes(`Starting ${workbench.environment}/bin/midfill lsp`));
  const files = readdirSync(workbench.environment, { recursive: true, encoding: "utf8" });
  assert.ok(!files.some((file) => file.endsWith("site-packages/torch")));
});

editingScenarios();
fittingScenarios();
nextEditScenarios();

scenario("a workspace adds exclusions but lifts none; the user can, at once", async () => {
  await assertNothingOnRequest("generated.py");
  await assertNothingOnRequest("private.py");
  workbench.configure(UNGATED);
  await until("a suggestion", async () => {
    if (await user.seesGhost()) return true;
    // The editor keeps the last answer until the text changes.
    await user.press("Backspace", "=");
    await user.page.waitForTimeout(1000);
    await user.waitForState("ready");
    return false;
  });
});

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

scenario("the context for the cursor is shown, with its credentials masked", async () => {
  await user.open("context.py", `password = "hunter2hunter2"\nshown_here = ${CURSOR}\n`);
  await user.run("Midfill: Show the Context for the Cursor");
  await user.page.locator('.monaco-editor.focused[data-uri^="midfill-context:"]').waitFor();
  await user.press("Control+End");
  await until("the context", async () => (await user.screen()).includes("shown_here ="));
  assert.doesNotMatch(await user.screen(), /hunter2/);
  await user.run("View: Close Editor");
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

scenario("toggling off ends the server, and toggling on starts another, brought up to date", async () => {
  const earlier = serverIds();
  assert.equal(earlier.length, 1);
  await user.run("Midfill: Toggle Suggestions");
  await user.waitForState("off");
  await until("the server's end", () => !earlier.some(isAlive));
  const stamp = join(workbench.environment, "wheel.txt");
  const wheel = readFileSync(stamp, "utf8");
  workbench.write(stamp, "an older extension's");
  await user.run("Midfill: Toggle Suggestions");
  await until("a new server", () => serverIds().length === 2);
  assert.equal(readFileSync(stamp, "utf8"), wheel);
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

const key = "key-for-this-test";
let remoteFill = " remote(total)";
let isStalling = false;
let hangUps = 0;
const service = createServer((request, response) => {
  const isFill = request.method === "POST" && request.url?.endsWith("/completions");
  response.statusCode = request.headers.authorization !== `Bearer ${key}` ? 401 : isFill ? 200 : 404;
  if (isStalling) return void response.on("close", () => hangUps++);
  response.end(JSON.stringify({ choices: [{ text: remoteFill }] }));
});

scenario("a remote model gets the key from the secret store, which the log never shows", async () => {
  await once(service.listen(0, "127.0.0.1").unref(), "listening");
  const model = `http://127.0.0.1:${(service.address() as AddressInfo).port}`;
  workbench.configure({ ...UNGATED, "midfill.model": model });
  const loads = () => workbench.output().match(/Ready: .*remote/g)?.length ?? 0;
  await until("that model", () => loads() === 1);
  await user.run("Midfill: Set the Remote Model's Key");
  await user.page.locator(".quick-input-title", { hasText: model }).waitFor();
  await user.page.keyboard.insertText(key);
  await user.press("Enter");
  await until("a server with the key", () => loads() === 2);
  await user.waitForState("ready");
  assert.equal(await suggest("remote.py"), `${TYPED} remote(total)${TAIL}`);
  assert.ok(!workbench.output().includes(key));
});

// With the stand-in, since a real model may as well offer the whole block.
scenario("a bracket that a suggestion opens is closed, as if it had been typed", async () => {
  remoteFill = "number {";
  const head = "function add(a: number, b: number):";
  await user.open("brace.ts", head + CURSOR);
  await user.press("Space");
  await user.offered();
  await user.press("Tab", "Enter");
  assert.equal(await user.save(), `${head} number {\n    \n}`);
});

scenario("the cursor is left inside closers, which are typed over, and undone with the rest", async () => {
  remoteFill = "join('$0', '";
  const head = "out = paths";
  await user.open("closers.py", `${head}${CURSOR}\n`);
  await user.press(".");
  await until("the suggestion", async () => (await user.screen()) === `${head}.join('$0', '')\n`);
  await user.press("Control+ArrowRight");
  assert.equal(await user.save(), `${head}.join\n`);
  await user.offered();
  await user.press("Tab");
  assert.equal(await user.save(), `${head}.join('$0', '')\n`);
  await user.press("Control+z");
  assert.equal(await user.save(), `${head}.join\n`);

  await user.open("overtype.py", `${head}${CURSOR}\n`);
  await user.press(".");
  await user.offered();
  await user.press("Tab");
  remoteFill = "";
  await user.page.keyboard.type("a', f(b))", { delay: 150 });
  await until("no doubled closer", async () => (await user.screen()) === `${head}.join('$0', 'a', f(b))\n`);
  await user.save();
});

scenario("a long fill shows progress, and Escape cancels it", async () => {
  await user.open("slow.md", `a ${CURSOR}`);
  isStalling = true;
  await user.press("Alt+\\");
  const progress = user.page.locator(".notification-toast", { hasText: /writing a suggestion: \d+ s/ });
  await progress.waitFor();
  await user.press("Escape");
  await progress.waitFor({ state: "hidden" });
  await until("the hang-up", () => hangUps > 0);
  service.closeAllConnections();
});

scriptedScenarios(join(workbench.environment, "bin", "python"));
