import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { after, test } from "node:test";
import { locate } from "../src/locate";

const home = mkdtempSync(join(tmpdir(), "midfill-home-"));
after(() => rmSync(home, { recursive: true }));

function create(name: string, mode = 0o755): string {
  const path = join(home, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, "", { mode });
  return path;
}

const installed = create(".local/bin/midfill");
const other = create("other/midfill");

test("PATH comes first, then the installer's folder", () => {
  assert.equal(locate("", { PATH: dirname(other) }, home), other);
  assert.equal(locate("", {}, home), installed);
});

test("the setting may start with a tilde, and a wrong one is not replaced by a guess", () => {
  assert.equal(locate("~/other/midfill", {}, home), other);
  assert.equal(locate(join(home, "absent"), {}, home), undefined);
});

test("folders and plain files are not programs", () => {
  assert.equal(locate(dirname(other), {}, home), undefined);
  assert.equal(locate(create("text/midfill", 0o644), {}, home), undefined);
});

test("the current folder is never searched", (t) => {
  const start = process.cwd();
  process.chdir(dirname(other));
  t.after(() => process.chdir(start));
  assert.equal(locate("", { PATH: ["", "."].join(delimiter) }, home), installed);
  assert.equal(locate("./midfill", {}, home), undefined);
});

test("an alias in WindowsApps is a program, though it cannot be followed", () => {
  const aliases = dirname(create("WindowsApps/other"));
  for (const folder of [aliases, dirname(other)])
    symlinkSync(join(home, "unreadable"), join(folder, "python"));
  const PATH = [dirname(other), aliases].join(delimiter);
  assert.equal(locate("python", { PATH }, home), join(aliases, "python"));
});
