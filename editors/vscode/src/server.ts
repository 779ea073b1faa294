// Keeps a server running: starts it, restarts it after a crash, and knows its state.

import { homedir } from "node:os";
import { commands, EventEmitter, type LogOutputChannel, window } from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { Client } from "./client";
import type { Keys } from "./keys";
import { locate } from "./locate";
import { commandSetting } from "./settings";

export interface Status {
  state: "off" | "downloading" | "loading" | "ready" | "error";
  message: string;
}

const RESTART_DELAYS_S = [1, 2, 4, 8, 16];
/** A server that lived this long was not failing at start-up, so the delays begin again. */
const HEALTHY_MS = 3 * 60_000;
const STOPPED: Status = { state: "off", message: "The server is not running." };
const INSTALL = 'To install it, run "python3 install.py" in a clone of Midfill.';

export class Server {
  status = STOPPED;
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private client?: Client;
  /** Stays set after a failure, so that opening another file neither retries nor repeats the message. */
  private started?: Promise<Client | undefined>;
  private stopped: Promise<unknown> = Promise.resolve();
  private crashes = 0;
  private restartTimer?: NodeJS.Timeout;

  constructor(
    private readonly output: LogOutputChannel,
    private readonly middleware: Middleware,
    private readonly keys: Keys,
  ) {}

  /** The client, if it can take a message now. */
  get running(): Client | undefined {
    return this.client?.isRunning() ? this.client : undefined;
  }

  /** Starts the server unless that has been tried. */
  start(): Promise<Client | undefined> {
    if (!this.started) {
      // The last client must be gone first: both would register the server's commands.
      const started: Promise<Client | undefined> = this.stopped
        .then(() => this.keys.environment())
        .then((keys) => (this.started === started ? this.launch(keys) : undefined));
      this.started = started;
    }
    return this.started;
  }

  /** For the user's own commands: a failed server gets another try, and another message. */
  demand(): Promise<Client | undefined> {
    return this.client ? this.start() : this.restart();
  }

  stop(): Promise<unknown> {
    this.stopped = Promise.all([this.stopped, this.client?.end()]);
    clearTimeout(this.restartTimer);
    this.client = this.started = undefined;
    this.crashes = 0;
    this.report(STOPPED);
    return this.stopped;
  }

  restart(): Promise<Client | undefined> {
    void this.stop();
    return this.start();
  }

  private async launch(keys: Record<string, string>): Promise<Client | undefined> {
    const setting = commandSetting();
    const command = locate(setting, process.env, homedir());
    if (!command) {
      const problem = setting
        ? `midfill.path is "${setting}", which is not the full path of a program.`
        : "The midfill command was not found.";
      void this.fail(`${problem} ${INSTALL}`, "Set Path", "workbench.action.openSettings", "midfill.path");
      return undefined;
    }
    this.report({ state: "loading", message: "Starting the server." });
    const since = Date.now();
    const client = (this.client = new Client(command, keys, this.output, this.middleware));
    client.onNotification("midfill/status", (status: Status) => {
      if (this.client === client) this.report(status);
    });
    void client.ended.then((how) => {
      if (this.client === client) this.crashed(how, Date.now() - since);
    });
    try {
      await client.start();
      return client;
    } catch {
      await client.end();
      return undefined;
    }
  }

  private crashed(how: string, livedMs: number): void {
    this.client = undefined;
    this.started = Promise.resolve(undefined);
    if (livedMs > HEALTHY_MS) this.crashes = 0;
    const delay = RESTART_DELAYS_S[this.crashes++];
    if (delay === undefined) {
      const advice = 'The output, or "midfill doctor" in a terminal, should say why.';
      void this.fail(`The server keeps stopping (${how}). ${advice}`, "Show Output", "midfill.showOutput");
      return;
    }
    this.report({ state: "error", message: `The server stopped (${how}). Restarting in ${delay} s.` });
    this.restartTimer = setTimeout(() => {
      this.started = undefined;
      void this.start();
    }, delay * 1000);
  }

  private async fail(message: string, button: string, command: string, ...args: string[]): Promise<void> {
    this.report({ state: "error", message });
    const choice = await window.showErrorMessage(`Midfill: ${message}`, button, "Try Again");
    if (choice === button) await commands.executeCommand(command, ...args);
    else if (choice) await this.restart();
  }

  private report(status: Status): void {
    if (status.state === "error") this.output.error(status.message);
    else if (status.state !== this.status.state) this.output.info(status.message);
    this.status = status;
    this.changed.fire();
  }
}
