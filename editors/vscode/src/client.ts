// One run of `midfill lsp`, and the language client that talks to it.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import type { LogOutputChannel } from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  ErrorAction,
  type InitializeParams,
  LanguageClient,
  type Middleware,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";
import { SCHEMES, serverSettings } from "./settings";

const EXIT_WAIT_MS = 2000;

export class Client extends LanguageClient {
  /** Resolves, with how it happened, when the process has ended or could not be started. */
  readonly ended: Promise<string>;
  private readonly child: ChildProcess;

  constructor(command: string, output: LogOutputChannel, middleware: Middleware) {
    // Not in the workspace: nothing in a repository may pass for a program, or for a model named by the user.
    const child = spawn(command, ["lsp"], { cwd: homedir(), windowsHide: true });
    const spawned = once(child, "spawn");
    super("midfill", "Midfill", () => spawned.then(() => ({ reader: child.stdout, writer: child.stdin })), {
      documentSelector: SCHEMES.map((scheme) => ({ scheme })),
      outputChannel: output,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: serverSettings,
      synchronize: { configurationSection: "midfill" },
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue }),
        closed: () => {
          // A process that has stopped talking is of no use; its end is what brings the restart.
          this.killSoon();
          return { action: CloseAction.DoNotRestart, message: "The connection to the server closed." };
        },
      },
      middleware: {
        ...middleware,
        // Both would otherwise pass on the workspace's settings as they are.
        workspace: {
          configuration: ({ items }) =>
            items.map(({ section }) => (section === "midfill" ? serverSettings() : null)),
          didChangeConfiguration: () =>
            this.sendNotification(DidChangeConfigurationNotification.type, {
              settings: { midfill: serverSettings() },
            }),
        },
      },
    });
    this.child = child;
    this.ended = new Promise((resolve) => {
      child.on("error", (error) => resolve(error.message));
      child.on("exit", (code, signal) => resolve(signal ? `signal ${signal}` : `exit code ${code}`));
    });
    output.info(`Starting ${command} lsp (process ${child.pid})`);
    createInterface({ input: child.stderr }).on("line", (line) => output.info(line));
  }

  /** Whether the server lacks messages that the extension needs. */
  get isOutdated(): boolean {
    const offered = this.initializeResult?.capabilities.experimental as { midfillModel?: true } | undefined;
    return !offered?.midfillModel;
  }

  /** Ends the process, in whatever state it is. */
  async end(): Promise<void> {
    this.killSoon();
    if (this.isRunning()) await this.stop(EXIT_WAIT_MS).catch(() => undefined);
    else this.child.kill();
    await this.ended;
  }

  /** Logs only: the library would raise several notifications for each crash. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = {
      midfillStatus: true,
      midfillSnippets: true,
      midfillRelay: true,
      midfillKeys: true,
    };
  }

  private killSoon(): void {
    const timer = setTimeout(() => this.child.kill("SIGKILL"), EXIT_WAIT_MS);
    void this.ended.then(() => clearTimeout(timer));
  }
}
