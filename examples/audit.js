/** Runs a small team, and then audits it from the log alone. Run it with: node examples/audit.js */
import {
  agent,
  archive,
  explain,
  exportLog,
  importLog,
  promptAt,
  replay,
  sqlite,
  unwrap,
  verify,
} from "teamlog";
import { call, say, scriptedModel } from "teamlog/testing";

const billing = agent({ name: "billing", model: scriptedModel([say("Paid in full.")]) });
const lead = agent({
  name: "lead",
  team: [billing],
  model: scriptedModel([
    call("ask", { member: "billing", task: "Is order 42 paid?" }),
    say("It is paid."),
  ]),
});

const store = sqlite(":memory:");
const principal = { issuer: "sso", tenant: "shop", subject: "customer-7" };
const stream = lead.stream("What about order 42?", { store, principal });
let answer;
for await (const { event } of stream) {
  if (event?.type === "model_response" && event.member === "billing") answer = event;
}
const { team } = await stream.result;

const { events, head } = unwrap(await verify(store));
console.log(`verify: ${events} events are whole`);

const { status } = unwrap(await replay(store, { team, at: answer.cause }));
console.log(
  `replay: ${status.members.map(({ name, state }) => `${name} was ${state}`).join(", ")}`,
);

const why = unwrap(await explain(store, answer));
console.log(`explain: ${why.principal.subject} → ${why.chain.map(({ type }) => type).join(" → ")}`);

const prompt = unwrap(await promptAt(store, answer));
console.log(`promptAt: ${JSON.stringify(prompt.messages.at(-1).content[0].text)}`);

const lines = [];
for await (const line of exportLog(store, { team })) lines.push(line);
const forged = lines.map((line) => line.replace("Paid in full", "Not paid"));
const { error } = await importLog(sqlite(":memory:"), forged);
console.log(`importLog of a forged copy: ${error.code} at line ${error.line}`);
console.log(
  `importLog of the export: ${unwrap(await importLog(sqlite(":memory:"), lines, { head })).events} events`,
);

const { teams } = unwrap(await archive(store, { before: new Date(Date.now() + 1), discard: true }));
console.log(
  `archive: erased ${teams.length} team, and the kept head still verifies: ${(await verify(store, { head })).ok}`,
);
