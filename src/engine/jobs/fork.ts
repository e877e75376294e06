import { type Result, refuse } from "../../base/result.ts";
import type { ThreadRow } from "../../events/log/tables.ts";
import type { Principal } from "../../events/values.ts";
import { inheritance, readConversation } from "../../projections/conversation.ts";
import { extendPrompt } from "../../reducers/prompt.ts";
import { estimateTokens } from "../decide/charges.ts";
import { execute } from "../decide/commands/command.ts";
import { fork } from "../decide/commands/fork.ts";
import type { OpenTeam } from "../store/open-team.ts";

/** Opens a thread that starts with another's conversation as of a position. Gives its id. */
export async function forkThread(
  { session }: OpenTeam,
  { id, member }: ThreadRow,
  at: number | undefined,
  principal: Principal,
): Promise<Result<string>> {
  const readAt = await session.view((state) => state.head.position);
  const conversation = await session.log.read((reader) =>
    readConversation(reader, id, at ?? readAt),
  );
  const { position, replies } = conversation.thread;
  if (position === 0 || (at ?? 0) > readAt) {
    return refuse(
      "invalid_input",
      `Thread ${id} has no state at position ${at}. Give the position of one of its events.`,
    );
  }
  const { digest, characters } = extendPrompt("", "", inheritance(conversation));
  const point = {
    thread: id,
    at: position,
    digest,
    replies,
    tokens: estimateTokens(characters),
  };
  return session.decide((decision) =>
    execute(fork, decision, { principal }, { member, fork: point, readAt }),
  );
}
