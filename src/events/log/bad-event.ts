import { StoreError } from "../../base/errors.ts";

export interface Place {
  readonly team: string;
  readonly position: number;
}

const REMEDIES = {
  log_corrupt: "Restore the store from a backup.",
  format_too_new: "Upgrade teamlog to read it.",
};

/** An event that cannot be trusted or understood. */
export class BadEvent extends StoreError {
  readonly team: string;
  readonly position: number;
  /** What is wrong, as a sentence without the remedy. */
  readonly fault: string;

  constructor(code: keyof typeof REMEDIES, { team, position }: Place, predicate: string) {
    const fault = `Event ${position} of team ${team} ${predicate}.`;
    super(code, `${fault} ${REMEDIES[code]}`);
    this.team = team;
    this.position = position;
    this.fault = fault;
  }
}

export function corruption(place: Place, predicate: string): BadEvent {
  return new BadEvent("log_corrupt", place, predicate);
}
