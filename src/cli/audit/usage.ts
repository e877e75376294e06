import colors from "picocolors";
import { oneLine, plural } from "../../base/text.ts";
import { reportUsage, type UsageQuery, type UsageReport } from "../../engine/audit/usage-report.ts";
import type { Usage } from "../../projections/usage.ts";
import { chooseTeamIfGiven, type Flags, withExistingStore } from "../locate.ts";
import { show } from "../terminal.ts";
import { parseTime } from "../time.ts";

function cells(name: string, { requests, inputTokens, outputTokens, costUsd }: Usage): string[] {
  const counts = [requests, inputTokens, outputTokens].map((count) => count.toLocaleString("en"));
  return [oneLine(name), ...counts, costUsd > 0 ? `$${costUsd.toFixed(4)}` : "–"];
}

function usageText(by: string, { rows, total }: UsageReport): string[] {
  const header = [by, "requests", "input tokens", "output tokens", "cost"];
  const table = [header, ...rows.map((row) => cells(row.name, row)), cells("total", total)];
  const widths = header.map((_, column) =>
    table.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const lines = table.map((row, index) => {
    const line = widths
      .map((width, column) => row[column]?.[column === 0 ? "padEnd" : "padStart"](width))
      .join("   ");
    return index === 0 || index === table.length - 1 ? colors.bold(line) : line;
  });
  const { estimatedRequests } = total;
  const note =
    estimatedRequests > 0
      ? [colors.dim(`The tokens of ${plural(estimatedRequests, "request")} are estimates.`)]
      : [];
  return [lines.join("\n"), ...note];
}

export function showUsage(
  flags: Flags & { readonly by: UsageQuery["by"]; readonly since?: string },
): Promise<void> {
  const since = flags.since === undefined ? 0 : parseTime("--since", flags.since).getTime();
  return withExistingStore(flags, async ({ host }) => {
    const report = await reportUsage(host, {
      by: flags.by,
      team: await chooseTeamIfGiven(host, flags.team),
      since,
    });
    show(flags, report, () => usageText(flags.by, report));
  });
}
