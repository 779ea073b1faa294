// Finds the `midfill` command.

import { accessSync, constants, lstatSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

const WINDOWS = process.platform === "win32";
// An editor started from the desktop often lacks these on its PATH.
const SYSTEM_FOLDERS = WINDOWS ? [] : ["/opt/homebrew/bin", "/usr/local/bin"];

/**
 * The command's full path. `setting` is a full path, a name to look for, or empty.
 * Nothing is ever resolved against the current folder, which may be a stranger's repository.
 */
export function locate(setting: string, env: NodeJS.ProcessEnv, home: string): string | undefined {
  const wanted = setting.trim().replace(/^~(?=[\\/])/, () => home) || "midfill";
  if (isAbsolute(wanted)) return [withSuffix(wanted)].find(isProgram);
  if (/[\\/]/.test(wanted)) return undefined;
  const folders = [
    ...(env.PATH ?? "").split(delimiter),
    join(home, ".local", "bin"),
    env.UV_TOOL_BIN_DIR,
    env.PIPX_BIN_DIR,
    env.XDG_BIN_HOME,
    join(home, "bin"),
    ...SYSTEM_FOLDERS,
  ];
  return folders
    .flatMap((folder) => (folder && isAbsolute(folder) ? [withSuffix(join(folder, wanted))] : []))
    .find(isProgram);
}

function withSuffix(path: string): string {
  return WINDOWS && !/\.exe$/i.test(path) ? `${path}.exe` : path;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return isAlias(path);
  }
}

/** Windows keeps links to Python in WindowsApps. They can be run, but `stat` fails on them with EACCES. */
function isAlias(path: string): boolean {
  try {
    return /[\\/]WindowsApps[\\/]/i.test(path) && !lstatSync(path).isDirectory();
  } catch {
    return false;
  }
}
