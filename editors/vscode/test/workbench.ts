// Starts code-server with the packaged extension, and a browser on it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium, type Page } from "playwright-core";
import { locate } from "../src/locate";

/** Only a failing test waits this long. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);

const QUIET = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "files.hotExit": "off",
  "files.autoSave": "off",
  "git.enabled": false,
  "extensions.ignoreRecommendations": true,
  "typescript.disableAutomaticTypeAcquisition": true,
  "editor.cursorBlinking": "solid",
};

export async function until<T>(what: string, probe: () => T | Promise<T>): Promise<NonNullable<T>> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const value = await probe();
    if (value) return value;
    assert.ok(Date.now() < deadline, `Gave up waiting for ${what}`);
    await sleep(150);
  }
}

function program(name: string, variable: string): string {
  const path = locate(process.env[variable] ?? name, process.env, homedir());
  assert.ok(path, `${name} was not found: run ci.sh, or name it in ${variable}`);
  return path;
}

export class Workbench {
  readonly root = mkdtempSync(join(tmpdir(), "midfill-vscode-"));
  readonly folder = join(this.root, "project");
  /** Without the ~/.local/bin/midfill that the real one may have. */
  readonly home = join(this.root, "home");
  private readonly data = join(this.root, "data");
  /** Where the extension keeps its own server. */
  readonly environment = join(this.data, "User", "globalStorage", "midfill.midfill", "server");
  private group?: number;
  private browser?: Browser;

  write(name: string, text: string): string {
    const path = resolve(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  }

  /** code-server is a remote to its browser, and the user's settings for a remote are in this file. */
  configure(settings: object): void {
    this.write(join(this.data, "Machine", "settings.json"), JSON.stringify(settings));
  }

  /** The text of the extension's output channel. */
  output(): string {
    const logs = join(this.data, "logs");
    const names = readdirSync(logs, { recursive: true, encoding: "utf8" }).filter((name) =>
      name.endsWith("Midfill.log"),
    );
    return names.map((name) => readFileSync(join(logs, name), "utf8")).join("");
  }

  async start(file: string, userSettings: object = {}, deviceScaleFactor = 1): Promise<Page> {
    const [codeServer, executablePath] = [
      program("code-server", "CODE_SERVER"),
      program("chromium", "CHROMIUM"),
    ];
    this.write(join(this.data, "User", "settings.json"), JSON.stringify({ ...QUIET, ...userSettings }));
    const config = this.write(join(this.root, "config.yaml"), "auth: none\nbind-addr: 127.0.0.1:0\n");
    const args = [
      "--config",
      config,
      "--user-data-dir",
      this.data,
      "--extensions-dir",
      join(this.root, "extensions"),
    ];
    // Its launcher takes the first Node.js on PATH, and extensions do not start on an older one than its own.
    const folders = [dirname(codeServer), ...(process.env.PATH ?? "").split(delimiter)];
    const PATH = folders.filter((folder) => !existsSync(join(folder, "midfill"))).join(delimiter);
    mkdirSync(this.home, { recursive: true });
    // The model's cache, and pip's cache and settings, stay the real ones.
    const places = {
      XDG_CACHE_HOME: join(homedir(), ".cache"),
      XDG_CONFIG_HOME: join(homedir(), ".config"),
    };
    // Without VSCODE_CLI, extensions get a login shell's PATH in place of this one.
    const env = {
      ...places,
      ...process.env,
      HOME: this.home,
      PATH,
      VSCODE_CLI: "1",
      EXTENSIONS_GALLERY: "{}",
    };
    execFileSync(codeServer, [...args, "--install-extension", resolve("midfill.vsix")], { env });

    args.push(
      "--disable-telemetry",
      "--disable-update-check",
      "--disable-workspace-trust",
      "--disable-proxy",
    );
    // Its launcher does not exec, so only a process group can be ended as a whole.
    const server = spawn(codeServer, args, { env, detached: true });
    this.group = server.pid;
    process.once("exit", () => this.kill());
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
    let log = "";
    for (const stream of [server.stdout, server.stderr]) stream.on("data", (chunk) => (log += String(chunk)));
    const address = await until("code-server", () => {
      assert.equal(server.exitCode, null, log);
      return /listening on (http:\S+)/.exec(log)?.[1];
    });

    this.browser = await chromium.launch({
      executablePath,
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    const page = await this.browser.newPage({ viewport: { width: 1000, height: 640 }, deviceScaleFactor });
    page.setDefaultTimeout(PATIENCE_MS);
    const payload = JSON.stringify([["openFile", `vscode-remote://${file}`]]);
    await page.goto(`${address}?${new URLSearchParams({ folder: this.folder, payload }).toString()}`);
    return page;
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    this.kill();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  private kill(): void {
    try {
      if (this.group) process.kill(-this.group, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
    this.group = undefined;
  }
}
