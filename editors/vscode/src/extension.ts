// Wires the parts to the editor's commands and events.

import { homedir } from "node:os";
import { join } from "node:path";
import {
  commands,
  type ConfigurationChangeEvent,
  type ExtensionContext,
  languages,
  window,
  workspace,
} from "vscode";
import { ACCEPTED, finish, type FollowUp } from "./accepting";
import { Ahead } from "./ahead";
import { previewAllEdits } from "./all-edits";
import type { Client } from "./client";
import { CONTEXT_SCHEME, ContextView } from "./context";
import { activeLanguage, Indicator } from "./indicator";
import { askForKey } from "./models";
import { NextEdits } from "./next-edits";
import { Overtype } from "./overtype";
import { acceptPart, closePart } from "./parts";
import { Preview, PREVIEW_SCHEME } from "./preview";
import { cancelWork } from "./progress";
import { refillSelection } from "./refill";
import { relay } from "./relay";
import { Server } from "./server";
import { commandSetting, isAutomatic, isEnabled, setModel, toggle, toggleLanguage } from "./settings";
import { Setup } from "./setup";
import { Sketch } from "./sketch";
import { Suggestions } from "./suggestions";

let running: Server | undefined;

export function activate(context: ExtensionContext): void {
  const output = window.createOutputChannel("Midfill", { log: true });
  const overtype = new Overtype();
  const sketch = new Sketch(overtype, () => suggestions.askNow());
  const suggestions: Suggestions = new Suggestions(() => server, sketch);
  const own = join(context.globalStorageUri.fsPath, "server");
  const setup = new Setup(context.asAbsolutePath("dist/server"), own, process.env, homedir());
  const server: Server = (running = new Server(output, suggestions.middleware, listen, setup));
  const nextEdits = new NextEdits(server, suggestions, sketch);
  const ahead = new Ahead(server);
  const indicator = new Indicator(server, suggestions);
  const preview = new Preview();
  const contextView = new ContextView(server);
  let launched = commandSetting();

  function listen(client: Client): void {
    client.onRequest("midfill/relay", relay);
    client.onRequest(
      "midfill/key",
      async ({ service }: { service: string }) => (await context.secrets.get(service)) ?? null,
    );
    client.onNotification("midfill/askAgain", () => void suggestions.askAgain());
  }

  // The model is large, so a window pays for it only once it shows a file that gets suggestions.
  function follow(): void {
    const document = window.activeTextEditor?.document;
    if (document && isAutomatic(document)) void server.start();
    ahead.moved();
    indicator.draw();
  }

  function reconfigure(event: ConfigurationChangeEvent): void {
    if (!event.affectsConfiguration("midfill")) return;
    const turnedOff = event.affectsConfiguration("midfill.enabled") && !isEnabled();
    if (turnedOff || launched !== commandSetting()) void server.stop();
    launched = commandSetting();
    nextEdits.clear();
    follow();
  }

  const actions: Record<string, (argument: unknown) => unknown> = {
    "midfill.trigger": async () => {
      if (!(await server.demand())) return;
      // While the completion menu is open, only suggestions that extend its selected entry are drawn.
      await commands.executeCommand("hideSuggestWidget");
      await commands.executeCommand("editor.action.inlineSuggest.trigger");
    },
    "midfill.dismiss": () => suggestions.dismiss(),
    "midfill.acceptPart": (unit) => acceptPart(unit === "line" ? "Line" : "Word", sketch.offered),
    "midfill.nextStop": () => sketch.jump(1),
    "midfill.previousStop": () => sketch.jump(-1),
    "midfill.leaveSketch": () => sketch.leave(),
    "midfill.acceptNextEdit": () => nextEdits.accept(),
    "midfill.dismissNextEdit": () => nextEdits.dismiss(),
    "midfill.previewAllEdits": () => previewAllEdits(server, preview),
    "midfill.refillSelection": () => refillSelection(server, preview),
    "midfill.applyRefill": () => preview.apply(),
    "midfill.stepRefill": (by) => preview.step(by === -1 ? -1 : 1),
    "midfill.discardRefill": () => preview.close(),
    "midfill.toggle": toggle,
    "midfill.toggleLanguage": async () => {
      const language = activeLanguage();
      if (language) await toggleLanguage(language);
      else void window.showInformationMessage("Midfill: Open a file in that language first.");
    },
    "midfill.setKey": () => askForKey(server, context.secrets),
    "midfill.useModel": (model) => setModel(String(model)),
    "midfill.cancel": cancelWork,
    "midfill.showContext": () => contextView.show(),
    "midfill.showMenu": () => indicator.showMenu(),
    "midfill.showOutput": () => output.show(true),
    "midfill.restart": () => void server.restart(),
    "midfill.setUp": () => void server.install(),
  };

  context.subscriptions.push(
    indicator,
    ahead,
    nextEdits,
    sketch,
    commands.registerCommand(ACCEPTED, (followUp: FollowUp) => {
      suggestions.accepted();
      const isSketch = followUp.suggestion.content.stops.length > 0;
      return isSketch ? sketch.arrive() : finish(followUp, overtype, sketch.isActive);
    }),
    ...Object.entries(actions).map(([name, action]) => commands.registerCommand(name, action)),
    workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, preview),
    workspace.registerTextDocumentContentProvider(CONTEXT_SCHEME, contextView),
    workspace.onDidChangeTextDocument((event) => overtype.changed(event)),
    workspace.onDidChangeTextDocument((event) => sketch.changed(event)),
    workspace.onDidChangeTextDocument((event) => closePart(event, suggestions.offered, overtype)),
    window.onDidChangeTextEditorSelection(() => sketch.moved()),
    window.onDidChangeActiveTextEditor(() => sketch.leave()),
    server.onDidChange(() => {
      if (server.status.state === "ready") ahead.moved();
      indicator.draw();
    }),
    window.onDidChangeTextEditorSelection(() => ahead.moved()),
    suggestions.onDidChange(() => indicator.draw()),
    suggestions.onDidChange(() => nextEdits.draw()),
    window.onDidChangeTextEditorSelection(() => nextEdits.moved()),
    window.onDidChangeTextEditorVisibleRanges(() => nextEdits.draw()),
    window.onDidChangeActiveTextEditor(() => nextEdits.switched()),
    workspace.onDidChangeTextDocument((event) => nextEdits.changed(event)),
    languages.onDidChangeDiagnostics(() => nextEdits.diagnosticsChanged()),
    window.onDidChangeActiveTextEditor(follow),
    // A change of language arrives as an opening.
    workspace.onDidOpenTextDocument(follow),
    workspace.onDidChangeConfiguration(reconfigure),
  );
  void preview.close();
  follow();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
