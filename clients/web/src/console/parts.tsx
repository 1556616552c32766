/** The pieces that the console's pages share. */

import type { ComponentChildren } from "preact";
import { MatchStatus, type MatchView } from "turnfold-client";
import { advice, isRejected, reasonOf } from "../advice";
import { spaced } from "../words";

interface ListingProps {
  title: string;
  headings: string[];
  rows: ComponentChildren[][];
  /** What to say if there are no rows. */
  empty: string;
  children?: ComponentChildren;
}

export function Listing({ title, headings, rows, empty, children }: ListingProps) {
  return (
    <section class="paper" aria-label={title}>
      <h2>{title}</h2>
      {rows.length > 0 ? <Rows {...{ headings, rows }} /> : <p>{empty}</p>}
      {children}
    </section>
  );
}

export function Rows({ headings, rows }: Pick<ListingProps, "headings" | "rows">) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll.
    <div class="rows" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, column) => (
                <td key={column}>
                  <bdi>{cell}</bdi>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function MatchLink({ matchId }: { matchId: string }) {
  return (
    <a class="id" href={`#/match/${matchId}`}>
      {matchId}
    </a>
  );
}

export function Labels({ labels }: { labels: Record<string, string> }) {
  return Object.entries(labels)
    .sort()
    .map(([key, value]) => (
      <bdi key={key} class="label">
        {key}={value}
      </bdi>
    ));
}

/** "2027-03-03 14:05:09", in UTC as the logs are. */
export function timeOf(timeMs: bigint): string {
  return new Date(Number(timeMs)).toISOString().slice(0, 19).replace("T", " ");
}

export function seconds(ms: bigint | number): string {
  return `${(Number(ms) / 1000).toFixed(1)} s`;
}

export function stageOf({ status, endReason }: Pick<MatchView, "status" | "endReason">): string {
  if (status === MatchStatus.FINISHED) return `ended: ${spaced(endReason)}`;
  return status === MatchStatus.OPEN ? "not started" : "in play";
}

/** The table's own advice speaks of seats and invitations. */
export function trouble(failure: unknown): string {
  if (isRejected(failure)) return "The service no longer takes this token. Sign out, and in again.";
  return reasonOf(failure) === "MATCH_NOT_FOUND" ? "There is no such match." : advice(failure);
}
