// Finds the sdp program, never in a place that a workspace controls.

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";

const INSTALL = 'Run pipx install ".[lsp]" in a clone of sdp, or set sdp.path to where it is installed.';

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

function realPath(place: string): string {
  return fs.existsSync(place) ? fs.realpathSync(place) : place;
}

function isInside(place: string, folder: string): boolean {
  const steps = path.relative(realPath(folder), realPath(place));
  return steps.split(path.sep)[0] !== ".." && !path.isAbsolute(steps);
}

/** The folders of PATH, less those that are relative or lie in the workspace. */
export function safeFolders(workspace: string[]): string[] {
  // Opening the home folder does not make ~/.local/bin a project's.
  const projects = workspace.filter((folder) => !isInside(os.homedir(), folder));
  return (process.env.PATH ?? "")
    .split(path.delimiter)
    .filter((entry) => path.isAbsolute(entry) && !projects.some((folder) => isInside(entry, folder)));
}

/** The program's absolute path. The error says what to do. */
export function findProgram(setting: string, folders: string[]): string {
  if (setting) {
    const chosen = setting.replace(/^~(?=[\\/])/, os.homedir);
    if (!path.isAbsolute(chosen)) throw new Error("The setting sdp.path must be an absolute path.");
    if (!isProgram(chosen)) throw new Error(`There is no program at ${chosen}. ${INSTALL}`);
    return chosen;
  }
  const name = process.platform === "win32" ? "sdp.exe" : "sdp";
  const found = folders.map((folder) => path.join(folder, name)).find(isProgram);
  if (!found) throw new Error(`sdp was not found on PATH outside this workspace. ${INSTALL}`);
  return found;
}
