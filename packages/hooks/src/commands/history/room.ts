/** How much of a task's contexts one tool, or one kind of message, took up. */
export interface RoomShare {
  name: string;
  /** What `count` counts, in the singular. */
  unit: "call" | "prompt" | "message" | "command";
  count: number;
  /** Estimated. */
  tokens: number;
}

export type RoomUser = Pick<RoomShare, "name" | "unit">;

export const PROMPTS: RoomUser = { name: "Prompts and pastes", unit: "prompt" };
export const USER_COMMANDS: RoomUser = { name: "Your shell commands", unit: "command" };
export const REPLIES: RoomUser = { name: "The agent's replies", unit: "message" };
export const OUR_MESSAGES: RoomUser = { name: "context-guardian", unit: "message" };

export class RoomTally {
  readonly #shares = new Map<string, RoomShare>();

  add({ name, unit }: RoomUser, tokens: number, count = 1): void {
    const key = `${unit} ${name}`;
    const share = this.#shares.get(key) ?? { name, unit, count: 0, tokens: 0 };
    this.#shares.set(key, { ...share, count: share.count + count, tokens: share.tokens + tokens });
  }

  /** Largest first. */
  shares(): RoomShare[] {
    return [...this.#shares.values()].sort((one, other) => other.tokens - one.tokens);
  }
}
