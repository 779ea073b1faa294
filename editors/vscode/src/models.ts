// The model that is set: its key, if it is remote, and the larger model that this machine could carry.

import { type SecretStorage, window } from "vscode";
import type { Server } from "./server";

interface Model {
  /** The name under which a remote model's key is kept. */
  service: string | null;
  upgrade?: { model: string; title: string } | null;
}

export async function describeModel(server: Server): Promise<Model | undefined> {
  return server.running?.sendRequest<Model>("midfill/model").catch(() => undefined);
}

export async function askForKey(server: Server, secrets: SecretStorage): Promise<void> {
  if (!(await server.demand())) return;
  const service = (await describeModel(server))?.service;
  if (!service)
    return void window.showInformationMessage("Midfill: Set midfill.model to a remote model first.");
  const key = await window.showInputBox({
    title: `The key for ${service}`,
    prompt: "Leave it empty to forget the key.",
    password: true,
    ignoreFocusOut: true,
  });
  if (key === undefined) return;
  await (key.trim() ? secrets.store(service, key.trim()) : secrets.delete(service));
  void server.restart();
}
