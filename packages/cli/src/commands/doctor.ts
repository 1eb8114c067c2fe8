import { oneLine, plural, printable } from "@context-guardian/core/internal";
import { nodeSystem } from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import { command } from "../options.ts";
import { checkCompactions } from "../setup/checks/compactions.ts";
import { checkErrors, checkNode, checkStateFolder } from "../setup/checks/machine.ts";
import { checkPolicy } from "../setup/checks/policy.ts";
import { checkLatestSession, recentSessions } from "../setup/checks/recent-sessions.ts";
import { attempt, type Finding } from "../setup/finding.ts";
import type { Installer } from "../setup/installer.ts";
import {
  DEFAULT_INSTALLER,
  hostsPresent,
  hostsSetUp,
  installerNamed,
  installerOption,
} from "../setup/installers.ts";
import { typedCommand } from "../setup/own-command.ts";

const MARKS: Record<Finding["verdict"], string> = { ok: "ok", warn: "warn", fail: "FAIL" };
const COLUMNS = { mark: 6, check: 16 };

export function doctor(): Command {
  return command("doctor", "Check the set-up, and say how to fix what is wrong", ["context-guardian doctor"])
    .addOption(
      installerOption(`${DEFAULT_INSTALLER.name}, or where that is missing the first that is set up`),
    )
    .action(async ({ host }: { host?: string }) => {
      const installer = host ? installerNamed(host) : likeliestHost();
      const cli = typedCommand(installer.pluginDir());
      const system = nodeSystem(await installer.hookEnvironment?.());
      const findings = [
        ...(await checkNode()),
        ...(await installer.diagnose(cli)),
        ...(await checkStateFolder(system)),
        ...(await checkPolicy(system, installer.name)),
        ...(await attempt("Sessions", "Mend the state folder.", async () => {
          const sessions = await recentSessions(system, installer);
          return [checkLatestSession(sessions), ...checkCompactions(sessions, installer)];
        })),
        ...(await checkErrors(system)),
      ];
      for (const finding of findings) console.log(describe(finding));
      const failed = findings.filter(({ verdict }) => verdict === "fail").length;
      console.log(failed ? `\n${plural(failed, "check")} failed.` : "\nNo check failed.");
      if (failed) process.exitCode = 1;
      for (const other of host ? [] : hostsSetUp().filter((each) => each !== installer))
        console.log(
          printable(
            `${other.program.title} is set up, and was not checked. Run: ${cli} doctor --host ${other.name}`,
          ),
        );
    });
}

function likeliestHost(): Installer {
  return hostsPresent().includes(DEFAULT_INSTALLER)
    ? DEFAULT_INSTALLER
    : (hostsSetUp()[0] ?? DEFAULT_INSTALLER);
}

function describe(finding: Finding): string {
  const { verdict, check, says } = finding;
  const line = MARKS[verdict].padEnd(COLUMNS.mark) + check.padEnd(COLUMNS.check) + oneLine(says, 1000);
  if (finding.verdict === "ok") return line;
  return `${line}\n${" ".repeat(COLUMNS.mark + COLUMNS.check)}→ ${printable(finding.fix)}`;
}
