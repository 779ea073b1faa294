// The extension's own server: a lean environment, made by install.py from the wheel that the extension carries.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { locate } from "./locate";

export const PYTHONS = ["python3", "python3.14", "python3.13", "python3.12", "python3.11", "python", "py"];
const IS_RECENT = "import sys; sys.exit(sys.version_info < (3, 11))";

export interface Watcher {
  step(text: string): void;
  log(line: string): void;
  signal: AbortSignal;
}

export class Setup {
  /** `carried` has install.py and the wheel. `folder` is the environment's. */
  constructor(
    private readonly carried: string,
    private readonly folder: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly home: string,
  ) {}

  /** Whether a set-up was ever begun, which is the user's consent to the next. */
  get isBegun(): boolean {
    return existsSync(this.folder);
  }

  /** The `midfill` command, if the environment is whole and holds this extension's wheel. */
  get command(): string | undefined {
    const stamp = join(this.folder, "wheel.txt");
    const isCurrent = existsSync(stamp) && readFileSync(stamp, "utf8") === this.wheel;
    // The Python that it was made from may have been removed.
    return isCurrent && this.program("python") ? this.program("midfill") : undefined;
  }

  /** Rejects with one message for the user. */
  async run(watcher: Watcher): Promise<void> {
    const python = await this.findPython();
    if (!python) throw new Error("No Python 3.11 or newer was found. Install one, and try again.");
    const script = [join(this.carried, "install.py"), "--lean", "--no-link"];
    const places = ["--wheel", join(this.carried, this.wheel), "--into", this.folder];
    const child = spawn(python, ["-I", ...script, ...places], {
      cwd: this.home,
      env: this.env,
      windowsHide: true,
      signal: watcher.signal,
    });
    let cause = "The set-up was interrupted.";
    createInterface({ input: child.stdout }).on("line", (line) => watcher.step(line));
    createInterface({ input: child.stderr }).on("line", (line) => {
      watcher.log(line);
      cause = line.trim() || cause;
    });
    const [code] = await once(child, "close").catch((error: unknown) => {
      if (!watcher.signal.aborted) throw error;
      return [null];
    });
    if (code !== 0) throw new Error(code === null ? "The set-up was interrupted." : cause);
  }

  /** Its name changes with its content. */
  private get wheel(): string {
    return readdirSync(this.carried).find((name) => name.endsWith(".whl")) ?? "";
  }

  private program(name: string): string | undefined {
    return locate(join(this.folder, process.platform === "win32" ? "Scripts" : "bin", name), {}, this.home);
  }

  private async findPython(): Promise<string | undefined> {
    for (const path of PYTHONS.flatMap((name) => locate(name, this.env, this.home) ?? [])) {
      const options = { cwd: this.home, env: this.env, windowsHide: true, timeout: 20_000 };
      const probe = promisify(execFile)(path, ["-I", "-c", IS_RECENT], options);
      if (await probe.catch(() => false)) return path;
    }
    return undefined;
  }
}
