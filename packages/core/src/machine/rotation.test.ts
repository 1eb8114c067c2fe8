import { expect, test } from "vitest";
import { agent, HANDOFF } from "./fixtures/agent.ts";

test("the third context in a row to fill up with no handoff halts, and a handoff starts the count again", () => {
  const it = agent({ afterHandoff: "rotate" }, { canRotate: true });
  const overflow = (handoff?: string) => {
    it.at(20);
    if (handoff) it.save(21, handoff);
    const answer = it.send({ type: "turnEnded", unattended: true, full: true });
    it.reset("rotation");
    return answer.replace("normal ", "");
  };
  const answers = [overflow(), overflow(), overflow(HANDOFF), overflow(), overflow(), overflow()];
  expect(answers).toEqual([...Array(5).fill("rotate"), "halt:noProgress"]);
});
