// The packaged extension in a real editor, with the real server and model. The scenarios run in this order.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { editingScenarios } from "./editing";
import { EASY, scenario, SETTINGS, suggest, TAIL, TYPED, UNGATED, user, workbench } from "./session";
import { CURSOR } from "./user";
import { until } from "./workbench";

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

editingScenarios();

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

scenario("a remote model gets the key from the secret store, which the log never shows", async () => {
  const key = "key-for-this-test";
  const service = createServer((request, response) => {
    response.statusCode = request.headers.authorization === `Bearer ${key}` ? 200 : 401;
    response.end(JSON.stringify({ choices: [{ text: " remote(total)" }] }));
  });
  await once(service.listen(0, "127.0.0.1").unref(), "listening");
  const model = `http://127.0.0.1:${(service.address() as AddressInfo).port}`;
  const starts = serverIds().length;
  workbench.configure({ ...UNGATED, "midfill.model": model });
  await until("a server for that model", () => serverIds().length > starts);
  await user.run("Midfill: Set the Remote Model's Key");
  await user.page.locator(".quick-input-title", { hasText: model }).waitFor();
  await user.page.keyboard.insertText(key);
  await user.press("Enter");
  await until("a server with the key", () => serverIds().length > starts + 1);
  await user.waitForState("ready");
  assert.equal(await suggest("remote.py"), `${TYPED} remote(total)${TAIL}`);
  assert.ok(!workbench.output().includes(key));
  service.closeAllConnections();
});
