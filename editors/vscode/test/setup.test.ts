// What the user is told when a set-up fails. The real install.py runs in editor.test.ts.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { PYTHONS, Setup } from "../src/setup";

const folder = mkdtempSync(join(tmpdir(), "midfill-setup-"));
after(() => rmSync(folder, { recursive: true }));

function run(script: string, env: NodeJS.ProcessEnv = process.env): Promise<void> {
  writeFileSync(join(folder, "install.py"), script);
  const abort = new AbortController();
  const watcher = { step: () => abort.abort(), log: () => undefined, signal: abort.signal };
  return new Setup(folder, join(folder, "server"), env, folder).run(watcher);
}

test("every Python is too old", async () => {
  for (const name of PYTHONS) writeFileSync(join(folder, name), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  await assert.rejects(run("", { PATH: folder }), /No Python 3\.11 or newer/);
});

test("the script's last words are the message", async () => {
  const script = "import sys; print('noise', file=sys.stderr); sys.exit('No network.')";
  await assert.rejects(run(script), { message: "No network." });
});

test("cancelling", async () => {
  await assert.rejects(run("import time; print('Working...', flush=True); time.sleep(60)"), /interrupted/);
});
