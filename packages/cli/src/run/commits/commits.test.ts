import { execSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Ledger, LedgerEntry } from "../ledger.ts";
import { Commits } from "./commits.ts";
import { Repository } from "./repository.ts";

const noTick = () => {};

function shop() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "cg-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const name of ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"]) vi.stubEnv(name, "/dev/null");
  onTestFinished(() => void vi.unstubAllEnvs());
  const sh = (script: string) => execSync(script, { cwd: root, encoding: "utf8", stdio: "pipe" }).trimEnd();
  sh(`git init -b main && git config user.name Bo && git config user.email bo@example.com
    echo one > a && echo one > b && echo .env > .gitignore && echo key > .env && echo list > TASKS.md
    git add . && git commit -m Start`);

  // Only what has been saved outlasts a kill.
  let [entry, saved]: [LedgerEntry, string] = [{ contexts: [] }, '{"contexts":[]}'];
  const ledger = { save: () => (saved = JSON.stringify(entry)) } as unknown as Ledger;
  const repository = new Repository(root, 60);
  const commits = new Commits(repository, ledger, join(root, "TASKS.md"));
  const start = async (script: string) => {
    await commits.begin(entry, "# Paint `it`");
    const note = await commits.restore(entry);
    sh(script);
    await commits.noteEnd(entry, "Painted.\n\nSTATUS: done");
    return note;
  };
  const item = async (script: string, done: boolean) => {
    const note = await start(script);
    entry.done = done;
    ledger.save();
    return { note, ...(await commits.finish(entry, noTick)) };
  };
  const recover = () => {
    entry = JSON.parse(saved);
    return commits.recover(entry, noTick);
  };
  const log = () => sh("git log --format=%s").split("\n").reverse();
  return { sh, repository, commits, start, item, recover, log };
}

test("an unfinished task's commits and changes go to a branch and come back, beside later commits", async () => {
  const { sh, item, log } = shop();
  const { branch } = await item(
    "echo two > a; git commit -am Own; echo three > a; rm b; echo x > 'n *'; echo answer >> TASKS.md",
    false,
  );
  expect(branch?.changes.map(({ path }) => path)).toEqual(["a", "b", "n *"]);
  expect(sh("git status --porcelain; cat a TASKS.md")).toBe(" M TASKS.md\none\nlist\nanswer");
  sh("git checkout TASKS.md; echo c > c; git add c; git commit -m Later");

  const done = await item("true", true);
  expect(log()).toEqual(["Start", "Later", "Own", "# Paint `it`"]);
  expect(sh("git status --porcelain; git branch; git log -1 --format=%b; cat a; ls")).toMatch(
    /^\* main\nPainted.\n+three\n/,
  );
  expect(done).toMatchObject({ commit: { agentCommits: [sh("git rev-parse HEAD^")] }, branch: null });
});

test("the user may rebase a task's branch and commit on it", async () => {
  const { sh, item, log } = shop();
  const { branch } = await item("echo two > a", false);
  sh(`echo c > c; git add c; git commit -m Later; git rebase main ${branch?.name}
    echo mine > b; git commit -am Mine; git checkout main; echo d > d; git add d; git commit -m Latest`);
  await item("true", true);
  expect(log()).toEqual(["Start", "Later", "Latest", "Unfinished: # Paint `it`", "Mine", "# Paint `it`"]);
  expect(sh("cat a b; git branch")).toBe("two\nmine\n* main");
});

test("what git ignored stays, and what only the task ignored goes with it", async () => {
  const { sh, item } = shop();
  const { branch } = await item("echo out > .gitignore; mkdir out; echo x > out/x; git add -A", false);
  expect(branch?.changes.map(({ path }) => path)).toEqual([".gitignore", "out/x"]);
  expect(sh("git status --porcelain; cat .env")).toBe("key");
});

test("changes that come back overwrite no ignored file", async () => {
  const { sh, item } = shop();
  await item("git add --force .env; git commit -m Own; echo task > local", false);
  sh("echo newer > .env; echo local >> .git/info/exclude; echo mine > local");
  expect((await item("true", false)).note).toMatchObject({
    reason: expect.stringMatching(/ignores: local$/),
  });
  expect(sh("cat local; rm local")).toBe("mine");
  await item("true", true);
  expect(sh("cat .env local")).toBe("newer\ntask");
});

test("an edit of a file that the task has untracked and ignored is kept", async () => {
  const { sh, item } = shop();
  await item("git rm --cached a; echo a >> .gitignore; git commit -am Own; echo edited > a", false);
  expect(sh("cat a")).toBe("one");
  await item("true", true);
  expect(sh("cat a; git ls-files a")).toBe("edited");
});

