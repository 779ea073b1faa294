// Keeps a server running: starts it, restarts it after a crash, and knows its state.

import { homedir } from "node:os";
import { commands, EventEmitter, type LogOutputChannel, ProgressLocation, window } from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { Client } from "./client";
import { locate } from "./locate";
import { commandSetting } from "./settings";
import type { Setup } from "./setup";

export interface Status {
  state: "off" | "downloading" | "loading" | "ready" | "error";
  message: string;
}

const RESTART_DELAYS_S = [1, 2, 4, 8, 16];
/** A server that lived this long was not failing at start-up, so the delays begin again. */
const HEALTHY_MS = 3 * 60_000;
const STOPPED: Status = { state: "off", message: "The server is not running." };
const OFFER =
  "The server is not installed. Set one up now? That downloads about 60 MB from PyPI, and then the model.";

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
  private settingUp?: Thenable<void>;

  constructor(
    private readonly output: LogOutputChannel,
    private readonly middleware: Middleware,
    /** Registers the handlers for what the server sends. */
    private readonly listen: (client: Client) => void,
    private readonly setup: Setup,
  ) {}

  /** The client, if it can take a message now. */
  get running(): Client | undefined {
    return this.client?.isRunning() ? this.client : undefined;
  }

  /** Whether there is no command to start, which a set-up would mend. */
  get isMissing(): boolean {
    return !this.client && !commandSetting() && !this.command;
  }

  /** For notifications that are of no use later. A server that has just died is dealt with elsewhere. */
  notify(method: string, params: object): void {
    this.running?.sendNotification(method, params).catch(() => undefined);
  }

  /** Starts the server unless that has been tried. */
  start(): Promise<Client | undefined> {
    if (!this.started) {
      // The last client must be gone first: both would register the server's commands.
      const started: Promise<Client | undefined> = this.stopped
        .then(() => this.find())
        .then((command) => (command && this.started === started ? this.launch(command) : undefined));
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

  /** Sets up the extension's own server, and starts whichever is then found. */
  async install(): Promise<void> {
    if (await this.setUp()) await this.restart();
  }

  /** The user's own comes first. */
  private get command(): string | undefined {
    const setting = commandSetting();
    return locate(setting, process.env, homedir()) ?? (setting ? undefined : this.setup.command);
  }

  /** Undefined once the user has been told why there is none. */
  private async find(): Promise<string | undefined> {
    const setting = commandSetting();
    if (this.command) return this.command;
    if (setting) {
      const problem = `midfill.path is "${setting}", which is not the full path of a program.`;
      const advice = "Clear it, and the extension offers a server of its own.";
      void this.fail(`${problem} ${advice}`, { "Set Path": setPath, "Try Again": () => this.restart() });
    } else if (this.setup.isBegun) {
      // The extension was updated, or the last set-up did not finish.
      if (await this.setUp()) return this.setup.command;
    } else {
      void this.fail(
        OFFER,
        { "Set Up": () => this.install(), "Set Path": setPath },
        window.showInformationMessage,
      );
    }
    return undefined;
  }

  /** Whether it worked. A second caller shares the run, and its message. */
  private async setUp(): Promise<boolean> {
    const options = { location: ProgressLocation.Notification, title: "Midfill", cancellable: true };
    this.settingUp ??= window.withProgress(options, async (progress, token) => {
      const abort = new AbortController();
      token.onCancellationRequested(() => abort.abort());
      const step = (message: string) => {
        progress.report({ message });
        this.report({ state: "loading", message });
      };
      step("Setting up the server...");
      try {
        await this.setup.run({ step, log: (line) => this.output.info(line), signal: abort.signal });
      } catch (error) {
        const buttons = { "Show Output": () => this.output.show(true), "Try Again": () => this.install() };
        void this.fail((error as Error).message, buttons);
      }
      this.settingUp = undefined;
    });
    await this.settingUp;
    return this.setup.command !== undefined;
  }

  private async launch(command: string): Promise<Client | undefined> {
    this.report({ state: "loading", message: "Starting the server." });
    const since = Date.now();
    const client = (this.client = new Client(command, this.output, this.middleware));
    this.listen(client);
    client.onNotification("midfill/status", (status: Status) => {
      if (this.client === client) this.report(status);
    });
    void client.ended.then((how) => {
      if (this.client === client) this.crashed(how, Date.now() - since);
    });
    try {
      await client.start();
      if (!client.isOutdated) return client;
      if (this.client === client) {
        this.client = undefined;
        const problem = `${command} is older than this extension, and must be updated.`;
        const advice = "Run install.py in its clone, or remove it and let the extension set up its own.";
        void this.fail(`${problem} ${advice}`, { "Try Again": () => this.restart() });
      }
    } catch {
      // Its end brings the restart.
    }
    await client.end();
    return undefined;
  }

  private crashed(how: string, livedMs: number): void {
    this.client = undefined;
    this.started = Promise.resolve(undefined);
    if (livedMs > HEALTHY_MS) this.crashes = 0;
    const delay = RESTART_DELAYS_S[this.crashes++];
    if (delay === undefined) {
      const advice = 'The output, or "midfill doctor" in a terminal, should say why.';
      void this.fail(`The server keeps stopping (${how}). ${advice}`, {
        "Show Output": () => this.output.show(true),
        "Try Again": () => this.restart(),
      });
      return;
    }
    this.report({ state: "error", message: `The server stopped (${how}). Restarting in ${delay} s.` });
    this.restartTimer = setTimeout(() => {
      this.started = undefined;
      void this.start();
    }, delay * 1000);
  }

  private async fail(
    message: string,
    buttons: Record<string, () => unknown>,
    show = window.showErrorMessage,
  ): Promise<void> {
    this.report({ state: "error", message });
    const choice = await show(`Midfill: ${message}`, ...Object.keys(buttons));
    if (choice) await buttons[choice]?.();
  }

  private report(status: Status): void {
    if (status.state === "error") this.output.error(status.message);
    else if (status.state !== this.status.state) this.output.info(status.message);
    this.status = status;
    this.changed.fire();
  }
}

function setPath(): Thenable<unknown> {
  return commands.executeCommand("workbench.action.openSettings", "midfill.path");
}
