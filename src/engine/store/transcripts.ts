import { freeze } from "immer";
import type { Message } from "../../events/content.ts";
import type { Log } from "../../events/log/log.ts";
import { readMessages } from "../../projections/transcript.ts";
import type { OpenRequest, State, ThreadState } from "../../reducers/state.ts";
import type { ModelPort, Responder } from "../models/port.ts";

/** The messages of a thread's last request. It only ever grows at its end. */
export class Transcript {
  readonly messages: Message[] = [];
  /** The ids of all its tool calls, which a new call must not repeat. */
  readonly callIds = new Set<string>();
  digest = "";
  #partner: { readonly port: ModelPort; readonly respond: Responder } | undefined;

  /** A model keeps its own view of a conversation, which lasts until another model takes over. */
  responderOf(port: ModelPort): Responder {
    if (this.#partner?.port !== port) this.#partner = { port, respond: port.converse() };
    return this.#partner.respond;
  }

  extend(messages: readonly Message[], digest: string): void {
    for (const message of messages) {
      this.messages.push(freeze(message, true));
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

  /** The conversation of a committed request. */
  async of({ id, digest }: ThreadState, request: OpenRequest): Promise<Transcript> {
    let transcript = this.#byThread.get(id) ?? new Transcript();
    if (transcript.digest === request.priorDigest) {
      transcript.extend(request.added, digest);
    } else {
      // This process did not make the request before.
      transcript = new Transcript();
      transcript.extend(
        await this.#log.read((reader) => readMessages(reader, id, request.position)),
        digest,
      );
    }
    this.#byThread.set(id, transcript);
    return transcript;
  }

  /** Forgets the threads that can no longer go on. */
  prune(state: State): void {
    for (const id of this.#byThread.keys()) if (!(id in state.threads)) this.#byThread.delete(id);
  }
}
