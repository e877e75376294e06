import { createHash } from "node:crypto";
import { exportLog } from "teamlog";
import { call, say } from "teamlog/testing";
import { allEvents, anyTool, collect, scripted } from "./agents.ts";
import { openStore, query, tempFile } from "./stores.ts";

export const ACME = { issuer: "sso/eu", tenant: "acme", subject: "user/1" };

const billing = scripted("billing", [call("look", { order: 42 }), say("Paid in full.")], {
  instructions: "Check payments.",
  tools: [anyTool("look", "external", () => "LEDGER-LINE")],
});

/** On each input it asks billing, whose tool's result stays in billing's own thread. */
export const shop = scripted(
  "lead",
  ({ step }) =>
    step % 2 === 0 ? call("ask", { member: "billing", task: "Is it paid?" }) : say("It is paid."),
  { team: [billing] },
);

export async function recordJob(options = {}, lead = shop) {
  const path = tempFile();
  const store = openStore(path);
  const result = await lead.run("About order 42.", { store, ...options });
  const lines = await collect(exportLog(store, { team: result.team }));
  return { ...result, path, store, lines, events: await allEvents(result.team) };
}

/** Changes a store as only somebody with its file can. */
export function forge(path, sql) {
  for (const change of ["update", "delete"])
    query(path, `drop trigger if exists events_refuse_${change}`);
  query(path, sql);
}

export const sha256 = (text) => createHash("sha256").update(text).digest("hex");

/** The fields that a hash covers, in their order. */
export const HASHED = [
  "team",
  "position",
  "stream",
  "seq",
  "type",
  "version",
  "time",
  "actor",
  "member",
  "job",
  "cause",
];

/** An event's hash by the documented rule, with none of the package's code. */
export function hashOf(previousHash, envelope, dataText) {
  const fields = [previousHash, ...HASHED.map((field) => envelope[field] ?? "-"), sha256(dataText)];
  return sha256(fields.map((field) => `${field}\n`).join(""));
}

/** An export of changed events, with positions and hashes worked out afresh by the documented rule. */
export function rechain(events) {
  const seqs = new Map();
  let hash = "";
  const lines = events.map((event, index) => {
    const [position, seq] = [index + 1, (seqs.get(event.stream) ?? 0) + 1];
    hash = hashOf(hash, { ...event, position, seq }, JSON.stringify(event.data));
    seqs.set(event.stream, seq);
    return JSON.stringify({ ...event, position, seq, hash });
  });
  const [{ team }] = events;
  return [
    JSON.stringify({ format: "teamlog", version: 1, team }),
    ...lines,
    JSON.stringify({ head: `${team}:${events.length}:${hash}` }),
  ];
}
