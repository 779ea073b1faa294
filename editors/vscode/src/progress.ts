// Work that the user waits for. If it takes long, a notification counts the seconds, and Esc cancels it.

import { type CancellationToken, CancellationTokenSource, commands, ProgressLocation, window } from "vscode";

const SECOND_MS = 1000;
const running = new Set<CancellationTokenSource>();

/** Undefined if it was cancelled, by the user or through `outer`. */
export async function cancellably<T>(
  doing: string,
  work: (token: CancellationToken) => Promise<T>,
  outer?: CancellationToken,
): Promise<T | undefined> {
  const source = new CancellationTokenSource();
  const link = outer?.onCancellationRequested(() => source.cancel());
  const done = Promise.race([
    work(source.token),
    new Promise<undefined>((resolve) => source.token.onCancellationRequested(() => resolve(undefined))),
  ]);
  const timer = setTimeout(() => {
    void commands.executeCommand("setContext", "midfill.working", running.add(source).size > 0);
    const options = {
      location: ProgressLocation.Notification,
      title: `Midfill: ${doing}`,
      cancellable: true,
    };
    void window.withProgress(options, async (progress, token) => {
      token.onCancellationRequested(() => source.cancel());
      let seconds = 1;
      const ticker = setInterval(() => progress.report({ message: `${++seconds} s` }), SECOND_MS);
      await done.catch(() => undefined);
      clearInterval(ticker);
    });
  }, SECOND_MS);
  try {
    return await done;
  } finally {
    clearTimeout(timer);
    link?.dispose();
    if (running.delete(source))
      void commands.executeCommand("setContext", "midfill.working", running.size > 0);
  }
}

export function cancelWork(): void {
  for (const source of running) source.cancel();
}