test("changes that clash with later commits come back marked, and are not committed so", async () => {
  const { sh, item } = shop();
  await item("echo mine > a", false);
  sh("echo theirs > a; git commit -am Later");
  expect(await item("true", true)).toMatchObject({
    note: expect.stringMatching(/conflict.*\na\n/s),
    refusal: expect.stringContaining("conflict markers"),
  });
  expect(await item("echo both > a", true)).toMatchObject({ commit: { changes: [{ path: "a" }] } });
});

test.each([
  ["amends an earlier commit", "echo two > a; git commit -a --amend -m Changed", /rewrote/],
  [
    "leaves a merge",
    "git checkout -b x; echo two > a; git commit -am X; git checkout main; git merge --no-ff --no-commit x",
    /git merge/,
  ],
  [
    "ends on someone's older branch",
    "git checkout -b wip; GIT_COMMITTER_DATE=2020-01-01T00:00 git commit --allow-empty -m Old; echo two > a",
    /wip, which has commits from before/,
  ],
  ["uncovers the user's ignored files", "echo two > a; echo out > .gitignore", /ignoring.*: \.env$/],
  [
    "is refused by a hook",
    "echo two > a; printf '#!/bin/sh\\necho No; exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/*t",
    /refused.*No/,
  ],
])("a task that %s is kept on a branch, though it is done", async (_, script, refusal) => {
  const { sh, commits, item, log } = shop();
  const result = await item(script, true);
  expect(result.refusal).toMatch(refusal);
  expect(sh(`git show ${result.branch?.name}:a`)).toBe("two");
  expect(log()).toEqual(["Start"]);
  await commits.requireCleanTree();
});

test("work on the agent's own branch ends on the user's, and a hook may format it", async () => {
  const { sh, item, log } = shop();
  const hook =
    "printf '#!/bin/sh\\ngrep -q tidy b || { echo tidy > b; exit 1; }' > .git/hooks/pre-commit; chmod +x .git/hooks/*t";
  await item(`git checkout -b own; echo two > a; git commit -am Own; echo messy > b; ${hook}`, true);
  expect(log()).toEqual(["Start", "Own", "# Paint `it`"]);
  expect(sh("git status --porcelain --branch; git show HEAD:b")).toBe("## main\ntidy");
});

test("commits that the user makes after a kill stay where they are", async () => {
  const { sh, start, recover, log } = shop();
  await start("echo two > a");
  sh("echo mine > b; git commit -m Mine b");
  expect((await recover()).branch?.changes).toMatchObject([{ path: "a" }]);
  expect(log()).toEqual(["Start", "Mine"]);
});

test("the user's commit is not taken for the one that a killed run was about to make", async () => {
  const { sh, commits, item, recover, log } = shop();
  vi.spyOn(commits, "finish").mockRejectedValueOnce(new Error("cut"));
  await expect(item("echo two > a", true)).rejects.toThrow("cut");
  sh("echo mine > b; git commit -m Mine b");
  expect((await recover()).commit).toMatchObject({ agentCommits: [], changes: [{ path: "a" }] });
  expect(log()).toEqual(["Start", "Mine", "# Paint `it`"]);
});

test("a run that is cut off after any git command loses nothing", { timeout: 180_000 }, async () => {
  for (let cut = 1, wasCut = true; wasCut; cut++) {
    const { sh, repository, commits, item, recover, log } = shop();
    const attempt = repository.attempt.bind(repository);
    let writes = 0;
    wasCut = false;
    repository.attempt = async (args, options) => {
      const result = await attempt(args, options);
      const isWrite = /^(add|reset|update-ref|read-tree|cherry-pick|commit|branch)$/.test(args[0] ?? "");
      if (isWrite && ++writes === cut) throw new Error("cut");
      return result;
    };
    const orRecover = (work: Promise<unknown>) =>
      work.catch(async (error) => {
        expect(error.message).toBe("cut");
        wasCut = true;
        await recover();
        await commits.requireCleanTree();
      });
    await orRecover(item("echo two > a; git commit -am Own; echo new > n", false));
    expect(log()).toEqual(["Start"]);
    await orRecover(item("true", true));
    if (log().length === 1) await item("true", true);
    expect([cut, ...log(), sh("git status --porcelain; cat a n; git branch")]).toEqual([
      cut,
      "Start",
      "Own",
      "# Paint `it`",
      "two\nnew\n* main",
    ]);
  }
});
