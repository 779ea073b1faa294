// Which service a `model` setting names. Each has its own key, so that no key follows a change of setting.

export interface Remote {
  service: string;
  /** Where the server looks for the key. */
  variable: string;
}

export function remoteOf(model: string): Remote | undefined {
  if (/^mercury($|[:-])/.test(model)) return { service: "Inception", variable: "INCEPTION_API_KEY" };
  if (!/^https?:\/\//i.test(model) || !URL.canParse(model)) return undefined;
  return { service: new URL(model).origin, variable: "MIDFILL_API_KEY" };
}
