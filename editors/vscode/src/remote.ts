// Which service a `model` setting names. Each has its own key, so that no key follows a change of setting.

export interface Remote {
  service: string;
  /** Where the server looks for the key. */
  variable: string;
}

const NAMED: [RegExp, Remote][] = [
  [/^ollama:/, { service: "Ollama", variable: "MIDFILL_API_KEY" }],
  [/^codestral($|:)/, { service: "Codestral", variable: "CODESTRAL_API_KEY" }],
  [/^deepseek($|:)/, { service: "DeepSeek", variable: "DEEPSEEK_API_KEY" }],
  [/^mercury($|[:-])/, { service: "Inception", variable: "INCEPTION_API_KEY" }],
];

export function remoteOf(model: string): Remote | undefined {
  if (!/^https?:\/\//i.test(model)) return NAMED.find(([pattern]) => pattern.test(model))?.[1];
  return URL.canParse(model) ? { service: new URL(model).origin, variable: "MIDFILL_API_KEY" } : undefined;
}
