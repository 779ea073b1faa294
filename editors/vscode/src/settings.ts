// Reads and writes the `midfill` settings, and decides which of them a workspace has a say in.

import { ConfigurationTarget, type TextDocument, workspace } from "vscode";

export const SCHEMES = ["file", "untitled", "vscode-notebook-cell"];

const USER_ONLY = ["model", "adapter", "device", "threads", "unloadMinutes"];
const TUNING = ["effort", "contextTokens", "deadlineMs", "minConfidence", "nextEdits", "sketches"];

function inspect(key: string) {
  return workspace.getConfiguration("midfill").inspect<unknown>(key);
}

/**
 * What the user set. The manifest's "machine" scope is not enough: it filters `"midfill.path": ...` out of a
 * workspace's file, but not `"midfill": { "path": ... }`.
 */
function own(key: string): unknown {
  return inspect(key)?.globalValue;
}

function strings(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

export function commandSetting(): string {
  return strings(own("path"))[0] ?? "";
}

export async function setModel(model: string): Promise<void> {
  await workspace.getConfiguration("midfill").update("model", model, ConfigurationTarget.Global);
}

/** Null where nobody chose, so that the defaults are the server's own. */
export function serverSettings(): Record<string, unknown> {
  const settings: Record<string, unknown> = {};
  for (const key of USER_ONLY) settings[key] = own(key) ?? null;
  for (const key of TUNING) settings[key] = inspect(key)?.workspaceValue ?? own(key) ?? null;
  // "!" brings files back, and not only at the start: the server expands "{!a,b}".
  const added = strings(inspect("exclude")?.workspaceValue).filter((glob) => !glob.includes("!"));
  settings.exclude = [...strings(own("exclude")), ...added];
  return settings;
}

export function isEnabled(): boolean {
  return workspace.getConfiguration("midfill").get("enabled") !== false;
}

export function wantsNextEdits(): boolean {
  return workspace.getConfiguration("midfill").get("nextEdits") !== false;
}

export function wantsHints(): boolean {
  return workspace.getConfiguration("midfill").get("languageHints") !== false;
}

function disabledLanguages(): string[] {
  return strings(workspace.getConfiguration("midfill").get("disabledLanguages"));
}

export function isLanguageEnabled(language: string): boolean {
  return !disabledLanguages().includes(language);
}

export function isSupported(document: TextDocument): boolean {
  return SCHEMES.includes(document.uri.scheme);
}

export function isAutomatic(document: TextDocument): boolean {
  return isSupported(document) && isEnabled() && isLanguageEnabled(document.languageId);
}

export function toggle(): Promise<void> {
  return write("enabled", !isEnabled());
}

export function toggleLanguage(language: string): Promise<void> {
  const others = disabledLanguages().filter((name) => name !== language);
  return write("disabledLanguages", isLanguageEnabled(language) ? [...others, language] : others);
}

/** Writes where the value in force comes from; anywhere else, a toggle would seem to do nothing. */
async function write(key: string, value: unknown): Promise<void> {
  const target =
    inspect(key)?.workspaceValue === undefined ? ConfigurationTarget.Global : ConfigurationTarget.Workspace;
  await workspace.getConfiguration("midfill").update(key, value, target);
}
