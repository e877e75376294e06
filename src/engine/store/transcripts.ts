import { freeze } from "immer";
import type { Message } from "../../events/content.ts";
import type { Log } from "../../events/log/log.ts";
import { readConversation } from "../../projections/conversation.ts";
import { asGivenTo } from "../../reducers/prompt.ts";
import type { OpenRequest, State, ThreadState } from "../../reducers/state.ts";
import { type ModelPort, modelName, type Responder } from "../models/port.ts";

/** A thread's last request, as one model was given it. It only ever grows at its end. */
class Transcript {
  readonly port: ModelPort;
  readonly respond: Responder;
  readonly messages: Message[] = [];
  /** The ids of all its tool calls, which a new call must not repeat. */
  readonly callIds = new Set<string>();
  readonly #model: string;
  digest = "";

  constructor(port: ModelPort) {
    this.port = port;
    this.respond = port.converse();
    this.#model = modelName(port);
  }

  extend(messages: readonly Message[], digest: string): void {
    for (const message of messages) {
      this.messages.push(freeze(asGivenTo(this.#model, message), true));
      for (const part of message.content)
        if (part.type === "tool-call") this.callIds.add(part.toolCallId);
    }
    this.digest = digest;
  }
}

/** Keeps a team's conversations in memory, so that a prompt is extended and not rebuilt. */
export class Transcripts {
  readonly #log: Log;
  readonly #byThread = new Map<string, Transcript>();

  constructor(log: Log) {
    this.#log = log;
  }

  /** The conversation of a committed request. It is read from the log if this model has not had the last. */
  async of(
    { id, digest }: ThreadState,
    request: OpenRequest,
    port: ModelPort,
  ): Promise<Transcript> {
    const kept = this.#byThread.get(id);
    const transcript =
      kept?.port === port && kept.digest === request.priorDigest ? kept : new Transcript(port);
    const added =
      transcript.digest === request.priorDigest
        ? request.added
        : (await this.#log.read((reader) => readConversation(reader, id, request.position)))
            .messages;
    transcript.extend(added, digest);
    this.#byThread.set(id, transcript);
    return transcript;
  }

  /** Forgets the threads that can no longer go on. */
  prune(state: State): void {
    for (const id of this.#byThread.keys()) if (!(id in state.threads)) this.#byThread.delete(id);
  }
}
