/** Uses the default store, closes nothing and unsubscribes from nothing. It must still exit. */
import { agent } from "teamlog";
import { call, say, scriptedModel } from "teamlog/testing";

const helper = agent({ name: "helper", model: scriptedModel([say("helped")]) });
const model = scriptedModel([call("ask", { member: "helper", task: "Help." }), say("done")]);
const lead = agent({ name: "lead", model, team: [helper] });

const { signal } = new AbortController();
const results = await Promise.all(Array.from({ length: 20 }, () => lead.run("Go.", { signal })));
results[0].team.status$.subscribe();
results[0].team.events$().subscribe();
console.log((await lead.stream("Go.").result).status);
