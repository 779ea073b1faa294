// A remote model's key. It is kept in the editor's secret store, and handed only to the server's process.

import { type SecretStorage, window } from "vscode";
import { remoteOf } from "./remote";
import { modelSetting } from "./settings";

export class Keys {
  constructor(private readonly secrets: SecretStorage) {}

  /** What to add to the server's environment for the model that is set. */
  async environment(): Promise<Record<string, string>> {
    const remote = remoteOf(modelSetting());
    const key = remote && (await this.secrets.get(remote.service));
    return remote && key ? { [remote.variable]: key } : {};
  }

  /** Whether the key was changed. */
  async ask(): Promise<boolean> {
    const remote = remoteOf(modelSetting());
    if (!remote) {
      void window.showInformationMessage("Midfill: Set midfill.model to a remote model first.");
      return false;
    }
    const key = await window.showInputBox({
      title: `The key for ${remote.service}`,
      prompt: "Leave it empty to forget the key.",
      password: true,
      ignoreFocusOut: true,
    });
    if (key === undefined) return false;
    await (key.trim() ? this.secrets.store(remote.service, key.trim()) : this.secrets.delete(remote.service));
    return true;
  }
}
