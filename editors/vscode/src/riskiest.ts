// The Riskiest Code view: a tree of what the server sends in sdp/overview.

import * as vscode from "vscode";

interface Place {
  name: string;
  risk: string;
  reasons: string[];
  line: number;
}

interface RiskyFile extends Place {
  uri: string;
  functions: Place[];
}

export interface Project {
  name: string;
  /** One sentence: the track record, or why there is nothing to list. */
  summary: string;
  files: RiskyFile[];
}

type Item = vscode.TreeItem & { children?: Item[] };

function placeItem(place: Place, uri: vscode.Uri, label: string, detail: string): Item {
  const selection = new vscode.Range(place.line, 0, place.line, 0);
  return {
    label: `${place.risk}  ${label}`,
    description: detail,
    tooltip: [place.name, ...place.reasons].join("\n"), // a plain string is never read as Markdown
    command: { title: "Open", command: "vscode.open", arguments: [uri, { selection }] },
  };
}

function fileItem(file: RiskyFile, position: number): Item {
  const uri = vscode.Uri.parse(file.uri);
  const folders = file.name.split("/");
  const { None, Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  return {
    ...placeItem(file, uri, folders.pop() ?? "", folders.join("/")),
    id: file.uri, // so that it stays open or closed when its risk changes
    resourceUri: uri,
    iconPath: vscode.ThemeIcon.File,
    collapsibleState: !file.functions.length ? None : position ? Collapsed : Expanded,
    children: file.functions.map((place) => ({
      ...placeItem(place, uri, place.name, place.reasons.join("; ")),
      iconPath: new vscode.ThemeIcon("symbol-function"),
    })),
  };
}

function projectItem(project: Project): Item {
  return {
    label: project.name,
    description: project.summary,
    tooltip: project.summary,
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    children: project.files.map(fileItem),
  };
}

export class RiskiestView {
  private items: Item[] = [];
  private readonly changed = new vscode.EventEmitter<void>();
  readonly view = vscode.window.createTreeView<Item>("sdp.riskiest", {
    treeDataProvider: {
      onDidChangeTreeData: this.changed.event,
      getTreeItem: (item) => item,
      getChildren: (item) => (item ? item.children : this.items),
    },
  });

  show(projects: Project[]): void {
    if (!projects.length) this.say("Open a source file of a repository or workspace folder.");
    else if (projects.length === 1) this.say(projects[0].summary, projects[0].files.map(fileItem));
    else this.say("", projects.map(projectItem));
  }

  say(message: string, items: Item[] = []): void {
    this.view.message = message;
    this.items = items;
    this.changed.fire();
  }
}
