import type { TeamSession } from "../../engine/store/session.ts";
import type { SimulatedProcess } from "./process.ts";

/** Comparing the whole state costs more than a commit does, so it is done after only some. */
const COMMITS_PER_SAMPLE = 4;

/** Something that happened outside the log, after the event at a position. */
export interface Note {
  readonly after: number;
  readonly text: string;
}

/** Watches a history from outside the engine: who committed what, and what the live state was. */
export class Observer {
  /** Each commit's last position, and the process that made it. */
  readonly commits: Array<{ readonly position: number; readonly process: SimulatedProcess }> = [];
  /** By position: the committing process's own state, as JSON. */
  readonly liveStates = new Map<number, string>();
  readonly notes: Note[] = [];
  readonly #sessions = new Map<SimulatedProcess, TeamSession>();
  readonly #samplePhase: number;

  constructor(seed: number) {
    this.#samplePhase = Math.abs(seed) % COMMITS_PER_SAMPLE;
  }

  get position(): number {
    return this.commits.at(-1)?.position ?? 0;
  }

  readonly note = (text: string): void => {
    this.notes.push({ after: this.position, text });
  };

  /** Says whether the process's turn added events. */
  async afterTurn(process: SimulatedProcess, team: string): Promise<boolean> {
    const session =
      this.#sessions.get(process) ??
      (await process.store.host.withTeam(team, async (open) => open.session));
    this.#sessions.set(process, session);
    const { position, state } = session;
    if (position <= this.position) return false;
    const isSampled =
      this.commits.push({ position, process }) % COMMITS_PER_SAMPLE === this.#samplePhase;
    const hasEnded = Object.keys(state.team.jobs).length === 0;
    if ((isSampled || hasEnded) && state.head.position === position)
      this.liveStates.set(position, JSON.stringify(state));
    return true;
  }
}
