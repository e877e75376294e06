import { concatMap, defer, type Observable, of } from "rxjs";
import { z } from "zod";
import { parseOptions } from "../../base/options.ts";
import { ok, type Result } from "../../base/result.ts";
import type { LogEvent } from "../../events/event.ts";
import { events$, type Following } from "../../projections/follow.ts";
import { status$, statusOf, type TeamStatus } from "../../projections/status.ts";
import { emptyState } from "../../reducers/state.ts";
import { endOfTeam, noSuchTeam } from "../store/find.ts";
import type { Store } from "../store/store.ts";
import { cursor, type OpenOptions, openScope, type Scope } from "./scope.ts";

const subscription = z.strictObject({ after: cursor });

async function isVisible({ store, principal }: Scope, id: string): Promise<boolean> {
  return (await endOfTeam(store.host.log, id, principal)).ok;
}

/** A team's members and all their work. The team of a refused input is empty. */
export class Team {
  readonly id: string;
  readonly #scope: Scope;
  readonly #following: Following;

  /** @internal */
  constructor(scope: Scope, id: string, keepsProcessAlive: boolean) {
    this.#scope = scope;
    this.#following = { log: scope.store.host.log, team: id, keepsProcessAlive };
    this.id = id;
  }

  async status(): Promise<TeamStatus> {
    if (!(await isVisible(this.#scope, this.id))) return statusOf(emptyState(this.id));
    return this.#scope.store.host.withTeam(this.id, ({ session }) => session.view(statusOf));
  }

  /** The status now, and again after each change by any process. Completes when the store closes. */
  get status$(): Observable<TeamStatus> {
    return this.#ifVisible(status$(this.#following), of(statusOf(emptyState(this.id))));
  }

  /** Every event after a position, once and in order. Completes when the store closes. */
  events$(options: { readonly after?: number } = {}): Observable<LogEvent> {
    const { after } = parseOptions("events$()", subscription, options);
    return this.#ifVisible(events$(this.#following, after), of());
  }

  #ifVisible<T>(visible: Observable<T>, hidden: Observable<T>): Observable<T> {
    return defer(() => isVisible(this.#scope, this.id)).pipe(
      concatMap((found) => (found ? visible : hidden)),
    );
  }
}

/** Opens a team by its id. An open subscription of this handle keeps the process alive. */
export async function openTeam(
  store: Store,
  id: string,
  options: OpenOptions = {},
): Promise<Result<Team>> {
  const scope = openScope("openTeam()", store, id, options);
  return (await isVisible(scope, id)) ? ok(new Team(scope, id, true)) : noSuchTeam(id);
}
