// Finds the parts of sessions that are worth ranking for a query, with SQLite's full-text search.
import { rmSync, writeFileSync } from "node:fs";
import {
  hashOf,
  impliedWords,
  indexedWordsOf,
  type JournalEntry,
  KINDS,
  type Kind,
  parseQuery,
  type RecallRequest,
  STEM_START,
  synonymsOf,
  termsOf,
} from "@context-guardian/core/internal";
import type { Database } from "node-sqlite3-wasm";
import type { System } from "../../runtime/system.ts";
import { withLock } from "../../state/lock.ts";

export interface IndexedSession {
  name: string;
  /** What its source and its file of entries were like when it was indexed. */
  stamp: string;
  host: string;
  /** The id of its task's first session. */
  task: string;
  /** Its latest handoff. */
  handoff: string | null;
}

/** The entries from `start` up to `end` of a session, with the tokens of each kind of entry among them. */
export interface Block {
  start: number;
  end: number;
  at: number;
  tokens: Partial<Record<Kind, string>>;
}

export type FoundBlock = Pick<Block, "start" | "end"> & { name: string };

/** Raise it whenever the tables, or the tokens of a text, change. An index of another version is made again. */
const VERSION = 1;
const TABLES = `
  create table sessions (name text primary key, stamp text, host text, task text, handoff text);
  create table blocks (id integer primary key, name text, start integer, end integer, at integer);
  create index blocks_by_name on blocks (name);
  create virtual table words using fts5 (${KINDS}, content = '', contentless_delete = 1, tokenize = ascii);
  pragma user_version = ${VERSION};`;

const BLOCK_CHARACTERS = 4000;
/** How many blocks are found, how many are scored to choose those, and how many of a query's terms are used. */
const MOST = { blocks: 50, scored: 8000, terms: 16 };

/** Runs `work` in one transaction. An index that is damaged is started afresh. */
export async function withIndex<T>(system: System, path: string, work: (index: WordIndex) => T): Promise<T> {
  const { Database, SQLite3Error } = await import("node-sqlite3-wasm");
  const attempt = () => {
    // SQLite's own lock. Since we hold ours, a process that was killed has left it.
    rmSync(`${path}.lock`, { recursive: true, force: true });
    writeFileSync(path, "", { flag: "a", mode: 0o600 });
    const database = new Database(path);
    try {
      // This build recovers from a crash only by a write-ahead log, which it can keep only in exclusive mode.
      database.exec(
        "pragma locking_mode = exclusive; pragma journal_mode = wal; pragma cache_size = -32000; begin",
      );
      // With another version's tables there, this fails.
      if (database.get("pragma user_version")?.user_version !== VERSION) database.exec(TABLES);
      const result = work(new WordIndex(database));
      database.exec("commit");
      return result;
    } finally {
      database.close();
    }
  };
  return withLock(system, `${path}.owner`, async () => {
    try {
      return attempt();
    } catch (error) {
      if (!(error instanceof SQLite3Error)) throw error;
      for (const file of [path, `${path}-wal`]) rmSync(file, { force: true });
      return attempt();
    }
  });
}

