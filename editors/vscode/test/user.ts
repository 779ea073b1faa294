// What a person does in the editor, and what they see.

import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { until, type Workbench } from "./workbench";

export const CURSOR = "‸";
export const PREVIEW = ".monaco-diff-editor .modified .monaco-editor.focused";
const GHOST = ".ghost-text-decoration, .ghost-text-decoration-preview, .ghost-text";
const FOCUSED = ".monaco-editor.focused";

export class User {
  private path = "";

  constructor(
    private readonly workbench: Workbench,
    readonly page: Page,
  ) {}

  /** Opens a new file, with the cursor at the marker. */
  async open(name: string, marked: string): Promise<void> {
    this.path = this.workbench.write(name, marked.replace(CURSOR, ""));
    const above = marked.slice(0, marked.indexOf(CURSOR)).split("\n");
    await this.pick("Control+p", `${this.path}:${above.length}:${(above.at(-1) ?? "").length + 1}`, name);
    await this.page.locator(`${FOCUSED}[data-uri$="/${name}"]`).waitFor();
  }

  /** Opens a new notebook, with the cursor in its last cell. */
  async openNotebook(name: string, text: string): Promise<void> {
    this.path = this.workbench.write(name, text);
    await this.pick("Control+p", this.path, name);
    await this.page.locator(".code-cell-row").last().locator(".view-line").last().click();
  }

  async switchTo(title: RegExp): Promise<void> {
    await this.page.locator(".tab .label-name", { hasText: title }).click();
    await this.page.locator(".tab.active .label-name", { hasText: title }).waitFor();
    await this.page.locator(FOCUSED).waitFor();
  }

  /** Runs a command from the palette. */
  async run(title: string): Promise<void> {
    await this.pick("F1", `>${title}`, title);
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** The focused editor's lines as they are drawn, ghost text included. */
  screen(): Promise<string> {
    return this.page
      .locator(
        `${FOCUSED} .lines-content > .view-lines > .view-line, ${FOCUSED} .suggest-preview-text .view-line`,
      )
      .evaluateAll((lines) =>
        lines
          .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
          .map((line) =>
            [...line.querySelectorAll("span > span:not(.ghost-text-hidden)")]
              .map((part) => part.textContent)
              .join(""),
          )
          .join("\n")
          .replaceAll("\u00a0", " "),
      );
  }

  /** Whether the document has this within a line. Ghost text does not count. */
  async seesWritten(text: string): Promise<boolean> {
    const parts = this.page.locator(`${FOCUSED} .view-line span > span:not([class*="ghost-text"])`);
    return (await parts.allTextContents()).join("").includes(text);
  }

  async seesGhost(): Promise<boolean> {
    return (await this.page.locator(FOCUSED).locator(GHOST).count()) > 0;
  }

  /** Waits for ghost text, and returns the document as accepting should leave it. */
  async offered(): Promise<string> {
    await until("ghost text", () => this.seesGhost());
    return this.screen();
  }

  /** Saves a changed file, and reads it from the disk. */
  async save(): Promise<string> {
    const dirty = this.page.locator(".tab.active.dirty");
    await dirty.waitFor();
    await this.press("Control+s");
    await dirty.waitFor({ state: "detached" });
    return readFileSync(this.path, "utf8");
  }

  /** The texts that the extension has drawn into the focused editor's lines. */
  marks(): Promise<string[]> {
    return this.page
      .locator(`${FOCUSED} .view-line [class*="TextEditorDecorationType"]`)
      .evaluateAll((parts) =>
        parts
          .map((part) => getComputedStyle(part, "::after").content.replaceAll("\u00a0", " "))
          .filter((content) => content.startsWith('"'))
          .map((content) => content.slice(1, -1)),
      );
  }

  async seesMark(text: string): Promise<boolean> {
    return (await this.marks()).some((mark) => mark.startsWith(text));
  }

  /** Waits for one of the extension's messages, and presses a button on it. */
  async answer(message: RegExp, button: string): Promise<void> {
    const toast = this.page.locator(".notification-toast", { hasText: message });
    await toast.getByRole("button", { name: button, exact: true }).click();
  }

  get indicator() {
    return this.page.locator('[id="midfill.midfill.status"]');
  }

  async waitForState(state: string, timeout?: number): Promise<void> {
    await this.indicator.locator(`[aria-label^="Midfill: ${state}"]`).waitFor({ timeout });
  }

  notifications(): Promise<string[]> {
    return this.page
      .locator(".notification-toast .notification-list-item-message", { hasText: /midfill/i })
      .allTextContents();
  }

  private async pick(key: string, query: string, entry: string): Promise<void> {
    await this.press(key);
    await this.page.locator(".quick-input-box input").fill(query);
    const label = this.page.locator(".quick-input-list .label-name", {
      // The whole label: a longer one has the matching part in an element of its own.
      hasText: new RegExp(`^${entry.replaceAll(".", "\\.")}$`),
    });
    await label.first().click();
  }
}
