import { expect, test } from "vitest";
import { commitsMadeBy, filesWrittenBy, onlyReadsFiles } from "./shell.ts";

test.each([
  ["echo a > a.txt; echo b >>'b c.txt'", ["a.txt", "b c.txt"]],
  ["cd web && cat <<EOF > ./a.js\nif (a > b) c\nEOF\nmake | tee -a /tmp/log", ["web/a.js", "/tmp/log"]],
  ["sed -i '' 's/a/b/' a.js b.js && cp a.js c.js && git mv d e", ["a.js", "b.js", "c.js", "e"]],
  [`make 2>&1 >/dev/null; jq '.a > 1' a.json; echo "a -> b" > "$out" # > c`, []],
  ["sed -n 1,5p a.js; node -e 'f(a => b)'", []],
])("the files that %j writes", (command, files) => {
  expect(filesWrittenBy(command)).toEqual(files);
});

test.each([
  ["cd src && rg -n 'a|b' . | head -5", true],
  ["cat a.js > b.js", false],
  ["npm test | tail", false],
  ["find . -name '*.tmp' -delete", false],
])("whether %j only reads files", (command, expected) => {
  expect(onlyReadsFiles(command)).toBe(expected);
});

test.each([
  [`git -c user.name=a commit -q -m "Add tax" -m Why`, ["Add tax"]],
  [`git add . && git commit -qm "$(cat <<'EOF'\nAdd tax\n\nWhy.\nEOF\n)"`, ["Add tax"]],
  [`git log --grep commit; echo "git commit -m no"`, []],
])("the commits that %j makes", (command, subjects) => {
  expect(commitsMadeBy(command)).toEqual(subjects);
});