class WordIndex {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  sessions(): Map<string, IndexedSession> {
    // Fetching thousands of rows one by one takes several times as long.
    const all = this.#database.get(
      `select json_group_array(json_object('name', name, 'stamp', stamp, 'host', host, 'task', task, 'handoff', handoff))
       as rows from sessions`,
    );
    const rows: IndexedSession[] = JSON.parse(`${all?.rows}`);
    return new Map(rows.map((row) => [row.name, row]));
  }

  remove(name: string): void {
    this.#database.run("delete from words where rowid in (select id from blocks where name = ?)", name);
    this.#database.run("delete from blocks where name = ?", name);
    this.#database.run("delete from sessions where name = ?", name);
  }

  put({ name, stamp, host, task, handoff }: IndexedSession, blocks: Block[]): void {
    const database = this.#database;
    if (database.get("select 1 from sessions where name = ?", name)) this.remove(name);
    database.run("insert into sessions values (?, ?, ?, ?, ?)", [name, stamp, host, task, handoff]);
    for (const { start, end, at, tokens } of blocks) {
      const { lastInsertRowid } = database.run("insert into blocks values (null, ?, ?, ?, ?)", [
        name,
        start,
        end,
        at,
      ]);
      database.run(`insert into words (rowid, ${KINDS}) values (?, ${KINDS.map(() => "?")})`, [
        lastInsertRowid,
        ...KINDS.map((kind) => tokens[kind] ?? ""),
      ]);
    }
  }

  /** The blocks that hold the entry with the `id` or, without one, the best for the query's words. */
  find({ id, query = "", kind, order = "best" }: RecallRequest, host?: string): FoundBlock[] {
    const blocks = (match: string, by: string) =>
      this.#database.all(
        `select name, start, end from words join blocks on id = words.rowid
         where words match ? ${host ? "and name in (select name from sessions where host = ?)" : ""}
         order by ${by} limit ${MOST.blocks}`,
        host ? [match, host] : [match],
      ) as unknown as FoundBlock[];
    const withId = blocks(idToken(id ?? query.trim()), "at");
    if (id || withId.length) return withId;

    const { terms, exact } = parseQuery(query);
    const columns = kind ? `{${kind === "command" ? "command failed" : kind}}: ` : "";
    const matching = (...parts: string[]) => `${columns}(${allOf([...parts, ...exact.flatMap(phraseOf)])})`;
    const forms = terms
      .slice(0, MOST.terms)
      .map((term) => this.#formOf(term, matching))
      .filter(({ count }) => count > 0)
      .sort((one, other) => one.count - other.count);
    if (!forms.length) return [];

    // Scoring takes time with each block. So a block must hold one of the rarest terms or, if none is rare, two.
    let total = 0;
    const rare = forms.filter(({ count }) => {
      total += count;
      return total <= MOST.scored;
    });
    const all = forms.map(({ match }) => match);
    const needed = rare.length ? anyOf(all.slice(0, rare.length)) : allOf(all.slice(0, 2));
    const best = blocks(matching(needed, anyOf(all)), "bm25(words)");
    return order === "best"
      ? best
      : [...blocks(matching(...all), order === "first" ? "at" : "at desc"), ...best];
  }

  /** What finds a term, and in how many blocks. Looking for related words is slow, so only a rare term gets that. */
  #formOf(term: string, matching: (part: string) => string): { match: string; count: number } {
    const counted = (match: string) => {
      const row = this.#database.get(
        "select count(*) as count from words where words match ?",
        matching(match),
      );
      return { match, count: Number(row?.count) };
    };
    const plain = counted(anyOf(synonymsOf(term).map((each) => `"${tokenOf(each)}"`)));
    if (plain.count >= MOST.blocks || term.length < STEM_START) return plain;
    const widened = counted(anyOf([plain.match, `"${startOf(term)}"*`]));
    return widened.count <= MOST.scored || !plain.count ? widened : plain;
  }
}

const anyOf = (parts: string[]) => `(${parts.join(" OR ")})`;
const allOf = (parts: string[]) => `(${parts.join(" AND ")})`;

/** Related terms start alike, and so do their tokens. */
function tokenOf(term: string): string {
  return startOf(term) + hashOf(term).slice(-2);
}

function startOf(term: string): string {
  return hashOf(term.slice(0, STEM_START)).slice(-4);
}

function idToken(id: string): string {
  return `id${hashOf(id)}`;
}

/** A part of a run of text without spaces has other tokens than the run, so only the ranking can check it. */
function phraseOf(phrase: string): string[] {
  const tokens = /^[\s -~]+$/.test(phrase) && tokensOf(phrase, new Map()).trim();
  return tokens ? [`"${tokens}"`] : [];
}

/** @param known The tokens of the words so far, since stemming is slow. */
function tokensOf(text: string, known: Map<string, string>): string {
  let tokens = "";
  for (const word of indexedWordsOf(text)) {
    let own = known.get(word);
    if (own === undefined) {
      own = `${termsOf(word).map(tokenOf).join(" ")} `;
      known.set(word, own);
    }
    tokens += own;
  }
  return tokens;
}

export function blocksOf(entries: JournalEntry[], known: Map<string, string>): Block[] {
  const blocks: Block[] = [];
  let size = Infinity;
  for (const [index, entry] of entries.entries()) {
    const text = [entry.command, ...(entry.attachments ?? []), entry.text, impliedWords(entry)].join("\n");
    if (size + text.length > BLOCK_CHARACTERS) {
      blocks.push({ start: index, end: index, at: entry.at, tokens: {} });
      size = 0;
    }
    const block = blocks.at(-1) as Block;
    const kind = entry.failed ? "failed" : entry.kind;
    block.tokens[kind] = `${block.tokens[kind] ?? ""}${idToken(entry.id)} ${tokensOf(text, known)}`;
    block.end++;
    size += text.length;
  }
  return blocks;
}
