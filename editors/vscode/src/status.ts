// The active file's risk in the status bar, from what the server sends in sdp/fileRisk.

import * as vscode from "vscode";

export interface FileRisk {
  uri: string;
  /** Empty for a file that has no forecast. */
  text: string;
  markdown: string;
}

export class StatusBar {
  private readonly risks = new Map<string, FileRisk>();
  readonly item = vscode.window.createStatusBarItem("risk", vscode.StatusBarAlignment.Left);

  constructor() {
    this.item.name = "sdp: the file's risk";
    this.item.command = "sdp.riskiest.focus";
  }

  set(risk: FileRisk): void {
    if (risk.text) this.risks.set(risk.uri, risk);
    else this.risks.delete(risk.uri);
    this.update();
  }

  clear(): void {
    this.risks.clear();
    this.update();
  }

  update(): void {
    const risk = this.risks.get(String(vscode.window.activeTextEditor?.document.uri));
    if (!risk) return this.item.hide();
    this.item.text = `$(flame) ${risk.text}`;
    this.item.tooltip = new vscode.MarkdownString(risk.markdown);
    this.item.show();
  }
}
