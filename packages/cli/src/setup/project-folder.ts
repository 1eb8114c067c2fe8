import { PROJECT_FOLDER } from "@context-guardian/hooks/internal";

/** Said before the user agrees, since on other hosts nothing is ever written into a project. */
export function projectFolderNotice(title: string): string {
  return `${title} lets its model write only inside a project, so a ${PROJECT_FOLDER}/ folder\nwill appear in one when a handoff is first due there. It ignores itself in git.`;
}
