// The status bar item, and the menu behind it.

import { commands, StatusBarAlignment, ThemeColor, window } from "vscode";
import { describeModel } from "./models";
import type { Server, Status } from "./server";
import { isEnabled, isLanguageEnabled, isSupported } from "./settings";
import type { Suggestions } from "./suggestions";

type State = Status["state"] | "working";

// "ready" and "working" alternate while the user types: they have one width, so that the bar keeps still.
const LABELS: Record<State, string> = {
  ready: "$(check) Midfill",
  working: "$(loading~spin) Midfill",
  downloading: "$(cloud-download) Midfill: downloading",
  loading: "$(loading~spin) Midfill: loading",
  off: "$(circle-slash) Midfill: off",
  error: "$(error) Midfill: error",
};

export class Indicator {
  private readonly item = window.createStatusBarItem("status", StatusBarAlignment.Right);

  constructor(
    private readonly server: Server,
    private readonly suggestions: Suggestions,
  ) {
    this.item.name = "Midfill";
    this.item.command = "midfill.showMenu";
    this.item.show();
  }

  draw(): void {
    const { state, message } = this.describe();
    const percent = state === "downloading" ? /\d+%/.exec(message)?.[0] : undefined;
    this.item.text = percent ? `${LABELS[state]} ${percent}` : LABELS[state];
    this.item.tooltip = `${message}\n${this.suggestions.tally.summary()}`;
    this.item.accessibilityInformation = { label: `Midfill: ${state}`, role: "button" };
    this.item.backgroundColor =
      state === "error" ? new ThemeColor("statusBarItem.errorBackground") : undefined;
  }

  async showMenu(): Promise<void> {
    const language = activeLanguage();
    const turn = (on: boolean) => (on ? "Turn Off" : "Turn On");
    const upgrade = (await describeModel(this.server))?.upgrade;
    const entries: { label: string; command: string; argument?: string }[] = [
      ...(this.server.isMissing ? [{ label: "Set Up the Server", command: "midfill.setUp" }] : []),
      { label: turn(isEnabled()), command: "midfill.toggle" },
      ...(language && isEnabled()
        ? [
            {
              label: `${turn(isLanguageEnabled(language))} for ${language}`,
              command: "midfill.toggleLanguage",
            },
          ]
        : []),
      ...(upgrade
        ? [{ label: `Use ${upgrade.title}`, command: "midfill.useModel", argument: upgrade.model }]
        : []),
      { label: "Settings", command: "workbench.action.openSettings", argument: "@ext:midfill.midfill" },
      ...(language ? [{ label: "Show the Context for the Cursor", command: "midfill.showContext" }] : []),
      { label: "Show Output", command: "midfill.showOutput" },
      { label: "Restart Server", command: "midfill.restart" },
    ];
    const chosen = await window.showQuickPick(entries, {
      title: `Midfill: ${this.suggestions.tally.summary()}`,
      placeHolder: this.describe().message,
    });
    if (chosen) await commands.executeCommand(chosen.command, chosen.argument);
  }

  dispose(): void {
    this.item.dispose();
  }

  private describe(): { state: State; message: string } {
    const { state, message } = this.server.status;
    if (state !== "ready" && state !== "off") return { state, message };
    if (this.suggestions.working) return { state: "working", message };
    if (!isEnabled()) return { state: "off", message: "Suggestions are off." };
    const language = activeLanguage();
    if (language && !isLanguageEnabled(language))
      return { state: "off", message: `Suggestions are off for ${language}.` };
    return { state, message: state === "off" ? "Midfill starts when you open a source file." : message };
  }
}

export function activeLanguage(): string | undefined {
  const document = window.activeTextEditor?.document;
  return document && isSupported(document) ? document.languageId : undefined;
}
